"""The tree: a search that walks a k-d tree, and in few dimensions visits only nearby rows.

`rogeo.engine.kernels.tree` explains the walk, and why it is exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rogeo.engine.kernels.tree import Room, Tree, find_pairs
from rogeo.engine.search.distinct import DistinctRows
from rogeo.errors import LimitError
from rogeo.runtime.limits import work_limit
from rogeo.runtime.threads import spans, threaded_map

_LEAF_SIZE = 16  # A leaf has at most this many rows, and over half as many.
_MOST_WITNESSES = 128
_VISITS_PER_JOB = 2**22  # A job lasts a fraction of a second, so that Ctrl-C is prompt.
_FEWEST_TRIED, _MOST_TRIED = 16, 256
_SPREAD_SAMPLE = 256
_PADDING = -1


@dataclass(frozen=True)
class Forecast:
    """The visits and the pairs of a whole walk, estimated from a few rows."""

    visits: float
    n_pairs: float


@dataclass(frozen=True)
class TreeSearch:
    tree: Tree
    rows: np.ndarray  # the distinct row at each place in the tree
    anchors: np.ndarray  # the places of the rows that have partners of higher rank

    @classmethod
    def of(cls, distinct: DistinctRows) -> "TreeSearch":
        """Build the tree, by halving all the boxes of one level at a time."""
        n, d = distinct.X.shape
        n_levels = ((n - 1) // _LEAF_SIZE).bit_length()
        n_leaves = 1 << n_levels
        leaf_size = -(-n // n_leaves)
        # Copies fill the leaves up. They block nothing new, and their rank keeps them from pairs.
        copies = np.linspace(0, n - 1, n_leaves * leaf_size - n, dtype=int)
        originals = np.append(np.arange(n), copies)
        order, columns = np.arange(len(originals)), distinct.X.T.take(originals, axis=1)
        low, high = np.zeros((2, 2 * n_leaves, d))
        for level in range(n_levels + 1):
            boxes, by_box = slice(1 << level, 2 << level), columns.reshape(d, 1 << level, -1)
            low[boxes], high[boxes] = by_box.min(axis=2).T, by_box.max(axis=2).T
            if level < n_levels:
                moved = _halved(by_box)
                order, columns = order[moved], columns.take(moved, axis=1)
        class_ends = distinct.class_ends()
        ranks = np.where(order < n, np.searchsorted(class_ends, order, side="right"), _PADDING)
        levels = [ranks.reshape(1 << level, -1).max(axis=1) for level in range(n_levels + 1)]
        top_ranks = np.concatenate([[_PADDING], *levels])
        tree = Tree(columns.T.copy(), ranks, low, high, top_ranks, n_levels, n_leaves, leaf_size)
        anchors = np.flatnonzero((ranks != _PADDING) & (ranks < len(class_ends)))
        return cls(tree, originals[order].astype(np.int32), anchors)

    def forecast(self, most_visits: float) -> Forecast:
        """Walk from about one anchor in a hundred. Past ``most_visits``, it gives lower bounds."""
        n = len(self.anchors)
        n_tried = min(n, max(_FEWEST_TRIED, min(n // 100, _MOST_TRIED)))
        tried = self.anchors[np.random.default_rng(0).choice(n, n_tried, replace=False)]
        _, n_found, visits = self._walk(tried, most_visits * n_tried / n, 0)
        return Forecast(visits * n / n_tried, n_found * n / n_tried)

    def pairs(self, forecast: Forecast, n_threads: int) -> Iterator[tuple[np.ndarray, float]]:
        """Yield batches of boundary pairs, each with the share of the search that is done."""
        n, limit, total_visits = len(self.anchors), work_limit(), 0
        size = int(min(n * _VISITS_PER_JOB / forecast.visits, n // n_threads + 1, 2**14))
        expected = int(2 * size * (1 + forecast.n_pairs / n))

        def search(part: slice) -> tuple[np.ndarray, int]:
            anchors, allowed = self.anchors[part], limit - total_visits
            found, n_found, visits = self._walk(anchors, allowed, expected)
            if n_found > expected and visits <= allowed:
                found = self._walk(anchors, allowed, n_found)[0]
            return self.rows[found], visits

        parts = spans(n, size)
        results = threaded_map(search, parts, n_threads)
        for part, (found, visits) in zip(parts, results, strict=True):
            if (total_visits := total_visits + visits) > limit:
                raise LimitError(
                    f"listing all boundary pairs has passed the limit of {limit:.2g} tests, as a "
                    "few rows need far more than the rest; raise ROGEO_MAX_WORK"
                )
            yield found, part.stop / n

    def _walk(
        self, anchors: np.ndarray, most_visits: float, most_kept: int
    ) -> tuple[np.ndarray, int, int]:
        """Walk from these anchors. Return up to ``most_kept`` pairs, their count, and visits."""
        witnesses = np.empty((_MOST_WITNESSES, self.tree.X.shape[1] + 1))
        partner_stack, blocker_stack = np.empty((2, self.tree.n_levels + 2), dtype=np.int64)
        room = Room(witnesses, partner_stack, blocker_stack, visits=np.zeros(1, dtype=np.int64))
        found = np.empty((most_kept, 2), dtype=np.int32)
        n_found = find_pairs(self.tree, anchors, int(min(most_visits, 2**62)), room, found)
        return found[:n_found], n_found, int(room.visits[0])


def _halved(by_box: np.ndarray) -> np.ndarray:
    """The order that puts each box's lower half first, given shape (features, boxes, rows).

    A box is cut along the feature of greatest standard deviation, as its longest side may be due to
    one outlier. Rows that tie there, as in a column of 0 and 1, are parted by the next feature, or
    the halves would overlap.
    """
    n_boxes, size = by_box.shape[1:]
    boxes, spreads = np.arange(n_boxes), by_box[:, :, :: 1 + size // _SPREAD_SAMPLE].std(axis=2)
    ranked = spreads.argsort(axis=0)[::-1]
    keys = by_box[ranked[0], boxes] + 1e-6 * by_box[ranked[1 % len(ranked)], boxes]
    return (keys.argpartition(size // 2, axis=1) + size * boxes[:, None]).ravel()
