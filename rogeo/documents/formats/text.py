"""Plain text, fitted to a terminal. A table that is too wide continues below itself.

rich wraps and aligns the text. The columns' widths are ours, since rich would fit a wide table by
cutting its numbers short.
"""

import io
import shutil
from typing import Any

from rich import table as rich_table
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.text import Text

from rogeo.documents.document import Column, Document, Heading, Paragraph, Table
from rogeo.errors import one_line

Widths = dict[int, int]  # Each column, by its position in the table, has a width.

_GAP, _SHORT_WORD, _WIDEST_HEADER = 2, 8, 15
_WIDEST_PROSE, _WIDEST_CELL, _NARROWEST_CELL, _LONGEST_WORD = 100, 44, 13, 22


def render(document: Document, width: int | None = None) -> str:
    width = width or max(40, shutil.get_terminal_size().columns)

    def prose(text: str) -> str:
        return _laid_out(Text(one_line(text)), min(width, _WIDEST_PROSE))

    blocks = [prose(document.title)]
    for block in document.shown:
        match block:
            case Heading():
                blocks.append(f"{one_line(block.text)}\n{'=' * len(block.text)}")
            case Paragraph():
                blocks.append(prose(block.text))
            case Table():
                blocks.append(prose(block.caption))
                blocks += [
                    _grid(block, _fitted(block, part, width)) for part in parts(block, width)
                ]
                blocks += map(prose, block.notes)
    return "\n\n".join(blocks) + "\n"


def parts(table: Table, width: int) -> list[Widths]:
    """Split a table's columns into parts that fit, each with the key columns and least widths."""
    least = {index: _least_width(table, column) for index, column in enumerate(table.columns)}
    keys = {index: least[index] for index, column in enumerate(table.columns) if column.is_key}
    found = [dict(keys)]
    for index in sorted(least.keys() - keys.keys()):
        if len(found[-1]) > len(keys) and _total(found[-1]) + _GAP + least[index] > width:
            found.append(dict(keys))
        found[-1][index] = least[index]
    return [dict(sorted(part.items())) for part in found]


def _least_width(table: Table, column: Column) -> int:
    """The width at which no number is wrapped, and no ordinary word is broken."""
    cells = _cells(table, column)
    longest_cell = max(map(cell_len, cells), default=0)
    longest_word = max(map(cell_len, " ".join([column.header, *cells]).split(" ")))
    for_words = min(longest_word, _WIDEST_CELL if column.is_key else _LONGEST_WORD)
    for_cells = longest_cell if column.is_numeric else min(longest_cell, _NARROWEST_CELL)
    return max(1, for_words, for_cells)


def _fitted(table: Table, least: Widths, width: int) -> Widths:
    """Narrow the widest words if even the ``least`` widths do not fit, or share out spare room."""
    widths = dict(least)
    columns = {index: table.columns[index] for index in least}
    for _ in range(_total(widths) - width):
        wordy = [i for i in widths if not columns[i].is_numeric and widths[i] > _SHORT_WORD]
        if wordy:
            widths[max(wordy, key=widths.__getitem__)] -= 1

    for_cells, for_headers = {}, {}
    for index, column in columns.items():
        for_cells[index] = min(_WIDEST_CELL, max(map(cell_len, _cells(table, column)), default=0))
        for_headers[index] = min(_WIDEST_HEADER, cell_len(column.header))
    for wanted in (for_cells, for_headers):  # Spare room goes to the cells first.
        for _ in range(width - _total(widths)):
            short = [index for index in widths if widths[index] < wanted[index]]
            if short:
                widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _grid(table: Table, widths: Widths) -> str:
    columns = [table.columns[index] for index in widths]
    grid = rich_table.Table.grid(padding=(0, _GAP, 0, 0), collapse_padding=False, pad_edge=True)
    for column, width in zip(columns, widths.values(), strict=True):
        justify: Any = "right" if column.is_numeric else "left"
        grid.add_column(justify=justify, max_width=width, overflow="fold")
    rules = ["-" * width for width in widths.values()]
    headers = [one_line(column.header) for column in columns]
    body = zip(*(_cells(table, column) for column in columns), strict=True)
    for row in (headers, rules, *body):
        grid.add_row(*map(Text, row))  # As `Text`, a user's words are never read as markup.
    return _laid_out(grid, _total(widths) + _GAP)  # The last column is padded like the rest.


def _laid_out(content: RenderableType, width: int) -> str:
    """The lines that rich would print, with no colour and no spaces at their ends."""
    console = Console(file=io.StringIO(), width=width, height=1, legacy_windows=False)
    lines = console.render_lines(content, pad=False)
    return "\n".join("".join(part.text for part in line).rstrip() for line in lines)


def _total(widths: Widths) -> int:
    return sum(widths.values()) + _GAP * (len(widths) - 1)


def _cells(table: Table, column: Column) -> list[str]:
    return [one_line(column.text(row)) for row in table.rows]
