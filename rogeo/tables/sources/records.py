"""Settle which rows are records, by their kinds and their neighbours: rules 5 and 6 of the docs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from rogeo.errors import RogeoError, counted, listing
from rogeo.tables.cells import TEXT, UNCOMPUTED, Batch, Parts, join, matches, may_hold
from rogeo.tables.parsing.numbers import loose_readings
from rogeo.tables.sources import cell_forms as forms
from rogeo.tables.sources.grid import Grid
from rogeo.tables.sources.layout import Layout
from rogeo.tables.sources.row_kinds import Marked, RowKind, RowSorter

_MOST_ROWS_TO_NAME, _MOST_TOTALS = 5, 3
_DESCRIPTIONS = {
    RowKind.HEADER: "the header or a title again",
    RowKind.RULE: "a rule",
    RowKind.REMARK: "a remark",
    RowKind.SENTENCE: "a remark",
    RowKind.TOTAL: "a total",
}
_TOLERANCE = 1e-3  # A sheet adds up its values before it rounds them.


class Records:
    """One pass over a table's rows, which gives the records and notes what it skips."""

    def __init__(self, sorter: RowSorter, grid: Grid, layout: Layout, notes: list[str]) -> None:
        self._sorter = sorter
        self._grid = grid
        self._layout = layout
        self._notes = notes
        self._refusals: dict[int, RogeoError] = {}
        self._totals: set[int] | None = None
        self._errors: Counter[str] = Counter()
        self._n_skipped = self._n_spacing = self._n_empty = self._n_records = 0

    def batches(self, wanted: Sequence[str]) -> Iterator[Batch]:
        """Yield the records. The rows after a batch's last sure one wait to see what follows."""
        waiting: list[Marked] = []
        for marked, refusals in self._sorter.marked(self._notes):
            self._refusals |= refusals
            sure = np.flatnonzero(marked.kinds == RowKind.RECORD)
            end = sure[-1] + 1 if len(sure) else 0
            if end:
                settled = marked if end == len(marked.kinds) else marked.part(slice(end))
                yield self._records([*waiting, settled], wanted, is_last=False)
                waiting.clear()
            if end < len(marked.kinds):
                waiting.append(_without_empty_cells(marked.part(slice(end, None))))
        if waiting:
            last = self._records(waiting, wanted, is_last=True)
            if len(last):
                yield last
        self._notes += self._closing_notes()

    def _records(self, parts: list[Marked], wanted: Sequence[str], is_last: bool) -> Batch:
        batch = join([part.batch for part in parts])
        kinds = np.concatenate([part.kinds for part in parts])
        if kinds.any():
            is_skipped = self._skipped(batch, kinds, is_last)
            self._note(batch, kinds, is_skipped)
            self._n_empty += int(np.sum(~is_skipped & (kinds >= RowKind.EMPTY)))
            batch = batch.where(~is_skipped)
            short = self._refusals.keys() & batch.rows.tolist()
            if short:
                raise self._refusals[min(short)]
        self._n_records += len(batch)
        columns = {name: self._without_errors(name, batch.columns[name]) for name in wanted}
        return replace(batch, columns=columns)

    def _skipped(self, batch: Batch, kinds: np.ndarray, is_last: bool) -> np.ndarray:
        """Settle each row by its run: the rows that stand with it between two records."""
        runs = np.cumsum(kinds == RowKind.RECORD)
        is_at_end = np.isin(runs, runs[kinds == RowKind.HEADER]) | is_last
        is_at_start = (runs == 0) & (self._n_records == 0)
        is_skipped = np.isin(kinds, (RowKind.HEADER, RowKind.RULE, RowKind.REMARK))
        is_at_edge = is_at_end | (is_at_start & (self._layout.header is None))
        is_skipped |= (kinds == RowKind.SENTENCE) & is_at_edge
        may_be_total = (kinds == RowKind.TOTAL) & is_at_end
        if may_be_total.any():
            is_skipped |= may_be_total & np.isin(batch.rows, self._sums(batch.where(may_be_total)))

        is_empty = kinds >= RowKind.EMPTY
        runs = np.cumsum(~is_skipped & ~is_empty)
        is_spacing = np.isin(runs, runs[is_skipped])
        if self._layout.header and self._layout.header.has_gap_below:
            is_spacing |= is_at_start
        if is_last:
            is_trailing = is_empty & (runs == runs[-1])
            # A spreadsheet pads its export with a run of empty rows, and one alone is no such run.
            is_padded = is_trailing.sum() > 1 and self._n_records and len(batch.columns) > 1
            n_after = np.cumsum((kinds != RowKind.BLANK_LINE)[::-1])[::-1]
            is_spacing |= is_trailing if is_padded else n_after == 0
        return is_skipped | (is_empty & is_spacing)

    def _sums(self, likely: Batch) -> list[int]:
        """The numbers of all rows that sum the records above, which takes one more pass."""
        if self._totals is None:
            self._totals, sums = set(), Sums(has_numbers(likely))
            for (batch, kinds), _ in self._sorter.marked([]):
                start = 0
                is_break = _may_end_a_part(kinds) | (kinds == RowKind.HEADER)
                for position in np.flatnonzero(is_break).tolist():
                    rows = slice(start, position)
                    sums.add(batch.part(rows).where(kinds[rows] == RowKind.RECORD))
                    if kinds[position] == RowKind.HEADER:
                        sums.start_part()
                    elif sums.are_in(batch.part(slice(position, position + 1))):
                        self._totals.add(int(batch.rows[position]))
                    start = position + 1
                sums.add(batch.part(slice(start, None)).where(kinds[start:] == RowKind.RECORD))
        return list(self._totals)

    def _note(self, batch: Batch, kinds: np.ndarray, is_skipped: np.ndarray) -> None:
        positions = np.flatnonzero(is_skipped & (kinds < RowKind.EMPTY))
        for position in positions[: max(0, _MOST_ROWS_TO_NAME - self._n_skipped)]:
            note = f"skipped row {batch.rows[position]}, {_DESCRIPTIONS[kinds[position]]}"
            if kinds[position] in (RowKind.REMARK, RowKind.SENTENCE):
                leads = batch[list(batch.columns)[self._sorter.lead]]
                note += f": {leads.part(slice(position, position + 1)).spelled()[0][:40]!r}"
            self._notes.append(note)
        self._n_skipped += len(positions)
        self._n_spacing += int(np.sum(is_skipped & (kinds == RowKind.EMPTY)))

    def _without_errors(self, name: str, parts: Parts) -> Parts:
        """Make gaps of a spreadsheet's error values, which its exports hold too."""
        # In text, #N/A is one of the usual words for a gap, which the user may drop.
        pattern = forms.SPREADSHEET_ERROR + ("|#N/A" if self._grid.is_sheet else "")
        for position, part in enumerate(parts):
            if part.type == TEXT and may_hold(part, "#"):
                is_error = matches(part, pattern)
                self._errors[name] += int(is_error.sum())
                return (*parts[:position], pc.if_else(is_error, None, part), *parts[position + 1 :])
        return parts

    def _closing_notes(self) -> Iterator[str]:
        if self._n_skipped > _MOST_ROWS_TO_NAME:
            yield f"skipped {self._n_skipped - _MOST_ROWS_TO_NAME:,} more such rows"
        if self._n_spacing:
            yield f"skipped {counted(self._n_spacing, 'row')} of empty cells outside the records"
        if self._n_empty:
            yield f"kept {counted(self._n_empty, 'row')} of empty cells, to keep rows in line"
        errors = [f"{name!r} ({n:,})" for name, n in self._errors.items() if n]
        if errors:
            yield f"a spreadsheet's errors, such as #VALUE!, are gaps: {listing(errors, 10)}"


