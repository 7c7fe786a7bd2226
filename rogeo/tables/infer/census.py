"""Counts of a training column's cells, by what each could be."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.tables.cells import TEXT, Cells, as_mask, matches
from rogeo.tables.parsing import durations, numbers
from rogeo.tables.parsing.bands import read_bands
from rogeo.tables.parsing.numbers import (
    ANY_NUMBER,
    filled_text,
    in_singular,
    read_numbers,
    split_units,
)

# A column with more words than this is free text, which is slow to try as bands.
_MOST_BANDS = 5000


class Census:
    """A column's distinct texts with their counts, and its typed cells by type.

    Each mask has an entry for each of the distinct texts.
    """

    def __init__(self, cells: Cells, missing: tuple[str, ...]) -> None:
        self.cells = cells
        text = cells.text if cells.text is not None else pa.nulls(len(cells), TEXT)
        self._encoded = text.dictionary_encode()
        tidied = filled_text(self._encoded.dictionary, missing)
        self._filled = np.flatnonzero(as_mask(tidied.is_valid()))
        self.text = tidied.drop_null()
        counts = np.bincount(self._encoded.indices.drop_null().to_numpy(), minlength=len(tidied))
        self.counts = counts[self._filled]
        self._typed = [part.drop_null() for part in cells.parts if part.type != TEXT]
        self.n_cells = int(self.counts.sum()) + sum(map(len, self._typed))

    def n_typed(self, is_kind: Callable[[pa.DataType], bool]) -> int:
        return sum(len(part) for part in self._typed if is_kind(part.type))

    def n_text(self, chosen: np.ndarray) -> int:
        return int(self.counts[chosen].sum())

    @cached_property
    def n_distinct(self) -> int:
        return len(self.text) + sum(len(part.unique()) for part in self._typed)

    @cached_property
    def is_number(self) -> np.ndarray:
        return matches(self.text, ANY_NUMBER)

    @cached_property
    def n_numbers(self) -> int:
        return self.n_text(self.is_number) + self.n_typed(numbers.is_typed)

    @cached_property
    def units(self) -> np.ndarray:
        """The unit of each text that is a number with a unit or brackets, else None.

        Where a unit has a singular and a plural, both are given as the plural.
        """
        number, unit = split_units(self.text)
        spellings = sorted(unit.drop_null().unique().to_pylist(), key=len, reverse=True)
        longest_first = pa.array(spellings, TEXT)
        unit = longest_first.take(pc.index_in(in_singular(unit), in_singular(longest_first)))
        units = pc.if_else(matches(number, ANY_NUMBER) & ~self.is_number, unit, None)
        return units.to_numpy(zero_copy_only=False)

    def bands_and_words(self, unit: str) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the texts that are no number in the ``unit``: the bands, and the rest."""
        is_band = np.zeros(len(self.text), bool)
        if unit in durations.UNITS:
            return is_band, ~durations.is_duration(self.text)
        is_other = ~self.is_number & (self.units != unit) & (self.units != "")
        if is_other.sum() <= _MOST_BANDS:
            others = self.text.filter(is_other).to_pylist()
            values = read_bands(others, partial(read_numbers, unit=unit))
            is_band[is_other] = ~np.isnan(values).all(axis=0)
        return is_band, is_other & ~is_band

    def example(self, chosen: np.ndarray) -> str:
        first = int(chosen.argmax())
        position = pc.index(self._encoded.indices, int(self._filled[first])).as_py()
        return f"{self.text[first].as_py()[:40]!r} (row {self.cells.rows[position]})"
