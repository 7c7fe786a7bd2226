"""Guess one column's type from its training cells."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.tables.cells import TEXT, Cells, as_mask, matches
from rogeo.tables.parsing import dates, durations, numbers
from rogeo.tables.parsing.numbers import ANY_NUMBER, NumberCells, filled_text, split_units
from rogeo.tables.schema import Kind

_MANY_VALUES = 20  # more than the usual column of categories has


@dataclass(frozen=True)
class Guess:
    kind: Kind
    unit: str = ""
    note: str | None = None  # follows the column's name


_NUMBERS, _CATEGORIES, _DATES = Guess(Kind.NUMBER), Guess(Kind.CATEGORY), Guess(Kind.DATE)


def is_nearly_all_distinct(n_distinct: int, n_cells: int) -> bool:
    return n_distinct > max(_MANY_VALUES, n_cells / 2) or n_distinct == n_cells


def guess_type(read: NumberCells, missing: tuple[str, ...], is_typed: bool) -> Guess:
    """Guess a column's type. ``is_typed`` says that the source declares which cells are strings."""
    cells = read.cells
    kinds = [part.type for part in cells.parts if part.type != TEXT]
    if all(map(numbers.is_typed, kinds)):
        if read.text is None:
            return _NUMBERS
        if read.plain is not None:
            return _plain_numbers(read, is_declared_text=is_typed and not kinds)
    census = _Census(cells, missing)
    return _dates(census) or _durations(census) or _quantities(census) or _numbers_or_words(census)


def guess_declared(cells: Cells, missing: tuple[str, ...]) -> Guess:
    """Guess the type of declared categories: as declared, unless they are dates, which can leak."""
    return _dates(_Census(cells, missing)) or _CATEGORIES


def _plain_numbers(read: NumberCells, is_declared_text: bool) -> Guess:
    assert read.plain is not None and read.text is not None
    (mark, values), text = read.plain, read.text
    if example := _code_among(text, values):
        note = f"is read as codes, as {example!r} starts with 0 (--numeric overrules this)"
        return Guess(Kind.CATEGORY, note=note)
    # A gap written as a word, or a decimal comma, is why pandas would leave numbers as strings.
    if is_declared_text and mark == "." and text is read.cells.text:
        known = values[~np.isnan(values)]
        is_varied = is_nearly_all_distinct(len(np.unique(known)), len(known))
        if is_varied and (known != np.round(known)).any():
            return Guess(Kind.NUMBER, note="is stored as text, and is read as numbers")
        note = "is stored as text, so it is read as categories (--numeric overrules this)"
        return Guess(Kind.CATEGORY, note=note if len(known) else None)
    return _NUMBERS


def _code_among(text: pa.Array, values: np.ndarray) -> str | None:
    """An example of a code with a leading zero, if all cells are digits. Cheap tests come first."""
    if not (text[0].as_py() or "0").isdigit():
        return None
    if pc.starts_with(text, "0").true_count == np.count_nonzero(values == 0):
        return None
    is_code = matches(text, r"0\d+")
    if not is_code.any() or pc.ascii_is_decimal(text).false_count:
        return None
    return text[int(is_code.argmax())].as_py()


class _Census:
    """Counts of a column's cells: its distinct texts, and its typed cells by type."""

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
    def units(self) -> list[str | None]:
        """The unit of each text that is a number with a unit or brackets, else None."""
        number, unit = split_units(self.text)
        return pc.if_else(matches(number, ANY_NUMBER) & ~self.is_number, unit, None).to_pylist()

    def example(self, chosen: np.ndarray) -> str:
        first = int(chosen.argmax())
        position = pc.index(self._encoded.indices, int(self._filled[first])).as_py()
        return f"{self.text[first].as_py()[:40]!r} (row {self.cells.rows[position]})"


def _dates(census: _Census) -> Guess | None:
    n_dates = census.n_text(dates.looks_like_date(census.text)) + census.n_typed(dates.is_typed)
    return _DATES if n_dates > 0.9 * census.n_cells else None


def _durations(census: _Census) -> Guess | None:
    n_typed = census.n_typed(durations.is_typed)
    n_durations = census.n_text(durations.is_duration(census.text)) + n_typed
    # Among a few values, one that does not fit shows that they are ratios such as 1:10 and 1:100.
    least_share = 0.9 if census.n_distinct > _MANY_VALUES else 1
    if not n_durations or n_durations < least_share * census.n_cells:
        return None
    unit = durations.EITHER if n_typed else durations.unit_of(census.text)
    what = "seconds, or minutes if it is h:mm" if unit == durations.TWO_FIELDS else "seconds"
    return Guess(Kind.NUMBER, unit, f"is read as {what}")


def _quantities(census: _Census) -> Guess | None:
    counts: Counter[str] = Counter()
    for unit, count in zip(census.units, census.counts.tolist(), strict=True):
        if unit is not None:
            counts[unit] += count
    n_with_unit = counts.total() - counts[""]
    is_bracketed = as_mask(pc.match_substring(census.text, "("))
    is_bracketed &= np.array([unit is not None for unit in census.units], bool)
    if census.n_text(is_bracketed) == census.n_cells and not n_with_unit:
        return None  # (1), (2) and (3) are options
    negatives = (
        f"brackets as a minus, as in {census.example(is_bracketed)}" if is_bracketed.any() else ""
    )
    if 2 * n_with_unit <= census.n_cells:
        is_numeric = negatives and census.n_numbers + counts[""] > 0.9 * census.n_cells
        return Guess(Kind.NUMBER, note=f"is read with {negatives}") if is_numeric else None
    del counts[""]
    unit, n_usual = counts.most_common(1)[0]
    # 1st, 2nd and 3rd are categories, and so are the seats 12A to 40F. Grams among kilograms are
    # a mistake, which reading them as numbers then names.
    is_mistake = census.n_distinct > _MANY_VALUES and 2 * n_usual >= n_with_unit
    if len(counts) > 1 and not is_mistake:
        return None
    note = f"is read as numbers in {unit!r}" + (f", with {negatives}" if negatives else "")
    return Guess(Kind.NUMBER, unit, note)


def _numbers_or_words(census: _Census) -> Guess:
    n_words, is_word = census.n_cells - census.n_numbers, ~census.is_number
    if not census.n_numbers:
        return _CATEGORIES
    if not n_words:
        return _NUMBERS
    is_scale = n_words >= max(5, census.n_cells / 5) and census.n_distinct <= 10  # 1, 2, 3, "many"
    if is_word.any() and (is_scale or _are_codes(census)):
        note = f"mixes numbers with words such as {census.example(is_word)}, so it is no number"
        return Guess(Kind.CATEGORY, note=note)
    n_distinct_numbers = census.n_distinct - int(is_word.sum())
    are_mostly_numbers = census.n_numbers >= n_words or 2 * n_distinct_numbers > census.n_distinct
    return _NUMBERS if are_mostly_numbers else _CATEGORIES  # whose stray words are then refused


def _are_codes(census: _Census) -> bool:
    """Whether the cells are codes like 113803 and PC 17111: integers, and words with digits."""
    if (census.is_number & ~matches(census.text, r"\d+")).any():
        return False
    is_code = ~census.is_number & matches(census.text, r".*(?:\p{Lu}.*\d|\d.*\p{Lu}).*")
    units = {census.units[position] for position in np.flatnonzero(is_code)}
    if len(units) == 1 and None not in units:  # such as 5 GB among bare numbers
        return False
    return is_code.sum() >= 5 and 20 * census.n_text(is_code) >= census.n_cells
