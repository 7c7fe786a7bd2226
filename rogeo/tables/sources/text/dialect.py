"""Work out a text file's separator from its first lines."""

import csv
from collections import Counter
from collections.abc import Iterable

from rogeo.tables.schema import Schema
from rogeo.tables.sources.layout import Row, is_blank, names_all

_SEPARATORS = "\t;|, "  # in order of preference: a comma may be a decimal mark
_HANDICAPS = {" ": 0.3, ",": 0.7}  # both also occur inside cells and titles


def stated_separator(first_line: str) -> str | None:
    """The separator that a first line such as Excel's "sep=;" states, if any."""
    stated = first_line[4:5]
    return stated if first_line.lower().startswith("sep=") and stated in _SEPARATORS else None


def find_separator(lines: list[str], schema: Schema | None) -> str:
    """The separator that gives the model's column names, or else the most regular rows."""

    def merit(separator: str) -> tuple[bool, float]:
        rows = [cells for _, cells in split(lines, separator) if not is_blank(cells)]
        headers = [len(cells) for cells in rows[:30] if schema and names_all(cells, schema)]
        if headers and max(headers) == 1:  # one column, so that any comma is a decimal mark
            return True, 0.0
        widths = Counter(map(len, rows))
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        return bool(headers), _HANDICAPS.get(separator, 1) * regular / max(1, len(rows))

    present = [mark for mark in _SEPARATORS[1:] if any(mark in line for line in lines)]
    return max([_SEPARATORS[0], *present], key=merit)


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
