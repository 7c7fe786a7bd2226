"""DataFrames of pandas, polars, Arrow and the like, arrays, and the files that pandas reads."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rogeo.errors import RogeoError, one_line
from rogeo.tables.cells import TEXT, Batch, Parts
from rogeo.tables.sources.source import Source, column_names
from rogeo.tables.sources.typed import arrow_parts, python_parts


def as_pandas(table: Any) -> Any:
    """A list of dicts, or what offers Arrow's C stream, as a DataFrame; anything else as it is."""
    if isinstance(table, list) and table and all(isinstance(row, Mapping) for row in table):
        return pd.DataFrame(list(map(dict, table)), dtype=object)
    if isinstance(table, pd.DataFrame) or not hasattr(table, "__arrow_c_stream__"):
        return table
    polars = sys.modules.get("polars")
    if polars and isinstance(table, polars.DataFrame):
        # Arrow has no integers this wide. As text they keep their digits.
        wide = [name for name, kind in table.schema.items() if str(kind).endswith("Int128")]
        table = table.cast(dict.fromkeys(wide, polars.String))
    try:
        whole = pa.table(table)
        fields = [field.with_type(_without_views(field.type)) for field in whole.schema]
        whole = whole.cast(pa.schema(fields, whole.schema.metadata))
        return whole.to_pandas(types_mapper=pd.ArrowDtype)
    except (pa.ArrowException, TypeError) as error:
        kind = type(table).__name__
        raise RogeoError(f"cannot read this {kind} as a table: {one_line(error)}") from error


def _without_views(kind: pa.DataType) -> pa.DataType:
    """The type with plain strings in place of polars' views, which pandas cannot index."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type))
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    return TEXT if pa.types.is_string_view(kind) else kind


def statistical_source(path: Path, name: str, suffix: str, encoding: str | None) -> Source:
    """Open a file of Stata's or SAS's. Stata's labelled values are categories."""
    program = "Stata" if suffix == ".dta" else "SAS"
    try:
        with warnings.catch_warnings(action="ignore"):
            if program == "Stata":
                frame = pd.read_stata(path)
            else:
                frame = pd.read_sas(path, format="sas7bdat", encoding=encoding or "infer")
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # It may be of a struct, a key or a value, by what is broken.
        raise RogeoError(
            f"{name} is not a {program} file that can be read ({one_line(error):.100}); "
            "save it as CSV"
        ) from error
    return frame_source(frame, name)


def frame_source(table: Any, name: str = "the table") -> Source:
    """Open a DataFrame less its index, an array with no header, or a dict or Series as one row."""
    if hasattr(table, "toarray") and not isinstance(table, pd.DataFrame | pd.Series):
        raise RogeoError("sparse input is not supported, so call its toarray()")
    table = _as_one_row(table) if isinstance(table, Mapping | pd.Series) else as_pandas(table)
    has_header = isinstance(table, pd.DataFrame)
    frame = table if has_header else _frame_of(table)
    names, repeated = column_names((str(own) if has_header else "" for own in frame.columns), name)
    columns = dict(zip(names, (column.array for _, column in frame.items()), strict=True))

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        if len(frame):
            parts = {own: parts_of(columns[own]) for own in wanted}
            yield Batch(name, np.arange(1, len(frame) + 1), parts)

    # The name of the type is the one thing that pandas' own columns and Arrow's have in common.
    types = {name: values.dtype.name for name, values in columns.items()}
    declared = frozenset(n for n in names if types[n].startswith(("category", "dictionary")))
    dated = frozenset(n for n in names if "period" in types[n])
    return Source(
        name,
        names,
        batches,
        has_header,
        is_typed=True,
        declared=declared,
        dated=dated,
        repeated=repeated,
    )


def parts_of(values: Any) -> Parts:
    """Convert the array behind a Series to Arrow arrays, one for each type among its cells."""
    if isinstance(values, pd.Categorical):
        codes = pa.array(values.codes, mask=values.codes < 0)
        return tuple(part.take(codes) for part in parts_of(values.categories.array))
    if isinstance(values.dtype, pd.StringDtype | pd.ArrowDtype) or values.dtype.kind in "mM":
        return arrow_parts(pa.array(values))
    if values.dtype.kind in "biuf":
        is_masked = hasattr(values, "__arrow_array__")
        return arrow_parts(pa.array(values if is_masked else native(np.asarray(values))))
    objects = np.array(values, dtype=object)
    objects[pd.isna(objects)] = None
    if pd.api.types.infer_dtype(objects) == "string":
        return (pa.array(objects, TEXT),)
    return python_parts(objects.tolist())


def native(values: np.ndarray) -> np.ndarray:
    """The array in a type that pandas and Arrow have: in this machine's byte order and widths."""
    is_long = values.dtype.kind == "f" and values.itemsize > 8
    return values.astype(float if is_long else values.dtype.newbyteorder("="), copy=False)


def _as_one_row(row: Any) -> pd.DataFrame:
    for name, cell in row.items():
        if pd.api.types.is_list_like(cell):
            raise RogeoError(
                f"a {type(row).__name__} is one row, but {name!r} has several values; make a "
                "DataFrame of several rows"
            )
    return pd.Series(row, dtype=object).to_frame().T


def _frame_of(table: Any) -> pd.DataFrame:
    rows = np.array(table, dtype=object) if isinstance(table, list) else table
    if not hasattr(rows, "__array__"):
        kind = type(table).__name__
        raise RogeoError(f"expected a DataFrame, a 2-D array or a path, not this {kind}")
    rows = np.asarray(rows)
    if rows.ndim != 2:
        raise RogeoError(f"Reshape your data into rows and columns; it has the shape {rows.shape}")
    return pd.DataFrame(native(rows))
