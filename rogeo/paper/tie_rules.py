"""The two geometric tests as plain formulas, and our choice of how they treat ties.

The paper says which rows block a pair, and on which side of a hyperplane a row lies. It does not
say what happens exactly on the ball or on the hyperplane, which is common in discrete data. The
tolerance of 1e-9 is our choice: with it, the paper's three counts of boundary points come out
exactly. The fast searches leave every close call to these functions.
"""

import numpy as np

from rogeo.runtime.compiling import helper

TIE_TOLERANCE = 1e-9


@helper()
def squared_length(X: np.ndarray, i: np.uint64, j: np.uint64) -> float:
    """The squared distance between rows i and j: ``|xi - xj|^2``."""
    total = 0.0
    for f in range(X.shape[1]):
        gap = X[i, f] - X[j, f]
        total += gap * gap
    return total


@helper()
def blocks(X: np.ndarray, k: np.uint64, i: np.uint64, j: np.uint64, length: float) -> bool:
    """Whether row k lies inside the ball that has rows i and j as its diameter.

    The test is ``(xk - xi) . (xk - xj) < -1e-9 |xi - xj|^2``, and ``length`` is that last square.
    Our choice: a row on the sphere does not block, and nor does a copy of row i or j.
    """
    total = 0.0
    for f in range(X.shape[1]):
        total += (X[k, f] - X[i, f]) * (X[k, f] - X[j, f])
    return total < -TIE_TOLERANCE * length


@helper()
def side(ends: np.ndarray, i: np.uint64, j: np.uint64, columns: np.ndarray, k: int) -> int:
    """A node's output for row k: the sign of ``(xi - xj) . (xk - midpoint)``.

    Our choice: the output is 0 for a row on the hyperplane, within the tolerance.
    """
    total, length = 0.0, 0.0
    for f in range(ends.shape[1]):
        normal = ends[i, f] - ends[j, f]
        total += normal * (columns[f, k] - (ends[i, f] + ends[j, f]) / 2)
        length += normal * normal
    return 0 if abs(total) <= TIE_TOLERANCE * length else 1 if total > 0 else -1
