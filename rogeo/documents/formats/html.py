"""One self-contained HTML page."""

import html
from base64 import b64encode

from rogeo.documents.document import Document, Figure, Heading, Paragraph, Table
from rogeo.errors import visible

_FEW_SECTIONS = 3  # A page with more than this begins with a list of them.
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
p, figcaption { max-width: 52rem }
nav ol { columns: 16rem; max-width: 52rem }
h2 { margin-top: 2.5rem }
.caption { font-weight: 600; margin: 1.8rem 0 .4rem }
.note, figcaption { color: #4a5363; font-size: .9rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; border-block: 2px solid; font-size: .9rem }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top }
th { border-bottom: 1px solid; vertical-align: bottom }
tbody tr:nth-child(even) { background: #f3f5f8 }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.number { white-space: nowrap }
.bars { width: min(24rem, 34vw); vertical-align: middle;
        background: linear-gradient(#8a93a3, #8a93a3) center / 1px 100% no-repeat }
.bars div { height: .9rem; background: #2468b4; print-color-adjust: exact }
.bars .negative { background: #d1701f }
figure { margin: 1.5rem 0 }
img { max-width: 100% }
"""


def escape(text: str) -> str:
    return html.escape(visible(text))


def render(document: Document) -> str:
    title = escape(document.title)
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>",
    ]
    return "\n".join([*parts, *_contents(document), *_blocks(document)]) + "\n</body>\n</html>\n"


def render_inline(document: Document) -> str:
    """HTML for a notebook, whose own styles apply. MathJax is told to leave it alone."""
    opening = f'<div class="tex2jax_ignore mathjax_ignore"><h3>{escape(document.title)}</h3>'
    return "\n".join([opening, *_blocks(document), "</div>"])


def _contents(document: Document) -> list[str]:
    links = [
        f'<li><a href="#section-{number}">{escape(block.text)}</a></li>'
        for number, block in enumerate(document.shown)
        if isinstance(block, Heading)
    ]
    if len(links) <= _FEW_SECTIONS:
        return []
    return ['<nav aria-label="Contents"><ol>', *links, "</ol></nav>"]


def _blocks(document: Document) -> list[str]:
    parts = []
    for number, block in enumerate(document.shown):
        match block:
            case Heading():
                parts.append(f'<h2 id="section-{number}">{escape(block.text)}</h2>')
            case Paragraph():
                parts.append(f"<p>{escape(block.text)}</p>")
            case Table():
                parts.append(_table(block))
            case Figure():
                image = b64encode(block.image("png")).decode()
                caption = escape(block.caption)
                parts.append(
                    f'<figure><img alt="{caption}" src="data:image/png;base64,{image}">'
                    f"<figcaption>{caption}</figcaption></figure>"
                )
    return parts


def _bars(table: Table) -> list[str]:
    """Each row's last cell, with a bar left or right of its middle, if a column asks for bars."""
    key = next((column.keys[0] for column in table.columns if column.has_bars), None)
    if key is None:
        return [""] * len(table.rows)
    largest = max(abs(row[key]) for row in table.rows) or 1

    def bar(value: float) -> str:
        width = 50 * abs(value) / largest
        sign, left = ("negative", 50 - width) if value < 0 else ("positive", 50)
        style = f"margin-left: {left:.1f}%; width: {width:.1f}%"
        return f'<td class="bars"><div class="{sign}" style="{style}"></div></td>'

    return [bar(row[key]) for row in table.rows]


def _table(table: Table) -> str:
    styles = [' class="number"' if column.is_numeric else "" for column in table.columns]

    def row(tag: str, cells: list[str], bars: str = "") -> str:
        pairs = zip(styles, cells, strict=True)
        written = "".join(f"<{tag}{s}>{escape(cell)}</{tag}>" for s, cell in pairs)
        return f"<tr>{written}{bars}</tr>"

    bars = _bars(table)
    headers = [column.header for column in table.columns]
    above_bars = "<th></th>" if any(bars) else ""
    return "\n".join(
        [
            f'<p class="caption">{escape(table.caption)}</p>',
            f'<div class="scroll"><table id="{table.name}">',
            f"<thead>{row('th', headers, above_bars)}</thead><tbody>",
            *(row("td", *both) for both in zip(table.cells(), bars, strict=True)),
            "</tbody></table></div>",
            *(f'<p class="note">{escape(note)}</p>' for note in table.notes),
        ]
    )
