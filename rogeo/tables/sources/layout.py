"""Find where a table starts in a grid, and whether it has a header.

These are rules 1 and 2 of docs/tables.md. The files for the others are listed in `__init__.py`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rogeo.errors import RogeoError, counted
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.parsing.words import name_key
from rogeo.tables.schema import Schema
from rogeo.tables.sources.cell_forms import is_placeholder, is_rule, is_unit
from rogeo.tables.sources.grid import Grid, Row
from rogeo.tables.sources.header import Header, find_header
from rogeo.tables.sources.likeness import Likeness, key_of
from rogeo.tables.sources.source import Expected, require_few_columns


@dataclass(frozen=True)
class Layout:
    width: int
    header: Header | None
    titles: list[Row]
    first_row: int  # The records start at this row's number, or after it.
    notes: list[str]


def find_layout(grid: Grid, options: ReadOptions, expected: Expected) -> Layout:
    filled = [row for row in grid.head if row.span and not is_rule(row.cells)]
    if options.header_row and (not filled or filled[0].number != options.header_row):
        raise RogeoError(
            f"{grid.name} has no names in row {options.header_row}; check --header-row"
        )
    if not filled:
        raise RogeoError(f"{grid.name} is empty")
    require_few_columns(max(row.span for row in filled), grid.name)
    if options.header is False:
        return _without_header(grid, filled, next(_full_rows(filled), 0), expected.schema)
    start = 0 if options.header_row else _start(filled, grid)
    first, below = filled[start], filled[start + 1 :]
    is_given = options.header or options.header_row
    if not (is_given or _is_header(first, below, expected, grid.name)):
        return _without_header(grid, filled, start, expected.schema)

    header = find_header(grid, first, options, expected.schema)
    top, last = header.rows[0].number, header.rows[-1].number
    titles = [row for row in filled if row.number < top]
    notes = []
    if titles:
        notes.append(
            f"skipped {counted(len(titles), 'row')} above row {top}, where the table starts "
            "(--header-row overrules this)"
        )
    if not is_given and expected.schema and not expected.schema.has_header:
        notes.append(f"row {first.number} is taken as a header (--no-header overrules this)")
    # A quoted name may take several lines.
    first_row = next((row.number for row in grid.head if row.number > last), last + 1)
    return Layout(len(header.naming.names), header, titles, first_row, notes + header.notes)


def _start(rows: list[Row], grid: Grid) -> int:
    """Which of the filled ``rows`` is the first that is no title."""
    names = _first_row_of_names(rows)
    if names is None:
        return _start_with_no_clear_names(rows, grid)
    header = rows[names]
    for position, row in enumerate(rows[:names]):
        if _shares_names(row, header):
            return position
        # Years just above names that repeat, as in low, high, low, high, are names too.
        may_be_names = position + 1 == names and len(set(header.cells)) < len(header.cells)
        if _could_be_record(row, header, rows[names + 1 :]) and not may_be_names:
            raise RogeoError(
                f"{grid.name}: row {row.number} could be a record, but the names seem to be in "
                f"row {header.number}; if so, pass --header-row {header.number}"
            )
    return names


def _start_with_no_clear_names(rows: list[Row], grid: Grid) -> int:
    """Find the first row that is like the table's, and go up to any header right above it.

    A header that leaves some columns unnamed is no full row, so it is found only from below.
    """
    start = next(_full_rows(rows), len(rows) - 1)
    full = rows[start]
    for position, row in enumerate(rows[:start]):
        if _shares_names(row, full) or _could_be_record(row, full, rows[position + 1 :]):
            start = position
            break
    empty_rows = {row.number for row in grid.head if not row.span}
    margin = _margin(rows)
    while start and rows[start].number - 1 not in empty_rows:
        row, above = rows[start], rows[start - 1]
        is_below_names = Likeness.of(row, rows[start + 1 :]).could_be_record or _has_units(row)
        is_title = above.span <= margin + 1 or (above.span == 2 and full.span > 3)
        if is_title or not is_below_names:
            break
        start -= 1
    return start


def _margin(rows: Sequence[Row]) -> int:
    """The number of empty columns to the left of everything."""
    return min(row.margin for row in rows)


def _full_rows(rows: list[Row]) -> Iterator[int]:
    """The rows that reach the last column, and fill more than half of the columns."""
    width, margin = max(row.span for row in rows), _margin(rows)
    for position, row in enumerate(rows):
        n_covered = row.n_filled + sum(len(columns) - 1 for columns in row.merged)
        if row.span == width and 2 * n_covered > width - margin:
            yield position


def _first_row_of_names(rows: list[Row]) -> int | None:
    """The first full row that is clearly names, unless one that is clearly a record comes first."""
    for count, position in enumerate(_full_rows(rows)):
        found = Likeness.of(rows[position], rows[position + 1 :])
        if found.is_record:
            break
        if found.is_names and not (count and _has_units(rows[position])):
            return position
    return None


def _could_be_record(row: Row, first: Row, below: Sequence[Row]) -> bool:
    """Whether a row above the ``first`` full one is more than a heading, or a setting's value."""
    is_brief = row.n_filled == 1 or (row.span <= 2 and row.span < first.span)
    return not is_brief and Likeness.of(row, below).could_be_record


