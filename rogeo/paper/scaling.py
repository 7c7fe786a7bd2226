"""Step 1: scale each feature linearly to [0, 1]."""

import numpy as np


def min_max_scale(X: np.ndarray) -> np.ndarray:
    """Scale each column to [0, 1].

    Our choices: a constant column becomes 0, and the values stay in float64, as rounding them would
    break ties and so change the boundary pairs.
    """
    span = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(span > 0, span, 1)
