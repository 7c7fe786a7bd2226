"""The evidence on which a row is taken for no record: a rule, a remark, units or a total.

To skip a record would shift every later prediction, so a row with no such evidence is a record.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from rogeo.tables.cells import TEXT, UNCOMPUTED, Batch, matches
from rogeo.tables.parsing.numbers import loose_readings
from rogeo.tables.parsing.words import tidy

TOTAL = r"\s*(?i:totals?|grand total|sum):?\s*"
RULE = r"\s*(?:---|===)[-= ]*"
_PLACEHOLDER = re.compile(
    rf"(?i)[\W_]*|xx+|\W*(?:n\W?[adk]|none|nil|unknown|missing|blank|empty|tbd)\W*|{TOTAL}"
)
# This matches a comment, "Source: ...", "(60 rows)", or four words.
_PROSE = re.compile(r"[#*]\D|//|```|[^:]*[^\W\d]: |\(\d+ rows?\b|(?:\S+\s+){3}\S")
_UNIT = re.compile(
    r"[%‰°$€£¥].*|(?:(?:[kMGTcdmμunp]?(?:m|g|[lL]|s|Hz|Pa|Wh?|J|V|mol|cal|eV|bar))|[kMGT]B|[km]A"
    r"|(?i:(?:year|yr|month|week|wk|day|hour|hr|minute|min|second|sec|(?:kilo|milli)?gram|pound|lb"
    r"|(?:kilo|centi|milli)?met(?:re|er)|lit(?:re|er)|mile|tonne|degree|point|count|unit|dollar"
    r"|euro|byte)s?|h|oz|inch(?:es)?|ft|feet|mph|[br]pm|pp[mb]|mmhg|db|psi|deg ?[cf]?|percent|pct"
    r"|usd|eur|gbp|celsius|kelvin))(?:\^?[23])?(?: ?[/·].+| per .+)?"
)
_SUM_TOLERANCE = 1e-3  # A sheet adds up its values before it rounds them.


def is_placeholder(cell: str) -> bool:
    return _PLACEHOLDER.fullmatch(cell.strip()) is not None


def is_unit(cell: str) -> bool:
    return _UNIT.fullmatch(tidy(cell).strip("()[]")) is not None


def is_prose(cell: str) -> bool:
    return _PROSE.match(cell.strip()) is not None


def is_rule(cells: Sequence[str], may_be_gaps: bool = False) -> bool:
    """Whether the row is a ruled line. Where dashes ``may_be_gaps``, three a cell are too few."""
    is_line = bool(cells and re.fullmatch(RULE, cells[0])) and not "".join(cells).strip("-= ")
    return is_line and (not may_be_gaps or any("----" in cell or "=" in cell for cell in cells))


def are_totals(rows: Batch, records: Iterable[Batch]) -> np.ndarray:
    """For each of ``rows``, whether it has a number that sums its column of the ``records``."""
    own = {name: loose_readings(rows[name]) for name in rows.columns}
    sums = {name: np.zeros((2, 1)) for name in own if not np.isnan(own[name]).all()}
    n_terms = dict.fromkeys(sums, 0)
    for batch in records if sums else ():
        for name in sums:
            values = np.nan_to_num(loose_readings(batch[name]))
            sums[name] += values.sum(axis=1, keepdims=True)
            n_terms[name] += int(values.any(axis=0).sum())
    is_proved, has_copy, has_other = np.zeros((3, len(rows)), bool)
    for name, above in sums.items():
        is_equal = np.isclose(own[name], above, rtol=_SUM_TOLERANCE, atol=0)
        is_sum = (is_equal & (above != 0)).any(axis=0)
        # The sum of one value is that value, which a record may well repeat in one column.
        is_proved |= is_sum & (n_terms[name] > 1)
        has_copy |= is_sum
        has_other |= ~np.isnan(own[name]).all(axis=0) & ~is_equal.any(axis=0)
    for part in (part for parts in rows.columns.values() for part in parts):
        if part.type == UNCOMPUTED:
            is_proved |= matches(part.cast(TEXT), r"(?i)=(?:sum|subtotal)\(.*")
    return is_proved | (has_copy & ~has_other)
