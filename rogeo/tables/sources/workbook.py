"""One sheet of a workbook as a `Source`. Each cell keeps its type."""

import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

import rogeo
from rogeo.errors import LimitError, RogeoError
from rogeo.runtime.address_space import GIB
from rogeo.runtime.limits import memory_limit
from rogeo.tables.cells import Batch, rows_per_batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources.layout import ROWS_TO_INSPECT, find_layout
from rogeo.tables.sources.records import Records
from rogeo.tables.sources.source import Expected, Source
from rogeo.tables.sources.typed import python_parts
from rogeo.tables.workbooks.sheet import Request, Sheet

# A workbook may take this much memory, and this many times its own size besides. A real one needs
# far less, so only one that unpacks or spreads out of all proportion is stopped.
_LEAST_ROOM, _ROOM_PER_BYTE = GIB, 100


def workbook_source(path: Path, name: str, options: ReadOptions, expected: Expected) -> Source:
    sheet = _read_apart(path, name, options.sheet)

    def rows_from(first: int) -> Iterator[tuple[int, list[Any]]]:
        numbered = enumerate(chain.from_iterable(map(pickle.loads, sheet.packed_rows)), 1)
        return (row for row in islice(numbered, first - 1, None) if row[0] not in sheet.totals)

    first_rows = islice(rows_from(options.header_row or 1), ROWS_TO_INSPECT)
    head = [(number, _spelled(row)) for number, row in first_rows]
    layout = find_layout(head, name, options, expected, is_text=False)
    width, empty_rows = len(layout.columns), set[int]()

    def read(records: Records) -> Iterator[Batch]:
        rows = (
            (number, [*row[:width], *[None] * (width - len(row))])
            for number, row in rows_from(layout.first_row)
            if len(row) <= width or records.fitted(number, _spelled(row))
        )
        while some := list(islice(rows, rows_per_batch(width))):
            numbers, cells = zip(*some, strict=True)
            parts = map(python_parts, zip(*cells, strict=True))
            yield Batch(name, np.array(numbers), dict(zip(layout.columns, parts, strict=True)))

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        records = Records(name, layout.columns, expected, False, read, notes, empty_rows)
        return records.batches(wanted)

    return Source(
        name,
        layout.columns,
        batches,
        layout.has_header,
        notes=sheet.notes + layout.notes,
        empty_rows=empty_rows,
        subheaders=layout.subheaders,
        repeated=layout.repeated,
    )


def _read_apart(path: Path, name: str, title: str | None) -> Sheet:
    """Read a sheet in another process, under a cap on its memory.

    calamine lays out every cell between a sheet's corners, and ends its process if it cannot.
    """
    room = int(min(memory_limit(), _LEAST_ROOM + _ROOM_PER_BYTE * path.stat().st_size))
    start = "import sys; sys.path.append(sys.argv[1]); import {0}; {0}.serve()"
    command = [
        sys.executable,
        "-Pc",
        start.format(Sheet.__module__),
        str(Path(rogeo.__file__).parents[1]),
    ]
    request = pickle.dumps(Request(path, name, title, room))
    ended = subprocess.run(command, input=request, capture_output=True)
    # Python ends with status 1 after any error, and Rust aborts when it runs out of memory.
    if ended.returncode == 1 and b"MemoryError" not in ended.stderr:
        cause = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RogeoError(f"the process that reads {name} failed: {cause}")
    if ended.returncode:
        raise LimitError(
            f"{name} needs more than its limit of {room / GIB:,.2f} GiB of memory; delete any "
            "stray cells far from the table, or save the table as CSV"
        )
    if isinstance(found := pickle.loads(ended.stdout), RogeoError | OSError):
        raise found
    return found


def _spelled(row: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in row]
