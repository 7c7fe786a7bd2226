"""One sheet of an xlsx workbook. Each cell keeps its type."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import numpy as np
import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from rogeo.errors import RogeoError, listing, one_line
from rogeo.tables.cells import Batch, rows_per_batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.words import without_escapes
from rogeo.tables.sources.layout import ROWS_TO_INSPECT, find_layout
from rogeo.tables.sources.records import Records
from rogeo.tables.sources.source import Expected, Source
from rogeo.tables.sources.typed import Formula, python_parts

NumberedRow = tuple[int, list[Any]]


@dataclass(frozen=True)
class _Marks:
    """What openpyxl omits when it streams a sheet's values, by row number and column index."""

    uncomputed: dict[int, dict[int, Formula]]
    # For each row and column at which a merged range starts, this has its last row.
    merged: dict[int, dict[int, int]]


def xlsx_source(path: Path, name: str, options: ReadOptions, expected: Expected) -> Source:
    with _workbook(path, name) as book:
        title = _choose_sheet(book.worksheets, options.sheet, name)
        notes = [f"read the sheet {title!r}"] if len(book.worksheets) > 1 else []
        marks = _marks_of(book[title], _asks_to_be_computed(path))
    first_rows = islice(_rows(path, name, title, marks), ROWS_TO_INSPECT)
    head = [(number, _spelled(row)) for number, row in first_rows]
    layout = find_layout(head, name, options, expected, is_text=False)
    width, empty_rows = len(layout.columns), set[int]()

    def read(records: Records) -> Iterator[Batch]:
        rows = (
            (number, [*row[:width], *[None] * (width - len(row))])
            for number, row in islice(_rows(path, name, title, marks), layout.first_row - 1, None)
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
        notes=notes + layout.notes,
        empty_rows=empty_rows,
        subheaders=layout.subheaders,
    )


def _rows(path: Path, name: str, title: str, marks: _Marks) -> Iterator[NumberedRow]:
    """Yield each row's number and values. A merged range has its value in each of its rows."""
    # For each column, this has a merged range's last row and its value.
    carried: dict[int, tuple[int, Any]] = {}
    with _workbook(path, name) as book:
        for number, row in enumerate(book[title].iter_rows(values_only=True), 1):
            values = [without_escapes(v) if isinstance(v, str) else v for v in row]
            carried = {column: own for column, own in carried.items() if own[0] >= number}
            known = {column: value for column, (_, value) in carried.items()}
            for column, value in (marks.uncomputed.get(number, {}) | known).items():
                values += [None] * (column + 1 - len(values))
                values[column] = value
            for column, last in marks.merged.get(number, {}).items():
                if column < len(values):
                    carried[column] = last, values[column]
            yield number, values


def _marks_of(sheet: Any, may_store_zeros: bool) -> _Marks:
    """Find the merged ranges and the formulas that were never computed, in the sheet's XML.

    Such a formula has no stored value or, from a library such as XlsxWriter, a stored 0.
    """
    marks, zeros, computed, number = _Marks({}, {}), [], set(), 0
    with sheet._get_source() as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                left, top, _, bottom = range_boundaries(element.get("ref"))
                marks.merged.setdefault(top, {})[left - 1] = bottom
            elif element.tag.endswith("}row"):
                number, column = int(float(element.get("r", number + 1))), -1
                for cell in element if element.find("*/{*}f") is not None else ():
                    place = cell.get("r")
                    column = coordinate_to_tuple(place)[1] - 1 if place else column + 1
                    if (text := cell.findtext("{*}f")) is None:
                        continue
                    # A formula that gave "" is marked as text, and one never computed is not.
                    stored = cell.findtext("{*}v") if cell.get("t", "n") == "n" else "text"
                    if not stored:
                        marks.uncomputed.setdefault(number, {})[column] = Formula(f"={text}")
                    elif stored == "0" and may_store_zeros:
                        zeros.append((number, column, Formula(f"={text}")))
                    else:
                        computed.add(column)
                element.clear()
    for number, column, formula in zeros:
        if column not in computed:
            marks.uncomputed.setdefault(number, {})[column] = formula
    return marks


def _asks_to_be_computed(path: Path) -> bool:
    """Whether the workbook asks to be computed when it opens, as one written by a library does.

    openpyxl cannot say, as it reads an absent flag as set.
    """
    with zipfile.ZipFile(path) as archive:
        books = [member for member in archive.namelist() if member.endswith("workbook.xml")]
        return any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(book)) for book in books)


@contextmanager
def _workbook(path: Path, name: str) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            # openpyxl warns about styles, which we do not use.
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for sheet in book.worksheets:
                # Some programs state a wrong size, which would cut rows off.
                sheet.reset_dimensions()
            yield book
    except (RogeoError, PermissionError):
        raise
    except Exception as error:  # The error may be of zip, XML or a key, by what is broken.
        raise RogeoError(f"{name} is not a readable xlsx file: {one_line(error)}") from error


def _choose_sheet(sheets: list[Any], wanted: str | None, name: str) -> str:
    def holds_table(sheet: Any) -> bool:
        head = islice(sheet.iter_rows(values_only=True), ROWS_TO_INSPECT)
        return sum(sum(value is not None for value in row) > 1 for row in head) > 1

    if wanted is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        tables = [sheet for sheet in sheets if len(sheets) > 1 and holds_table(sheet)]
        found = [sheet for sheet in tables if sheet in visible] or tables or (visible or sheets)[:1]
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if len(found) != 1:
        titles = listing(repr(sheet.title) for sheet in sheets)
        raise RogeoError(f"{name} has the sheets {titles}; choose one with --sheet")
    return found[0].title


def _spelled(row: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in row]
