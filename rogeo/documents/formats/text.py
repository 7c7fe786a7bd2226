"""Plain text, fitted to a terminal. A table that is too wide continues below itself."""

import re
import shutil
import textwrap
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from rogeo.documents.document import Document, Heading, Paragraph, Table
from rogeo.errors import one_line

_GAP, _SHORT_WORD, _WIDEST_HEADER = 2, 8, 15
_WIDEST_PROSE, _WIDEST_CELL, _NARROWEST_CELL, _LONGEST_WORD = 100, 44, 13, 22


def render(document: Document, width: int | None = None) -> str:
    width = width or max(40, shutil.get_terminal_size().columns)

    def prose(text: str) -> str:
        return "\n".join(_wrap(text, min(width, _WIDEST_PROSE)))

    blocks = [prose(document.title)]
    for block in document.shown:
        match block:
            case Heading():
                blocks.append(f"{one_line(block.text)}\n{'=' * len(block.text)}")
            case Paragraph():
                blocks.append(prose(block.text))
            case Table():
                blocks.append(prose(block.caption))
                blocks += [_grid(block, part, width) for part in parts(block, width)]
                blocks += map(prose, block.notes)
    return "\n\n".join(blocks) + "\n"


def parts(table: Table, width: int) -> list[dict[int, int]]:
    """Split a table's columns into parts that fit, each with the key columns and least widths."""
    least = dict(enumerate(_least_width(table, index) for index in range(len(table.columns))))
    keys = {index: least[index] for index, column in enumerate(table.columns) if column.is_key}
    found = [dict(keys)]
    for index in sorted(least.keys() - keys.keys()):
        if len(found[-1]) > len(keys) and _total(found[-1]) + _GAP + least[index] > width:
            found.append(dict(keys))
        found[-1][index] = least[index]
    return [dict(sorted(part.items())) for part in found]


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + _GAP * (len(widths) - 1)


def _cells(table: Table, index: int) -> list[str]:
    return [one_line(table.columns[index].text(row)) for row in table.rows]


def _least_width(table: Table, index: int) -> int:
    column = table.columns[index]
    cells = _cells(table, index)
    longest = max(map(cell_len, cells), default=0)
    words = re.split(r" |(?<=[a-z]-)(?=\w{3})", " ".join([column.header, *cells]))
    whole_words = min(_WIDEST_CELL if column.is_key else _LONGEST_WORD, max(map(cell_len, words)))
    return max(1, whole_words, longest if column.is_numeric else min(longest, _NARROWEST_CELL))


def _grid(table: Table, least: dict[int, int], width: int) -> str:
    widths = dict(least)
    cells = {index: _cells(table, index) for index in least}
    for_cells = {i: min(_WIDEST_CELL, max(map(cell_len, cells[i]), default=0)) for i in least}
    for_headers = {i: min(_WIDEST_HEADER, cell_len(table.columns[i].header)) for i in least}
    words = [index for index in widths if not table.columns[index].is_numeric]
    while _total(widths) > width and (wide := [i for i in words if widths[i] > _SHORT_WORD]):
        widths[max(wide, key=lambda i: widths[i])] -= 1
    for wanted in (for_cells, for_headers):  # Spare room goes to the cells first.
        while _total(widths) < width and (short := [i for i in widths if widths[i] < wanted[i]]):
            widths[min(short, key=lambda i: widths[i])] += 1

    def lines(texts: list[str]) -> list[str]:
        wrapped = map(_wrap, texts, widths.values())
        return [line(pieces) for pieces in zip_longest(*wrapped, fillvalue="")]

    def line(pieces: tuple[str, ...]) -> str:
        padded = []
        for (index, room), piece in zip(widths.items(), pieces, strict=True):
            spaces = " " * (room - cell_len(piece))
            padded.append(spaces + piece if table.columns[index].is_numeric else piece + spaces)
        return (" " * _GAP).join(padded).rstrip()

    header = lines([table.columns[index].header for index in widths])
    body = [text for row in zip(*cells.values(), strict=True) for text in lines(list(row))]
    return "\n".join([*header, line(tuple("-" * room for room in widths.values())), *body])


def _wrap(text: str, width: int) -> list[str]:
    """Wrap text to a width in terminal cells, of which a wide character takes two."""
    lines = textwrap.wrap(one_line(text), width, break_on_hyphens=width < _WIDEST_CELL)
    return [piece for line in lines for piece in chop_cells(line, width)]
