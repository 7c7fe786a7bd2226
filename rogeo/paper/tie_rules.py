"""The method's rules as they are defined, and the distances that the other kernels share."""

import numpy as np

from rogeo.runtime.compiling import helper

TIE_TOLERANCE = 1e-9


@helper()
def squared_length(X: np.ndarray, i: np.uint64, j: np.uint64) -> float:
    """``|xi - xj|^2``"""
    total = 0.0
    for f in range(X.shape[1]):
        gap = X[i, f] - X[j, f]
        total += gap * gap
    return total


@helper()
def blocks(X: np.ndarray, k: np.uint64, i: np.uint64, j: np.uint64, length: float) -> bool:
    """The tie rule: ``(xk - xi) . (xk - xj) < -1e-9 |xi - xj|^2``."""
    total = 0.0
    for f in range(X.shape[1]):
        total += (X[k, f] - X[i, f]) * (X[k, f] - X[j, f])
    return total < -TIE_TOLERANCE * length


@helper()
def side(ends: np.ndarray, i: np.uint64, j: np.uint64, columns: np.ndarray, k: int) -> int:
    """The node rule: the sign of ``(xi - xj) . (xk - midpoint)``, or 0 within the tolerance."""
    total, length = 0.0, 0.0
    for f in range(ends.shape[1]):
        normal = ends[i, f] - ends[j, f]
        total += normal * (columns[f, k] - (ends[i, f] + ends[j, f]) / 2)
        length += normal * normal
    return 0 if abs(total) <= TIE_TOLERANCE * length else 1 if total > 0 else -1
