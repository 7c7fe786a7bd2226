"""Open a file, a folder or a DataFrame as batches of records.

Text and sheets first become a `Grid`, in which these files find the table, by the numbered rules
of docs/tables.md:

layout        1 and 2: where the table starts, and whether with a header
header        3: the header's other rows
column_names  4: each column's name
row_kinds     5: what each later row looks like
records       5 and 6: which of them are records
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from rogeo.errors import RogeoError
from rogeo.tables.cells import Batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources.cell_forms import is_rule
from rogeo.tables.sources.files import PlainFile, plain_file
from rogeo.tables.sources.grid import Grid
from rogeo.tables.sources.layout import find_layout
from rogeo.tables.sources.records import Records
from rogeo.tables.sources.row_kinds import RowSorter
from rogeo.tables.sources.source import Expected, Source, column_names

_FORMATS = "CSV, TSV, ARFF, Parquet or a workbook"
_UNREAD = {
    **{suffix: suffix for suffix in (".json", ".tar", ".tgz")},
    **{suffix: f"SPSS's {suffix}" for suffix in (".sav", ".zsav", ".por")},
    **{suffix: f"R's {suffix}" for suffix in (".rds", ".rda", ".rdata")},
    ".xpt": "SAS's transport format",
}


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
            from rogeo.tables.sources.workbook import sheet_grid

            yield grid_source(sheet_grid(path, name, options), options, expected)
        elif suffix == ".arff":
            from rogeo.tables.sources.text.arff import arff_source

            trained_on = expected.schema.encoding if expected.schema else None
            yield arff_source(lambda: path.open("rb"), name, options.encoding, trained_on)
        elif suffix in (".dta", ".sas7bdat"):
            from rogeo.tables.sources.frames import statistical_source

            yield statistical_source(path, name, suffix, options.encoding)
        elif suffix in _UNREAD:
            raise RogeoError(f"{name}: cannot read {_UNREAD[suffix]}; save it as {_FORMATS}")
        else:
            from rogeo.tables.sources.text.delimited import text_grid

            grid = text_grid(lambda: path.open("rb"), name, options, expected.schema)
            yield grid_source(grid, options, expected)


def _starts_like_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        # These are Parquet's mark and the first byte of a page's header.
        return file.read(5) == b"PAR1\x15"


def grid_source(grid: Grid, options: ReadOptions, expected: Expected) -> Source:
    layout = find_layout(grid, options, expected)
    header = layout.header
    columns, repeated = column_names(
        header.naming.names if header else [""] * layout.width, grid.name
    )
    sorter = RowSorter(grid, layout, columns, expected.schema)

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        return Records(sorter, grid, layout, notes).batches(wanted)

    subheaders = header.words_below if header else ()
    if any(is_rule(row.cells) and not is_rule(row.cells, may_be_gaps=True) for row in grid.head):
        subheaders += ("---",)
    headers = {}
    if header and len(header.rows) > 1:
        headers = dict(zip(columns, header.naming.cells, strict=True))
    return Source(
        grid.name,
        columns,
        batches,
        has_header=header is not None,
        separator=grid.separator,
        encoding=grid.encoding,
        notes=grid.notes + layout.notes,
        headers=headers,
        subheaders=subheaders,
        repeated=repeated,
    )
