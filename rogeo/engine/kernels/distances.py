"""Fast squared distances, and the bound on their rounding error."""

import numpy as np

from rogeo.runtime.compiling import helper, use_widest_vectors

EPSILON = 2.0**-52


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
    # Each pass takes four features, since loading and storing `out` is the bottleneck.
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