def _may_end_a_part(kinds: np.ndarray) -> np.ndarray:
    """The likely totals that may be among a part's last rows. A category may be called Total."""
    following = sliding_window_view(
        np.append(kinds[1:], [RowKind.EMPTY] * _MOST_TOTALS), _MOST_TOTALS
    )
    is_inside = np.isin(following, (RowKind.RECORD, RowKind.TOTAL)).all(axis=1)
    return (kinds == RowKind.TOTAL) & (following[:, 0] != RowKind.RECORD) & ~is_inside


def _without_empty_cells(marked: Marked) -> Marked:
    """A sheet may have a million empty rows, so only their numbers wait."""
    if (marked.kinds < RowKind.EMPTY).any():
        return marked
    batch = marked.batch
    return marked._replace(batch=replace(batch, columns=dict.fromkeys(batch.columns, ())))


def has_numbers(rows: Batch) -> list[str]:
    """The columns in which these rows have a number."""
    return [name for name in rows.columns if not np.isnan(loose_readings(rows[name])).all()]


class Sums:
    """Some columns' running sums, over all records and over those since the last header.

    A row is shown to be a total by having one of them.
    """

    def __init__(self, columns: list[str]) -> None:
        self._columns = columns
        # The axes are those two kinds of sum, the columns, and the two decimal marks.
        self._sums = np.zeros((2, len(columns), 2))
        self._n_terms = np.zeros((2, len(columns)), int)

    def start_part(self) -> None:
        self._sums[1], self._n_terms[1] = 0, 0

    def add(self, records: Batch) -> None:
        for index, name in enumerate(self._columns if len(records) else ()):
            values = np.nan_to_num(loose_readings(records[name]))
            self._sums[:, index] += values.sum(axis=1)
            self._n_terms[:, index] += values.any(axis=0).sum()

    def are_in(self, row: Batch) -> bool:
        """Whether a row has one of the sums, or a formula for it that was never computed."""
        formulas = (p for parts in row.columns.values() for p in parts if p.type == UNCOMPUTED)
        if any(matches(p.cast(TEXT), r"(?i)=(?:sum|subtotal)\(.*").any() for p in formulas):
            return True
        own = np.reshape([loose_readings(row[name]) for name in self._columns], (-1, 2))
        is_equal = np.isclose(own, self._sums, rtol=_TOLERANCE, atol=0)
        is_sum = (is_equal & (self._sums != 0)).any(axis=2)
        # The sum of one value is that value, which a record may well repeat in one column.
        is_unequal = ~np.any(is_equal, axis=2) & ~np.all(np.isnan(own), axis=1)
        is_copy = np.any(is_sum, axis=1) & ~np.any(is_unequal, axis=1)
        return bool((is_sum & (self._n_terms > 1)).any() or is_copy.any())
