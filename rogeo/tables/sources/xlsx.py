"""One sheet of an xlsx workbook. Each cell keeps its type."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from rogeo.errors import RogeoError, listing, one_line
from rogeo.tables.cells import Batch, rows_per_batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources.layout import ROWS_TO_INSPECT, find_layout
from rogeo.tables.sources.records import Records
from rogeo.tables.sources.source import Expected, Source
from rogeo.tables.sources.typed import Formula, python_parts

NumberedRow = tuple[int, list[Any]]


def xlsx_source(path: Path, name: str, options: ReadOptions, expected: Expected) -> Source:
    with _workbook(path, name, data_only=True) as book:
        title = _choose_sheet(book.worksheets, options.sheet, name)
        notes = [f"read the sheet {title!r}"] if len(book.worksheets) > 1 else []
    head = [(n, _spelled(row)) for n, row in islice(_rows(path, name, title), ROWS_TO_INSPECT)]
    layout = find_layout(head, name, options, expected, is_text=False)
    width, empty_rows = len(layout.columns), set[int]()

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        records = Records(name, layout.columns, expected, notes, empty_rows)
        rows = (
            (number, [*row[:width], *[None] * (width - len(row))])
            for number, row in islice(_rows(path, name, title), layout.first_row - 1, None)
            if len(row) <= width or records.fitted(number, _spelled(row))
        )
        return records.among(_in_batches(rows, name, layout.columns), wanted)

    return Source(
        name,
        layout.columns,
        batches,
        layout.has_header,
        notes=notes + layout.notes,
        empty_rows=empty_rows,
    )


def _in_batches(rows: Iterator[NumberedRow], name: str, columns: list[str]) -> Iterator[Batch]:
    while some := list(islice(rows, rows_per_batch(len(columns)))):
        numbers, cells = zip(*some, strict=True)
        parts = map(python_parts, zip(*cells, strict=True))
        yield Batch(name, np.array(numbers), dict(zip(columns, parts, strict=True)))


def _rows(path: Path, name: str, title: str) -> Iterator[NumberedRow]:
    """Yield each row's number and values.

    openpyxl gives either values or formulas, so a cell with no value takes a second reading.
    """
    with closing(_cells(path, name, title, data_only=False)) as formulas:
        n_read = 0
        for number, cells in enumerate(_cells(path, name, title, data_only=True), 1):
            values = [cell.value for cell in cells]
            # A formula that gave "" is marked as text, and one never computed is not.
            if any(c.value is None and c is not EMPTY_CELL and c.data_type == "n" for c in cells):
                written, n_read = next(islice(formulas, number - n_read - 1, None)), number
                for position, (cell, formula) in enumerate(zip(cells, written, strict=True)):
                    if cell.value is None and cell.data_type == "n" and formula.data_type == "f":
                        values[position] = Formula(getattr(formula.value, "text", formula.value))
            yield number, values


def _cells(path: Path, name: str, title: str, data_only: bool) -> Any:
    with _workbook(path, name, data_only) as book:
        yield from book[title].iter_rows()


@contextmanager
def _workbook(path: Path, name: str, data_only: bool) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not use
                book = openpyxl.load_workbook(file, read_only=True, data_only=data_only)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state a wrong size, which cuts rows off
            yield book
    except (RogeoError, PermissionError):
        raise
    except Exception as error:  # zip, XML and key errors, by what is broken
        raise RogeoError(f"{name} is not a readable xlsx file: {one_line(error)}") from error


def _choose_sheet(sheets: list[Any], wanted: str | None, name: str) -> str:
    def holds_table(sheet: Any) -> bool:
        head = islice(sheet.iter_rows(values_only=True), ROWS_TO_INSPECT)
        return sum(sum(value is not None for value in row) > 1 for row in head) > 1

    if wanted is None:
        found = [sheet for sheet in sheets if len(sheets) > 1 and holds_table(sheet)] or sheets[:1]
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if len(found) != 1:
        titles = listing(repr(sheet.title) for sheet in sheets)
        raise RogeoError(f"{name} has the sheets {titles}; choose one with --sheet")
    return found[0].title


def _spelled(row: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in row]
