"""Read a user's table for training: typed features, classes, and an account of what was read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rogeo.data.tables.cells import is_number, name_key
from rogeo.data.tables.columns import (
    Column,
    categorical_column,
    is_whole_and_varied,
    numeric_unit,
    spellings,
    why_no_feature,
)
from rogeo.data.tables.formats import RawTable
from rogeo.data.tables.layout import Table, find_table, position_of
from rogeo.data.tables.numbers import NumberReader
from rogeo.errors import RogeoError, counted, listing
from rogeo.runtime.limits import require_memory

MOST_CLASSES = 100


@dataclass(frozen=True)
class ReadOptions:
    """Columns are given by name, or by position from 1."""

    target: str
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    header: bool | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class LabelledTable:
    values: np.ndarray  # (n_rows, n_columns): numbers or NaN, and categories' positions
    classes: np.ndarray  # (n_rows,): positions in `labels`
    columns: list[Column]
    labels: list[str]
    target: str
    file_rows: np.ndarray  # each row's number in the file
    all_columns: list[str]
    has_header: bool
    notes: list[str]

    @property
    def categorical(self) -> np.ndarray:
        return np.array([column.categories is not None for column in self.columns])

    def summary(self) -> Iterator[str]:
        n_categorical = int(self.categorical.sum())
        yield (
            f"Read {len(self.values):,} rows with {len(self.columns) - n_categorical} numeric and "
            f"{n_categorical} categorical columns."
        )
        sizes = zip(self.labels, np.bincount(self.classes), strict=True)
        yield f"Classes of {self.target!r}: {listing(f'{name} ({n:,})' for name, n in sizes)}."
        yield from (f"Note: {note}." for note in self.notes)


def read_labelled(raw: RawTable, name: str, options: ReadOptions) -> LabelledTable:
    table = find_table(raw, name, [options.target], options.header)
    cells = _all_cells(table)
    target = _resolve(table, options.target)
    cells, classes, labels = _read_target(cells, target, table)
    excluded = {_resolve(table, column) for column in options.exclude}
    if target in excluded:
        raise RogeoError(f"{name}: the target {target!r} cannot be excluded")
    features = cells.drop(columns=[target, *excluded])
    columns, values = _read_features(features, table, options, excluded)
    rows = cells.index.to_numpy()
    return LabelledTable(
        values, classes, columns, labels, target, rows, table.columns, table.has_header, table.notes
    )


def _all_cells(table: Table) -> pd.DataFrame:
    chunks, n_bytes = [], 0
    for chunk in table.chunks():
        chunks.append(chunk)
        n_bytes += int(chunk.memory_usage().sum())
        require_memory(n_bytes, f"reading {table.name}", "use fewer rows")
    if not chunks:
        raise RogeoError(f"{table.name} is empty: it has a header but no rows")
    return pd.concat(chunks)


def _resolve(table: Table, wanted: str) -> str:
    if column := table.find(wanted):
        return column
    if (position := position_of(wanted, len(table.columns))) is not None:
        return table.columns[position]
    close = [c for c in table.columns if name_key(c).strip(":") == name_key(wanted)]
    if len(close) == 1:
        return close[0]
    raise RogeoError(
        f"{table.name} has no column {wanted!r}; give a position from 1 to {len(table.columns)}, "
        f"or one of its columns: {listing(table.columns, 100)}"
    )


def _read_target(
    cells: pd.DataFrame, target: str, table: Table
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    words = spellings(cells[target])
    keys = sorted(key for key in words if key)
    where = f"{table.name}: the target {target!r}"
    if len(keys) < 2:
        found = f"only one class, {words[keys[0]][0]!r}" if keys else "no labels"
        raise RogeoError(f"{where} has {found}; at least two classes are needed")
    crowded = len(keys) > max(5, len(cells) / 3)
    if all(map(is_number, keys)):
        has_fractions = any("." in key or "," in key for key in keys)
        if crowded or len(keys) > (10 if has_fractions else 30):
            raise RogeoError(
                f"{where} is continuous, with {len(keys):,} different numbers; choose a column of "
                "classes, or cut this one into classes"
            )
        keys = _in_numeric_order(keys)
    elif crowded or len(keys) > MOST_CLASSES:
        raise RogeoError(
            f"{where} has {len(keys):,} different values in {len(cells):,} rows, too many for "
            f"classes (at most {MOST_CLASSES}); choose another column"
        )
    labels = [words[key][0] for key in keys]
    for forms in (words[key] for key in keys if len(words[key]) > 1):
        table.notes.append(f"the labels {listing(map(repr, forms), 5)} are one class")
    classes = Column(target, tuple(labels)).codes(cells[target])
    if (unlabelled := cells.index[classes < 0]).size:
        table.notes.append(
            f"dropped {counted(len(unlabelled), 'row')} with no label: {listing(unlabelled, 5)}"
        )
        cells, classes = cells[classes >= 0], classes[classes >= 0]
    return cells, classes, labels


def _in_numeric_order(keys: list[str]) -> list[str]:
    try:
        return sorted(keys, key=float)
    except ValueError:  # with thousands separators
        return keys


def _read_features(
    cells: pd.DataFrame, table: Table, options: ReadOptions, excluded: set[str]
) -> tuple[list[Column], np.ndarray]:
    as_categories = {_resolve(table, column) for column in options.categorical}
    as_numbers = {_resolve(table, column) for column in options.numeric}
    if both := as_categories & as_numbers:
        raise RogeoError(f"{table.name}: {listing(both)} cannot be both numeric and categorical")
    declared = {table.find(column) for column in table.raw.categorical} - as_numbers
    units = {}
    for name in (name for name in cells if name not in as_categories | declared):
        if (unit := numeric_unit(cells[name], table.notes)) is not None or name in as_numbers:
            units[name] = unit or ""
    reader = NumberReader(table.name, table.raw.separator, options.decimal)
    numbers = reader.read(cells, units, ", or name the column in --categorical or --exclude")

    columns, values = [], []
    dropped = [f"{name!r} (excluded)" for name in table.columns if name in excluded]
    for name in cells:
        is_asked_for = name in as_categories | as_numbers
        if not is_asked_for and (reason := why_no_feature(cells[name], numbers.get(name))):
            dropped.append(f"{name!r} ({reason})")
        elif name in numbers:
            columns.append(Column(name, unit=units[name]))
            values.append(numbers[name])
            if name == table.columns[0] and not is_asked_for and is_whole_and_varied(values[-1]):
                table.notes.append(f"{name!r} is kept, but pass --exclude if it is an identifier")
        else:
            columns.append(categorical_column(cells[name], name in as_categories, table.notes))
            values.append(columns[-1].codes(cells[name]))
    if dropped:
        table.notes.append(f"dropped {listing(dropped)}")
    if not columns:
        raise RogeoError(
            f"{table.name} has no usable feature beside the target (dropped: "
            f"{listing(dropped) or 'none'}); --numeric or --categorical keeps a column"
        )
    matrix = np.column_stack(values).astype(np.float64, copy=False)
    if n_missing := int(np.isnan(matrix).sum()):
        table.notes.append(f"the training rows' median fills {counted(n_missing, 'gap')}")
    return columns, matrix
