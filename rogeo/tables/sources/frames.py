"""DataFrames and arrays."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rogeo.errors import RogeoError
from rogeo.tables.cells import TEXT, Batch, Parts
from rogeo.tables.sources.source import Source, column_names
from rogeo.tables.sources.typed import arrow_parts, python_parts

NAME = "the table"


def frame_source(table: Any) -> Source:
    """Open a DataFrame, less its index, or an array, which has no header."""
    has_header = isinstance(table, pd.DataFrame)
    frame = table if has_header else _frame_of(table)
    names = column_names((str(name) if has_header else "" for name in frame.columns), NAME)
    columns = dict(zip(names, (column.array for _, column in frame.items()), strict=True))

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        if len(frame):
            parts = {name: parts_of(columns[name]) for name in wanted}
            yield Batch(NAME, np.arange(1, len(frame) + 1), parts)

    declared = frozenset(name for name in names if isinstance(columns[name], pd.Categorical))
    return Source(NAME, names, batches, has_header, is_typed=True, declared=declared)


def parts_of(values: Any) -> Parts:
    """Convert the array behind a Series to Arrow arrays, one for each type among its cells."""
    if isinstance(values, pd.Categorical):
        codes = pa.array(values.codes, mask=values.codes < 0)
        return tuple(part.take(codes) for part in parts_of(values.categories.array))
    if isinstance(values.dtype, pd.StringDtype | pd.ArrowDtype) or values.dtype.kind in "mM":
        return arrow_parts(pa.array(values))
    if values.dtype.kind in "biuf":
        is_masked = hasattr(values, "__arrow_array__")
        return arrow_parts(pa.array(values if is_masked else np.asarray(values)))
    objects = np.array(values, dtype=object)
    objects[pd.isna(objects)] = None
    if pd.api.types.infer_dtype(objects) == "string":
        return (pa.array(objects, TEXT),)
    return python_parts(objects.tolist())


def _frame_of(table: Any) -> pd.DataFrame:
    rows = np.array(table, dtype=object) if isinstance(table, list) else table
    if not isinstance(rows, np.ndarray) or rows.ndim != 2:
        raise RogeoError(
            f"expected a DataFrame, a 2-D array or a path, not this {type(table).__name__}"
        )
    return pd.DataFrame(rows)
