"""Markdown, with GitHub's tables."""

import re

from tabulate import tabulate

from rogeo.documents.document import Document, Figure, Heading, Paragraph, Table
from rogeo.errors import one_line

# An underscore inside a word, and a bracket with no target, are plain text already.
_MARKUP = re.compile(r"[\\`*|$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|^[#+=-](?=.)|#$")


def escape(text: str) -> str:
    text = re.sub(r"&(?=#?\w+;)", "&amp;", one_line(text)).replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", text)


def render(document: Document) -> str:
    parts = [f"# {escape(document.title)}"]
    for block in document.shown:
        match block:
            case Heading():
                parts.append(f"## {escape(block.text)}")
            case Paragraph():
                parts.append(escape(block.text))
            case Table():
                parts += [f"**{escape(block.caption)}**", _grid(block)]
                parts += map(escape, block.notes)
            case Figure():
                parts += [f"![{block.name}]({block.path('png')})", escape(block.caption)]
    return "\n\n".join(parts) + "\n"


def _grid(table: Table) -> str:
    cells = [
        [
            cell if column.is_numeric else escape(cell)
            for column, cell in zip(table.columns, row, strict=True)
        ]
        for row in table.cells()
    ]
    headers = [escape(column.header) for column in table.columns]
    alignment = ["right" if column.is_numeric else "left" for column in table.columns]
    return tabulate(
        cells, headers, "pipe", disable_numparse=True, colalign=alignment if cells else None
    )
