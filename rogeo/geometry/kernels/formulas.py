"""The method's rules as they are defined, and the distances that the other kernels share."""

import numpy as np

from rogeo.runtime.compiling import helper, use_widest_vectors

TIE_TOLERANCE = 1e-9
EPSILON = 2.0**-52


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


@helper()
def rounding(n_features: int) -> float:
    """A generous bound on the relative error of a sum of two distances."""
    return 8 * (n_features + 4) * EPSILON


@helper(fastmath={"contract"})
def distances_to(
    point: np.ndarray, columns: np.ndarray, start: np.uint64, size: int, out: np.ndarray
) -> None:
    """``out[k] = |point - row (start + k)|^2``, for k below ``size``."""
    use_widest_vectors()
    d = len(point)
    for k in range(size):
        out[k] = 0.0
    # Four features a pass, since loading and storing `out` is the bottleneck.
    for quarter in range(d // 4):
        f = 4 * quarter
        pa, pb, pc, pe = point[f], point[f + 1], point[f + 2], point[f + 3]
        for k in range(size):
            row = start + np.uint64(k)
            da, db = columns[f, row] - pa, columns[f + 1, row] - pb
            dc, de = columns[f + 2, row] - pc, columns[f + 3, row] - pe
            out[k] = out[k] + da * da + db * db + dc * dc + de * de
    for f in range(d - d % 4, d):
        pa = point[f]
        for k in range(size):
            da = columns[f, start + np.uint64(k)] - pa
            out[k] += da * da
