"""A Parquet file, or a folder of parts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rogeo.errors import RogeoError, one_line
from rogeo.tables.cells import TEXT, Batch, rows_per_batch
from rogeo.tables.sources.source import Source, column_names
from rogeo.tables.sources.typed import arrow_parts

_SUFFIXES = (".parquet", ".pq", ".parq")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# These formats keep deleted rows in their Parquet parts, and list the live ones elsewhere.
_TABLE_FORMATS = {
    "_delta_log": "Delta Lake",
    ".hoodie": "Hudi",
    "metadata/*.metadata.json*": "Iceberg",
    "snapshot/snapshot-*": "Paimon",
}


def parquet_source(path: Path, name: str) -> Source:
    files = parquet_parts(path) if path.is_dir() else [path]
    if not files:
        raise RogeoError(f"{name} is a folder with no Parquet files; give a table's path")
    if path.is_dir():
        _refuse_table_formats(path.resolve(), files, name)
    keys = [_partition_keys(file.relative_to(path)) for file in files]
    key_types = {key: _type_of([own.get(key) for own in keys]) for key in keys[0]}
    with _opened(files[0], name) as first:
        schema = first.schema_arrow
    periods = _period_columns(schema)
    all_names = [*schema.names, *(key for key in keys[0] if key not in schema.names)]
    columns, repeated = column_names(all_names, name)
    if repeated:  # Parquet's columns are asked for by name.
        raise RogeoError(f"{name}: two columns are named {repeated[0][0]!r}; rename one")
    stored = dict(zip(columns, all_names, strict=True))

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        n_before = 0
        in_files = set(schema.names)
        to_read = [stored[column] for column in wanted if stored[column] in in_files]
        for file, own_keys in zip(files, keys, strict=True):
            with _opened(file, name if file == path else str(file)) as part:
                if {*part.schema_arrow.names, *own_keys} != set(all_names):
                    raise RogeoError(f"{file} has other columns than {files[0]}; move one away")
                for read in part.iter_batches(rows_per_batch(len(wanted)), columns=to_read):
                    arrays = {
                        key: pa.repeat(pa.scalar(value, TEXT), len(read)).cast(
                            key_types.get(key, TEXT)
                        )
                        for key, value in own_keys.items()
                    }
                    arrays |= zip(read.schema.names, read.columns, strict=True)
                    parts = {column: arrow_parts(arrays[stored[column]]) for column in wanted}
                    yield Batch(name, n_before + np.arange(1, len(read) + 1), parts)
                    n_before += len(read)

    declared = {field.name for field in schema if pa.types.is_dictionary(field.type)}
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return Source(
        name,
        list(stored),
        batches,
        is_typed=True,
        declared=frozenset(column for column in stored if stored[column] in declared),
        dated=frozenset(column for column in stored if stored[column] in periods),
        index=frozenset(column for column in stored if stored[column] in index),
    )


def parquet_parts(folder: Path) -> list[Path]:
    """The folder's Parquet files, part 2 before part 10, less names that start with _ or a dot."""
    parts = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in _SUFFIXES
        and file.is_file()
        and not any(step.startswith(("_", ".")) for step in file.relative_to(folder).parts)
    ]
    return sorted(parts, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))


def _partition_keys(relative: Path) -> dict[str, str | None]:
    """The columns that a part's folders give its rows, such as site from site=York."""
    steps = (unquote(step).partition("=") for step in relative.parent.parts)
    return {key: None if value == _HIVE_NULL else value for key, equals, value in steps if equals}


def _type_of(keys: list[str | None]) -> pa.DataType:
    """The type of a partition's column: numbers if all its keys are, and none is a code like 07."""
    for pattern, kind in ((r"", pa.int64()), (r"(\.\d+)?", pa.float64())):
        if all(
            re.fullmatch(r"-?(0|[1-9][0-9]{0,17})" + pattern, key)
            for key in keys
            if key is not None
        ):
            return kind
    return TEXT


def _period_columns(schema: pa.Schema) -> set[str]:
    """The columns of pandas' periods. From here on, Arrow reads pandas' own types as such."""
    names = {
        field.name: getattr(field.type, "extension_name", "")
        or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
        for field in schema
    }
    if any(name.startswith("pandas.") for name in names.values()):
        import pandas as pd

        pa.array(pd.array([], "period[D]"))  # pandas registers its Arrow types on their first use.
    return {column for column, name in names.items() if name == "pandas.period"}


def _refuse_table_formats(top: Path, files: list[Path], name: str) -> None:
    while "=" in top.name or top.name == "data":  # The user may have named a part of such a table.
        top = top.parent
    parents = {folder for file in files for folder in file.resolve().parents}
    inside = [folder for folder in parents if folder.is_relative_to(top)]
    for folder in inside:
        for mark, table_format in _TABLE_FORMATS.items():
            if any(folder.glob(mark)):
                raise RogeoError(
                    f"{name} is in the {table_format} format, whose Parquet parts may hold deleted "
                    "rows; export the table as plain Parquet"
                )


@contextmanager
def _opened(path: Path, name: str) -> Iterator[pq.ParquetFile]:
    try:
        # Nanoseconds, the default for Spark's timestamps, would wrap around after the year 2262.
        with pq.ParquetFile(
            path, pre_buffer=False, buffer_size=2**20, coerce_int96_timestamp_unit="us"
        ) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise RogeoError(f"{name} is not a readable Parquet file: {one_line(error)}") from error
