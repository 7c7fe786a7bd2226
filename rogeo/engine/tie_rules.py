"""The two geometric tests of `rogeo.paper.method`, compiled for one row and one pair at a time.

The fast searches leave every close call to these functions. Only kernels can call them.
"""

import numpy as np

from rogeo.runtime.compiling import helper

# This is not imported from the paper's code, since Numba's cache would not notice a change there.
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
