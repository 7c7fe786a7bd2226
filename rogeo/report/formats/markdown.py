"""Markdown, and the same layout without escapes for a terminal."""

import re
import textwrap
from collections.abc import Callable

from tabulate import tabulate

from rogeo.errors import one_line
from rogeo.report.document import Document, Figure, Heading, Paragraph, Table

# An underscore inside a word, and a bracket with no target, are plain text already.
_MARKUP = re.compile(r"[\\`*|$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|^[#+=-](?=.)|#$")


def escape(text: str) -> str:
    text = re.sub(r"&(?=#?\w+;)", "&amp;", one_line(text)).replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", text)


def render(document: Document) -> str:
    parts = [f"# {escape(document.title)}"]
    for block in document.blocks:
        match block:
            case Heading():
                parts.append(f"## {escape(block.text)}")
            case Paragraph():
                parts.append(escape(block.text))
            case Table():
                parts += [f"**{escape(block.caption)}**", _grid(block, "pipe", escape)]
                parts += map(escape, block.notes)
            case Figure():
                parts += [f"![{block.name}]({block.path('png')})", escape(block.caption)]
    return "\n\n".join(parts) + "\n"


def render_plain(document: Document) -> str:
    parts = [document.title]
    for block in document.blocks:
        match block:
            case Heading():
                parts.append(f"{block.text}\n{'=' * len(block.text)}")
            case Paragraph():
                parts.append(_wrap(block.text))
            case Table():
                parts += [_wrap(block.caption), _grid(block, "simple", _short_lines)]
                parts += map(_wrap, block.notes)
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f]", " ", "\n\n".join(parts)) + "\n"


def _wrap(text: str) -> str:
    return textwrap.fill(text, 100)


def _short_lines(text: str) -> str:
    return textwrap.fill(text, 44)


def _grid(table: Table, style: str, prepare: Callable[[str], str]) -> str:
    cells = [
        [
            cell if column.is_numeric else prepare(cell)
            for column, cell in zip(table.columns, row, strict=True)
        ]
        for row in table.cells()
    ]
    headers = [prepare(column.header) for column in table.columns]
    if style == "simple":
        widths = [max([13, *(min(44, len(row[i])) for row in cells)]) for i in range(len(headers))]
        headers = [
            textwrap.fill(h, w, break_long_words=False)
            for h, w in zip(headers, widths, strict=True)
        ]
    alignment = ["right" if column.is_numeric else "left" for column in table.columns]
    return tabulate(
        cells, headers, style, disable_numparse=True, colalign=alignment if cells else None
    )
