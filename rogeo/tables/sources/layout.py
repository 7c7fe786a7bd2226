"""Find where a table starts in a text file or a sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rogeo.errors import RogeoError, counted
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.parsing.words import MISSING_WORDS, missing_keys, name_key, word_key
from rogeo.tables.schema import InputColumn, Kind, Schema
from rogeo.tables.sources.source import Expected, column_names, require_few_columns

Row = tuple[int, list[str]]  # its number in the file, and its cells
ROWS_TO_INSPECT = 200
_MOST_TITLE_ROWS = 30
_LIKE_A_VALUE = re.compile(r"\W*\d|(?i:true|false)$")  # as "$5" is, and "kg" or "m2" is not


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    has_header: bool
    first_row: int  # the records start at this row's number, or after it
    notes: list[str]


def find_layout(
    head: list[Row], table: str, options: ReadOptions, expected: Expected, is_text: bool
) -> Layout:
    """Find the header and the first record among ``head``, the first rows.

    Rows of text have all their cells, while a sheet omits the empty ones at the end.
    """
    filled = [row for row in head if not (is_blank(row[1]) or is_rule(row[1]))]
    if not filled:
        raise RogeoError(f"{table} is empty")
    require_few_columns(max(span(cells) for _, cells in filled), table)
    start, is_named = _first_row(filled, expected, is_text)
    (number, first), below = filled[start], [cells for _, cells in filled[start + 1 :]]
    width = _width(first, below, is_text)
    notes = [f"skipped {counted(start, 'row')} above row {number}, where the table starts"]
    notes = notes if start else []

    has_header = options.header
    if has_header is None:
        has_header = is_named or _looks_like_header(first, below, expected)
        if has_header and expected.schema and not expected.schema.has_header:
            notes.append(f"row {number} is taken as a header (--no-header overrules this)")
    if not has_header:
        notes.append("no header row, so columns are named by position (--header overrules this)")
        if expected.schema:
            width = _width_by_position(expected.schema, [first, *below], table, is_text)
        after_titles = filled[start - 1][0] + 1 if start else 1
        first_row = after_titles if is_text else number
        return Layout(column_names([""] * width, table), False, first_row, notes)

    names = [*first, *[""] * width][:width]
    if is_text and len(first) < width:
        if len(first) + 1 < width or not _are_row_numbers([cells[0] for cells in below]):
            raise RogeoError(
                f"{table}: the header in row {number} has {len(first)} names but the rows have "
                f"{width} cells; name every column, and quote any decimal commas"
            )
        names = ["", *first]
    columns = column_names(names, table)
    if below and _is_units_row(below, expected.columns_by_position(columns), options):
        number = filled[start + 1][0]
        notes.append(f"skipped row {number}, taken as units")
    return Layout(columns, True, next((n for n, _ in head if n > number), number + 1), notes)


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def is_rule(cells: Sequence[str]) -> bool:
    lead = cells[0].strip() if cells else ""
    return lead.startswith(("---", "===")) and not "".join(cells).strip("-= ")


def span(cells: Sequence[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def names_all(cells: Sequence[str], schema: Schema) -> bool:
    return len(cells) >= len(schema.columns) and set(map(name_key, cells)).issuperset(
        name_key(column.name) for column in schema.columns
    )


def _usual_span(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(map(span, rows))
    return max(counts, key=lambda found: (found > 1, counts[found], found))


def _width(first: Sequence[str], below: list[list[str]], is_text: bool) -> int:
    if not is_text:
        return max(map(span, [first, *below]))
    width = max(span(first), _usual_span([first, *below]))
    return len(first) if len(first) > width and any(span(c) > width for c in below) else width


def _width_by_position(schema: Schema, rows: list[list[str]], table: str, is_text: bool) -> int:
    """The width of a table with no header, where only the schema can tell gaps from padding."""
    widest, n_columns = max(map(span, rows)), len(schema.all_columns)
    width = min(len(rows[0]), n_columns) if is_text else n_columns - 1
    if widest < width == n_columns and schema.all_columns[-1] != schema.target:
        raise RogeoError(
            f"{table}: the last column is empty, so it is unclear whether the rows hold the "
            f"target {schema.target!r}; add a header, or write ? in an empty cell"
        )
    return max(width, widest)


def _first_row(rows: list[Row], expected: Expected, is_text: bool) -> tuple[int, bool]:
    """Where the table starts below any titles, and whether that row names an expected column."""
    candidates = [cells for _, cells in rows[:_MOST_TITLE_ROWS]]
    schema, usual = expected.schema, _usual_span([cells for _, cells in rows])
    names = [column.name for column in schema.columns] if schema else [expected.target or ""]
    wanted = {name_key(name) for name in names if name and not is_number(name)}
    wide = {i: cells for i, cells in enumerate(candidates) if span(cells) >= usual - (usual > 2)}
    # Names such as 0 and 1 could also be a record's values, unless they come first.
    for position, cells in islice(wide.items(), None if wanted else 1):
        if schema and names_all(cells, schema):
            return position, True
    full = []
    for position, cells in wide.items():
        if 2 * sum(map(bool, map(str.strip, cells))) > usual:
            if wanted.intersection(map(name_key, cells)):
                return position, True
            if len(cells) >= usual:
                full.append(position)

    def is_sparse_record(cells: Sequence[str]) -> bool:
        if schema is None:
            return len(cells) >= usual and span(cells) > 2 and any(map(is_number, cells))
        padded = [*cells, *[""] * (len(schema.all_columns) - 1 - len(cells))]
        is_whole = len(cells) >= usual or not is_text
        return is_whole and (not any(map(_is_filled, cells)) or _holds_a_value(padded, expected))

    start = full[0] if full else 0
    while start and is_sparse_record(rows[start - 1][1]):
        start -= 1
    return start, False


def _is_filled(cell: str, missing: Sequence[str] = MISSING_WORDS) -> bool:
    return word_key(cell) not in ("", *missing)


def _is_value_of(column: InputColumn | None, cell: str) -> bool:
    if column and column.kind == Kind.CATEGORY:
        return bool(cell.strip()) and column.vocabulary.find(cell) >= 0
    return _LIKE_A_VALUE.match(cell.strip()) is not None


def _holds_a_value(cells: Sequence[str], expected: Expected) -> bool:
    return any(map(_is_value_of, expected.columns_by_position([""] * len(cells)), cells))


def _looks_like_header(first: Sequence[str], below: list[list[str]], expected: Expected) -> bool:
    if schema := expected.schema:  # the first row must not be judged by the others
        if schema.has_header and not any(column.name.isdigit() for column in schema.columns):
            return True
        is_all_words = any(map(_is_filled, first)) and not _holds_a_value(first, expected)
        return is_all_words or _are_array_names(first)
    if _are_array_names(first):
        return True
    like_data = 0
    for position, cell in enumerate(first):
        if not _is_filled(cell):
            continue
        if is_number(cell):
            like_data += 1
            continue
        column = [row[position] for row in below if position < len(row)]
        column = [word_key(word) for word in column if _is_filled(word)]
        if word_key(cell) in column:
            like_data += 1
        elif 2 * sum(map(is_number, column)) > len(column):
            return True  # a word above numbers
    return not like_data


def _are_array_names(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ..., as pandas names an array's columns, bar the last one."""
    return len(cells) > 3 and all(cell.strip() == str(i) for i, cell in enumerate(cells[:-1]))


def _are_row_numbers(cells: Sequence[str]) -> bool:
    """Whether the cells are 1, 2, 3, ..., which R writes with no name above them."""
    return all(cell.strip() == str(number) for number, cell in enumerate(cells, 1))


def _is_units_row(
    rows: list[list[str]], columns: list[InputColumn | None], options: ReadOptions
) -> bool:
    """Whether the first row gives units: several words, each above numbers, and nothing else."""
    (cells, *below), missing = rows, missing_keys(options.missing)
    n_units = 0
    for position, (cell, column) in enumerate(zip(cells, columns, strict=False)):
        if _is_filled(cell, (*missing, *(column.missing if column else ()))):
            n_numbers = sum(position < len(row) and is_number(row[position]) for row in below)
            is_category = column is not None and column.kind == Kind.CATEGORY
            if is_category or _LIKE_A_VALUE.match(cell.strip()) or 2 * n_numbers <= len(below):
                return False
            n_units += 1
    return n_units > 1
