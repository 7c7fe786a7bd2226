"""Guess one column's type from its training cells."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.tables.cells import TEXT, Cells, as_mask, matches
from rogeo.tables.encoding import MOST_CATEGORIES
from rogeo.tables.infer.census import Census
from rogeo.tables.parsing import dates, durations, numbers
from rogeo.tables.parsing.numbers import NumberCells
from rogeo.tables.schema import Kind
from rogeo.tables.sources.cell_forms import is_unit

_MANY_VALUES = 20  # The usual column of categories has fewer values than this.


@dataclass(frozen=True)
class Guess:
    kind: Kind
    unit: str = ""
    note: str | None = None  # The note follows the column's name.
    has_bands: bool = False
    words: tuple[str, ...] = ()  # These words belong among the column's numbers.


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
    census = Census(cells, missing)
    guess = _dates(census) or _durations(census) or _quantities(census) or _numbers_or_words(census)
    return _with_bands_and_words(census, guess) if guess.kind == Kind.NUMBER else guess


def guess_declared(cells: Cells, missing: tuple[str, ...]) -> Guess:
    """Guess the type of declared categories: as declared, unless they are dates, which can leak."""
    return _dates(Census(cells, missing)) or _CATEGORIES


def _plain_numbers(read: NumberCells, is_declared_text: bool) -> Guess:
    assert read.plain is not None
    assert read.text is not None
    (mark, values), text = read.plain, read.text
    example = _code_among(text, values)
    if example:
        return _codes_like(example)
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


def _codes_like(example: str) -> Guess:
    note = f"is read as codes, as {example!r} starts with 0 (--numeric overrules this)"
    return Guess(Kind.CATEGORY, note=note)


def _dates(census: Census) -> Guess | None:
    n_dates = census.n_text(dates.looks_like_date(census.text)) + census.n_typed(dates.is_typed)
    return _DATES if n_dates > 0.9 * census.n_cells else None


def _durations(census: Census) -> Guess | None:
    n_typed = census.n_typed(durations.is_typed)
    n_durations = census.n_text(durations.is_duration(census.text)) + n_typed
    # Among a few values, one that does not fit shows that they are ratios such as 1:10 and 1:100.
    least_share = 0.9 if census.n_distinct > _MANY_VALUES else 1
    if not n_durations or n_durations < least_share * census.n_cells:
        return None
    unit = durations.EITHER if n_typed else durations.unit_of(census.text)
    what = "seconds, or minutes if it is h:mm" if unit == durations.TWO_FIELDS else "seconds"
    return Guess(Kind.NUMBER, unit, f"is read as {what}")


def _quantities(census: Census) -> Guess | None:
    counts: Counter[str] = Counter()
    for unit, count in zip(census.units, census.counts.tolist(), strict=True):
        if unit is not None:
            counts[unit] += count
    n_with_unit = counts.total() - counts[""]
    is_bracketed = as_mask(pc.match_substring(census.text, "("))
    is_bracketed &= np.array([unit is not None for unit in census.units], bool)
    if census.n_text(is_bracketed) == census.n_cells and not n_with_unit:
        return None  # (1), (2) and (3) are the options of a question.
    negatives = (
        f"brackets as a minus, as in {census.example(is_bracketed)}" if is_bracketed.any() else ""
    )
    if 2 * n_with_unit <= census.n_cells:
        is_numeric = negatives and census.n_numbers + counts[""] > 0.9 * census.n_cells
        return Guess(Kind.NUMBER, note=f"is read with {negatives}") if is_numeric else None
    del counts[""]
    unit, n_usual = counts.most_common(1)[0]
    # 1st, 2nd and 3rd are categories, and so are 2021 Spring and 2018 Fall. A rare suffix, or some
    # grams among kilograms, is a mistake, which reading them as numbers then names.
    are_measures = all(own.isalpha() and is_unit(own) for own in counts)
    most_mistakes = n_with_unit / 5 if are_measures else _rare_count(census)
    is_mistake = census.n_distinct > _MANY_VALUES and n_with_unit - n_usual < most_mistakes
    if len(counts) > 1 and not is_mistake:
        return None
    note = f"is read as numbers in {unit!r}" + (f", with {negatives}" if negatives else "")
    return Guess(Kind.NUMBER, unit, note)


def _numbers_or_words(census: Census) -> Guess:
    if not census.n_numbers:
        return _CATEGORIES
    # A leading zero marks whole numbers as codes, whatever words stand among them.
    numeric = census.text.filter(census.is_number)
    padded = numeric.filter(matches(numeric, r"0\d+"))
    if len(padded) and matches(numeric, r"\d+").all():
        return _codes_like(padded[0].as_py())
    if census.n_numbers == census.n_cells:
        return _NUMBERS
    if _are_codes(census):
        return _mixed_categories(census)
    is_band, is_word = census.bands_and_words("")
    n_numeric = census.n_numbers + census.n_text(is_band)
    is_numeric = 2 * n_numeric >= census.n_cells or census.n_distinct > 2 * is_word.sum()
    return _NUMBERS if is_numeric else _CATEGORIES


def _are_codes(census: Census) -> bool:
    """Whether the cells are codes, like 113803 and PC 17111, or like 250.01 and V57."""
    has_fractions = (census.is_number & ~matches(census.text, r"\d+")).any()
    if has_fractions and is_nearly_all_distinct(census.n_distinct, census.n_cells):
        return False
    is_code = ~census.is_number & matches(census.text, r".*(?:\p{Lu}.*\d|\d.*\p{Lu}).*")
    units = set(census.units[is_code])
    if len(units) == 1 and None not in units:  # This is a case such as 5 GB among bare numbers.
        return False
    least_share = 0.01 if is_code.sum() > _MANY_VALUES else 0.05
    return is_code.sum() >= 5 and census.n_text(is_code) >= least_share * census.n_cells


def _with_bands_and_words(census: Census, guess: Guess) -> Guess:
    """Add what else belongs among the numbers. Any other word is refused when they are read."""
    is_band, is_word = census.bands_and_words(guess.unit)
    if not (is_band | is_word).any():
        return guess
    words, has_strays = _meant_words(census, is_word, guess.unit)
    if has_strays:  # A short scale, such as 1, 2, 3, "few" and "many", stays a category.
        n_others = census.n_text(is_band | is_word)
        is_categorical = n_others >= max(5, census.n_cells / 5) and census.n_distinct <= 10
    else:
        has_order = census.n_distinct - int(is_word.sum()) > 2
        is_categorical = not has_order or len(words) > MOST_CATEGORIES
    if is_categorical:
        return _mixed_categories(census)
    return replace(guess, has_bands=bool(is_band.any()), words=words)


def _meant_words(census: Census, is_word: np.ndarray, unit: str) -> tuple[tuple[str, ...], bool]:
    """The words that are too frequent to be typing slips, and whether there are others.

    The commonest word comes first.
    """
    texts = census.text.filter(is_word)
    units = census.units[is_word]
    groups = pc.utf8_lower(texts).dictionary_encode().indices.to_numpy()
    counts = census.counts[is_word]
    is_rare = np.bincount(groups, counts)[groups] < _rare_count(census)
    # Numbers in a second unit are never words, for that would hide their size.
    has_unit = np.array([own is not None for own in units], bool)
    is_stray = has_unit & (bool(unit) or is_rare & (len(set(units[is_rare & has_unit])) == 1))
    if counts[is_rare].sum() < max(5, census.n_cells / 20):
        is_stray |= is_rare
    meant = [i for i in np.argsort(-counts, kind="stable") if not is_stray[i]]
    commonest = {groups[i]: i for i in reversed(meant)}
    return tuple(texts[i].as_py() for i in meant if commonest[groups[i]] == i), is_stray.any()


def _rare_count(census: Census) -> float:
    """A word or a unit in fewer cells than this may be a slip."""
    return float(np.clip(census.n_cells / 100, 3, 10))


def _mixed_categories(census: Census) -> Guess:
    example = census.example(~census.is_number)
    return Guess(
        Kind.CATEGORY, note=f"mixes numbers with words such as {example}, so it is no number"
    )
