"""Join the ends into a spanning tree of opposite-class pairs, which become the nodes.

The n - 1 differences along a tree of n rows can express every weighting of those rows that sums
to zero. No other n - 1 pairs of them can express more.
"""

import numpy as np


def spanning_pairs(similarities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The maximum spanning tree by Prim's algorithm, as pairs (new row, earlier row) in order."""
    n = len(classes)
    best, partner = np.full(n, -np.inf), np.zeros(n, dtype=int)
    is_waiting = np.ones(n, dtype=bool)
    pairs = np.empty((n - 1, 2), dtype=int)
    row = 0
    for pair in pairs:
        is_waiting[row] = False
        best[row] = -np.inf
        is_closer = is_waiting & (classes != classes[row]) & (similarities[row] > best)
        best[is_closer] = similarities[row, is_closer]
        partner[is_closer] = row
        row = int(best.argmax())
        pair[:] = row, partner[row]
    return pairs


def pair_weights(pairs: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """Turn weights on rows into weights on the tree's pairs that give the same scores.

    A pair adds its weight to its new row, and takes it from its earlier one.
    """
    carried = row_weights.copy()
    for new, earlier in pairs[::-1]:
        carried[earlier] += carried[new]
    return carried[pairs[:, 0]]
