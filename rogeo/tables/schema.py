"""The schema: how training read each column. It is plain data, which the model file stores."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from rogeo.tables.parsing.words import Vocabulary


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"  # its value is a position in `categories`, or -1
    DATE = "date"  # its value is the days since 1970


# The notation of a column in a version 1 model file, which did not store it.
NOT_STORED = "not stored"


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
    categories: tuple[str, ...] = ()  # as the user spells them; "" is the category of the gaps
    keep_case: bool = False

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.categories, self.keep_case)


@dataclass(frozen=True)
class Schema:
    columns: list[InputColumn]
    target: str
    dropped: dict[str, str]  # each column that is neither, and why
    all_columns: list[str]  # in the training table's order, for reading a file with no header
    has_header: bool

    @property
    def kinds(self) -> list[Kind]:
        return [column.kind for column in self.columns]

    def names_in_order(self, n_columns: int) -> list[str] | None:
        """The names for a table with no header: the training table's, perhaps less the target."""
        if n_columns == len(self.all_columns):
            return self.all_columns
        without_target = [name for name in self.all_columns if name != self.target]
        return without_target if n_columns == len(without_target) else None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Schema":
        def column(plain: dict[str, Any]) -> InputColumn:
            return replace(
                InputColumn(**plain),
                kind=Kind(plain["kind"]),
                missing=tuple(plain["missing"]),
                categories=tuple(plain["categories"]),
            )

        return replace(cls(**stored), columns=list(map(column, stored["columns"])))
