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
    start = 0 if options.header_row else _start(filled, grid)
    first, below = filled[start], filled[start + 1 :]
    has_header = True if options.header_row else options.header
    if has_header is None:
        has_header = _is_header(first, below, expected, grid.name)
    if not has_header:
        return _without_header(grid, filled, start, expected.schema)

    header = find_header(grid, first, options, expected.schema)
    top, last = header.rows[0].number, header.rows[-1].number
    titles, notes = [row for row in filled if row.number < top], []
    if titles:
        notes.append(
            f"skipped {counted(len(titles), 'row')} above row {top}, where the table starts "
            "(--header-row overrules this)"
        )
    if options.header is None and expected.schema and not expected.schema.has_header:
        notes.append(f"row {first.number} is taken as a header (--no-header overrules this)")
    # A quoted name may take several lines.
    first_row = next((row.number for row in grid.head if row.number > last), last + 1)
    return Layout(len(header.naming.names), header, titles, first_row, notes + header.notes)


def _start(rows: list[Row], grid: Grid) -> int:
    """Which of the filled ``rows`` is the first that is no title."""

    def likeness(position: int) -> Likeness:
        return Likeness.of(rows[position], rows[position + 1 :])

    names = _first_row_of_names(rows)
    start = names if names is not None else next(_full_rows(rows), len(rows) - 1)
    first = rows[start]
    for position, row in enumerate(rows[:start]):
        if _shares_names(row, first):
            return position
        if _could_be_record(row, first, rows[(position if names is None else names) + 1 :]):
            if names is None:
                start = position
                break
            # Years just above names that repeat, as in low, high, low, high, are names too.
            if position + 1 < names or len(set(first.cells)) == len(first.cells):
                raise RogeoError(
                    f"{grid.name}: row {row.number} could be a record, but the names seem to be in "
                    f"row {first.number}; if so, pass --header-row {first.number}"
                )
    # A header that leaves some columns unnamed is no full row. It stands right above the records.
    gaps = {row.number for row in grid.head if not row.span}
    while start and start != names and rows[start].number - 1 not in gaps:
        is_in_table = likeness(start).could_be_record or _has_units(rows[start])
        above = rows[start - 1]
        is_brief = above.span <= _margin(rows) + 1 or (above.span == 2 and first.span > 3)
        if not is_in_table or is_brief:
            break
        start -= 1
    return start


def _margin(rows: Sequence[Row]) -> int:
    """The number of empty columns to the left of everything."""
    return min(next(at for at, cell in enumerate(row.cells) if cell.strip()) for row in rows)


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
    names = set(map(key_of, first.cells)) - {""}
    n_shared = len(names.intersection(map(key_of, row.cells)))
    return n_shared > 1 and 2 * n_shared > len(names)


def _has_units(row: Row) -> bool:
    cells = [cell for cell in row.cells if not is_placeholder(cell)]
    return 2 * sum(map(is_unit, cells)) > len(cells)


def _is_header(row: Row, below: Sequence[Row], expected: Expected, table: str) -> bool:
    """Whether the table's first row is a header. A row that could be either is refused."""
    schema, found = expected.schema, Likeness.of(row, below)
    if schema and schema.has_header:
        # Names such as 0 and 1 are an array's, whose new rows may come with none.
        has_words = not any(column.name.isdigit() for column in schema.columns)
        if has_words or schema.by_key.keys() <= set(map(name_key, row.cells)):
            return True
    cells = [cell.strip() for cell in row.cells[: row.span]]
    if len(cells) > 3 and cells[:-1] == list(map(str, range(len(cells) - 1))):
        # pandas names an array's columns 0, 1, 2 and so on. A record of counts may start so too.
        has_fractions = any(is_number(c) and not c.isdigit() for own in below for c in own.cells)
        if not is_number(cells[-1]) or (cells[-1] == str(len(cells) - 1) and has_fractions):
            return True
        if cells[-1] != str(len(cells) - 1):
            return False
    elif schema:
        is_odd = len(set(cells)) < len(cells) or any(map(is_placeholder, cells[not cells[0] :]))
        if found.values or is_odd or any(map(schema.is_category, cells)):
            return False
        if found.above_numbers and len(cells) > 1:
            return True
    elif found.is_names or (expected.is_by_name and not found.is_record):
        return True
    elif found.values:
        return False
    raise RogeoError(
        f"{table}: row {row.number} could be a header or a record; pass --header or --no-header"
    )


def _without_header(grid: Grid, filled: list[Row], start: int, schema: Schema | None) -> Layout:
    """With no header, no row is skipped here. `Records` tells any remarks from the records."""
    first, spans = filled[start], Counter(row.span for row in filled[start:])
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
