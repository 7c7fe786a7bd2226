"""Find where a table starts in a text file or a sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from rogeo.errors import RogeoError, counted, listing
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.parsing.words import MISSING_WORDS, name_key, word_key
from rogeo.tables.schema import InputColumn, Kind, Schema
from rogeo.tables.sources.skipping import is_placeholder, is_prose, is_rule, is_unit
from rogeo.tables.sources.source import (
    Expected,
    Repeats,
    column_names,
    position_of,
    require_few_columns,
)

Row = tuple[int, list[str]]  # A row has its number in the file, and its cells.
ROWS_TO_INSPECT = 200
_MOST_SUBHEADERS = 3
_LAST_ROWS = 10  # However long a preamble is, the last rows belong to the table.
_ROWS_TO_SHOW_A_WORD_IS_ODD = 10
# "$5" is like a value, and "kg" or "m2" is not.
_LIKE_A_VALUE = re.compile(r"\W*\d|(?i:true|false)$")
_ORANGE_FLAG = re.compile(r"class|meta|ignore|weight|[cmiw]")


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    has_header: bool
    first_row: int  # The records start at this row's number, or after it.
    notes: list[str]
    subheaders: tuple[str, ...] = ()  # the words of any rows between the header and the records
    repeated: Repeats = field(default_factory=list)


def find_layout(
    head: list[Row], table: str, options: ReadOptions, expected: Expected, is_text: bool
) -> Layout:
    """Find the header and the first record among ``head``, the first rows.

    They begin at any ``header_row``. Rows of text have all their cells, while a sheet omits the
    empty ones at the end.
    """
    filled = [row for row in head if not (is_blank(row[1]) or is_rule(row[1]))]
    if options.header_row and (not filled or filled[0][0] != options.header_row):
        raise RogeoError(f"{table} has no names in row {options.header_row}; check --header-row")
    if not filled:
        raise RogeoError(f"{table} is empty")
    require_few_columns(max(span(cells) for _, cells in filled), table)
    start, is_named = (0, True) if options.header_row else _first_row(filled, expected)
    if expected.schema and (options.header is False or not is_named):
        start, is_named = _count_titles(filled, expected.schema), False
    (number, first), below = filled[start], [cells for _, cells in filled[start + 1 :]]
    width = _width(first, below, is_text)
    titles = f"skipped {counted(start, 'row')} above row {number}, where the table starts"
    notes = [f"{titles} (--header-row overrules this)"] if start else []

    has_header = options.header
    if has_header is None:
        has_header = is_named or _looks_like_header(first, below, expected)
        if has_header is None:
            raise RogeoError(
                f"{table}: row {number} could be a header or a record; pass --header or --no-header"
            )
        if has_header and expected.schema and not expected.schema.has_header:
            notes.append(f"row {number} is taken as a header (--no-header overrules this)")
    if not has_header:
        notes.append("no header row, so columns are named by position (--header overrules this)")
        if expected.schema:
            width = _width_by_position(expected.schema, [first, *below], table, is_text)
        after_titles = filled[start - 1][0] + 1 if start else 1
        first_row = after_titles if is_text else number
        return Layout(column_names([""] * width, table)[0], False, first_row, notes)

    names = [*first, *[""] * width][:width]
    if is_text and len(first) < width:
        if len(first) + 1 < width or not _are_row_numbers([cells[0] for cells in below]):
            raise RogeoError(
                f"{table}: the header in row {number} has {len(first)} names but the rows have "
                f"{width} cells; name every column, and quote any decimal commas"
            )
        names = ["", *first]
    columns, repeated = column_names(names, table)
    later = [row for row in head if row[0] > number and (row[1][1:] or not is_blank(row[1]))]
    subheaders: list[str] = []
    for position, (own_number, cells) in enumerate(later[:_MOST_SUBHEADERS]):
        rest = [others for _, others in later[position + 1 :]]
        flags = _orange_flags(cells, rest, columns) if position == 1 else None
        if not (what := flags or _subheader(cells, rest, columns, expected)):
            break
        number = own_number
        notes.append(f"skipped row {number}, taken as {what}")
        subheaders += filter(None, map(word_key, cells))
    first_row = next((n for n, _ in head if n > number), number + 1)
    return Layout(columns, True, first_row, notes, tuple(dict.fromkeys(subheaders)), repeated)


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def span(cells: Sequence[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def names_all(cells: Sequence[str], schema: Schema) -> bool:
    n_spare = len(cells) - len(schema.columns)
    if n_spare < 0 or not any(name_key(cell) in schema.by_key for cell in cells[: n_spare + 1]):
        return False  # This check comes first, as it is quick in a wide row.
    return schema.by_key.keys() <= set(map(name_key, cells))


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


def _first_row(rows: list[Row], expected: Expected) -> tuple[int, bool]:
    """Where the table starts below any titles, and whether that row names an expected column."""
    schema, candidates = expected.schema, [cells for _, cells in rows]
    usual = max(_usual_span(candidates), _usual_span(candidates[-_LAST_ROWS:]))
    keys = schema.by_key if schema else [name_key(expected.target or "")]
    wanted = {key for key in keys if key and not is_number(key) and position_of(key, 1) is None}
    # A header may be one name short, as R writes it.
    wide = {i: cells for i, cells in enumerate(candidates) if span(cells) >= usual - (usual > 2)}
    # Names such as 0 and 1 could also be a record's values, unless they come first.
    for position, cells in islice(wide.items(), None if wanted else 1):
        if schema and names_all(cells, schema):
            return position, True
    # A line of a preamble may hold the target's name too, so a row that is all names comes first.
    position, cells = next((i, cells) for i, cells in wide.items() if span(cells) >= usual)
    if wanted.intersection(map(name_key, cells)) and not any(map(is_number, cells)):
        return position, True
    full = []
    for position, cells in wide.items():
        if 2 * sum(map(bool, map(str.strip, cells))) > usual:
            if wanted.intersection(map(name_key, cells)):
                return position, True
            if len(cells) >= usual:
                full.append(position)

    def is_sparse_record(cells: Sequence[str]) -> bool:
        return len(cells) >= usual and span(cells) > 2 and any(map(is_number, cells))

    start = full[0] if full else 0
    while start and is_sparse_record(rows[start - 1][1]):
        start -= 1
    return start, False


def _count_titles(rows: list[Row], schema: Schema) -> int:
    """The number of titles above new rows that have no names: lone cells of prose."""
    leads_with_words = any(
        column.name == schema.all_columns[0] and column.kind == Kind.CATEGORY
        for column in schema.columns
    )
    for position, (_, cells) in enumerate(rows[:-1]):
        could_be_record = leads_with_words and len(cells) >= len(schema.all_columns) - 1
        if could_be_record or span(cells) > 1 or not is_prose(cells[0]):
            return position
    return len(rows) - 1


def _is_filled(cell: str) -> bool:
    return word_key(cell) not in ("", *MISSING_WORDS)


def _is_value_of(column: InputColumn | None, cell: str) -> bool:
    if column and cell.strip() and column.vocabulary.find(cell) >= 0:
        return True
    is_category = column is not None and column.kind == Kind.CATEGORY
    return not is_category and _LIKE_A_VALUE.match(cell.strip()) is not None


def _is_header_of_new_rows(
    first: Sequence[str], below: list[list[str]], expected: Expected
) -> bool | None:
    """Whether a row that lacks the model's names is a header, or None if it could be either."""
    if _are_array_names(first) and (first[-1] == str(len(first) - 1) or not is_number(first[-1])):
        has_fractions = any(is_number(c) and not c.isdigit() for cells in below for c in cells)
        return True if has_fractions or not is_number(first[-1]) else None
    columns = expected.columns_by_position([""] * len(first))
    names = [(column, cell) for column, cell in zip(columns, first, strict=True) if cell.strip()]
    if len({cell for _, cell in names}) < len(names) or not all(map(str.strip, first[1:])):
        return False
    if any(not _is_filled(c) or is_placeholder(c) or _is_value_of(k, c) for k, c in names):
        return False
    # Words where numbers belong are no record, but elsewhere they may be unseen categories.
    is_above_numbers = any(column and column.kind != Kind.CATEGORY for column, _ in names)
    return (is_above_numbers and len(names) > 1 and bool(below)) or None


