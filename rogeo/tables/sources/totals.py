"""The evidence that a row is a total: it has the sum of a column of the records above it."""

import numpy as np

from rogeo.tables.cells import TEXT, UNCOMPUTED, Batch, matches
from rogeo.tables.parsing.numbers import loose_readings

_TOLERANCE = 1e-3  # A sheet adds up its values before it rounds them.


def has_numbers(rows: Batch) -> list[str]:
    """The columns in which these rows have a number."""
    return [name for name in rows.columns if not np.isnan(loose_readings(rows[name])).all()]


class Sums:
    """Some columns' running sums, over all records and over those since the last header."""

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
