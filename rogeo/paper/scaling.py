"""Scale each feature linearly to [0, 1]."""

import numpy as np


def min_max_scale(X: np.ndarray) -> np.ndarray:
    """Scale each column to [0, 1] in float64; a constant column becomes 0."""
    span = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(span > 0, span, 1)
