"""Tell a table's records from its other rows: rules, totals, remarks and padding."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from rogeo.errors import RogeoError, counted
from rogeo.tables.cells import TEXT, Batch, Cells, as_mask, matches
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.parsing.words import word_key
from rogeo.tables.schema import Kind
from rogeo.tables.sources.layout import is_blank, is_rule, span
from rogeo.tables.sources.source import Expected

_TOTAL = r"\s*(?i:totals?|grand total|sum):?\s*"
_RULE = r"\s*(?:---|===)[-= ]*"
_LIKE_AN_IDENTIFIER = re.compile(r"[^\s#]*\d\S*")
_MOST_ROWS_TO_NAME = 5


class Records:
    """Filters the rows below a header in one pass, and notes what it skips."""

    def __init__(
        self,
        table: str,
        columns: list[str],
        expected: Expected,
        notes: list[str],
        empty_rows: set[int],
    ) -> None:
        self._empty_rows = empty_rows
        self._table, self._columns, self._notes = table, columns, notes
        self._is_predicting = expected.schema is not None
        self._lead_column = expected.columns_by_position(columns)[0]
        self._total_words_in_records: set[str] = set()
        self._n_skipped = self._n_empty = self._n_records = 0

    def fitted(self, number: int, cells: Sequence[str]) -> list[str] | None:
        """Fit a row of the wrong length to the table: a record, None to skip it, or a refusal."""
        width = len(self._columns)
        if span(cells) <= width <= len(cells):
            return list(cells[:width])
        if is_blank(cells):
            return None
        if not self._is_category(cells[0]):
            if is_rule(cells):
                self._skip(number, "a rule")
                return None
            is_short_total = re.fullmatch(_TOTAL, cells[0]) and not all(map(str.strip, cells))
            if is_short_total or (span(cells) == 1 and width > 2 and self._is_remark(cells[0])):
                self._skip(number, f"a remark: {cells[0][:40]!r}")
                return None
        raise RogeoError(
            f"{self._table}: row {number} has {counted(len(cells), 'cell')} but the table has "
            f"{counted(width, 'column')}; look there for a stray or missing separator or quote"
        )

    def among(self, batches: Iterable[Batch], wanted: Sequence[str]) -> Iterator[Batch]:
        """Yield the records. An empty row or a total is one only if a certain record follows it."""
        waiting: list[tuple[Batch, np.ndarray]] = []
        for rows in batches:
            batch, is_empty, is_total = self._sorted_out(rows)
            certain = np.flatnonzero(~is_empty & ~is_total)
            is_settled = np.arange(len(batch)) <= (certain[-1] if len(certain) else -1)
            if len(certain):
                for earlier, was_total in waiting:
                    yield self._passed(earlier, ~was_total, was_total, wanted)
                waiting.clear()
                settled = is_empty[is_settled], is_total[is_settled]
                yield self._passed(batch.where(is_settled), *settled, wanted)
            if is_total[~is_settled].any():
                waiting.append((batch.where(~is_settled), is_total[~is_settled]))
            elif not is_settled.all():  # a sheet may have a million, so keep only their numbers
                no_cells = Batch(
                    self._table, batch.rows[~is_settled], dict.fromkeys(batch.columns, ())
                )
                waiting.append((no_cells, is_total[~is_settled]))
        yield from self._ending(waiting, wanted)

    def _sorted_out(self, batch: Batch) -> tuple[Batch, np.ndarray, np.ndarray]:
        """Drop the rows that are surely no records, and mark empty rows and likely totals."""
        is_empty = np.ones(len(batch), bool)
        for name in self._columns:
            is_empty &= _are_empty(batch[name])
            if not is_empty.any():
                break
        is_kept = ~is_empty | self._is_predicting
        self._empty_rows.update(batch.rows[~is_kept].tolist())
        is_total = np.zeros(len(batch), bool)
        if (lead := batch[self._columns[0]].text) is not None:
            for position in np.flatnonzero(matches(lead, f"{_TOTAL}|{_RULE}")).tolist():
                word = lead[position].as_py()
                if self._is_category(word):
                    continue
                if re.fullmatch(_TOTAL, word):
                    is_total[position] = True
                elif is_rule(self._cells(batch, position)):
                    is_kept[position] = False
                    self._skip(batch.rows[position], "a rule")
        return batch.where(is_kept), is_empty[is_kept], is_total[is_kept]

    def _passed(
        self, batch: Batch, is_empty: np.ndarray, is_total: np.ndarray, wanted: Sequence[str]
    ) -> Batch:
        self._n_empty += int(is_empty.sum())
        self._n_records += len(batch)
        self._total_words_in_records.update(map(word_key, self._leads(batch, is_total)))
        return batch.only(wanted)

    def _ending(
        self, waiting: list[tuple[Batch, np.ndarray]], wanted: Sequence[str]
    ) -> Iterator[Batch]:
        n_padding = 0
        for batch, is_total in waiting:
            n_padding += int((~is_total).sum())
            is_record = np.zeros(len(batch), bool)
            leads = self._leads(batch, is_total)
            for position, word in zip(np.flatnonzero(is_total).tolist(), leads, strict=True):
                is_record[position] = (
                    not self._n_records
                    or word_key(word) in self._total_words_in_records
                    # In training no schema says what a category is, but a total has no label.
                    or (not self._is_predicting and all(self._cells(batch, position)))
                )
                if not is_record[position]:
                    self._skip(batch.rows[position], "a total")
            if is_record.any():
                yield batch.where(is_record).only(wanted)
        if self._n_skipped > _MOST_ROWS_TO_NAME:
            self._notes.append(f"skipped {self._n_skipped - _MOST_ROWS_TO_NAME:,} more such rows")
        if self._n_empty:
            kept = counted(self._n_empty, "row")
            self._notes.append(f"kept {kept} of empty cells, to keep rows in line")
        if n_padding:
            self._notes.append(f"skipped {counted(n_padding, 'row')} of empty cells at the end")

    def _leads(self, batch: Batch, chosen: np.ndarray) -> list[str]:
        if not chosen.any():
            return []
        return batch.only(self._columns[:1]).where(chosen)[self._columns[0]].spelled()

    def _cells(self, batch: Batch, position: int) -> list[str]:
        row = batch.part(slice(position, position + 1))
        return [row[name].spelled()[0].strip() for name in self._columns]

    def _is_category(self, word: str) -> bool:
        column = self._lead_column
        return bool(column and column.kind == Kind.CATEGORY and column.vocabulary.find(word) >= 0)

    def _is_remark(self, text: str) -> bool:
        """Whether a lone cell is a remark, and not a record that is cut short or wrongly split."""
        if self._is_predicting and (
            _LIKE_AN_IDENTIFIER.fullmatch(text.strip())
            or max(map(text.count, ",;\t|")) >= len(self._columns) - 1
        ):
            return False
        return not is_number(text)

    def _skip(self, number: int, what: str) -> None:
        self._n_skipped += 1
        if self._n_skipped <= _MOST_ROWS_TO_NAME:
            self._notes.append(f"skipped row {number}, {what}")


def _are_empty(cells: Cells) -> np.ndarray:
    is_empty = np.ones(len(cells), bool)
    for part in cells.parts:
        is_space = as_mask(pc.utf8_is_space(part)) if part.type == TEXT else False
        is_empty &= as_mask(part.is_null()) | is_space
    return is_empty
