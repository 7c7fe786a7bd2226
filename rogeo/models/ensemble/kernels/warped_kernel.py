"""The inner loops of the ensemble's similarity."""

import numpy as np

from rogeo.runtime.compiling import helper, kernel, use_widest_vectors
from rogeo.runtime.lanes import WIDTH, add, decay, lesser, load, multiply_add, store

# These are each row's first entry, each entry's feature, its positions, and each row's norms.
SparseRows = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# These are the positions (tiles, terms, features, WIDTH), the norms (tiles, terms, WIDTH), the
# powers and the amplitudes.
Ends = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@helper()
def _bin_of(knots: np.ndarray, f: int, value: float) -> tuple[int, float]:
    """The bin that holds a value of feature f, and how far into it the value lies."""
    last, k = knots.shape[1] - 1, 0
    if value >= knots[f, last]:
        return last - 1, 1.0
    if value <= knots[f, 0]:
        return 0, 0.0
    for inner in range(1, last):  # Counting has no branch to mispredict.
        k += value >= knots[f, inner]
    return k, (value - knots[f, k]) / (knots[f, k + 1] - knots[f, k])


@kernel()
def warp(knots: np.ndarray, warped: np.ndarray, X: np.ndarray, out: np.ndarray) -> None:
    """``out[t, row, f] = interp(X[row, f], knots[f], warped[t, f])``"""
    for row in range(len(X)):
        for f in range(X.shape[1]):
            k, fraction = _bin_of(knots, f, X[row, f])
            for t in range(len(warped)):
                out[t, row, f] = (1 - fraction) * warped[t, f, k] + fraction * warped[t, f, k + 1]


@kernel()
def warp_sparsely(
    knots: np.ndarray, warped: np.ndarray, powers: np.ndarray, X: np.ndarray, out: SparseRows
) -> None:
    """`warp` for warpings that start at 0. It leaves out the values that are warped to 0.

    So a category takes one entry, however many indicators it has. A row's norm is
    ``sum_f position^power``.
    """
    (starts, features, positions, norms), n = out, 0
    for row in range(len(X)):
        starts[row] = n
        for t in range(len(warped)):
            norms[t, row] = 0.0
        for f in range(X.shape[1]):
            if X[row, f] > knots[f, 0]:
                k, fraction = _bin_of(knots, f, X[row, f])
                for t in range(len(warped)):
                    own = (1 - fraction) * warped[t, f, k] + fraction * warped[t, f, k + 1]
                    positions[t, n] = own
                    norms[t, row] += own if powers[t] == 1 else own * own
                features[n], n = f, n + 1
    starts[len(X)] = n


@helper()
def _compare(ends: Ends, rows: SparseRows, first: int, spare: np.ndarray, out: np.ndarray) -> None:
    """Fill ``out[i, end]`` for the rows from ``first`` on. ``spare`` has room for one tile.

    As ``|a - b| = a + b - 2 min(a, b)`` and ``(a - b)^2 = a^2 + b^2 - 2 a b``, a distance is the
    two norms less twice an overlap, to which a position of 0 adds nothing.
    """
    use_widest_vectors()
    (at, end_norms, powers, amplitudes), (starts, features, positions, norms) = ends, rows
    n_tiles, n_terms, n_features, _ = at.shape
    # The tiles are outermost, so that one stays in the cache while the rows go by.
    for tile in range(n_tiles):
        for i in range(len(out)):
            row, total = first + i, add(0.0, 0.0)
            for t in range(n_terms):
                term, overlap = tile * n_terms + t, add(0.0, 0.0)
                if powers[t] == 1:
                    for n in range(starts[row], starts[row + 1]):
                        theirs = load(at, (term * n_features + features[n]) * WIDTH)
                        overlap = add(overlap, lesser(positions[t, n], theirs))
                else:
                    for n in range(starts[row], starts[row + 1]):
                        theirs = load(at, (term * n_features + features[n]) * WIDTH)
                        overlap = multiply_add(positions[t, n], theirs, overlap)
                both = add(norms[t, row], load(end_norms, term * WIDTH))
                total = multiply_add(amplitudes[t], decay(multiply_add(-2.0, overlap, both)), total)
            n_left = out.shape[1] - tile * WIDTH
            if n_left >= WIDTH:
                store(out, i * out.shape[1] + tile * WIDTH, total)
            else:
                store(spare, 0, total)
                for e in range(n_left):
                    out[i, tile * WIDTH + e] = spare[e]


@kernel()
def similarities(ends: Ends, rows: SparseRows, spare: np.ndarray, out: np.ndarray) -> None:
    """Fill ``out[row, end]``, which is C-contiguous."""
    use_widest_vectors()
    _compare(ends, rows, 0, spare, out)


@kernel()
def weighted_sums(
    ends: Ends,
    rows: SparseRows,
    spare: np.ndarray,
    weights: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
) -> None:
    """``out[row, c] = sum_e weights[c, e] similarity(row, e)``, with weights for whole tiles.

    ``room`` holds the similarities of a few rows at a time.
    """
    use_widest_vectors()
    width = weights.shape[1]
    for first in range(0, len(out), len(room)):
        own = out[first : first + len(room)]
        _compare(ends, rows, first, spare, room[: len(own)])
        for i in range(len(own)):
            for c in range(len(weights)):
                sums = add(0.0, 0.0)
                for e in range(0, width, WIDTH):
                    sums = multiply_add(
                        load(weights, c * width + e), load(room, i * width + e), sums
                    )
                store(spare, 0, sums)
                total = 0.0
                for lane in range(WIDTH):
                    total += spare[lane]
                own[i, c] = total
