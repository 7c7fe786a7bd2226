"""Say what kind each row below a header is, by its own cells: rule 5 of docs/tables.md."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError, counted
from rogeo.tables.cells import TEXT, Batch, as_mask, matches
from rogeo.tables.parsing.words import name_key
from rogeo.tables.schema import InputColumn, Schema
from rogeo.tables.sources import cell_forms as forms
from rogeo.tables.sources.grid import Grid, Row, Rows
from rogeo.tables.sources.layout import Layout
from rogeo.tables.sources.likeness import are_numbers, inspected_columns, key_of

_COLUMNS_TO_WATCH = 3  # A header that comes again has some of its names in this many columns.


class RowKind(IntEnum):
    RECORD = 0
    # These are skipped wherever they stand.
    HEADER, RULE, REMARK = 1, 2, 3
    # What stands beside these decides whether they are records.
    SENTENCE, TOTAL, EMPTY, BLANK_LINE = 4, 5, 6, 7


class Marked(NamedTuple):
    batch: Batch
    kinds: np.ndarray

    def part(self, rows: slice) -> "Marked":
        return Marked(self.batch.part(rows), self.kinds[rows])


class _LeadForms(NamedTuple):
    """What the first cells of the records in the grid's head are like."""

    are_numbers: bool
    have_remarks: bool
    have_sentences: bool


