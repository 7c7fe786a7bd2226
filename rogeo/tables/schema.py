"""The schema: how training read each column. It is plain data, which the model file stores."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.errors import in_words, listing
from rogeo.tables.parsing.words import Vocabulary, name_key


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"  # its value is a position in `categories`, or -1
    DATE = "date"  # its value is the days since 1970


# The notation of a column in a version 1 model file, which did not store it.
NOT_STORED = "not stored"

LARGEST_NUMBER = 1e150
# A word among numbers has a value that no number can: the first has this, the second twice this.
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
    missing: tuple[str, ...] = ()  # besides the empty cell, as `missing_keys` gives them
    has_gaps: bool = False  # in training
    notation: str | None = None  # the decimal mark or the order of a date, if training showed it
    unit: str = ""
    is_flag: bool = False  # a number that was only ever 0 or 1, so False and True may stand for it
    # As the user spells them; "" is the category of the gaps. For a number, the words among them.
    categories: tuple[str, ...] = ()
    keep_case: bool = False
    bands: tuple[tuple[str, float], ...] = ()  # a number's, such as 6+, with their values

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.categories, self.keep_case)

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
    dropped: dict[str, str]  # each column that is neither, and why
    all_columns: list[str]  # in the training table's order, for reading a file with no header
    has_header: bool
    subheaders: tuple[str, ...] = ()  # the words of any rows that training skipped below the header

    @property
    def kinds(self) -> list[Kind]:
        return [column.kind for column in self.columns]

    @property
    def inputs(self) -> list[str]:
        """The names of the training table's columns less the target, dropped ones included."""
        return [name for name in self.all_columns if name != self.target]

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
        def column(plain: dict[str, Any]) -> InputColumn:
            return replace(
                InputColumn(**plain),
                kind=Kind(plain["kind"]),
                missing=tuple(plain["missing"]),
                categories=tuple(plain["categories"]),
                bands=tuple(map(tuple, plain.get("bands", ()))),
            )

        columns, subheaders = map(column, stored["columns"]), stored.get("subheaders", ())
        return replace(cls(**stored), columns=list(columns), subheaders=tuple(subheaders))
