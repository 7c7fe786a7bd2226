"""The inner loops of the search that meets every opposite pair.

``table[a, c]`` is the squared distance from the row in slot a to row c of a tile. Row k is inside
the ball on rows i and j when ``d(i, k) + d(k, j) < d(i, j)``.
"""

import numpy as np

from rogeo.engine.tie_rules import blocks, squared_length
from rogeo.runtime.compiling import helper, kernel, use_widest_vectors

_INFINITE_BITS = np.float64(np.inf).view(np.int64)
_JUST_UNDER_ONE = np.float32(1 - 2**-22)


@helper()
def _least(a: float, b: float) -> float:
    """The smaller of two numbers, written so that it compiles to one vector instruction."""
    return a if a < b else b


@kernel()
def lift(
    X: np.ndarray, centre: np.ndarray, scale: float, left: np.ndarray, right: np.ndarray
) -> None:
    """Fill two matrices whose product ``left @ right.T`` is the rows' squared distances.

    ``left = (z, |z|^2, 1)`` and ``right = (-2 z, 1, |z|^2)``, for ``z = scale (x - centre)``.
    """
    d = X.shape[1]
    for i in range(len(X)):
        norm = 0.0
        for f in range(d):
            z = (X[i, f] - centre[f]) * scale
            left[i, f], right[i, f] = z, -2 * z
            norm += z * z
        left[i, d], left[i, d + 1], right[i, d], right[i, d + 1] = norm, 1.0, 1.0, norm


@kernel()
def keep_nearest(
    table: np.ndarray, start: int, tile: int, legs: np.ndarray, witnesses: np.ndarray
) -> None:
    """Update each anchor's witnesses: its nearest row in each of a few interleaved groups.

    These are almost its nearest rows overall, at a fraction of the cost of selecting those.
    ``legs`` holds their squared distances from the anchor.
    """
    size, n_groups = table.shape[1], legs.shape[1]
    for a in range(len(table)):
        if 0 <= start + a - tile < size:
            table[a, start + a - tile] = np.inf  # The anchor cannot block its own pairs.
        for turn in range(size // n_groups):
            first, offset = np.int32(tile + turn * n_groups), np.uint64(turn * n_groups)
            for g in range(n_groups):
                distance, held, row = table[a, offset + np.uint64(g)], legs[a, g], witnesses[a, g]
                witnesses[a, g] = np.int32(first + g) if distance < held else row
                legs[a, g] = distance if distance < held else held


@kernel()
def screen(
    table: np.ndarray,
    corner: tuple[int, int],
    witnesses: tuple[np.ndarray, np.ndarray],
    slack: np.ndarray,
    detours: np.ndarray,
    found: np.ndarray,
) -> int:
    """Write the pairs of an anchor and a row of the tile that no witness surely blocks; count them.

    Anchor a has slot a, and ``corner`` is the first anchor and the tile's first row. Each anchor's
    witnesses are a multiple of 4, given as their slots and their distances from it.
    """
    use_widest_vectors()
    (start, tile), (slots, legs) = corner, witnesses
    size, n_found = table.shape[1], 0
    for a in range(len(slots)):
        for c in range(size):
            detours[c] = np.inf
        for quarter in range(slots.shape[1] // 4):
            w = 4 * quarter
            s0, s1, s2, s3 = slots[a, w], slots[a, w + 1], slots[a, w + 2], slots[a, w + 3]
            l0, l1, l2, l3 = legs[a, w], legs[a, w + 1], legs[a, w + 2], legs[a, w + 3]
            for c in range(size):
                one = _least(l0 + table[s0, c], l1 + table[s1, c])
                other = _least(l2 + table[s2, c], l3 + table[s3, c])
                detours[c] = _least(detours[c], _least(one, other))
        own_slack, offset, n_passing = slack[start + a], np.uint64(tile), 0
        for c in range(size):
            detours[c] += own_slack + slack[offset + np.uint64(c)] - table[a, c] * _JUST_UNDER_ONE
            n_passing += detours[c] >= 0
        for c in range(size if n_passing else 0):
            if detours[c] >= 0:
                place = np.uint64(n_found)
                found[place, 0], found[place, 1] = start + a, tile + c
                n_found += 1
    return n_found


@kernel()
def least_to_others(table: np.ndarray, named: np.ndarray, tile: int, out: np.ndarray) -> None:
    """Write each row's least distance to another row of the tile.

    A row's distance to itself is made infinite first, as it blocks no pair of its own. The floats
    come as their bits, which sort alike, because only a minimum of integers is vectorised. If
    rounding has made several distances negative any may win, and each is below the true one.
    """
    use_widest_vectors()
    for a in range(len(table)):
        if 0 <= named[a] - tile < table.shape[1]:
            table[a, named[a] - tile] = _INFINITE_BITS
        least = _INFINITE_BITS
        for k in range(table.shape[1]):
            least = least if least < table[a, k] else table[a, k]
        out[a] = least


@kernel()
def mark_blocked(
    X: np.ndarray,
    candidates: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    table: np.ndarray,
    nearest: np.ndarray,
    tile: int,
    blocked: np.ndarray,
) -> None:
    """Mark the candidate pairs that a row of the tile blocks.

    ``candidates`` holds the pairs, their rows' slots in ``table``, the sum ``d(i, k) + d(k, j)``
    below which row k blocks, and each slot's rounding error. A test costs one addition, and the two
    rows' least distances often clear the whole tile.
    """
    use_widest_vectors()
    pairs, slots, reach, slack = candidates
    for p in range(len(pairs)):
        if blocked[p]:
            continue
        a, b = slots[p, 0], slots[p, 1]
        limit = reach[p] + slack[a] + slack[b]
        if nearest[a] + nearest[b] >= limit:
            continue
        n_suspects = 0
        for k in range(table.shape[1]):
            n_suspects += table[a, k] + table[b, k] < limit
        if n_suspects:
            i, j = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1])
            length = squared_length(X, i, j)
            for k in range(table.shape[1]):
                is_suspect = table[a, k] + table[b, k] < limit
                if is_suspect and blocks(X, np.uint64(tile + k), i, j, length):
                    blocked[p] = True
                    break
