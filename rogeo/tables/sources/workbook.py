"""One sheet of a workbook as a grid. Each cell keeps its type."""

import json
import pickle
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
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
from rogeo.tables.sources.grid import ROWS_TO_INSPECT, Grid, Row, Rows
from rogeo.tables.sources.typed import python_parts
from rogeo.tables.workbooks.sheet import LOADING, Request, Sheet

# A workbook may take this much memory, and this many times its own size besides. A real one needs
# far less, so only one that unpacks or spreads out of all proportion is stopped.
_LEAST_ROOM, _ROOM_PER_BYTE = GIB, 100


def sheet_grid(path: Path, name: str, options: ReadOptions) -> Grid:
    sheet = _read_apart(path, name, options.sheet)

    def rows_from(first: int) -> Iterator[tuple[int, list[Any]]]:
        numbered = enumerate(chain.from_iterable(map(pickle.loads, sheet.packed_rows)), 1)
        return (row for row in islice(numbered, first - 1, None) if row[0] not in sheet.totals)

    def read(first_row: int, columns: list[str], notes: list[str]) -> Iterator[Rows]:
        rows, width = rows_from(first_row), len(columns)
        while some := list(islice(rows, rows_per_batch(width))):
            numbers = np.array([number for number, _ in some])
            fitted = (cells[:width] + [None] * (width - len(cells)) for _, cells in some)
            parts = map(python_parts, zip(*fitted, strict=True))
            too_long = {number: _spelled(own) for number, own in some if any(_spelled(own[width:]))}
            yield Rows(Batch(name, numbers, dict(zip(columns, parts, strict=True))), too_long)

    first_rows = list(islice(rows_from(options.header_row or 1), ROWS_TO_INSPECT))
    # A sheet has no short rows, so all are as long as the longest.
    longest = max((len(cells) for _, cells in first_rows), default=0)
    head = [
        Row(number, _spelled(cells + [None] * (longest - len(cells))), sheet.merged.get(number, ()))
        for number, cells in first_rows
    ]
    return Grid(name, head, read, notes=sheet.notes)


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
        loaded = re.findall(f"(?m)^{LOADING}(.*)", ended.stderr.decode(errors="replace"))
        place = f"the sheet {json.loads(loaded[-1])!r} of {name}" if loaded else name
        raise LimitError(
            f"{place} needs more than its limit of {room / GIB:,.2f} GiB of memory; delete any "
            "stray cells far from the table, choose another sheet with --sheet, or save it as CSV"
        )
    found = pickle.loads(ended.stdout)
    if isinstance(found, RogeoError | OSError):
        raise found
    return found


def _spelled(row: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in row]
