"""Read the columns that group, order or split a table's rows."""

from contextlib import suppress

import numpy as np

from rogeo.errors import RogeoError, counted
from rogeo.tables.cells import Batch, Cells
from rogeo.tables.infer.columns import ColumnReader
from rogeo.tables.infer.types import guess_type
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.categories import Grouping
from rogeo.tables.parsing.dates import DateCells
from rogeo.tables.parsing.numbers import NumberCells
from rogeo.tables.parsing.words import missing_words
from rogeo.tables.schema import LARGEST_NUMBER, Kind
from rogeo.tables.sources.source import Source

MOST_FOLDS_IN_COLUMN = 1000


def read_groups(
    cells: Cells, grouping: Grouping, role: str = "group"
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's group, and the groups' names."""
    groups = grouping.group(cells, [])
    if groups.names[0] == "":
        _refuse_gaps(cells, groups.codes == 0, role)
    return groups.codes, groups.names


def read_folds(cells: Cells, grouping: Grouping) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's test fold, and the folds' names in order: by value if they are numbers."""
    codes, names = read_groups(cells, grouping, "fold")
    if not 2 <= len(names) <= MOST_FOLDS_IN_COLUMN:
        raise RogeoError(
            f"{cells.table}: the fold column {cells.name!r} has {counted(len(names), 'value')}, "
            f"and needs from 2 to {MOST_FOLDS_IN_COLUMN:,}, one for each test fold; choose "
            "another column"
        )
    order = np.arange(len(names))
    with suppress(ValueError):
        order = np.argsort([float(name) for name in names], kind="stable")
    return np.argsort(order)[codes], tuple(names[position] for position in order)


def read_order(batch: Batch, name: str, source: Source, options: ReadOptions) -> np.ndarray:
    """Read the order column, as numbers or dates. Words have no order that we could trust."""
    missing = missing_words(options)
    reader = NumberCells(batch[name], missing)
    is_number = reader.plain or guess_type(reader, missing, is_typed=False).kind == Kind.NUMBER
    columns = ColumnReader(source, options, {name: Kind.NUMBER if is_number else Kind.DATE})
    values = columns.read(batch.only([name]))[1][:, 0]
    _refuse_gaps(batch[name], ~(values <= LARGEST_NUMBER), "order")
    return values if is_number else _as_instants(values, DateCells(batch[name], missing))


def _as_instants(days: np.ndarray, dates: DateCells) -> np.ndarray:
    """Put clocks of several time zones on the first row's."""
    offsets = dates.zone_offsets()
    if not np.fmin.reduce(offsets) < np.fmax.reduce(offsets):
        return days
    if np.isnan(offsets).any():
        problem = f"the order column {dates.cells.name!r} has no time zone, while the others differ"
        raise dates.cells.fault(np.isnan(offsets), problem, "add its zone")
    # Times are rounded to a tenth of a millisecond, so that one instant in two zones stays a tie.
    return np.round((days - offsets + offsets[0]) * 864e6) / 864e6


def _refuse_gaps(cells: Cells, is_gap: np.ndarray, role: str) -> None:
    if is_gap.any():
        raise RogeoError(
            f"{cells.table}: row {cells.rows[is_gap.argmax()]} has no {role} in {cells.name!r}; "
            "fill it in, or remove the row"
        )
