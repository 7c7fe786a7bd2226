"""The public functions on boundary pairs: labels and any array type in, row indices out."""

import numpy as np
from numpy.typing import ArrayLike

from rogeo.paper.estimator.validation import (
    checked_arrays,
)
from rogeo.paper.search.listing import list_pairs


def boundary_pairs(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """List every characteristic boundary point as the pair of rows that it lies between.

    Row k blocks the pair (i, j) when ``(xk - xi) . (xk - xj) < -1e-9 |xi - xj|^2``, in float64.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)

    Returns
    -------
    ndarray of shape (n_pairs, 2)
        Sorted row indices. The row with the greater (positive) label comes first.
    """
    return list_pairs(*checked_arrays(X, y))
