"""Rows as their user knows them: by column, in the table's own units and words."""

from dataclasses import dataclass

import numpy as np

from rogeo.errors import rounded
from rogeo.tables.parsing.dates import as_moments
from rogeo.tables.schema import InputColumn, Kind, word_codes

Values = dict[str, float | str | None]  # A missing value is None.


@dataclass(frozen=True)
class TrainingRow:
    number: int  # The table's source numbers its rows so. A text file counts its lines.
    position: int | None  # This counts the rows of data, as `--row` does, if that is known.
    label: str
    values: Values

    @property
    def name(self) -> str:
        """The row as `--row` counts, or its line where the file has no more."""
        where = f"line {self.number}" if self.position is None else f"row {self.position}"
        return f"training {where} ({self.label})"


def in_user_units(columns: list[InputColumn], values: np.ndarray) -> Values:
    pairs = zip(columns, values.tolist(), strict=True)
    return {column.name: in_user_unit(column, value) for column, value in pairs}


def in_user_unit(column: InputColumn, value: float) -> float | str | None:
    if np.isnan(value):
        return None
    if column.kind == Kind.CATEGORY:
        return (column.categories[int(value)] or None) if value >= 0 else "(other)"
    if column.kind == Kind.DATE:
        return str(as_moments(np.array(value))).replace("T", " ").removesuffix(" 00:00:00")
    word = int(word_codes(np.array(value)))
    if word >= 0:
        return column.categories[word]
    return next((band for band, own in column.bands if own == value), value)


def shown(value: float | str | None) -> str:
    """A value as rounded text, for people."""
    if value is None:
        return "(missing)"
    return value if isinstance(value, str) else rounded(value)


def as_cell(value: float | str | None) -> str:
    """A value as exact text, for CSV."""
    if value is None:
        return ""
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def four_digits(effect: float) -> float:
    return float(f"{effect:.4g}")
