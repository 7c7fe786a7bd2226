"""A LaTeX article with booktabs tables, using only the packages of a basic installation."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import ceil

from rogeo.documents.document import Column, Document, Figure, Heading, Paragraph, Table
from rogeo.errors import one_line

# Only the engines that read Unicode, LuaTeX and XeTeX, have this primitive.
FOREIGN_CHARACTERS = r"""\ifdefined\Umathcode
  \providecommand{\foreignchar}[2]{#2}
\else
  \providecommand{\foreignchar}[2]{{\tiny[U+#1]}}
\fi"""
_PREAMBLE = r"""\documentclass{article}
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\fi
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\sloppy"""
_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # Without braces, LaTeX would read these as arguments or ligatures.
    **{character: "{" + character + "}" for character in "[]*-"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "±": r"$\pm$",
}
# The usual text fonts have no Greek, under any engine, but the fonts for formulas have these.
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_GREEK_WORD_OR_CHARACTER = re.compile(r"[\u0370-\u03ff]+|.")
_ALSO_IN_T1 = "\u0141\u0142\u0152\u0153\u0110\u0111\u0131\u2013\u2014\u2018\u2019\u201c\u201d\u20ac"
_MOST_HEIGHT = r"height=.9\textheight,keepaspectratio"
_ROWS_PER_PAGE = 45
_LONG_CELL = 45
_MOST_COLUMNS, _LONG_HEADER = 10, 16


def escape(text: str) -> str:
    return _GREEK_WORD_OR_CHARACTER.sub(_escaped, unicodedata.normalize("NFC", one_line(text)))


def _escaped(found: re.Match[str]) -> str:
    if found[0] in _GREEK:  # A letter that stands alone is a symbol, such as lambda.
        return f"$\\{_GREEK[found[0]]}$"
    return "".join(map(_character, found[0]))


def _character(character: str) -> str:
    if not character.isprintable():
        return " "
    is_accented = ord(character) < 0x180 and unicodedata.normalize("NFD", character) != character
    if ord(character) < 0x100 or is_accented or character in _ALSO_IN_T1:
        return _SPECIAL.get(character, character)
    # pdfLaTeX cannot set this character.
    return rf"\foreignchar{{{ord(character):04X}}}{{{character}}}"


def render(document: Document) -> str:
    title = rf"{{\LARGE {escape(document.title)}\par}}"
    parts = [_PREAMBLE, FOREIGN_CHARACTERS, r"\begin{document}", title]
    for block in document.shown:
        match block:
            case Heading():
                parts.append(rf"\section*{{{escape(block.text)}}}")
            case Paragraph():
                parts.append(escape(block.text))
            case Table():
                parts += [_table(part, number > 0) for number, part in enumerate(narrowed(block))]
                parts += [rf"{{\small {escape(note)}\par}}" for note in block.notes]
            case Figure():
                path = block.path("pdf")
                image = rf"\includegraphics[width={block.inches[0]}in,{_MOST_HEIGHT}]{{{path}}}"
                caption = rf"{{\small {escape(block.caption)}}}"
                parts.append(rf"\IfFileExists{{{path}}}{{{_together(image, caption)}}}{{}}")
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def _together(first: str, second: str) -> str:
    opening = r"\medskip\begin{minipage}{\linewidth}"
    return "\n".join([opening, first, r"\par\smallskip", second, r"\end{minipage}"])


def _table(table: Table, is_continued: bool) -> str:
    """A table with its caption. A long one continues in further parts."""
    header = header_row(table, escape)
    body = [table_row(map(escape, row)) for row in table.cells()]
    long_column = r">{\raggedright\arraybackslash}p{6cm}"
    parts = []
    for start in range(0, max(1, len(body)), _ROWS_PER_PAGE):
        lines = tabular(table, header, body[start : start + _ROWS_PER_PAGE], long_column)
        caption = escape(table.caption) + (" (continued)" if start or is_continued else "")
        parts.append(_together(rf"\textbf{{{caption}}}", "\n".join(lines)))
    return "\n\n".join(parts)


def narrowed(table: Table) -> list[Table]:
    """A table with too many columns to read, as several that each repeat the key columns."""
    keys = [column for column in table.columns if column.is_key]
    rest = [column for column in table.columns if not column.is_key]
    if len(rest) <= _MOST_COLUMNS:
        return [table]
    size = ceil(len(rest) / ceil(len(rest) / _MOST_COLUMNS))
    return [replace(table, columns=keys + rest[at : at + size]) for at in range(0, len(rest), size)]


def header_row(table: Table, escaped: Callable[[str], str]) -> str:
    """The headers. A long one above numbers wraps, or the whole table would shrink to fit it."""

    def cell(column: Column) -> str:
        if len(column.header) <= _LONG_HEADER or not column.is_numeric:
            return escaped(column.header)
        # A character that is shown as its code takes the room of about four.
        words = column.header.split()
        width = 0.55 * max(8, *(len(w) + 4 * escape(w).count(r"\foreignchar") for w in words))
        return rf"\parbox[b]{{{width:.1f}em}}{{\raggedleft {escaped(column.header)}\strut}}"

    return table_row(map(cell, table.columns))


def table_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def tabular(table: Table, header: str, body: list[str], long_column: str) -> list[str]:
    """The lines of a tabular, which shrinks to the text's width."""
    alignment = ""
    for column in table.columns:
        if any(len(column.text(row)) > _LONG_CELL for row in table.rows):
            alignment += long_column
        else:
            alignment += "r" if column.is_numeric else "l"
    return [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
    ]
