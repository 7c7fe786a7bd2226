"""The schema: how training read each column. It is plain data, which the model file stores."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.errors import in_words, listing
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.words import Vocabulary, missing_words, name_key


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"  # Its value is a position in `categories`, or -1.
    DATE = "date"  # Its value is the number of days since 1970.


# A column has this notation if the model does not say which it had in training.
NOT_STORED = "not stored"

LARGEST_NUMBER = 1e150
# A word in a column of numbers is stored as a value too large for any number: word k, counted from
# 1, is k times WORD_STEP.
WORD_STEP = 1e200


def word_codes(values: np.ndarray) -> np.ndarray:
    """Each value's position among its column's words: -1 for a number, and NaN for a gap."""
    return np.round(values / WORD_STEP) - 1


def without_words(values: np.ndarray) -> np.ndarray:
    """The values, with each word among numbers as a gap."""
    is_word = values > LARGEST_NUMBER
    return np.where(is_word, np.nan, values) if is_word.any() else values


@dataclass(frozen=True)
class InputColumn:
    """How one column that the model uses is read."""

    name: str
    kind: Kind
    # These words mean missing, besides the empty cell. `missing_keys` gives their form.
    missing: tuple[str, ...] = ()
    has_gaps: bool = False  # This says whether training had gaps.
    notation: str | None = None  # the decimal mark or the order of a date, if training showed it
    unit: str = ""
    is_flag: bool = False  # If a number was only ever 0 or 1, False and True may stand for it.
    # The categories are spelt as the user spells them, and "" is that of the gaps. A column of
    # numbers has the words among them here.
    categories: tuple[str, ...] = ()
    keep_case: bool = False
    # A column of numbers may have bands, such as 6+, each with its value.
    bands: tuple[tuple[str, float], ...] = ()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.categories, self.keep_case)

    def is_gap(self, values: np.ndarray) -> np.ndarray:
        """A mask of the gaps among training values. Among categories, gaps are a category."""
        return values == self.categories.index("") if "" in self.categories else np.isnan(values)

    def besides_numbers(self) -> str:
        """How a numeric column's bands and words are read, as a phrase, or "" if it has none."""
        phrases = [listing((f"{band!r} as {value:.10g}" for band, value in self.bands), 4)]
        if self.categories:
            what = "a category" if len(self.categories) == 1 else "categories"
            phrases.append(f"{in_words(list(map(repr, self.categories)), 4)} as {what} beside them")
        return ", and ".join(filter(None, phrases))


@dataclass(frozen=True)
class Schema:
    columns: list[InputColumn]
    target: str
    # This gives the reason for each column that is neither a feature nor the target.
    dropped: dict[str, str]
    # These are in the training table's order, for reading a file with no header.
    all_columns: list[str]
    has_header: bool
    subheaders: tuple[str, ...] = ()  # the words of the header's lower rows, and "---" for a rule
    # If the header had several rows, this gives each column's cells of it.
    headers: dict[str, tuple[str, ...]] | None = None
    # A new file is read as Unicode or in this encoding. Only a text file has one in training.
    encoding: str | None = "cp1252"

    @property
    def kinds(self) -> list[Kind]:
        return [column.kind for column in self.columns]

    @property
    def had_gaps(self) -> np.ndarray:
        """For each column, whether training had gaps in it."""
        return np.array([column.has_gaps or "" in column.categories for column in self.columns])

    @property
    def inputs(self) -> list[str]:
        """The names of the training table's columns less the target, dropped ones included."""
        return [name for name in self.all_columns if name != self.target]

    def missing_labels(self, options: ReadOptions) -> tuple[str, ...]:
        """The words that mean no label in new rows: those that mean missing in any column."""
        return missing_words(options, [word for column in self.columns for word in column.missing])

    def header_of(self, name: str) -> tuple[str, ...]:
        return (self.headers or {}).get(name, ())

    def is_category(self, word: str) -> bool:
        """Whether any column had this word as a value in training."""
        columns = (column for column in self.columns if column.categories)
        return bool(word.strip()) and any(own.vocabulary.find(word) >= 0 for own in columns)

    @cached_property
    def by_key(self) -> dict[str, InputColumn]:
        return {name_key(column.name): column for column in self.columns}

    def names_in_order(self, n_columns: int) -> list[str] | None:
        """The names for a table with no header: the training table's, perhaps less the target."""
        if n_columns == len(self.all_columns):
            return self.all_columns
        return self.inputs if n_columns == len(self.inputs) else None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Schema":
        """Undo JSON's conversion of tuples to lists."""
        columns = []
        for plain in stored["columns"]:
            converted: dict[str, Any] = {
                "kind": Kind(plain["kind"]),
                "missing": tuple(plain["missing"]),
                "categories": tuple(plain["categories"]),
                "bands": tuple(map(tuple, plain["bands"])),
            }
            columns.append(InputColumn(**(plain | converted)))
        headers = {name: tuple(cells) for name, cells in (stored["headers"] or {}).items()}
        converted = {
            "columns": columns,
            "subheaders": tuple(stored["subheaders"]),
            "headers": headers or None,
        }
        return cls(**(stored | converted))
