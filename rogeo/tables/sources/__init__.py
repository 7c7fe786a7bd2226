"""Open a file, a folder or a DataFrame as batches of records."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from rogeo.errors import RogeoError
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources.files import PlainFile, plain_file
from rogeo.tables.sources.source import Expected, Source

_FORMATS = "CSV, TSV, ARFF, Parquet or a workbook"


@contextmanager
def open_source(table: Any, options: ReadOptions, expected: Expected) -> Iterator[Source]:
    """Open ``table``: a path, "-" for standard input, a DataFrame or an array.

    Each format's library is imported only for that format, to keep a small prediction quick.
    """
    if not isinstance(table, str | PathLike | PlainFile):
        from rogeo.tables.sources.frames import frame_source

        yield frame_source(table)
        return
    opened = nullcontext(table) if isinstance(table, PlainFile) else plain_file(Path(table))
    with opened as (path, name, suffix):
        if path.is_dir() or suffix in (".parquet", ".pq", ".parq") or _starts_like_parquet(path):
            from rogeo.tables.sources.parquet import parquet_source

            yield parquet_source(path, name)
        elif suffix in (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"):
            from rogeo.tables.sources.workbook import workbook_source

            yield workbook_source(path, name, options, expected)
        elif suffix == ".arff":
            from rogeo.tables.sources.text.arff import arff_source

            yield arff_source(lambda: path.open("rb"), name, options.encoding)
        elif suffix in (".json", ".tar", ".tgz"):
            raise RogeoError(f"{name}: cannot read {suffix}; use {_FORMATS}")
        else:
            from rogeo.tables.sources.text.delimited import delimited_source

            yield delimited_source(lambda: path.open("rb"), name, options, expected)


def _starts_like_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        # These are Parquet's mark and the first byte of a page's header.
        return file.read(5) == b"PAR1\x15"
