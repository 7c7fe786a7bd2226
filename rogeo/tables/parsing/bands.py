"""Bands among numbers: open ends such as 6+ and <5, and ranges such as 10-19.

A range is its middle. An open end lies half a unit of its last digit past its bound, so 6+ is 6.5
and <0.1 is 0.05. That keeps the order, and owes nothing to other rows.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from rogeo.tables.cells import TEXT

_BELOW = (
    r"(?:[<≤]=?|under|below|(?:less|fewer) than|up to|at most) ?(.+)"
    r"|(.+?) ?(?:or|and|&) ?(?:less|fewer|under|below|younger|lower)"
)
_ABOVE = (
    r"(?:[>≥]=?|over|above|(?:more|greater) than|at least) ?(.+)"
    r"|(.+?) ?(?:\+|plus|more|(?:or|and|&) ?(?:more|over|above|up|older|higher|greater))( \D+)?"
)
_FORMS = [
    (side, re.compile(pattern, re.IGNORECASE))
    for side, pattern in ((-1, _BELOW), (1, _ABOVE), (0, r"(.+?) ?(?:[-\u2013]|to) ?(.+)"))
]
_LONGEST = 60


def read_bands(texts: Sequence[str], read: Callable[[pa.Array], np.ndarray]) -> np.ndarray:
    """The bands' values under a decimal point and a comma, with shape (2, n), or else NaN.

    ``read`` gives plain numbers in that form.
    """
    sides, lows, highs = zip(*map(_split, texts), strict=True) if texts else ((), (), ())
    low, high = (read(pa.array(bounds, TEXT)) for bounds in (lows, highs))
    decimals = [[_decimals(text, mark) for text in lows] for mark in ".,"]
    open_ends = low + np.array(sides) * 0.5 * 10.0 ** -np.array(decimals)
    return np.where(np.array(sides) != 0, open_ends, np.where(low < high, (low + high) / 2, np.nan))


def _decimals(number: str, mark: str) -> int:
    """The digits that a number has after its decimal mark, when it is written with no exponent."""
    written = len(re.findall(rf"\{mark}(\d*)|$", number)[0])
    exponent = re.search(r"[\d.,][eE]([-+]?\d{1,3})(?!\d)", number)
    return max(0, written - int(exponent[1])) if exponent else written


def _split(text: str) -> tuple[int, str, str]:
    """Which side of a band is open, as -1, 1 or 0 for neither, and the text of its bounds."""
    if len(text) > _LONGEST:
        return 0, "", ""
    for side, form in _FORMS:
        found = form.fullmatch(text)
        if found:
            bound = "".join(filter(None, found.groups()))
            return (side, bound, bound) if side else (0, found[1], found[2])
    return 0, "", ""
