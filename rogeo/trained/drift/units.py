"""The test for a changed unit: a shift in the logarithms of the values that are not zero.

It ignores zeros and signs, so it also works on a column that is mostly 0, or is centred on it.
"""

from typing import NamedTuple

import numpy as np

from rogeo.tables.schema import LARGEST_NUMBER

_LEAST_FACTOR, _FEWEST_VALUES = 5, 5
_LEAST_VARIANCE = 1e-6


def log_sums(values: np.ndarray) -> np.ndarray:
    """The count, sum and sum of squares of each column's logarithms, with shape (3, columns)."""
    sizes = np.abs(values)
    is_counted = (sizes > 0) & (sizes <= LARGEST_NUMBER)
    logs = np.log(np.where(is_counted, sizes, 1))
    return np.array([is_counted.sum(axis=0), logs.sum(axis=0), np.einsum("ij,ij->j", logs, logs)])


class UnitChange(NamedTuple):
    """For each column, how its values' size differs from that in training."""

    factors: np.ndarray  # the ratio of the geometric means, or NaN
    evidence: np.ndarray  # the log likelihood ratio, or 0 where the change is too small to matter
    keeps_shape: np.ndarray  # whether the logarithms are spread much as before, as in a new unit

    @classmethod
    def between(cls, old: np.ndarray, new: np.ndarray, design_effects: np.ndarray) -> "UnitChange":
        """Compare two results of `log_sums` by Student's t, with the greater of their variances."""
        counts, sums, squares = np.stack([old, new], axis=1)
        with np.errstate(all="ignore"):  # A column may have no such values.
            means = sums / counts
            sizes = np.maximum(counts / design_effects, 1)
            variances = np.maximum(squares / counts - means**2, _LEAST_VARIANCE)
            shifts = means[1] - means[0]
            total = counts.sum(axis=0)
            t_squared = shifts**2 / variances.max(axis=0) / (1 / sizes).sum(axis=0)
            evidence = (total - 2) / 2 * np.log1p(t_squared / total)
            is_large = (np.abs(shifts) >= np.log(_LEAST_FACTOR)) & (counts[1] >= _FEWEST_VALUES)
            keeps_shape = variances.max(axis=0) < 4 * variances.min(axis=0)
            return cls(np.exp(shifts), np.where(is_large, evidence, 0), keeps_shape)
