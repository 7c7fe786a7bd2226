"""Who may read a table."""

from os import PathLike
from pathlib import Path
from typing import Any

from rogeo.runtime.permissions import Readers
from rogeo.tables.sources.files import is_stream
from rogeo.tables.sources.parquet import parquet_parts


def readers_of(table: Any) -> Readers:
    """Only its owner may read a pipe. A DataFrame, or no table, sets no limit."""
    if not isinstance(table, str | PathLike):
        return Readers()
    path = Path(table)
    if is_stream(path):
        return Readers.only_owner()
    return Readers.of(parquet_parts(path) if path.is_dir() else [path])
