"""What a cell looks like: a value, a gap, a unit, a remark, or the start of a rule or a total."""

import re
from collections.abc import Sequence

from rogeo.tables.parsing.dates import MONTH_NAME
from rogeo.tables.parsing.words import MISSING_WORDS, tidy

# Arrow matches these against whole columns too.
TOTAL = r"\s*(?i:totals?|grand total|sum):?\s*"
RULE = r"\s*(?:---|===|```)[-=` ]*"  # Markdown ends a block with the last.
SPREADSHEET_ERROR = r"#(?:(?:VALUE|DIV/0|REF|NUM|NULL|SPILL|CALC)!|NAME\?)"
# This matches a comment, "Source: ..." or "(60 rows)".
REMARK = r"(?s)\s*(?:[#*]\D|//|```|[^:]*[^\s\d:]: |\(\d+ rows?\b).*"
SENTENCE = r"(?s)\s*(?:\S+\s+){3}\S.*"  # It has four words or more.

# "$5" and "April 1" are values, and "kg" and "m2" are not.
_VALUE = re.compile(rf"(?i)\W*\d|(?:true|false)\s*$|\s*(?:\w+day,? )?{MONTH_NAME}\W+\d")
_PLACEHOLDER = re.compile(
    rf"(?i)[\W_]*|xx+|\W*(?:n\W?[adk]|none|nil|unknown|missing|blank|empty|tbd)\W*|{TOTAL}"
    rf"|{SPREADSHEET_ERROR}|{'|'.join(map(re.escape, MISSING_WORDS))}"
)
_UNIT = re.compile(
    r"[%‰°$€£¥].*|(?:(?:[kMGTcdmμunp]?(?:m|g|[lL]|s|Hz|Pa|Wh?|J|V|mol|cal|eV|bar))|[kMGT]B|[km]A"
    r"|(?i:(?:year|yr|month|week|wk|day|hour|hr|minute|min|second|sec|(?:kilo|milli)?gram|pound|lb"
    r"|(?:kilo|centi|milli)?met(?:re|er)|lit(?:re|er)|mile|tonne|degree|point|count|unit|dollar"
    r"|euro|byte)s?|h|oz|inch(?:es)?|ft|feet|mph|[br]pm|pp[mb]|mmhg|db|psi|deg ?[cf]?|percent|pct"
    r"|usd|eur|gbp|celsius|kelvin))(?:\^?[23])?(?: ?[/·].+| per .+)?"
)


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a quantity, a date or a flag."""
    return _VALUE.match(cell) is not None


def is_placeholder(cell: str) -> bool:
    """Whether the cell is empty, or a word that may well stand for a gap."""
    return _PLACEHOLDER.fullmatch(cell.strip()) is not None


def is_unit(cell: str) -> bool:
    return _UNIT.fullmatch(tidy(cell).strip("()[]")) is not None


def is_remark(cell: str) -> bool:
    return re.fullmatch(REMARK, cell) is not None and not is_placeholder(cell)


def is_sentence(cell: str) -> bool:
    return re.fullmatch(SENTENCE, cell) is not None


def is_rule(cells: Sequence[str], may_be_gaps: bool = False) -> bool:
    """Whether the row is a ruled line. Where dashes ``may_be_gaps``, three a cell are too few."""
    first = next(filter(str.strip, cells), "")
    is_line = re.fullmatch(RULE, first) is not None and not "".join(cells).strip("-=` ")
    return is_line and (
        not may_be_gaps or any("----" in cell or cell.strip("- ") for cell in cells)
    )
