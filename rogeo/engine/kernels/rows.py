"""Bookkeeping on rows and pairs that NumPy would take several passes over."""

import numpy as np

from rogeo.runtime.compiling import kernel


@kernel(fastmath={"reassoc"})
def squared_lengths(X: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    """``|xi - xj|^2`` of each pair, summed in any order, so the last digits may vary."""
    for p in range(len(pairs)):
        i, j, total = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1]), 0.0
        for f in range(X.shape[1]):
            gap = X[i, f] - X[j, f]
            total += gap * gap
        out[p] = total


@kernel()
def remoteness(X: np.ndarray, viewpoint: np.ndarray, out: np.ndarray) -> None:
    """Each row's squared distance from ``viewpoint``, summed in one order so that copies tie."""
    for i in range(len(X)):
        total = 0.0
        for f in range(X.shape[1]):
            gap = X[i, f] - viewpoint[f]
            total += gap * gap
        out[i] = total


@kernel()
def run_starts(X: np.ndarray, classes: np.ndarray, order: np.ndarray, starts: np.ndarray) -> int:
    """Count the runs of identical rows of one class in ``order``, and write their edges."""
    starts[0], n_runs = 0, 1
    for r in range(1, len(order)):
        i, j, f = order[r], order[r - 1], 0
        while f < X.shape[1] and X[i, f] == X[j, f]:
            f += 1
        if f < X.shape[1] or classes[i] != classes[j]:
            starts[n_runs] = r
            n_runs += 1
    starts[n_runs] = len(order)
    return n_runs


@kernel()
def orient(pairs: np.ndarray, classes: np.ndarray) -> None:
    """Put the row of the greater class first."""
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        if classes[i] < classes[j]:
            pairs[p, 0], pairs[p, 1] = j, i


@kernel()
def number_rows(
    rows: np.ndarray, position: np.ndarray, named: np.ndarray, slots: np.ndarray
) -> int:
    """List the distinct ``rows`` in ``named``, with ``named[slots] == rows``, and count them.

    ``position`` starts as -1 for every row.
    """
    n_named = 0
    for r in range(len(rows)):
        row = np.uint64(rows[r])
        if position[row] < 0:
            position[row], named[n_named] = n_named, row
            n_named += 1
        slots[r] = position[row]
    return n_named


@kernel()
def expand(pairs: np.ndarray, members: np.ndarray, starts: np.ndarray, packed: np.ndarray) -> int:
    """Turn pairs of distinct rows into all pairs of their copies, as ``first << 32 | second``.

    Returns how many there are, and writes them only if ``packed`` is not empty.
    """
    total = 0
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        if not len(packed):
            total += (starts[i + 1] - starts[i]) * (starts[j + 1] - starts[j])
            continue
        a = starts[i]
        while a < starts[i + 1]:
            b = starts[j]
            while b < starts[j + 1]:
                packed[total] = members[a] << 32 | members[b]
                total += 1
                b += 1
            a += 1
    return total