class RowSorter:
    """Says what kind each row is, by its own cells."""

    def __init__(
        self, grid: Grid, layout: Layout, columns: list[str], schema: Schema | None
    ) -> None:
        self._grid = grid
        self._layout = layout
        self._columns = columns
        self._schema = schema
        width = len(columns)
        header = layout.header.rows if layout.header else []
        self._top_rows = [_keys(row, width) for row in (*layout.titles, *header)]
        self._n_header_rows = len(header)
        later = [row for row in grid.head if row.number >= layout.first_row and row.span]
        # A remark or a total starts in the first column that has anything.
        self.lead = min(min((row.margin for row in header + later), default=0), width - 1)
        self._records = [row for row in later if row.n_filled > 1 or width == 1]

    def marked(self, notes: list[str]) -> Iterator[tuple[Marked, dict[int, RogeoError]]]:
        """Yield all rows with their kinds, and a refusal for each short one that may be a total."""
        previous = RowKind.RECORD
        for rows in self._grid.read(self._layout.first_row, self._columns, notes):
            batch = rows.batch
            refusals = {}
            kinds = np.where(_are_empty(batch, self._columns), RowKind.EMPTY, RowKind.RECORD)
            kinds[np.isin(batch.rows, list(rows.blank_lines))] = RowKind.BLANK_LINE
            for position, row in self._suspects(rows, previous == RowKind.HEADER):
                before = kinds[position - 1] if position else previous
                is_misfit = row.number in rows.misfits
                kinds[position] = kind = self._kind_of(row, is_misfit, before == RowKind.HEADER)
                if is_misfit and kind == RowKind.RECORD:
                    raise self._wrong_length(row)
                if is_misfit and kind == RowKind.TOTAL:
                    refusals[row.number] = self._wrong_length(row)
            previous = kinds[-1]
            yield Marked(batch, kinds), refusals

    def _suspects(self, rows: Rows, follows_header: bool) -> Iterator[tuple[int, Row]]:
        """The few rows that may be no records. Whole columns are searched for them at once."""
        batch = rows.batch
        is_suspect = np.isin(batch.rows, list(rows.misfits))
        lead_name = self._columns[self.lead]
        lead = batch[lead_name].text
        if lead is not None:
            is_suspect |= matches(lead, f"{forms.TOTAL}|{forms.RULE}")
            is_lone = _are_empty(batch, [name for name in self._columns if name != lead_name])
            if is_lone.any():
                is_suspect |= is_lone & matches(lead, f"{forms.REMARK}|{forms.SENTENCE}")
        is_top = np.zeros(len(batch), bool)
        for name in self._watched_columns:
            text = batch[name].text
            if text is not None:
                keys = pc.utf8_lower(pc.utf8_trim_whitespace(text))
                is_top |= as_mask(pc.is_in(keys, self._watched_words))
        # The other rows of a header follow, and may have no word of their own.
        is_top[:1] |= follows_header
        for start in np.flatnonzero(is_top):
            is_suspect[start : start + max(1, self._n_header_rows)] = True
        positions = np.flatnonzero(is_suspect)
        if not len(positions):
            return
        chosen = batch.take(positions)
        cells = zip(*(chosen[name].spelled() for name in self._columns), strict=True)
        for position, number, own in zip(positions, chosen.rows.tolist(), cells, strict=True):
            yield int(position), Row(number, rows.misfits.get(number, list(own)))

    def _kind_of(self, row: Row, is_misfit: bool, follows_header: bool) -> RowKind:
        if not row.span:
            return RowKind.EMPTY
        width, keys = len(self._columns), _keys(row, len(self._columns))
        lead = row.padded(width)[self.lead]
        if keys in self._top_rows and width > 1 and (follows_header or self._own_words & set(keys)):
            return RowKind.HEADER
        n_names = len(self._own_names.intersection(keys))
        if 2 * n_names > min(width, len(self._own_names)) and (n_names > 1 or width == 1):
            raise RogeoError(
                f"{self._grid.name}: row {row.number} looks like another header, and is not the "
                "same as the first; give each table its own file, or make the names the same"
            )
        if any(column.vocabulary.find(lead) >= 0 for column in self._lead_columns if lead.strip()):
            return RowKind.RECORD
        if forms.is_rule(row.cells, self._may_dashes_be_gaps and not is_misfit):
            return RowKind.RULE
        kind = self._as_remark(row, lead, is_misfit)
        if kind:
            return kind
        if re.fullmatch(forms.TOTAL, lead) and row.span <= width:
            return RowKind.TOTAL
        return RowKind.RECORD

    def _as_remark(self, row: Row, lead: str, is_misfit: bool) -> RowKind | None:
        width = len(self._columns)
        others = self._lead_forms
        is_wrongly_split = max(map(lead.count, ",;\t|")) >= max(2, width - 1)
        if is_wrongly_split or forms.is_placeholder(lead):
            return None
        is_lone = row.n_filled == 1
        # With one column, every record is a lone cell. And a remark may have unquoted commas.
        if forms.is_remark(lead) and (is_misfit or (is_lone and " " in lead.strip())):
            is_unlike = others.are_numbers if width == 1 else not others.have_remarks
            return RowKind.REMARK if is_unlike else None
        if not is_lone or width < 3 or others.have_sentences:
            return None
        if forms.is_sentence(lead):
            return RowKind.REMARK if is_misfit or others.are_numbers else RowKind.SENTENCE
        is_heading = is_misfit and others.are_numbers and not forms.is_value(lead)
        return RowKind.REMARK if is_heading else None

    def _wrong_length(self, row: Row) -> RogeoError:
        return RogeoError(
            f"{self._grid.name}: row {row.number} has {counted(len(row.cells), 'cell')} but the "
            f"table has {counted(len(self._columns), 'column')}; look there for a stray or missing "
            "separator or quote, or start a remark with #"
        )

    @cached_property
    def _lead_forms(self) -> _LeadForms:
        width = len(self._columns)
        fitting = (row for row in self._records if len(row.cells) >= width >= row.span)
        cells = [row.cells[self.lead] for row in fitting if _keys(row, width) not in self._top_rows]
        return _LeadForms(
            are_numbers(cells), any(map(forms.is_remark, cells)), any(map(forms.is_sentence, cells))
        )

    @cached_property
    def _lead_columns(self) -> list[InputColumn]:
        """The model's columns that the first may be: by name, a header's cell or position."""
        schema, header = self._schema, self._layout.header
        if schema is None:
            return []
        if header is None or not schema.has_header:
            return schema.columns[:1]
        cells = header.naming.cells
        keys = set(map(name_key, [self._columns[self.lead], *cells[self.lead]]))
        # A cell over several columns does not tell which of them this is.
        others = (cell for at, own in enumerate(cells) if at != self.lead for cell in own)
        telling = keys - set(map(name_key, others))
        return [
            column
            for column in schema.columns
            if name_key(column.name) in keys
            or telling.intersection(map(name_key, schema.header_of(column.name)))
        ]

    @cached_property
    def _may_dashes_be_gaps(self) -> bool:
        return self._schema is not None and "---" not in self._schema.subheaders

    @cached_property
    def _own_words(self) -> set[str]:
        """The words of the titles and the header that no record is known to have."""
        positions = inspected_columns(len(self._columns))
        words = {keys[at] for keys in self._top_rows for at in positions}
        words = {key for key in words if not (forms.is_value(key) or forms.is_placeholder(key))}
        of_records = set[str]()
        for row in self._records:
            filled = [row.cells[at] for at in positions if at < len(row.cells) and row.cells[at]]
            shared = words.intersection(map(key_of, filled))
            # A row that is nearly all such words is the header again.
            if 2 * len(shared) <= len(filled):
                of_records |= shared
        if self._schema:
            of_records.update(filter(self._schema.is_category, words))
        return words - of_records

    @cached_property
    def _own_names(self) -> set[str]:
        """Those of the words that are in the header."""
        header = self._top_rows[len(self._layout.titles) :]
        return self._own_words.intersection(key for keys in header for key in keys)

    @cached_property
    def _watched_columns(self) -> list[str]:
        """The first few columns in which a title or the header has a word of its own."""
        positions = {
            position
            for keys in self._top_rows
            for position in islice(
                (at for at, key in enumerate(keys) if key in self._own_words), _COLUMNS_TO_WATCH
            )
        }
        return [self._columns[position] for position in sorted(positions)]

    @cached_property
    def _watched_words(self) -> pa.Array:
        return pa.array(self._own_words, TEXT)


def _keys(row: Row, width: int) -> list[str]:
    return list(map(key_of, row.padded(max(width, row.span))))


def _are_empty(batch: Batch, columns: Sequence[str]) -> np.ndarray:
    """For each row, whether it has nothing in these columns."""
    is_empty = np.ones(len(batch), bool)
    for name in columns:
        for part in batch.columns[name]:
            is_space = as_mask(pc.utf8_is_space(part)) if part.type == TEXT else False
            is_empty &= as_mask(part.is_null()) | is_space
        if not is_empty.any():
            break
    return is_empty
