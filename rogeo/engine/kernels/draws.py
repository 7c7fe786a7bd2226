"""Test randomly drawn pairs against all rows, for rejection sampling.

With the rows in random order, nearly every pair is blocked by one of the first few. Both kernels
move the positions of the unblocked pairs to the front of ``live``, and return their count.
"""

import math

import numpy as np

from rogeo.engine.kernels.distances import EPSILON, distances_to, rounding
from rogeo.engine.tie_rules import TIE_TOLERANCE, blocks, squared_length
from rogeo.runtime.compiling import kernel


@kernel()
def survive_first_rows(
    X: np.ndarray, n_rows: int, pairs: np.ndarray, lengths: np.ndarray, live: np.ndarray
) -> int:
    """Test the pairs against the first ``n_rows`` rows, and fill in their squared ``lengths``.

    Pairs of identical rows are left out of ``live``, as nothing can block them.
    """
    for p in range(len(pairs)):
        lengths[p] = squared_length(X, np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1]))
    n_live = 0
    for p in range(len(pairs)):
        i, j, k = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1]), 0
        while k < n_rows and not blocks(X, np.uint64(k), i, j, lengths[p]):
            k += 1
        live[n_live] = p
        n_live += k == n_rows and lengths[p] > 0
    return n_live


@kernel(fastmath={"contract"})
def survive_tiles(
    rows: tuple[np.ndarray, np.ndarray],
    edges: np.ndarray,
    pairs: np.ndarray,
    lengths: np.ndarray,
    live: np.ndarray,
    room: tuple[np.ndarray, np.ndarray],
) -> int:
    """Test the ``live`` pairs against the remaining rows, one tile between ``edges`` at a time.

    ``rows`` is X and its transpose. ``room`` is scratch space for a midpoint and a tile's
    distances.
    """
    (X, columns), (middle, from_middle) = rows, room
    d, n_live = X.shape[1], len(live)
    for t in range(len(edges) - 1):
        tile, size, kept = edges[t], edges[t + 1] - edges[t], 0
        for c in range(n_live):
            p = live[c]
            i, j, magnitude = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1]), 0.0
            for f in range(d):
                middle[f] = (X[i, f] + X[j, f]) / 2
                magnitude += middle[f] * middle[f]
            # Rounding moves the midpoint, so the radius in which a row may block grows by as much.
            radius = math.sqrt(lengths[p]) / 2 + EPSILON * math.sqrt(magnitude)
            reach = radius * radius * (1 - 4 * TIE_TOLERANCE + rounding(d))
            distances_to(middle, columns, np.uint64(tile), size, from_middle)
            n_suspects, is_clear = 0, True
            for k in range(size):
                n_suspects += from_middle[k] < reach
            for k in range(size if n_suspects else 0):
                if from_middle[k] < reach and blocks(X, np.uint64(tile + k), i, j, lengths[p]):
                    is_clear = False
                    break
            live[kept] = p
            kept += is_clear
        n_live = kept
    return n_live
