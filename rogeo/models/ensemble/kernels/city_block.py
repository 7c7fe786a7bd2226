"""City-block distances within a batch of rows, and their gradient, for learning the kernel."""

import numpy as np

from rogeo.runtime.compiling import kernel, use_widest_vectors


@kernel()
def add_distances(columns: np.ndarray, out: np.ndarray) -> None:
    """``out[i, j] += sum_f |columns[f, i] - columns[f, j]|``, for as many rows as ``out`` has."""
    use_widest_vectors()
    n_features, n_rows = columns.shape
    for i in range(len(out)):
        # Each pass takes four features, since loading and storing `out` is the bottleneck.
        for quarter in range(n_features // 4):
            f = 4 * quarter
            a, b, c, d = columns[f, i], columns[f + 1, i], columns[f + 2, i], columns[f + 3, i]
            for j in range(n_rows):
                two = abs(columns[f, j] - a) + abs(columns[f + 1, j] - b)
                out[i, j] += two + abs(columns[f + 2, j] - c) + abs(columns[f + 3, j] - d)
        for f in range(n_features - n_features % 4, n_features):
            a = columns[f, i]
            for j in range(n_rows):
                out[i, j] += abs(columns[f, j] - a)


@kernel(fastmath={"reassoc", "nsz"})
def signed_sums(columns: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """``out[i, f] = sum_j weights[i, j] sign(columns[f, i] - columns[f, j])``"""
    use_widest_vectors()
    zero = np.float32(0)
    for i in range(len(out)):
        for f in range(len(columns)):
            own, total = columns[f, i], zero
            for j in range(columns.shape[1]):
                other, weight = columns[f, j], weights[i, j]
                total += (weight if own > other else zero) - (weight if own < other else zero)
            out[i, f] = total
