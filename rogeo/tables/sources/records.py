"""Tell a table's records from its other rows: rules, totals, remarks and padding."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from rogeo.errors import RogeoError, counted, listing
from rogeo.tables.cells import TEXT, Batch, Cells, Parts, as_mask, join, matches, may_hold
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.schema import Kind
from rogeo.tables.sources.layout import is_blank, span
from rogeo.tables.sources.skipping import RULE, TOTAL, are_totals, is_prose, is_rule
from rogeo.tables.sources.source import Expected

_SPREADSHEET_ERROR = r"#(?:(?:VALUE|DIV/0|REF|NUM|NULL|SPILL|CALC)!|NAME\?)"
_MOST_ROWS_TO_NAME = 5


@dataclass
class Records:
    """Filters the rows below a header in one pass, and notes what it skips."""

    table: str
    columns: list[str]
    expected: Expected
    is_text: bool  # The source is either text or a sheet.
    read: Callable[["Records"], Iterable[Batch]]  # It gives all the rows, after asking `fitted`.
    notes: list[str]
    empty_rows: set[int]  # Training leaves out these rows.
    # These matter in a table of one column.
    blank_lines: set[int] = field(init=False, default_factory=set)

    def __post_init__(self) -> None:
        self._is_predicting = self.expected.schema is not None
        self._lead_column = self.expected.columns_by_position(self.columns)[0]
        # Each short row that may be a total has a refusal here, for if it is none.
        self._short_totals: dict[int, RogeoError] = {}
        self._errors: Counter[str] = Counter()
        self._n_skipped = self._n_empty = self._n_records = 0

    def fitted(self, number: int, cells: Sequence[str]) -> list[str] | None:
        """Fit a row of the wrong length to the table: a record, None to skip it, or a refusal."""
        width = len(self.columns)
        padded = [*cells, *[""] * width][:width]
        if is_blank(cells) or span(cells) <= width <= len(cells):
            return padded
        refusal = RogeoError(
            f"{self.table}: row {number} has {counted(len(cells), 'cell')} but the table has "
            f"{counted(width, 'column')}; look there for a stray or missing separator or quote"
        )
        if self._is_category(cells[0]):
            raise refusal
        if is_rule(cells):
            self._skip(number, "a rule")
        elif span(cells) == 1 and width > 2 and self._is_remark(cells[0]):
            self._skip(number, f"a remark: {cells[0][:40]!r}")
        elif len(cells) < width and re.fullmatch(TOTAL, cells[0]):
            self._short_totals[number] = refusal
            return padded
        else:
            raise refusal
        return None

    def batches(self, wanted: Sequence[str]) -> Iterator[Batch]:
        """Yield the records. An empty row or a likely total waits to see if a record follows."""
        waiting: list[tuple[Batch, np.ndarray]] = []
        for rows in self.read(self):
            batch, is_empty, is_total = self._sorted_out(rows)
            certain = np.flatnonzero(~is_empty & ~is_total)
            is_settled = np.arange(len(batch)) <= (certain[-1] if len(certain) else -1)
            if len(certain):
                for earlier, was_total in waiting:
                    yield self._passed(earlier, ~was_total, wanted)
                waiting.clear()
                yield self._passed(batch.where(is_settled), is_empty[is_settled], wanted)
            if is_total[~is_settled].any():
                waiting.append((batch.where(~is_settled), is_total[~is_settled]))
            elif not is_settled.all():
                # A sheet may have a million such rows, so only their numbers are kept.
                no_cells = dict.fromkeys(batch.columns, ())
                unsettled = Batch(self.table, batch.rows[~is_settled], no_cells)
                waiting.append((unsettled, is_total[~is_settled]))
        if waiting:
            batches, marks = zip(*waiting, strict=True)
            if len(last := self._ending(join(batches), np.concatenate(marks), wanted)):
                yield last
        self.notes += self._closing_notes()

    def _sorted_out(self, batch: Batch) -> tuple[Batch, np.ndarray, np.ndarray]:
        """Drop the rows that are surely no records, and mark empty rows and likely totals."""
        is_empty = np.ones(len(batch), bool)
        for name in self.columns:
            is_empty &= _are_empty(batch[name])
            if not is_empty.any():
                break
        is_kept = ~is_empty | self._is_predicting
        self.empty_rows.update(batch.rows[~is_kept].tolist())
        is_total = np.zeros(len(batch), bool)
        if (lead := batch[self.columns[0]].text) is not None:
            for position in np.flatnonzero(matches(lead, f"{TOTAL}|{RULE}")).tolist():
                word = lead[position].as_py()
                if self._is_category(word):
                    continue
                if re.fullmatch(TOTAL, word):
                    is_total[position] = True
                elif is_rule(self._cells(batch, position), may_be_gaps=self._is_predicting):
                    is_kept[position] = False
                    self._skip(batch.rows[position], "a rule")
        return batch.where(is_kept), is_empty[is_kept], is_total[is_kept]

    def _ending(self, rest: Batch, may_be_total: np.ndarray, wanted: Sequence[str]) -> Batch:
        """The records among the empty rows and likely totals that end the table."""
        is_total, is_empty = may_be_total.copy(), ~may_be_total
        if may_be_total.any():
            again = replace(self, notes=[], empty_rows=set())
            above = (batch.where(batch.rows < rest.rows[0]) for batch in self.read(again))
            records = (batch.where(~marks) for batch, _, marks in map(again._sorted_out, above))
            is_total[may_be_total] = are_totals(rest.where(may_be_total), records)
        for number in rest.rows[is_total]:
            self._skip(number, "a total")
        is_record = may_be_total & ~is_total
        # A spreadsheet pads its export with a run of empty rows, and one alone is no such run.
        may_be_run = is_empty.sum() > 1 and len(self.columns) > 1 and self._n_records
        if self.is_text and not (may_be_run or is_total.any()):
            is_record |= ~np.isin(rest.rows, list(self.blank_lines))
        is_record |= is_empty & (rest.rows < rest.rows[is_record].max(initial=0))
        if n_padding := int((is_empty & ~is_record).sum()):
            self.notes.append(f"skipped {counted(n_padding, 'row')} of empty cells at the end")
        return self._passed(rest.where(is_record), is_empty[is_record], wanted)

    def _passed(self, batch: Batch, is_empty: np.ndarray, wanted: Sequence[str]) -> Batch:
        if self._short_totals and (short := self._short_totals.keys() & batch.rows.tolist()):
            raise self._short_totals[min(short)]
        self._n_empty += int(is_empty.sum())
        self._n_records += len(batch)
        columns = {name: self._without_errors(name, batch.columns[name]) for name in wanted}
        return replace(batch, columns=columns)

    def _without_errors(self, name: str, parts: Parts) -> Parts:
        """Make gaps of a spreadsheet's error values, which its exports hold too."""
        for position, part in enumerate(parts):
            if part.type == TEXT and may_hold(part, "#"):
                is_error = matches(part, _SPREADSHEET_ERROR + ("" if self.is_text else "|#N/A"))
                self._errors[name] += int(is_error.sum())
                return (*parts[:position], pc.if_else(is_error, None, part), *parts[position + 1 :])
        return parts

    def _closing_notes(self) -> Iterator[str]:
        if self._n_skipped > _MOST_ROWS_TO_NAME:
            yield f"skipped {self._n_skipped - _MOST_ROWS_TO_NAME:,} more such rows"
        if self._n_empty:
            yield f"kept {counted(self._n_empty, 'row')} of empty cells, to keep rows in line"
        if errors := [f"{name!r} ({n:,})" for name, n in self._errors.items() if n]:
            yield f"a spreadsheet's errors, such as #VALUE!, are gaps: {listing(errors, 10)}"

    def _cells(self, batch: Batch, position: int) -> list[str]:
        row = batch.part(slice(position, position + 1))
        return [row[name].spelled()[0].strip() for name in self.columns]

    def _is_category(self, word: str) -> bool:
        column = self._lead_column
        return bool(column and column.kind == Kind.CATEGORY and column.vocabulary.find(word) >= 0)

    def _is_remark(self, text: str) -> bool:
        """Whether a lone cell is a remark, and not a record that is cut short or wrongly split."""
        if not self._is_predicting:  # As a record the row would have no label, or nothing else.
            return not is_number(text)
        return is_prose(text) and max(map(text.count, ",;\t|")) < len(self.columns) - 1

    def _skip(self, number: int, what: str) -> None:
        self._n_skipped += 1
        if self._n_skipped <= _MOST_ROWS_TO_NAME:
            self.notes.append(f"skipped row {number}, {what}")


def _are_empty(cells: Cells) -> np.ndarray:
    is_empty = np.ones(len(cells), bool)
    for part in cells.parts:
        is_space = as_mask(pc.utf8_is_space(part)) if part.type == TEXT else False
        is_empty &= as_mask(part.is_null()) | is_space
    return is_empty
