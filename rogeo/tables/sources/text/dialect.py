"""Work out a text file's separator and quotes from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress

from rogeo.tables.parsing.words import name_key
from rogeo.tables.schema import Schema
from rogeo.tables.sources.cell_forms import is_remark
from rogeo.tables.sources.grid import Row

_SEPARATORS = "\t;|, "  # The earlier ones are preferred, since a comma may be a decimal mark.
_HANDICAPS = {" ": 0.3, ",": 0.7}  # These two also occur inside cells and titles.
_LAST_ROWS = 10, 2  # However long a preamble is, the last rows belong to the table.
QUOTED = r'"(?:[^"]++|"")*+(?:"|\Z)'
_LIBSVM_LINE = re.compile(r"[-+\d.,eE]+((?:[ \t]+(?:\d+|qid):[-+\d.eE]+)*+)\s*")


def stated_separator(first_line: str) -> str | None:
    """The separator that a first line such as Excel's "sep=;" states, if any."""
    stated = first_line[4:5]
    return stated if first_line.lower().startswith("sep=") and stated in _SEPARATORS else None


def find_separator(lines: list[str], schema: Schema | None) -> str:
    """The separator that gives the most regular rows."""
    # A table of one column has no separator, and any comma in it is a decimal mark.
    whole_lines = (name_key(line.strip('"\n')) for line in lines)
    if schema and len(schema.columns) == 1 and not schema.by_key.keys().isdisjoint(whole_lines):
        return _SEPARATORS[0]
    regular, merits = {}, {}
    for mark in _SEPARATORS:
        if any(mark in line for line in lines):
            regular[mark], share = _regularity(split(lines, mark))
            merits[mark] = _HANDICAPS.get(mark, 1) * share
    # A mark that occurs only in cells splits some of the records, and the true one the header too.
    for mark, rows in regular.items():
        if any(rows < regular[other] for other in regular if other != " "):
            merits[mark] = 0
    best = max(merits, key=merits.__getitem__, default=None)
    return best if best and merits[best] else _SEPARATORS[0]


def _regularity(rows: list[Row]) -> tuple[set[int], float]:
    """The numbers of the rows that have the usual length, and a measure of their share."""
    rows = [row for row in rows if row.span]
    rows = [row for row in rows if row.cells[1:] or not is_remark(row.cells[0])]
    lengths = Counter(len(row.cells) for row in rows[-_LAST_ROWS[0] :] if row.cells[1:])
    if not lengths:
        return set(), 0
    usual = max(lengths, key=lambda length: (lengths[length], length))
    is_usual = [len(row.cells) == usual for row in rows]
    parts = is_usual, *(is_usual[-count:] for count in _LAST_ROWS)
    numbers = {row.number for row in compress(rows, is_usual)}
    return numbers, sum((sum(part) / len(part)) ** 2 for part in parts)


def is_libsvm(lines: list[str]) -> bool:
    """Whether the lines are like ``+1 1:0.7 2:1``, and not a number and times like 9:30."""
    rows = []
    for line in filter(None, (line.partition("#")[0].strip() for line in lines)):
        found = _LIBSVM_LINE.fullmatch(line)
        if not found:
            return False
        rows.append(found[1].split())
    are_times = all(re.fullmatch(r"\d+:[0-5]\d(\.\d+)?", cell) for row in rows for cell in row)
    indices = {tuple(cell.partition(":")[0] for cell in row) for row in rows}
    are_counting = all(row[:2] in (("0", "1"), ("1", "2")) for row in indices)
    return any(rows) and (not are_times or are_counting or len(set(map(len, rows))) > 1)


def uses_single_quotes(lines: list[str], separator: str) -> bool:
    """Whether cells are quoted as Weka does it. An apostrophe, as in '90s, is never closed."""
    text = "".join(lines)
    converted = double_quoted(text, separator) if "'" in text else text
    if converted == text:
        return False

    def n_regular(text: str) -> int:
        widths = Counter(len(row.cells) for row in split(io.StringIO(text), separator))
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
        rows = []
        number = 1
        for cells in reader:
            rows.append(Row(number, cells))
            number = reader.line_num + 1
        return rows
    finally:
        csv.field_size_limit(usual_limit)