def _shares_names(row: Row, first: Row) -> bool:
    """Whether a row is the header of an earlier table, which has most of the same columns."""
    one, other = (set(map(key_of, own.cells)) - {""} for own in (row, first))
    n_shared = len(one & other)
    return n_shared > 1 and 2 * n_shared > min(len(one), len(other))


def _has_units(row: Row) -> bool:
    cells = [cell for cell in row.cells if not is_placeholder(cell)]
    return 2 * sum(map(is_unit, cells)) > len(cells)


def _is_header(row: Row, below: Sequence[Row], expected: Expected, table: str) -> bool:
    """Whether the table's first row is a header. A row that could be either is refused."""
    schema = expected.schema
    cells = [cell.strip() for cell in row.cells[: row.span]]
    if schema and schema.has_header:
        # Names such as 0 and 1 are an array's, whose new rows may come with none.
        has_words = not any(column.name.isdigit() for column in schema.columns)
        if has_words or schema.by_key.keys() <= set(map(name_key, cells)):
            return True
    if len(cells) > 3 and cells[:-1] == list(map(str, range(len(cells) - 1))):
        verdict = _are_an_arrays_names(cells, below)
    elif schema:
        verdict = _are_names_for(schema, cells, Likeness.of(row, below))
    else:
        verdict = _are_names(Likeness.of(row, below), expected.is_by_name)
    if verdict is None:
        raise RogeoError(
            f"{table}: row {row.number} could be a header or a record; pass --header or --no-header"
        )
    return verdict


def _are_names(found: Likeness, is_by_name: bool) -> bool | None:
    """In training. Like the next two, it gives None for a row that could be either."""
    if found.is_names or (is_by_name and not found.is_record):
        return True
    return False if found.values else None


def _are_names_for(schema: Schema, cells: list[str], found: Likeness) -> bool | None:
    """In prediction with no names to match, where new words may be unseen categories."""
    names = cells if cells[0] else cells[1:]  # An index has no name.
    is_unlike_names = len(set(names)) < len(names) or any(map(is_placeholder, names))
    if found.values or is_unlike_names or any(map(schema.is_category, names)):
        return False
    return True if found.above_numbers and len(names) > 1 else None


def _are_an_arrays_names(cells: list[str], below: Sequence[Row]) -> bool | None:
    """pandas names an array's columns 0, 1, 2 and so on. A record of counts may start so too."""
    if cells[-1] != str(len(cells) - 1):
        return not is_number(cells[-1])
    numbers = (cell for row in below for cell in row.cells if is_number(cell))
    return None if all(map(str.isdigit, numbers)) else True


def _without_header(grid: Grid, filled: list[Row], start: int, schema: Schema | None) -> Layout:
    """With no header, no row is skipped here. `Records` tells any remarks from the records."""
    first = filled[start]
    spans = Counter(row.span for row in filled[start:])
    if schema is None:
        usual = max(spans, key=lambda span: (span > 1, spans[span], span))
        width = max(span for span in spans if span <= max(usual, len(first.cells)))
    else:  # Only the model can tell the last columns' gaps from padding.
        n_columns, widest = len(schema.all_columns), max(spans)
        width = n_columns - 1 if grid.is_sheet else min(len(first.cells), n_columns)
        if widest < width == n_columns and schema.all_columns[-1] != schema.target:
            raise RogeoError(
                f"{grid.name}: the last column of row {first.number} is empty, so it is unclear "
                f"whether the rows hold the target {schema.target!r}; add a header, or write ? in "
                "an empty cell"
            )
        width = max(width, widest)
    note = "no header row, so columns are named by position (--header overrules this)"
    first_row = filled[0].number if grid.is_sheet else grid.head[0].number
    return Layout(width, None, [], first_row, [note])
