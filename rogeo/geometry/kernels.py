"""The compiled loops. They share one file because Numba's cache only watches a kernel's own.

Fast distances come with a bound on their rounding error and decide only what that error cannot
change; close calls go to the direct formulas in `blocks` and `_side`. ``columns`` is always the
rows transposed, which lets the inner loops use vector instructions.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

TIE_TOLERANCE = 1e-9
_EPSILON = 2.0**-52


def _kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def compile_lazily(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return numba.njit(function, nogil=True, cache=True, error_model="numpy", **options)
        except RuntimeError:  # neither the package's folder nor the home folder is writable
            return numba.njit(function, nogil=True, error_model="numpy", **options)

    return compile_lazily


@_kernel(fastmath=False)
def squared_length(X: np.ndarray, i: int, j: int) -> float:
    total = 0.0
    for f in range(X.shape[1]):
        total += (X[i, f] - X[j, f]) ** 2
    return total


@_kernel(fastmath=False)
def blocks(X: np.ndarray, k: int, i: int, j: int, length: float) -> bool:
    """The tie rule: is row k strictly inside the ball on rows i and j?"""
    total = 0.0
    for f in range(X.shape[1]):
        total += (X[k, f] - X[i, f]) * (X[k, f] - X[j, f])
    return total < -TIE_TOLERANCE * length


@_kernel()
def _rounding(n_features: int) -> float:
    """A generous bound on the relative error of a sum of two distances."""
    return 8 * (n_features + 4) * _EPSILON


@_kernel(fastmath={"reassoc"})
def squared_lengths(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """As `squared_length`, but summed in any order: the last digits may differ."""
    lengths = np.empty(len(pairs))
    for p in range(len(pairs)):
        i, j, total = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1]), 0.0
        for f in range(X.shape[1]):
            total += (X[i, f] - X[j, f]) ** 2
        lengths[p] = total
    return lengths


@_kernel(fastmath={"contract"})
def distances_to(point: np.ndarray, columns: np.ndarray, start: int, out: np.ndarray) -> None:
    """Fill ``out`` with squared distances from ``point`` to the rows from ``start`` on."""
    n, d = len(out), len(point)
    stop = start + n
    for k in range(n):
        out[k] = 0.0
    # Four features a pass, since loading and storing `out` is the bottleneck.
    for f in range(0, d - 3, 4):
        a, b = columns[f, start:stop], columns[f + 1, start:stop]
        c, e = columns[f + 2, start:stop], columns[f + 3, start:stop]
        pa, pb, pc, pe = point[f], point[f + 1], point[f + 2], point[f + 3]
        for k in range(n):
            da, db, dc, de = a[k] - pa, b[k] - pb, c[k] - pc, e[k] - pe
            out[k] = out[k] + da * da + db * db + dc * dc + de * de
    for f in range(d - d % 4, d):
        a, pa = columns[f, start:stop], point[f]
        for k in range(n):
            da = a[k] - pa
            out[k] += da * da


@_kernel()
def lift(X: np.ndarray, scale: float, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Fill two matrices so that ``left @ right.T`` is the squared distances of ``scale * X``.

    The rows are centred first, and each row's slack is returned. An entry is off by at most
    ``2 (d + 4) eps (|a|^2 + |b|^2)``, and a row k in or near the ball on a and b has
    ``|k|^2 <= 2 (|a|^2 + |b|^2)``. So ``d(a, k) + d(b, k) - d(a, b)`` is off by less than the
    slack of a plus that of b.
    """
    n, d = X.shape
    centre = np.empty(d)  # a median of five, which one outlier cannot drag away
    for f in range(d):
        a, b, c, e = X[n // 10, f], X[3 * n // 10, f], X[7 * n // 10, f], X[9 * n // 10, f]
        low, high = max(min(a, b), min(c, e)), min(max(a, b), max(c, e))
        centre[f] = min(max(X[n // 2, f], min(low, high)), max(low, high))
    precision = np.finfo(left.dtype)
    slack = np.empty(n, left.dtype)
    for i in range(n):
        norm = 0.0
        for f in range(d):
            value = (X[i, f] - centre[f]) * scale
            left[i, f], right[i, f] = value, -2 * value
            norm += value * value
        left[i, d], left[i, d + 1], right[i, d], right[i, d + 1] = norm, 1, 1, norm
        slack[i] = 16 * (d + 4) * (precision.eps * norm + precision.tiny)
    return slack


@_kernel()
def _near_rows(
    left: np.ndarray, right: np.ndarray, start: int, stop: int, n_witnesses: int
) -> tuple[np.ndarray, np.ndarray]:
    """For rows start:stop, the nearest row in each of a few interleaved groups, and its distance.

    That is almost the nearest rows overall, at a fraction of the cost of selecting them.
    """
    best = np.full((stop - start, n_witnesses), np.inf, left.dtype)
    rows = np.zeros((stop - start, n_witnesses), np.int32)
    width = 512
    room = np.empty((stop - start) * width, left.dtype)
    for tile in range(0, len(right), width):
        size = min(width, len(right) - tile)
        table = room[: (stop - start) * size].reshape((stop - start, size))
        np.dot(left[start:stop], right[tile : tile + size].T, table)
        for a in range(stop - start):
            if 0 <= start + a - tile < size:
                table[a, start + a - tile] = np.inf
            for base in range(0, size, n_witnesses):
                first, offset = np.int32(tile + base), np.uint64(base)
                for b in range(min(n_witnesses, size - base)):
                    distance, held, row = table[a, offset + np.uint64(b)], best[a, b], rows[a, b]
                    rows[a, b] = np.int32(first + b) if distance < held else row
                    best[a, b] = distance if distance < held else held
    return rows, best


@_kernel()
def _number_rows(rows: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of ``rows``, and each entry's position among them."""
    position = np.full(n, -1, np.int32)
    distinct, used = np.empty(min(n, len(rows)), np.int32), 0
    slots = np.empty(len(rows), np.uint32)  # unsigned, so that indexing needs no test for a minus
    for r in range(len(rows)):
        if position[rows[r]] < 0:
            position[rows[r]], distinct[used] = used, rows[r]
            used += 1
        slots[r] = position[rows[r]]
    return distinct[:used], slots


@_kernel()
def screen(
    left: np.ndarray,
    right: np.ndarray,
    slack: np.ndarray,
    start: int,
    stop: int,
    partners: int,
    n_witnesses: int,
) -> np.ndarray:
    """Pair rows start:stop with the rows from ``partners`` on, unless a near row surely blocks.

    ``n_witnesses`` is a multiple of 4.
    """
    n, n_anchors, width = len(left), stop - start, 256
    witnesses, legs = _near_rows(left, right, start, stop, n_witnesses)
    anchors = np.arange(start, stop).astype(np.int32)
    named, slots = _number_rows(np.concatenate((anchors, witnesses.ravel())), n)
    slots = slots[n_anchors:].reshape(witnesses.shape)  # anchor a has slot a
    named_left = left[named]
    room, detour = np.empty(len(named) * width, left.dtype), np.empty(width, left.dtype)
    found, n_found = np.empty((n_anchors * (n - partners) + 1, 2), np.int32), np.uint64(0)
    for tile in range(partners, n, width):
        size = min(width, n - tile)
        table = room[: len(named) * size].reshape((len(named), size))
        np.dot(named_left, right[tile : tile + size].T, table)
        tile_slack = slack[tile : tile + size]
        for a in range(n_anchors):
            detour[:] = np.inf
            for w in range(0, n_witnesses, 4):
                s0, s1, s2, s3 = slots[a, w], slots[a, w + 1], slots[a, w + 2], slots[a, w + 3]
                l0, l1, l2, l3 = legs[a, w], legs[a, w + 1], legs[a, w + 2], legs[a, w + 3]
                for c in range(size):
                    one = _least(l0 + table[s0, c], l1 + table[s1, c])
                    other = _least(l2 + table[s2, c], l3 + table[s3, c])
                    detour[c] = _least(detour[c], _least(one, other))
            own_slack = slack[start + a]
            for c in range(size):
                detour[c] += own_slack + tile_slack[c] - table[a, c] * np.float32(1 - 2**-22)
            for c in range(size):
                if detour[c] >= 0:
                    found[n_found, 0], found[n_found, 1] = start + a, tile + c
                    n_found += np.uint64(1)
    return found[:n_found].copy()


@_kernel(inline="always")
def _least(a: float, b: float) -> float:
    """`min`, in the form that compiles to one vector instruction."""
    return a if a < b else b


@_kernel()
def verify(
    X: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    slack: np.ndarray,
    pairs: np.ndarray,
    start: int,
    stop: int,
    width: int,
    blocked: np.ndarray,
) -> None:
    """Mark the pairs that one of rows start:stop blocks, a tile of ``width`` rows at a time.

    Pairs that share a row share its distances to the tile, so a test costs one addition, and the
    two rows' least distances often clear the whole tile.
    """
    named, slots = _number_rows(pairs.ravel(), len(X))
    named_left = left[named]
    reach = squared_lengths(X, pairs)
    for p in range(len(pairs)):
        reach[p] = reach[p] * (1 - 2 * TIE_TOLERANCE) + slack[pairs[p, 0]] + slack[pairs[p, 1]]
    room, nearest = np.empty(len(named) * width), np.empty(len(named))
    for tile in range(start, stop, width):
        size = min(width, stop - tile)
        table = room[: len(named) * size].reshape((len(named), size))
        np.dot(named_left, right[tile : tile + size].T, table)
        for a in range(len(named)):
            if 0 <= named[a] - tile < size:
                table[a, named[a] - tile] = np.inf  # a row never blocks its own pairs
        _row_minima(table, nearest)
        for p in range(len(pairs)):
            a, b, limit = slots[2 * p], slots[2 * p + 1], reach[p]
            if blocked[p] or nearest[a] + nearest[b] >= limit:
                continue
            n_suspects = 0
            for k in range(size):
                n_suspects += table[a, k] + table[b, k] < limit
            if n_suspects:
                i, j = pairs[p, 0], pairs[p, 1]
                length = squared_length(X, i, j)
                for k in range(size):
                    if table[a, k] + table[b, k] < limit and blocks(X, tile + k, i, j, length):
                        blocked[p] = True
                        break


@_kernel(fastmath={"nnan", "nsz"})
def _row_minima(table: np.ndarray, out: np.ndarray) -> None:
    for a in range(len(table)):
        least = table[a, 0]
        for k in range(table.shape[1]):
            least = _least(least, table[a, k])
        out[a] = least


@_kernel()
def remoteness(X: np.ndarray) -> np.ndarray:
    """Each row's squared distance from one irrational point: equal for copies, else seldom."""
    viewpoint = X[0] + (np.abs(X[-1] - X[0]) + 1e-3) * np.sqrt(np.arange(X.shape[1]) + np.pi)
    out = np.zeros(len(X))
    for i in range(len(X)):
        for f in range(X.shape[1]):
            out[i] += (X[i, f] - viewpoint[f]) ** 2
    return out


@_kernel()
def run_starts(X: np.ndarray, classes: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Where each run of identical rows of one class starts in ``order``, and then its length."""
    starts, n = np.zeros(len(order) + 1, np.int64), 1
    for r in range(1, len(order)):
        i, j, f = order[r], order[r - 1], 0
        while f < X.shape[1] and X[i, f] == X[j, f]:
            f += 1
        if f < X.shape[1] or classes[i] != classes[j]:
            starts[n] = r
            n += 1
    starts[n] = len(order)
    return starts[: n + 1]


@_kernel()
def count_copies(pairs: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How many pairs of original rows each pair of distinct rows stands for."""
    copies = np.empty(len(pairs), np.int64)
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        copies[p] = (starts[i + 1] - starts[i]) * (starts[j + 1] - starts[j])
    return copies


@_kernel()
def orient(pairs: np.ndarray, blocked: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The pairs that are not blocked, each with the row of the greater class first."""
    kept, n = np.empty_like(pairs), 0
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        kept[n, 0], kept[n, 1] = (i, j) if classes[i] > classes[j] else (j, i)
        n += not blocked[p]
    return kept[:n]


@_kernel()
def expand(pairs: np.ndarray, members: np.ndarray, starts: np.ndarray, total: int) -> np.ndarray:
    """Turn pairs of distinct rows into all pairs of their copies, each packed into one integer."""
    packed, n = np.empty(total, np.int64), 0
    for p in range(len(pairs)):
        for a in range(starts[pairs[p, 0]], starts[pairs[p, 0] + 1]):
            for b in range(starts[pairs[p, 1]], starts[pairs[p, 1] + 1]):
                packed[n] = members[a] << 32 | members[b]
                n += 1
    return packed


@_kernel(fastmath={"contract"})
def unblocked(X: np.ndarray, columns: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Positions of the pairs that no row blocks, for pairs that seldom share a row.

    With the rows in random order nearly every pair falls to one of the first few, so the tiles
    of witnesses start small and grow.
    """
    n, d = X.shape
    first_few = min(n, 24)
    live, n_live = np.empty(len(pairs), np.int64), 0
    lengths = np.empty(len(pairs))
    for p in range(len(pairs)):
        lengths[p] = squared_length(X, pairs[p, 0], pairs[p, 1])
    passed = lengths == 0  # nothing lies between identical rows
    for p in range(len(pairs)):
        if passed[p]:
            continue
        for k in range(first_few):
            if blocks(X, k, pairs[p, 0], pairs[p, 1], lengths[p]):
                break
        else:
            live[n_live] = p
            n_live += 1
    widest = max(64, min(512, 3072 // d))  # a tile stays in the first-level cache
    middle, from_middle = np.empty(d), np.empty(widest)
    tile = first_few
    while tile < n and n_live:
        size = min(2 * tile, widest, n - tile)
        kept = 0
        for c in range(n_live):
            p = live[c]
            i, j = pairs[p, 0], pairs[p, 1]
            magnitude = 0.0
            for f in range(d):
                middle[f] = (X[i, f] + X[j, f]) / 2
                magnitude += middle[f] * middle[f]
            # Rounding moves the midpoint, so the ball of suspects grows by as much.
            radius = np.sqrt(lengths[p]) / 2 + _EPSILON * np.sqrt(magnitude)
            reach = radius * radius * (1 - 4 * TIE_TOLERANCE + _rounding(d))
            distances_to(middle, columns, tile, from_middle[:size])
            suspects, clear = 0, True
            for k in range(size):
                suspects += from_middle[k] < reach
            if suspects:
                for k in range(size):
                    if from_middle[k] < reach and blocks(X, tile + k, i, j, lengths[p]):
                        clear = False
                        break
            live[kept] = p
            kept += clear
        n_live = kept
        tile += size
    for c in range(n_live):
        passed[live[c]] = True
    return np.flatnonzero(passed)


@_kernel(fastmath=False)
def _side(first: np.ndarray, second: np.ndarray, x: np.ndarray) -> float:
    """The node rule: the side of the bisecting hyperplane that x lies on."""
    total, length = 0.0, 0.0
    for f in range(len(x)):
        total += (first[f] - second[f]) * (x[f] - (first[f] + second[f]) / 2)
        length += (first[f] - second[f]) ** 2
    return 0.0 if abs(total) <= TIE_TOLERANCE * length else np.sign(total)


@_kernel()
def sides(
    ends: np.ndarray, pairs: np.ndarray, X: np.ndarray, start: int, stop: int, out: np.ndarray
) -> None:
    """Fill ``out[node, start:stop]`` with +1, 0 or -1: which of the node's two ends is nearer.

    Nodes that share an end share its distances.
    """
    width, rounding = 128, _rounding(ends.shape[1])
    named, slots = _number_rows(pairs.ravel(), len(ends))
    margins = 2 * TIE_TOLERANCE * squared_lengths(ends, pairs)
    table = np.empty((len(named), width))
    for tile in range(start, stop, width):
        size = min(width, stop - tile)
        columns = np.ascontiguousarray(X[tile : tile + size].T)
        for a in range(len(named)):
            distances_to(ends[named[a]], columns, 0, table[a, :size])
        for p in range(len(pairs)):
            a, b, margin = slots[2 * p], slots[2 * p + 1], margins[p]
            close_calls = 0
            for k in range(size):
                gap = table[b, k] - table[a, k]
                side = (1.0 if gap > margin else 0.0) - (1.0 if gap < -margin else 0.0)
                out[p, np.uint64(tile + k)] = side
                close_calls += abs(abs(gap) - margin) <= rounding * (table[a, k] + table[b, k])
            if close_calls:
                for k in range(size):
                    gap = table[b, k] - table[a, k]
                    if abs(abs(gap) - margin) <= rounding * (table[a, k] + table[b, k]):
                        out[p, tile + k] = _side(ends[pairs[p, 0]], ends[pairs[p, 1]], X[tile + k])


def _lower_bit_count(_: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


_count_bits: Any = intrinsic(_lower_bit_count)


@_kernel()
def pack_sides(block: np.ndarray) -> np.ndarray:
    """Outputs of shape (nodes, rows) as bits: [0] marks those not 0, and [1] those above 0."""
    n_nodes, n_rows = block.shape
    bits = np.zeros((2, (n_nodes + 127) // 128 * 2, n_rows), np.int64)
    for p in range(n_nodes):
        word, place = p // 64, p % 64
        for k in range(n_rows):
            bits[0, word, k] |= np.int64(block[p, k] != 0) << place
            bits[1, word, k] |= np.int64(block[p, k] > 0) << place
    return bits


@_kernel()
def add_agreements(bits: np.ndarray, first: int, step: int, gram: np.ndarray) -> None:
    """Add products of outputs to rows ``first::step`` of a lower triangle, 64 nodes at a time."""
    total = np.empty(len(gram), np.int64)
    for a in range(first, len(gram), step):
        total[:] = 0
        for w in range(0, bits.shape[1], 2):
            said, sign, said_next, sign_next = (
                bits[0, w],
                bits[1, w],
                bits[0, w + 1],
                bits[1, w + 1],
            )
            a_said, a_sign, a_said_next, a_sign_next = said[a], sign[a], said_next[a], sign_next[a]
            for b in range(a + 1):
                both, both_next = a_said & said[b], a_said_next & said_next[b]
                against = _count_bits(both & (a_sign ^ sign[b]))
                against += _count_bits(both_next & (a_sign_next ^ sign_next[b]))
                total[b] += _count_bits(both) + _count_bits(both_next) - 2 * against
        for b in range(a + 1):
            gram[a, b] += total[b]


@_kernel(fastmath={"contract"})
def _block_distances_to(point: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    """As `distances_to`, with sums of absolute differences."""
    out[:] = 0.0
    for f in range(0, len(point) - 1, 2):
        a, b, pa, pb = columns[f], columns[f + 1], point[f], point[f + 1]
        for k in range(len(out)):
            out[k] += abs(a[k] - pa) + abs(b[k] - pb)
    if len(point) % 2:
        a, pa = columns[-1], point[-1]
        for k in range(len(out)):
            out[k] += abs(a[k] - pa)


@_kernel(fastmath={"contract"})
def soft_sides(
    ends: np.ndarray, pairs: np.ndarray, X: np.ndarray, scales: np.ndarray, out: np.ndarray
) -> None:
    """Fill ``out[row, node]`` with the row's similarity to the first end less that to the second.

    ``ends`` has shape (spaces, features, ends) and X (spaces, rows, features). Each row of
    ``scales`` adds one term to the similarity: its space, whether its distance is the city-block
    one, a rate and a height. ``(1 + t / 16) ** -16`` stands in for ``exp(-t)``: it is as valid a
    kernel, and several times faster.
    """
    distances, similarity = np.empty(ends.shape[2]), np.empty(ends.shape[2])
    for row in range(X.shape[1]):
        similarity[:] = 0.0
        for s in range(len(scales)):
            space, is_city_block = int(scales[s, 0]), scales[s, 1]
            if s == 0 or space != scales[s - 1, 0] or is_city_block != scales[s - 1, 1]:
                if is_city_block:
                    _block_distances_to(X[space, row], ends[space], distances)
                else:
                    distances_to(X[space, row], ends[space], 0, distances)
            rate, height = scales[s, 2] / 16, scales[s, 3]
            for e in range(len(distances)):
                power = 1 / (1 + rate * distances[e])
                power *= power
                power *= power
                power *= power
                similarity[e] += height * (power * power)
        for p in range(len(pairs)):
            out[row, p] = similarity[np.uint32(pairs[p, 0])] - similarity[np.uint32(pairs[p, 1])]
