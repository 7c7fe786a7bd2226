"""The hidden layer, which says on which side of each node's hyperplane each row lies.

The output is +1 on the side of the pair's positive row and -1 on the other. `tie_rules.side` is the
formula. `Signs.of` computes all outputs as the matrix A, and `Signs.dense` shows them. The other
methods are the products with A that the solver needs, computed on bits for speed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rogeo.engine.kernels import signs as kernels
from rogeo.engine.nodes import Nodes, number_rows, squared_lengths
from rogeo.engine.tie_rules import TIE_TOLERANCE
from rogeo.runtime.alignment import aligned
from rogeo.runtime.threads import spans, thread_count, threaded_map

_OUTPUTS_WORTH_THREADS = 2**21
# The distances from this many rows to the ends are held at once, or four times as many if the ends
# are few.
_TILE = 128
_FEW_ENDS, _NODES_IN_CACHE = 192, 384
_OUTPUTS_IN_CACHE = 2**16
_WORDS_IN_CACHE = 128
_FEW_OUTPUTS = 3  # With more outputs than this, it pays to unpack the bits for BLAS.


@dataclass(frozen=True)
class Signs:
    """The hidden layer A: a rows-by-nodes matrix of +1, 0 and -1, at two bits an entry."""

    bits: np.ndarray  # `kernels.signs` describes the layout.
    n_nodes: int

    @classmethod
    def of(cls, nodes: Nodes, X: np.ndarray, part: slice = slice(None)) -> "Signs":
        """Compute the outputs of the nodes in ``part`` for the rows X.

        An output is +1 where a row is nearer to the node's first end. So it takes only each row's
        distance to each end, and nodes that share an end share that distance.
        """
        pairs = nodes.pairs[part]
        bits = np.zeros((2, -(-len(pairs) // 64), len(X)), dtype=np.int64)
        signs, groups = cls(bits, len(pairs)), list(_groups(nodes.ends, pairs))

        def fill(rows: slice) -> None:
            most_ends = max(len(group[0]) for _, group in groups)
            width = min(_TILE * (4 if most_ends <= _FEW_ENDS else 1), len(X))
            table = aligned(most_ends * width, np.float64).reshape(most_ends, width)
            for tile in range(rows.start, rows.stop, width):
                columns = X[tile : min(tile + width, rows.stop)].T.copy()
                for first, group in groups:
                    kernels.distance_table(group[0], columns, table)
                    kernels.set_signs(group, columns, table, (first, tile), bits)

        list(threaded_map(fill, spans(len(X), -(-len(X) // signs._n_jobs()))))
        return signs

    @property
    def n_rows(self) -> int:
        return self.bits.shape[2]

    def dense(self, part: slice = slice(None)) -> np.ndarray:
        """The outputs of those nodes as floats, with shape (rows, nodes)."""
        start, stop, _ = part.indices(self.n_nodes)
        by_node = np.empty((stop - start, self.n_rows))
        kernels.unpack(self.bits, start, by_node)
        return by_node.T

    def transposed(self) -> "Signs":
        """The transpose ``A.T``, so that the methods on rows apply to nodes."""
        bits = np.zeros((2, -(-self.n_rows // 64), self.n_nodes), dtype=np.int64)
        for plane, out in zip(self.bits, bits, strict=True):
            if plane.any():
                kernels.transpose(plane, out)
        return Signs(bits, self.n_rows)

    def squared_norms(self) -> np.ndarray:
        """The squared norm of each row of A, which is its count of outputs other than 0."""
        zero = self.bits[1]
        return self.n_nodes - _count_bits(zero[zero.any(axis=1)])

    def products_with(self, row: int) -> np.ndarray:
        """The dot product of every row with one row: ``A @ A[row]``."""
        products = np.full(self.n_rows, self.n_nodes - 64 * self.bits.shape[1])
        kernels.products_with(self.bits, row, products)
        return products

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The product ``A @ weights``, for weights of shape (nodes, outputs)."""
        sums = np.zeros((self.n_rows, weights.shape[1]))
        for part, block in self._blocks():
            sums += block @ weights[part]
        return sums

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """The product ``A.T @ values``, for values of shape (rows, outputs)."""
        if values.shape[1] > _FEW_OUTPUTS:
            return np.concatenate([block.T @ values for _, block in self._blocks()])
        plus, zero = self.bits
        is_tied = zero.any(axis=1)
        sums = np.empty((values.shape[1], len(plus), 64))
        for own, column in zip(sums, values.T.copy(), strict=True):
            own[:] = 2 * _sums_where_set(plus, column) - column.sum()
            own[is_tied] += _sums_where_set(zero[is_tied], column)
        return sums.reshape(len(sums), -1)[:, : self.n_nodes].T

    def tally(self, votes: np.ndarray) -> np.ndarray:
        """The product ``A @ votes``, quicker than `times` as votes take few distinct values."""
        if votes.shape[1] > _FEW_OUTPUTS:
            return self.times(votes)
        sums = np.zeros((self.n_rows, votes.shape[1]))
        for output, column in enumerate(votes.T):
            for vote in np.unique(column[column != 0]):
                is_cast = np.zeros(64 * self.bits.shape[1], dtype=bool)
                is_cast[: self.n_nodes] = column == vote
                mask = np.packbits(is_cast, bitorder="little").view("<i8")[:, None]
                plus, zero = (_count_bits(plane & mask) for plane in self.bits)
                sums[:, output] += vote * (2 * plus + zero - is_cast.sum())
        return sums

    def add_row_products(self, gram: np.ndarray) -> None:
        """Add the Gram matrix ``A @ A.T`` to the lower triangle of ``gram``, and spoil the rest.

        ``a . b = (|a|^2 + |b|^2 - |a - b|^2) / 2``. With H for the count of bits that differ,
        ``|a - b|^2 = 2 H(plus) + 2 H(minus) - H(zero)``, which is ``4 H(plus)`` with no zeros.
        """
        plus, zero = self.bits
        is_tied = zero.any(axis=1)
        zero, half_norms = zero[is_tied], self.squared_norms() / 2
        gram += np.add.outer(half_norms, half_norms) if len(zero) else self.n_nodes
        self._add_differences(plus[~is_tied], -2, gram)
        self._add_differences(np.vstack([plus[is_tied], plus[is_tied] | zero]), -1, gram)
        self._add_differences(zero, 0.5, gram)

    def _add_differences(self, words: np.ndarray, weight: float, gram: np.ndarray) -> None:
        n_jobs = self._n_jobs()
        for part in spans(len(words), _WORDS_IN_CACHE):
            shape = -(-self.n_rows // 4) * 4, -(-(part.stop - part.start) // 8) * 8
            by_row = aligned(shape[0] * shape[1], np.int64).reshape(shape)
            by_row.fill(0)
            by_row[: self.n_rows, : part.stop - part.start] = words[part].T
            add = partial(kernels.add_differences, by_row, float(weight), n_jobs, gram)
            list(threaded_map(add, range(n_jobs)))

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        for part in spans(self.n_nodes, max(32, _OUTPUTS_IN_CACHE // self.n_rows)):
            yield part, self.dense(part)

    def _n_jobs(self) -> int:
        return thread_count() if self.n_rows * self.n_nodes > _OUTPUTS_WORTH_THREADS else 1


def _groups(ends: np.ndarray, pairs: np.ndarray) -> Iterator[tuple[int, tuple[np.ndarray, ...]]]:
    """Yield groups of nodes: the first one's index, and the ends, pairs and margins.

    Nodes that share many ends stay together. Others go in groups whose distances fit the cache.
    """
    named, slots = number_rows(pairs, len(ends))
    margins = 2 * TIE_TOLERANCE * squared_lengths(ends, pairs)
    if len(named) <= max(2 * _NODES_IN_CACHE, len(pairs)):
        yield 0, (ends[named], slots, margins)
        return
    for part in spans(len(pairs), _NODES_IN_CACHE):
        named, slots = number_rows(pairs[part], len(ends))
        yield part.start, (ends[named], slots, margins[part])


def _count_bits(words: np.ndarray) -> np.ndarray:
    """Count each row's set bits, in words of shape (words, rows)."""
    return np.bitwise_count(words.view(np.uint64)).sum(axis=0, dtype=np.int64)


def _sums_where_set(words: np.ndarray, values: np.ndarray) -> np.ndarray:
    kernels.sums_where_set(words, values, sums := np.empty(64 * len(words)))
    return sums.reshape(-1, 64)
