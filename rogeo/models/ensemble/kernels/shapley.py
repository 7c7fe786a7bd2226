"""The Shapley values of a weighted sum of products."""

import numpy as np

from rogeo.runtime.compiling import kernel, use_widest_vectors


@kernel(fastmath={"contract", "reassoc", "nsz"})
def add_shapley_values(
    gaps: np.ndarray,
    means: np.ndarray,
    weights: np.ndarray,
    rule: np.ndarray,
    room: tuple[np.ndarray, np.ndarray],
    out: np.ndarray,
) -> None:
    """``out[c] += sum_e weights_e gaps_ce integral_0^1 prod_{g != c} (means_ge + t gaps_ge) dt``

    ``rule`` holds a quadrature's points and weights. The products of the columns before c and
    after it are built up in turn, a tile of e at a time. ``room`` is (columns, tile) and (tile,).
    """
    use_widest_vectors()
    (before, running), n_columns = room, len(gaps)
    for first in range(0, len(weights), len(running)):
        own = weights[first : first + len(running)]
        size, start = len(own), np.uint64(first)
        for q in range(rule.shape[1]):
            t, point_weight = rule[0, q], rule[1, q]
            for e in range(size):
                running[e] = point_weight * own[e]
            for c in range(n_columns):
                for e in range(size):
                    at = start + np.uint64(e)
                    before[c, e] = running[e]
                    running[e] *= means[c, at] + t * gaps[c, at]
            for e in range(size):
                running[e] = 1.0
            for c in range(n_columns - 1, -1, -1):
                total = 0.0
                for e in range(size):
                    at = start + np.uint64(e)
                    total += gaps[c, at] * before[c, e] * running[e]
                    running[e] *= means[c, at] + t * gaps[c, at]
                out[c] += total
