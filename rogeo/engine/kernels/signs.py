"""The outputs +1, 0 and -1 of the paper's nodes, held as bits.

``bits`` has shape (2, words, rows). Node p is bit ``p % 64`` of word ``p // 64``, which is set in
``bits[0]`` where the output is +1 and in ``bits[1]`` where it is 0.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from rogeo.engine.kernels.distances import distances_to, rounding
from rogeo.engine.tie_rules import side
from rogeo.runtime.compiling import kernel, use_widest_vectors


@kernel()
def distance_table(ends: np.ndarray, columns: np.ndarray, table: np.ndarray) -> None:
    """Fill in the squared distances ``table[a, k] = |end a - row k|^2``."""
    use_widest_vectors()
    for a in range(len(ends)):
        distances_to(ends[a], columns, np.uint64(0), columns.shape[1], table[a])


@kernel()
def set_signs(
    nodes: tuple[np.ndarray, np.ndarray, np.ndarray],
    columns: np.ndarray,
    table: np.ndarray,
    corner: tuple[int, int],
    bits: np.ndarray,
) -> None:
    """Set the outputs' bits by which end is nearer, starting at the (node, row) in ``corner``.

    ``nodes`` is the ends, the pairs, and the gap in distance below which each pair's output is 0.
    """
    use_widest_vectors()
    (ends, pairs, margins), (first, start) = nodes, corner
    size, error, offset = columns.shape[1], rounding(ends.shape[1]), np.uint64(start)
    for p in range(len(pairs)):
        a, b, margin = np.uint64(pairs[p, 0]), np.uint64(pairs[p, 1]), margins[p]
        word, bit, n_near, n_close_calls = (first + p) // 64, 1 << (first + p) % 64, 0, 0
        for k in range(size):
            gap = table[b, k] - table[a, k]
            bits[0, word, offset + np.uint64(k)] |= bit if gap > margin else 0
            n_near += abs(gap) <= margin + error * (table[a, k] + table[b, k])
        for k in range(size if n_near else 0):
            gap = abs(table[b, k] - table[a, k])
            bits[1, word, offset + np.uint64(k)] |= bit if gap <= margin else 0
            n_close_calls += abs(gap - margin) <= error * (table[a, k] + table[b, k])
        for k in range(size if n_close_calls else 0):
            gap = abs(table[b, k] - table[a, k])
            if abs(gap - margin) <= error * (table[a, k] + table[b, k]):
                sign, row = side(ends, a, b, columns, k), offset + np.uint64(k)
                bits[0, word, row] = bits[0, word, row] & ~bit | (bit if sign > 0 else 0)
                bits[1, word, row] = bits[1, word, row] & ~bit | (bit if sign == 0 else 0)


@kernel()
def unpack(bits: np.ndarray, first: int, out: np.ndarray) -> None:
    """Unpack the bits, so that ``out[p, k]`` is the output of node ``first + p`` on row k."""
    use_widest_vectors()
    for p in range(len(out)):
        word, bit = np.uint64((first + p) // 64), 1 << (first + p) % 64
        for k in range(out.shape[1]):
            is_plus, is_zero = bits[0, word, k] & bit, bits[1, word, k] & bit
            out[p, k] = 0.0 if is_zero else 1.0 if is_plus else -1.0


@kernel()
def transpose(words: np.ndarray, out: np.ndarray) -> None:
    """Transpose a matrix of bits: bit p of column k becomes bit k of column p."""
    use_widest_vectors()
    for word in range(len(out)):
        first = np.uint64(64 * word)
        size = 64 if word + 1 < len(out) else words.shape[1] - 64 * word
        for p in range(out.shape[1]):
            source, place, gathered = np.uint64(p // 64), p % 64, 0
            for k in range(size):
                gathered |= (words[source, first + np.uint64(k)] >> place & 1) << k
            out[word, p] = gathered


@kernel()
def products_with(bits: np.ndarray, row: int, out: np.ndarray) -> None:
    """Add to ``out[k]`` the dot product of row k and ``row``, counting unused bits as agreeing."""
    use_widest_vectors()
    for word in range(bits.shape[1]):
        plus, zero = bits[0, word, row], bits[1, word, row]
        for k in range(len(out)):
            spoken = ~(zero | bits[1, word, k])
            out[k] += _count_bits(spoken) - 2 * _count_bits(spoken & (plus ^ bits[0, word, k]))


@kernel(fastmath={"reassoc"})
def sums_where_set(words: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """``out[p]`` is the sum of ``values[k]`` over the rows k in which bit p is set."""
    use_widest_vectors()
    for p in range(len(out)):
        word, bit, total = np.uint64(p // 64), 1 << p % 64, 0.0
        for k in range(len(values)):
            total += values[k] if words[word, k] & bit else 0.0
        out[p] = total


def _lower_bit_count(_: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


_count_bits: Any = intrinsic(_lower_bit_count)


@kernel()
def add_differences(
    words: np.ndarray, weight: float, step: int, out: np.ndarray, first: int
) -> None:
    """``out[a, b] += weight * (the bits in which rows a and b differ)``, for b up to a.

    ``words`` has shape (rows, words), with rows up to a multiple of 4. A band of four rows reads
    each other row once, and this call does the bands ``first::step``.
    """
    use_widest_vectors()
    a = 4 * first
    while a < len(out):
        a0, a1, a2, a3 = np.uint64(a), np.uint64(a + 1), np.uint64(a + 2), np.uint64(a + 3)
        for b in range(a + 4):
            t0, t1, t2, t3 = 0, 0, 0, 0
            for w in range(words.shape[1]):
                t0 += _count_bits(words[a0, w] ^ words[b, w])
                t1 += _count_bits(words[a1, w] ^ words[b, w])
                t2 += _count_bits(words[a2, w] ^ words[b, w])
                t3 += _count_bits(words[a3, w] ^ words[b, w])
            totals = (t0, t1, t2, t3)
            for r in range(4):
                if b <= a + r < len(out):
                    out[a + r, b] += weight * totals[r]
        a += 4 * step