def _looks_like_header(
    first: Sequence[str], below: list[list[str]], expected: Expected
) -> bool | None:
    if schema := expected.schema:
        if schema.has_header and not any(column.name.isdigit() for column in schema.columns):
            return True
        return _is_header_of_new_rows(first, below, expected)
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
            return True  # A word above numbers is a name.
    return not like_data


def _are_array_names(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ..., as pandas names an array's columns, bar the last one."""
    return len(cells) > 3 and all(cell.strip() == str(i) for i, cell in enumerate(cells[:-1]))


def _are_row_numbers(cells: Sequence[str]) -> bool:
    """Whether the cells are 1, 2, 3, ..., which R writes with no name above them."""
    return all(cell.strip() == str(number) for number, cell in enumerate(cells, 1))


def _subheader(
    cells: list[str], below: list[list[str]], names: list[str], expected: Expected
) -> str | None:
    """Describe a row just below the header, such as one of units, or give None for a record."""
    schema, columns = expected.schema, expected.columns_by_position(names)
    if span(cells) > len(names):
        return None
    if schema and _was_skipped_in_training(cells, columns, schema):
        return "part of the header, as in training"
    if any(map(_is_value_of, columns, cells)):
        return None
    words = {i: cell for i, cell in enumerate(cells) if _is_filled(cell)}
    if schema:  # A unit is no number, so as a record the row would be refused.
        numeric = [i for i in words if (column := columns[i]) and column.kind != Kind.CATEGORY]
        return "units" if any(is_unit(words[i]) for i in numeric) else None
    if is_rule(cells):
        return "a rule"
    if not _is_odd_row(words, below, names, expected.target):
        return None
    return "units" if any(map(is_unit, words.values())) else "a second header"


def _orange_flags(cells: list[str], below: list[list[str]], names: list[str]) -> str | None:
    """Describe the flags that follow the types in Orange's .tab, or give None for another row."""
    flags = {i: cell.strip() for i, cell in enumerate(cells[: len(names)]) if cell.strip()}
    recurs = any(row[i : i + 1] == [cells[i]] for i in flags for row in below)
    if not flags or recurs or not all(map(_ORANGE_FLAG.fullmatch, flags.values())):
        return None
    unused = [repr(names[i]) for i, flag in flags.items() if flag not in ("class", "c")]
    return (
        "Orange's flags"
        + f", which are not followed; to leave out {listing(unused, 5)}, use --exclude"
        * bool(unused)
    )


def _was_skipped_in_training(
    cells: list[str], columns: list[InputColumn | None], schema: Schema
) -> bool:
    """Whether the row holds only words that training skipped below the header.

    At least one of them must be neither a possible value nor a gap.
    """
    known = {"", *schema.subheaders}
    if not all(word_key(cell) in known for cell in cells):
        return False
    odd = (
        not (is_placeholder(c) or _is_value_of(k, c)) for k, c in zip(columns, cells, strict=False)
    )
    return is_rule(cells) or any(odd)


def _is_odd_row(
    words: dict[int, str], below: list[list[str]], names: list[str], target: str | None
) -> bool:
    """Whether a training row has no known label, and words that its columns do not hold."""
    columns = {i: [row[i] for row in below if i < len(row)] for i in words}
    recurring = {i for i in words if word_key(words[i]) in map(word_key, columns[i])}
    targets = {i for i, name in enumerate(names) if name_key(name) == name_key(target or "")}
    if recurring & (targets or recurring):
        return False
    odd = [i for i in words if i not in recurring and not is_placeholder(words[i])]
    if any(2 * sum(map(is_number, columns[i])) > len(below) for i in odd):
        return True
    # A survey's export repeats a word such as Response.
    return len(below) >= _ROWS_TO_SHOW_A_WORD_IS_ODD and len({words[i] for i in odd}) < len(odd)
