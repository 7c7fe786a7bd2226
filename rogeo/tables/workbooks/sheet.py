"""Read one sheet's cells with python-calamine."""

import datetime as dt
import json
import pickle
import re
import sys
import zipfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from rogeo.errors import RogeoError, counted, in_words, listing, one_line
from rogeo.tables.workbooks.xlsx import XlsxPackage

Rows = list[list[Any]]

LOADING = "Loading the sheet "  # The reader says this first, as a sheet may end its process.

_ROWS_PER_PACK = _ROWS_TO_SEE_A_TABLE = 200
_CLASSIC_ERRORS = "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"
_EXACT_INTEGERS = 2**53
_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")
# A workbook counts days from one of these. Excel counts a 29 February 1900, which never was.
_DAY_ZERO = {1900: dt.datetime(1899, 12, 31), 1904: dt.datetime(1904, 1, 1)}
_AFTER_THE_FALSE_DAY = dt.datetime(1900, 3, 1)


class Request(NamedTuple):
    path: Path
    name: str  # Messages call the file by this name.
    title: str | None  # This names the sheet, if the user chose one.
    most_bytes: int


class Sheet(NamedTuple):
    # Each pickle has some rows, from row 1 on. A gap is None, and none ends a row.
    packed_rows: list[bytes]
    totals: set[int]  # These are the numbers of the rows that the workbook marks as totals.
    merged: dict[int, list[range]]  # By row number, these are the columns that one cell spans.
    notes: list[str]


def serve() -> None:
    """Answer the request on standard input with a sheet or a refusal, unless memory runs out."""
    request: Request = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":  # Other systems have no such cap, or do not enforce it.
        import resource

        with suppress(ValueError):  # The user's own cap is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (request.most_bytes, request.most_bytes))
    answer: Sheet | BaseException
    try:
        answer = _read(request)
    except (RogeoError, PermissionError) as error:
        answer = error
    except MemoryError:
        raise
    except BaseException as error:  # It may be of zip, XML or a key, or be one of Rust's panics.
        if "Cell limit exceeded" in str(error):  # calamine stops at 100 million cells.
            raise MemoryError from error
        answer = RogeoError(
            f"{request.name} is not a readable workbook ({one_line(error)}); open it in a "
            "spreadsheet, and save it with no password"
        )
    pickle.dump(answer, sys.stdout.buffer)


def _read(request: Request) -> Sheet:
    with request.path.open("rb") as file:
        archive = zipfile.ZipFile(request.path) if file.read(2) == b"PK" else None
        if archive and sum(member.file_size for member in archive.infolist()) > request.most_bytes:
            raise MemoryError
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    # calamine refuses to look for merged ranges in an ods file, which is the zip with this member.
    sees_merges = not (archive and "content.xml" in archive.namelist())
    sheet = _choose_sheet(book, request, sees_merges)
    notes = [f"read the sheet {sheet.name!r}"] if len(book.sheet_names) > 1 else []
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows, totals = list(map(_tidied, cells)), set()
    del cells
    _restore_durations(rows)
    package = archive and XlsxPackage.of(archive)
    if package:
        for (row, column), value in package.uncomputed_formulas(sheet.name).items():
            _put(rows, row, column, value)
        totals = _clear_totals(rows, package.totals(sheet.name))
        notes += [f"skipped row {number}, a table's totals" for number in sorted(totals)]
        notes += _on_hidden_cells(rows, *package.hidden(sheet.name))
    else:
        also = "" if sees_merges else ", as do all but the first of merged cells"
        notes.append(
            f"in this format a formula that was never computed counts as a gap{also}, and hidden "
            "rows are read with no word; an xlsx file tells those apart"
        )
    merged = defaultdict(list)
    merged_ranges = sheet.merged_cell_ranges if sees_merges else []
    for (top, left), (bottom, right) in merged_ranges:
        if top < len(rows) and left < len(rows[top]):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                _put(rows, row, left, rows[top][left])
            if right > left:
                merged[top + 1].append(range(left, right + 1))
    while rows and all(cell is None for cell in rows[-1]):
        rows.pop()
    packs = [rows[at : at + _ROWS_PER_PACK] for at in range(0, len(rows), _ROWS_PER_PACK)]
    return Sheet(list(map(pickle.dumps, packs)), totals, dict(merged), notes)


