"""The public functions on boundary pairs: labels and any array type in, row indices out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rogeo.errors import RogeoError
from rogeo.geometry.nodes import sort_order
from rogeo.geometry.sampling import sample_nodes
from rogeo.geometry.search import list_pairs
from rogeo.models.inputs import check_magnitude, encode_labels, generator, is_count, require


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
    return list_pairs(*_checked(X, y))


def sample_boundary_pairs(
    X: ArrayLike, y: ArrayLike, n_pairs: int, random_state: Any = None
) -> np.ndarray:
    """Draw distinct nodes uniformly, without listing them all.

    A node is a boundary pair whose two rows differ.

    Returns
    -------
    ndarray of shape (n_pairs, 2)
        As `boundary_pairs` does. If there are fewer than ``n_pairs`` nodes, all of them.
    """
    require(is_count(n_pairs), "n_pairs", n_pairs, "a positive whole number")
    pairs = sample_nodes(*_checked(X, y), int(n_pairs), generator(random_state))
    return pairs[sort_order(pairs)]


def _checked(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    # Not scikit-learn's check_X_y, which takes as long as the search itself on a small set.
    rows, labels = np.require(X, np.float64, ["C", "W", "E"]), np.asarray(y)
    if rows.ndim != 2 or not rows.size or labels.shape != (len(rows),):
        raise RogeoError(
            "X must have shape (n_rows, n_features) and y shape (n_rows,), neither empty; "
            f"got {rows.shape} and {labels.shape}"
        )
    extremes = np.array([rows.min(), rows.max()])  # which are NaN if any value is
    if not np.isfinite(extremes).all():
        raise RogeoError("X contains NaN or infinity; drop or impute those values")
    if (labels != labels).any() or (labels.dtype == object and None in labels):
        raise RogeoError("y contains NaN or None; drop the rows with no label")
    check_magnitude(extremes)
    return rows, encode_labels(labels)[1]
