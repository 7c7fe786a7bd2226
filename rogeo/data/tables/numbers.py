"""Read columns of numbers in a file's own notation, refusing to guess where it is ambiguous."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rogeo.data.tables.cells import NUMBER, filled_cells, split_units, to_floats
from rogeo.errors import RogeoError

_LARGEST = 1e150


@dataclass
class NumberReader:
    """Remembers the decimal mark from one column, or chunk of rows, to the next."""

    table: str
    separator: str | None
    decimal: str | None = None

    def read(
        self, cells: pd.DataFrame, units: dict[str, str], remedy: str
    ) -> dict[str, np.ndarray]:
        """Floats, NaN where missing, for the columns named by ``units``."""
        texts = {name: _without_unit(cells[name], unit) for name, unit in units.items()}
        marks = {name: self._possible_marks(text, remedy) for name, text in texts.items()}
        certain = {possible for possible in marks.values() if len(possible) == 1}
        if self.decimal is None and len(certain) == 1:
            self.decimal = certain.pop()
        columns = {}
        for name, text in texts.items():
            values = to_floats(text, marks[name] if len(marks[name]) == 1 else self._mark_for(text))
            if (too_large := np.abs(values) > _LARGEST).any():
                raise self._fault(text[too_large], "is too large", "correct it")
            columns[name] = pd.Series(values, text.index).reindex(cells.index).to_numpy()
        return columns

    def _possible_marks(self, text: pd.Series, remedy: str) -> str:
        fits = {mark: text.str.fullmatch(pattern) for mark, pattern in NUMBER.items()}
        if possible := "".join(mark for mark in fits if fits[mark].all()):
            return possible
        if (words := ~(fits["."] | fits[","])).any():
            raise self._fault(text[words], "is not a number", f"correct it, empty it{remedy}")
        usual = max(fits, key=lambda mark: fits[mark].sum())
        raise self._fault(
            text[~fits[usual]], "has another decimal mark than the rest", "correct it"
        )

    def _mark_for(self, text: pd.Series) -> str:
        """For a column that reads either way, such as whole numbers, or only 1,234 and the like."""
        unclear = text[text.str.contains("[.,]")]
        if self.decimal or unclear.empty:
            return self.decimal or "."
        if self.separator != ";" and not unclear.str.contains(",").any():
            return "."
        problem = "could have a decimal mark or a thousands separator"
        raise self._fault(unclear, problem, "pass --decimal . or --decimal ,")

    def _fault(self, cells: pd.Series, problem: str, remedy: str) -> RogeoError:
        others = f" (and {len(cells) - 1} more)" if len(cells) > 1 else ""
        return RogeoError(
            f"{self.table}: {cells.iloc[0][:40]!r} in row {cells.index[0]} of the numeric column "
            f"{cells.name!r} {problem}{others}; {remedy}"
        )


def _without_unit(cells: pd.Series, unit: str) -> pd.Series:
    text = filled_cells(cells)
    if not unit:
        return text
    bare, units = split_units(text)
    return bare.where(units == unit, text).rename(cells.name)
