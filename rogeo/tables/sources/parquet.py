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

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def parquet_source(path: Path, name: str) -> Source:
    files = parquet_parts(path) if path.is_dir() else [path]
    if not files:
        raise RogeoError(f"{name} is a folder with no Parquet files; give a table's path")
    keys = [_partition_keys(file.relative_to(path)) for file in files]
    with _opened(files[0], name) as first:
        schema = first.schema_arrow
    all_names = [*schema.names, *(key for key in keys[0] if key not in schema.names)]
    stored = dict(zip(column_names(all_names, name), all_names, strict=True))

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        n_before, in_files = 0, set(schema.names)
        to_read = [stored[column] for column in wanted if stored[column] in in_files]
        for file, own_keys in zip(files, keys, strict=True):
            with _opened(file, name if file == path else str(file)) as part:
                if {*part.schema_arrow.names, *own_keys} != set(all_names):
                    raise RogeoError(f"{file} has other columns than {files[0]}; move one away")
                for read in part.iter_batches(rows_per_batch(len(wanted)), columns=to_read):
                    arrays = {
                        k: pa.repeat(pa.scalar(v, TEXT), len(read)) for k, v in own_keys.items()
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
        index=frozenset(column for column in stored if stored[column] in index),
    )


def parquet_parts(folder: Path) -> list[Path]:
    """The folder's Parquet files, part 2 before part 10, less names that start with _ or a dot."""
    parts = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq", ".parq")
        and file.is_file()
        and not any(step.startswith(("_", ".")) for step in file.relative_to(folder).parts)
    ]
    return sorted(parts, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))


def _partition_keys(relative: Path) -> dict[str, str | None]:
    """The columns that a part's folders give its rows, such as site from site=York."""
    steps = (unquote(step).partition("=") for step in relative.parent.parts)
    return {key: None if value == _HIVE_NULL else value for key, equals, value in steps if equals}


@contextmanager
def _opened(path: Path, name: str) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise RogeoError(f"{name} is not a readable Parquet file: {one_line(error)}") from error
