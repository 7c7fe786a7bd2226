"""Decide what each column is: numbers, categories, or something that is no feature."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rogeo.data.tables.cells import ANY_NUMBER, filled_cells, split_units, tidy, word_key

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|key|uuid|no|nr|number)|id[\W_].*|row|#|unnamed: ?0)|.*[a-z]I[Dd]"
    r"|__index_level_\d+__"
)
_DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{4})([ T].*)?"
_ENOUGH_ROWS_TO_JUDGE = 10


@dataclass(frozen=True)
class Column:
    """A feature. A categorical one is stored as positions in ``categories``."""

    name: str
    categories: tuple[str, ...] | None = None  # as the user spells them; "" is "missing"
    keep_case: bool = False
    unit: str = ""

    def codes(self, cells: pd.Series) -> np.ndarray:
        """Each cell's position in ``categories``, or -1."""
        known = {word_key(word, self.keep_case): i for i, word in enumerate(self.categories or ())}
        positions, words = pd.factorize(cells)
        return np.array([known.get(word_key(word, self.keep_case), -1) for word in words])[
            positions
        ]


def spellings(cells: pd.Series, keep_case: bool = False) -> dict[str, list[str]]:
    """The spellings of each distinct word, the commonest first."""
    found: dict[str, list[str]] = {}
    for word in cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        key = word_key(word, keep_case)
        spelled = " ".join(word.split()) if key else ""
        if spelled not in found.setdefault(key, []):
            found[key].append(spelled)
    return found


def categorical_column(cells: pd.Series, keep_case: bool, notes: list[str]) -> Column:
    words = spellings(cells, keep_case)
    if merged := next((forms for forms in words.values() if len(forms) > 1), None):
        notes.append(
            f"{cells.name!r}: spellings such as {merged[0]!r} and {merged[1]!r} are one category "
            "(--categorical keeps letter case apart)"
        )
    return Column(str(cells.name), tuple(words[key][0] for key in sorted(words)), keep_case)


def numeric_unit(cells: pd.Series, notes: list[str]) -> str | None:
    """The unit ("" for none) of a column that is mostly numbers, or None for one of words."""
    text = filled_cells(cells)
    is_number = text.str.fullmatch(ANY_NUMBER)
    if is_number.all():
        return ""
    bare, units = split_units(text)
    is_quantity = bare.str.fullmatch(ANY_NUMBER) & ~is_number
    if 2 * is_quantity.sum() > len(text):
        counts = units[is_quantity].value_counts()
        if len(counts) == 1 or text.nunique() > 20:  # unlike 1st, 2nd and 3rd
            notes.append(f"{cells.name!r} is read as numbers in {counts.index[0]!r}")
            return str(counts.index[0])
    n_words = len(text) - is_number.sum()
    if n_words >= max(5, len(text) / 5) and is_number.any() and text.nunique() <= 10:
        example = text[~is_number]
        notes.append(
            f"{cells.name!r} mixes numbers with words such as {example.iloc[0]!r} (row "
            f"{example.index[0]}), and is read as categories"
        )
        return None
    many_numbers = is_number.sum() >= n_words or text[is_number].nunique() > text.nunique() / 2
    return "" if many_numbers else None


def why_no_feature(cells: pd.Series, values: np.ndarray | None) -> str | None:
    """Why a column should be dropped. ``values`` are its numbers, if it is numeric."""
    text = filled_cells(cells)
    if text.empty:
        return "empty"
    distinct = text.nunique() if values is None else len(np.unique(values[~np.isnan(values)]))
    if distinct == 1 and (values is not None or len(text) == len(cells)):
        return "constant"
    if len(text) < _ENOUGH_ROWS_TO_JUDGE:
        return None
    if values is None:
        if text.str.fullmatch(_DATE).mean() > 0.9:
            return "dates"
        is_unique = distinct > max(20, len(text) / 2) or distinct == len(text)
        return "an identifier or free text" if is_unique else None
    if not is_whole_and_varied(values):
        return None
    # One or two unlabelled rows may have left gaps in a running number.
    counts_rows = distinct == len(values) and np.ptp(values) < 1.05 * len(values)
    counts_rows = counts_rows and (values.min() <= 1 or bool((np.diff(values) > 0).all()))
    is_named_so = _IDENTIFIER_NAME.fullmatch(tidy(str(cells.name)))
    return "an identifier" if counts_rows or is_named_so else None


def is_whole_and_varied(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all()) and len(np.unique(values)) > 0.9 * len(values)