def _on_hidden_cells(rows: Rows, hidden_rows: list[int], hidden_columns: list[range]) -> list[str]:
    """A note that counts the hidden or filtered rows and columns that hold anything."""
    n_rows = sum(bool(rows[row]) for row in hidden_rows if row < len(rows))
    width = max(map(len, rows), default=0)
    n_columns = sum(
        any(column < len(row) and row[column] is not None for row in rows)
        for columns in hidden_columns
        for column in range(columns.start, min(columns.stop, width))
    )
    counts = [
        counted(n, noun) for n, noun in ((n_rows, "hidden row"), (n_columns, "hidden column")) if n
    ]
    return [f"read the sheet's {in_words(counts)} too"] if counts else []


def _choose_sheet(book: CalamineWorkbook, request: Request, sees_merges: bool) -> CalamineSheet:
    """The sheet that was named, or else the only one with a table. Hidden ones come last."""
    sheets = [own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
    titles = [own.name for own in sheets]
    visible = [own.name for own in sheets if own.visible == SheetVisibleEnum.Visible]

    def load(title: str) -> CalamineSheet:
        print(LOADING + json.dumps(title), file=sys.stderr, flush=True)
        return book.get_sheet_by_name(title, load_merged_cells=sees_merges)

    def tables(among: list[str]) -> list[CalamineSheet]:
        return [sheet for sheet in map(load, among) if _holds_table(sheet)]

    if request.title is None:
        found = tables(visible) or tables([title for title in titles if title not in visible])
        found = found or list(map(load, (visible or titles)[:1]))
    else:
        wanted = request.title.casefold()
        found = [load(title) for title in titles if title.casefold() == wanted]
    if len(found) != 1:
        named = listing(map(repr, titles))
        raise RogeoError(f"{request.name} has the sheets {named}; choose one with --sheet")
    print(LOADING + json.dumps(found[0].name), file=sys.stderr, flush=True)
    return found[0]


def _holds_table(sheet: CalamineSheet) -> bool:
    head = sheet.to_python(nrows=_ROWS_TO_SEE_A_TABLE)
    return sum(len(row) - row.count("") > 1 for row in head) > 1


def _tidied(row: list[Any]) -> list[Any]:
    """A row without its trailing gaps, with each value in the type that a spreadsheet shows."""
    if row.count("") == len(row):
        return []
    while row[-1] == "":
        row.pop()
    return list(map(_value, row))


def _value(cell: Any) -> Any:
    kind = type(cell)
    if kind is float:
        return int(cell) if cell.is_integer() and abs(cell) <= _EXACT_INTEGERS else cell
    if kind is CellError:  # Only the classic errors are known by their text, so others become one.
        return cell.value if cell.value in _CLASSIC_ERRORS else "#N/A"
    if kind is dt.date:
        return dt.datetime.combine(cell, dt.time())
    # calamine leaves a duration of a day or more in an ods file as its text.
    found = _ISO_DURATION.fullmatch(cell) if kind is str else None
    if found:
        hours, minutes, seconds = map(float, found.groups()[1:])
        return dt.timedelta(hours=hours, minutes=minutes, seconds=seconds) * (-1 if found[1] else 1)
    return None if cell == "" else cell


def _restore_durations(rows: Rows) -> None:
    """Turn back into durations the times of 24 hours or more, which calamine gives as dates.

    They lie in the workbook's first year. A real date may too, as 1900-01-01 can stand for a gap.
    So a column is changed only if it has no later date and some cell has a time of day.
    """
    dated, timed = defaultdict(list), set()
    for row in rows:
        if {dt.datetime, dt.time}.isdisjoint(map(type, row)):
            continue
        for column, cell in enumerate(row):
            if type(cell) is dt.datetime:
                dated[column].append(row)
            if type(cell) is dt.time or (type(cell) is dt.datetime and cell.time() != dt.time()):
                timed.add(column)
    for column in timed & dated.keys():
        year, *others = {row[column].year for row in dated[column]}
        if others or year not in _DAY_ZERO:
            continue
        for row in dated[column]:
            is_after_false_day = year == 1900 and row[column] >= _AFTER_THE_FALSE_DAY
            false_day = dt.timedelta(days=1 if is_after_false_day else 0)
            row[column] = row[column] - _DAY_ZERO[year] + false_day


def _clear_totals(rows: Rows, totals: list[tuple[int, range]]) -> set[int]:
    """Empty the cells of tables' totals, and return the numbers of the rows left empty."""
    for row, columns in totals:
        if row < len(rows):
            rows[row] = [None if at in columns else cell for at, cell in enumerate(rows[row])]
    return {row + 1 for row, _ in totals if row < len(rows) and set(rows[row]) <= {None}}


def _put(rows: Rows, row: int, column: int, value: Any) -> None:
    rows += ([] for _ in range(row + 1 - len(rows)))
    rows[row] += [None] * (column + 1 - len(rows[row]))
    rows[row][column] = value
