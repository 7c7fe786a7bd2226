"""Work out a text file's separator and quotes from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable

from rogeo.tables.parsing.words import name_key
from rogeo.tables.sources.layout import Row, is_blank, names_all
from rogeo.tables.sources.source import Expected

_SEPARATORS = "\t;|, "  # The earlier ones are preferred, since a comma may be a decimal mark.
_HANDICAPS = {" ": 0.3, ",": 0.7}  # These two also occur inside cells and titles.
QUOTED = r'"(?:[^"]++|"")*+(?:"|\Z)'
_LIBSVM_LINE = re.compile(r"[-+\d.,eE]+((?:[ \t]+(?:\d+|qid):[-+\d.eE]+)*+)\s*")


def stated_separator(first_line: str) -> str | None:
    """The separator that a first line such as Excel's "sep=;" states, if any."""
    stated = first_line[4:5]
    return stated if first_line.lower().startswith("sep=") and stated in _SEPARATORS else None


def find_separator(lines: list[str], expected: Expected) -> str:
    """The separator that gives the model's column names, or else the most regular rows."""
    schema, target = expected.schema, name_key(expected.target or "")

    def merit(separator: str) -> tuple[bool, float]:
        rows = [cells for _, cells in split(lines, separator) if not is_blank(cells)]
        headers = [len(cells) for cells in rows if schema and names_all(cells, schema)]
        if headers and max(headers) == 1:  # In a table of one column, any comma is a decimal mark.
            return True, 0.0
        # A preamble above the target's name has no say.
        naming = (
            at for at, cells in enumerate(rows[:-1]) if target and target in map(name_key, cells)
        )
        rows = rows[next(naming, 0) :]
        widths = Counter(map(len, rows))
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        return bool(headers), _HANDICAPS.get(separator, 1) * regular / max(1, len(rows))

    present = [mark for mark in _SEPARATORS[1:] if any(mark in line for line in lines)]
    return max([_SEPARATORS[0], *present], key=merit)


def is_libsvm(lines: list[str]) -> bool:
    """Whether the lines are like ``+1 1:0.7 2:1``, and not a number and times like 9:30."""
    rows = []
    for line in filter(None, (line.partition("#")[0].strip() for line in lines)):
        if not (found := _LIBSVM_LINE.fullmatch(line)):
            return False
        rows.append(found[1].split())
    are_times = all(re.fullmatch(r"\d+:[0-5]\d(\.\d+)?", cell) for row in rows for cell in row)
    indices = {tuple(cell.partition(":")[0] for cell in row) for row in rows}
    are_counting = all(row[:2] in (("0", "1"), ("1", "2")) for row in indices)
    return any(rows) and (not are_times or are_counting or len(set(map(len, rows))) > 1)


def uses_single_quotes(lines: list[str], separator: str) -> bool:
    """Whether cells are quoted as Weka does it. An apostrophe, as in '90s, is never closed."""
    text = "".join(lines)
    if "'" not in text or (converted := double_quoted(text, separator)) == text:
        return False

    def n_regular(text: str) -> int:
        widths = Counter(len(cells) for _, cells in split(io.StringIO(text), separator))
        return max(widths.values())

    is_unclosed = re.search(rf"(?m){cell_start(separator)} *'", re.sub(QUOTED, '""', converted))
    return not is_unclosed and n_regular(converted) >= n_regular(text)


def double_quoted(text: str, separator: str) -> str:
    """Put double quotes on the cells that have single ones."""

    def requoted(cell: re.Match[str]) -> str:
        if cell[1] is None:
            return cell[0]
        return '"' + re.sub(r"\\(['\"\\%])|'(')", r"\1\2", cell[1]).replace('"', '""') + '"'

    single = rf"'((?:[^'\\\n]++|\\.|'')*+)'(?= *(?:{re.escape(separator)}|$))"
    return re.sub(rf"(?m){cell_start(separator)} *(?:{QUOTED}|{single})", requoted, text)


def cell_start(separator: str) -> str:
    return rf"(?:^|(?<={re.escape(separator)}))"


def split(lines: Iterable[str], separator: str, strict: bool = False) -> list[Row]:
    """Split a few lines with Python's csv, which unlike Arrow allows rows of unequal length."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    usual_limit = csv.field_size_limit(2**31 - 1)
    try:
        rows, number = [], 1
        for cells in reader:
            rows.append((number, cells))
            number = reader.line_num + 1
        return rows
    finally:
        csv.field_size_limit(usual_limit)
