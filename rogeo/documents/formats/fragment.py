"""LaTeX tables to `\\input` into a paper of one or two columns. They need no package."""

import re
from typing import Any

from rogeo.documents.document import Column, Document, Table
from rogeo.documents.formats import latex

_FALLBACKS = r"""% Load booktabs for better rules, and graphicx to shrink wide tables.
\providecommand{\toprule}{\hline}
\providecommand{\midrule}{\hline}
\providecommand{\bottomrule}{\hline}
\providecommand{\resizebox}[3]{#3}
% A label goes to the first table that asks for it, so a paper can hold several fragments.
\providecommand{\rogeoonce}[2]{\ifcsname rogeo:#1\endcsname\else
  \expandafter\gdef\csname rogeo:#1\endcsname{}#2\fi}
\providecommand{\rogeoalias}[1]{\rogeoonce{#1}{\expandafter\label\expandafter{#1}}}"""
_VERDICTS = "better", "equivalent", "inconclusive", "worse"
_MARKS = {"better": r"$^{\uparrow}$", "worse": r"$^{\downarrow}$"}
# LaTeX's default font encoding lacks these characters.
_ONLY_IN_T1 = re.compile(r"\\textquotedbl\{\}|[«»ÐðÞþĐđĄąĘęĮįŲų]")
_ROWS_PER_FLOAT = 40
_CHARACTERS_IN_A_COLUMN = 58


def render(document: Document, choices: str | None = None) -> str:
    """``choices`` stands for the reader's options, and keeps labels apart where they differ."""
    floats = []
    for table in document.tables:
        if not table.is_shown:
            continue
        first, *continued = latex.narrowed(table)
        floats += _floats(first, _labels(table.name + document.tag, choices))
        for part in continued:
            floats += _floats(part, labels="")
    return "\n\n".join([_FALLBACKS, latex.FOREIGN_CHARACTERS, *floats]) + "\n"


def _labels(name: str, choices: str | None) -> str:
    own = f"tab:{name}-{choices}" if choices else f"tab:{name}"
    alias = rf"\rogeoalias{{tab:{name}}}" if choices else ""
    return rf"\rogeoonce{{{own}}}{{\label{{{own}}}}}{alias}"


def _escape(text: str) -> str:
    return _ONLY_IN_T1.sub(r"{\\fontencoding{T1}\\selectfont \g<0>}", latex.escape(text))


def _floats(table: Table, labels: str) -> list[str]:
    """A table's floats. One with no ``labels`` continues an earlier table."""
    caption = _escape(re.sub(r"^Table \d(, continued)?\. ", "", table.caption).rstrip(".") + ".")
    header = latex.header_row(table, _escape)
    body = [latex.table_row([_cell(column, row) for column in table.columns]) for row in table.rows]
    if table.reference is not None:
        caption += " The best in each row is bold."
        tally = _tally(table)
        if tally:
            body[-1] += "\n\\midrule\n" + latex.table_row(tally)
            caption += (
                r" Arrows mark methods that are better ($\uparrow$) or worse ($\downarrow$) than "
                rf"{_escape(table.reference)} at 5\% after Holm's correction. The last row "
                "counts the rows, less any means, that are better (B), equivalent (E), "
                "inconclusive (I) and worse (W)."
            )
    texts = [[column.header for column in table.columns], *table.cells()]
    width = sum(3 + max(map(len, column)) for column in zip(*texts, strict=True))
    kind = "table*" if width > _CHARACTERS_IN_A_COLUMN else "table"
    floats = []
    for start in range(0, max(1, len(body)), _ROWS_PER_FLOAT):
        is_first = bool(labels) and start == 0
        title = (
            rf"\caption{{{caption}}}{labels}"
            if is_first
            else rf"\caption{{{caption} (Continued.)}}"
        )
        tabular = latex.tabular(table, header, body[start : start + _ROWS_PER_FLOAT], "p{6cm}")
        opening = [rf"\begin{{{kind}}}", r"\centering\small", title, r"\smallskip"]
        floats.append("\n".join([*opening, *tabular, rf"\end{{{kind}}}"]))
    return floats


def _cell(column: Column, row: dict[str, Any]) -> str:
    text = _escape(column.text(row))
    if column.keys[0] in row.get("best", ()):
        text = rf"\textbf{{{text}}}"
    return text + _MARKS.get(row.get("verdicts", {}).get(column.keys[0]), "")


def _tally(table: Table) -> list[str]:
    cells = []
    for column in table.columns:
        judged = [row["verdicts"] for row in table.rows if not row.get("is_mean")]
        verdicts = [found[column.keys[0]] for found in judged if column.keys[0] in found]
        cells.append("/".join(str(verdicts.count(own)) for own in _VERDICTS) if verdicts else "")
    return ["B/E/I/W", *cells[1:]] if any(cells) else []
