"""Columns that would mislead a model: those to drop, and those to warn about."""

import re

import numpy as np

from rogeo.tables.infer.types import is_nearly_all_distinct
from rogeo.tables.parsing.categories import Groups
from rogeo.tables.sources.source import Source, name_by_position

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|key|uuid|no|nr|number)|id[\W_].*|row|#)|.*[a-z]I[Dd]"
    r"|__index_level_\d+__"
)
_PANDAS_UNNAMED = re.compile(r"(?i:unnamed: ?\d+(\.\d+)?)")
_ENOUGH_ROWS_TO_JUDGE = 10
_OUTLYING = 50  # A value is outlying at this many times the range of the other values.
_OUTLYING_CODE = 2  # The factor is lower for a value that surveys use for "missing".
_MISSING_CODES = [sign * (10**n - k) for sign in (1, -1) for n in range(2, 10) for k in (1, 2, 3)]
_MISSING_CODES += [-9, -8, -7, -99.9, -999.9, -9999.9, 99.9, 999.9, 9999.9]


def unnamed_at_the_front(source: Source) -> list[str]:
    """The leading columns that have no name, which is where pandas and R write an index."""
    found = []
    for number, name in enumerate(source.columns if source.has_header else (), 1):
        if name != name_by_position(number) and not _PANDAS_UNNAMED.fullmatch(name):
            break
        found.append(name)
    return found


def why_no_categories(groups: Groups) -> str | None:
    """The reason to drop a column of categories, or None to keep it."""
    n_gaps = int((groups.codes == 0).sum()) if groups.names[0] == "" else 0
    n_cells = len(groups.codes) - n_gaps
    n_distinct = len(groups.spellings) - bool(n_gaps)
    if not n_cells:
        return "empty"
    if n_distinct == 1 and not n_gaps:
        return "constant"
    if n_cells >= _ENOUGH_ROWS_TO_JUDGE and is_nearly_all_distinct(n_distinct, n_cells):
        return "an identifier or free text"
    return None


def why_no_numbers(
    name: str, values: np.ndarray, low: float, high: float, is_unnamed: bool
) -> str | None:
    """The reason to drop a column of numbers, whose extremes are ``low`` and ``high``, or None."""
    if np.isnan(low):
        return "empty"
    if low == high:
        return None if np.isnan(values).any() else "constant"
    if not (low.is_integer() and high.is_integer()) or high - low + 1 < len(values) / 2:
        return None
    # Two frames that were joined repeat their indices.
    if is_unnamed and distinct_share(values) >= 0.5:
        return "an index"
    if len(values) < _ENOUGH_ROWS_TO_JUDGE:
        return None
    if _IDENTIFIER_NAME.fullmatch(name) and distinct_share(values) > 0.9:
        return "an identifier"
    # One or two unlabelled rows may have left gaps in a running number.
    is_dense = len(values) - 1 <= high - low < 1.05 * len(values)
    if is_dense and (low <= 1 or (np.diff(values) > 0).all()) and distinct_share(values) == 1:
        return "an identifier"
    return None


def distinct_share(values: np.ndarray) -> float:
    """The share of the values that are distinct, or 0 unless all are whole numbers."""
    return len(np.unique(values)) / len(values) if (values == np.round(values)).all() else 0


def outliers(columns: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[int, int]:
    """Find the columns that one extreme value would squeeze to a point, and a row of that value.

    ``columns`` has shape (n_columns, n_rows).
    """
    found = {}
    # A sample rules out most columns: all other values must be bunched at the other extreme.
    some = columns[:, :: max(1, columns.shape[1] // 200)]
    margin = ((high - low) / _OUTLYING)[:, None]
    is_far = {"low": some < high[:, None] - margin, "high": some > low[:, None] + margin}
    for side, extremes in (("low", low), ("high", high)):
        is_extreme = some == extremes[:, None]
        # Many zeros beside large values are usually real.
        is_suspect = ~(is_far[side] & ~is_extreme).any(axis=1)
        is_suspect &= (extremes != 0) | (is_extreme.mean(axis=1) < 0.25)
        is_code = np.isin(extremes, _MISSING_CODES)
        for index in np.flatnonzero((is_suspect | is_code) & (high > low)):
            values, extreme = columns[index], extremes[index]
            rest = values[(values != extreme) & ~np.isnan(values)]
            rest = rest[~np.isin(rest, _MISSING_CODES)] if is_code[index] else rest
            is_varied = len(rest) >= _ENOUGH_ROWS_TO_JUDGE and np.ptp(rest) > 0
            times = _OUTLYING_CODE if is_code[index] else _OUTLYING
            if is_varied and np.abs(rest - extreme).min() > times * np.ptp(rest):
                found[int(index)] = int((values == extreme).argmax())
    return found
