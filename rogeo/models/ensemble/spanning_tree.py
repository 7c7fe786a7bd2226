"""Join rows of opposite class into a tree of pairs.

The n - 1 differences along a tree of n rows can express every weighting of those rows that sums
to zero. No other n - 1 pairs of them can express more.
"""

import numpy as np


def spanning_pairs(similarities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Prim's tree of the most similar opposite-class pairs, as (new row, earlier row) in order."""
    n = len(classes)
    best, partner = np.full(n, -np.inf), np.zeros(n, dtype=int)
    is_waiting, pairs, row = np.ones(n, dtype=bool), np.empty((n - 1, 2), dtype=int), 0
    for pair in pairs:
        is_waiting[row], best[row] = False, -np.inf
        is_closer = is_waiting & (classes != classes[row]) & (similarities[row] > best)
        best[is_closer], partner[is_closer] = similarities[row, is_closer], row
        row = int(best.argmax())
        pair[:] = row, partner[row]
    return pairs


def pair_weights(pairs: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """The weights that, added to each pair's new row and taken from the other, give the rows'."""
    carried = row_weights.copy()
    for new, earlier in pairs[::-1]:
        carried[earlier] += carried[new]
    return carried[pairs[:, 0]]
