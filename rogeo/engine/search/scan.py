"""The scan: a search that tests every opposite-class pair, in any dimension.

Each row, the anchor, is paired with the rows of the later classes, its partners. A few of the
anchor's nearest rows, its witnesses, block most of those pairs, and the rest are verified against
all rows. Distances come from BLAS, for one tile of rows at a time.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rogeo.engine.kernels import scan as kernels
from rogeo.engine.nodes import number_rows, squared_lengths
from rogeo.engine.search.distinct import DistinctRows
from rogeo.engine.search.rejection import count_opposite_pairs
from rogeo.engine.tie_rules import TIE_TOLERANCE
from rogeo.runtime.alignment import aligned
from rogeo.runtime.threads import spans, threaded_map

_PAIRS_PER_SCREEN = 2**22
_PAIRS_PER_VERIFICATION = 2**21
_VECTOR = 32  # The compiled loops take this many values a step, and any others one by one.
_WITNESSES = _VECTOR
_FAR = 1e30
_TILE = 256
_TABLE_ENTRIES = 2**21
_ENTRIES_IN_CACHE = 2**17
_SMALL_PRODUCT, _FEW_FEATURES = 10**6, 40
_WORK_PER_JOB = 2**32  # A job lasts a fraction of a second, so that Ctrl-C is prompt.
_NO_PAIRS = np.empty((0, 2), dtype=np.int32)


@dataclass(frozen=True)
class _Lifted:
    """Two matrices such that ``left @ right.T`` is the rows' squared distances, times ``unit``.

    The rows are centred first. An entry is off by at most ``2 (d + 4) eps (|a|^2 + |b|^2)``, and a
    row k in or near the ball on a and b has ``|k|^2 <= 2 (|a|^2 + |b|^2)``. So
    ``d(a, k) + d(b, k) - d(a, b)`` is off by less than the slack of a plus that of b.

    Some far rows follow the real ones, so that every tile can be a whole number of vectors wide.
    """

    left: np.ndarray
    right: np.ndarray
    slack: np.ndarray
    unit: float

    @classmethod
    def of(cls, X: np.ndarray) -> tuple["_Lifted", "_Lifted"]:
        """Lift the rows twice: in float32 for screening, and in float64 for verifying."""
        n, d = X.shape
        probes = X.take([n // 10, 3 * n // 10, n // 2, 7 * n // 10, 9 * n // 10], axis=0)
        probes.sort(axis=0)  # The centre is a median, which one outlier cannot drag away.
        # A power of two brings the values into float32's range without rounding them.
        scale = math.ldexp(1, -math.frexp(max(X.max() - X.min(), 1e-150))[1])
        left, right = both = np.zeros((2, n + _VECTOR, d + 2))
        kernels.lift(X, probes[2], scale, left, right)
        right[n:, d + 1] = _FAR
        norms, factor, unit = left[:, d], 16 * (d + 4), scale**2
        rough_slack = factor * (2.0**-23 * norms + 2.0**-126)
        rough_slack[n:] = -np.inf  # No pair with a padding row may pass the screen.
        fine_slack = factor * (2.0**-52 * norms + 2.0**-1022 * max(1, unit))
        rough_left, rough_right = both.astype(np.float32)
        rough = cls(rough_left, rough_right, rough_slack.astype(np.float32), unit)
        return rough, cls(left, right, fine_slack, unit)

    def tiles(
        self, n_rows: int, others: slice, width: int
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield each tile's first row, its right factor, and a reused buffer for its distances."""
        stop = others.stop + (others.start - others.stop) % _VECTOR
        room = aligned(n_rows * min(width, stop - others.start), self.left.dtype)
        for tile in range(others.start, stop, width):
            right = self.right[tile : min(tile + width, stop)]
            yield tile, right.T.copy(), room[: n_rows * len(right)].reshape(n_rows, len(right))


def scan_pairs(distinct: DistinctRows, n_threads: int) -> Iterator[tuple[np.ndarray, float]]:
    """Yield batches of boundary pairs, each with the share of the search that is done."""
    X, n = distinct.X, len(distinct.X)
    rough, fine = _Lifted.of(X)
    jobs, work = _jobs(distinct, n_threads), count_opposite_pairs(distinct.classes)
    screened = threaded_map(lambda job: _screen(rough, *job), jobs, n_threads)
    waiting, n_waiting, n_screened = [], 0, 0
    for job, survivors in zip(jobs, screened, strict=True):
        waiting += survivors
        n_waiting += sum(map(len, survivors))
        n_screened += (job[0].stop - job[0].start) * (n - job[1])
        if n_waiting >= _PAIRS_PER_VERIFICATION or job is jobs[-1]:
            for pairs in _verify(X, fine, np.concatenate(waiting), n_threads):
                yield pairs, n_screened / work
            waiting, n_waiting = [], 0
        else:
            yield _NO_PAIRS, n_screened / work


def scan_order(distinct: DistinctRows, pairs: np.ndarray) -> np.ndarray:
    """The order in which a scan on one thread finds these pairs.

    A seed's sample is drawn from it, so it must stay even if the scan changes.
    """
    anchors, partners, ends = pairs.min(axis=1), pairs.max(axis=1), distinct.class_ends()
    rank = np.searchsorted(ends, anchors, side="right")
    first, end = np.append(0, ends)[rank], ends[rank]
    job = (anchors - first) // np.clip(_PAIRS_PER_SCREEN // (len(distinct.X) - end), 1, _TILE)
    return np.lexsort([partners, anchors, (partners - end) // _TILE, job, rank])


def _jobs(distinct: DistinctRows, n_threads: int) -> list[tuple[slice, int]]:
    """Cut the search into jobs: some anchors of one class, and the index of their first partner."""
    jobs, first = [], 0
    for partners in distinct.class_ends().tolist():
        n_anchors, n_partners = partners - first, len(distinct.X) - partners
        size = min(_PAIRS_PER_SCREEN // n_partners, _TILE, n_anchors // n_threads + 1)
        jobs += [(slice(first + s.start, first + s.stop), partners) for s in spans(n_anchors, size)]
        first = partners
    return jobs


def _bands(n_rows: int, right: np.ndarray) -> list[slice]:
    """Cut a matrix product into bands of rows that BLAS need not repack, and that fit the cache."""
    depth, width = right.shape
    n_entries = _SMALL_PRODUCT // depth if depth <= _FEW_FEATURES else _ENTRIES_IN_CACHE
    return spans(n_rows, n_entries // width)


def _screen(lifted: _Lifted, anchors: slice, partners: int) -> list[np.ndarray]:
    """The anchors' pairs with the rows from ``partners`` on that no witness surely blocks."""
    n, n_anchors = len(lifted.left) - _VECTOR, anchors.stop - anchors.start
    rows = np.zeros((1 + _WITNESSES) * n_anchors, dtype=np.int32)
    rows[:n_anchors] = np.arange(anchors.start, anchors.stop)
    witnesses = rows[n_anchors:].reshape(n_anchors, _WITNESSES)
    legs = np.full(witnesses.shape, _FAR / 2, dtype=np.float32)
    for tile, right, table in lifted.tiles(n_anchors, slice(0, n), 2 * _TILE):
        for part in _bands(n_anchors, right):
            np.matmul(lifted.left[anchors][part], right, out=table[part])
        kernels.keep_nearest(table, anchors.start, tile, legs, witnesses)
    named, slots = number_rows(rows, n)
    slots = slots[n_anchors:].reshape(witnesses.shape)
    found, survivors = np.empty((n_anchors * _TILE, 2), dtype=np.int32), []
    left, detours = lifted.left.take(named, axis=0), aligned(_TILE, np.float32)
    for tile, right, table in lifted.tiles(len(named), slice(partners, n), _TILE):
        for part in _bands(len(named), right):
            np.matmul(left[part], right, out=table[part])
        corner = anchors.start, tile
        n_found = kernels.screen(table, corner, (slots, legs), lifted.slack, detours, found)
        survivors.append(found[:n_found].copy())
    return survivors


def _verify(
    X: np.ndarray, lifted: _Lifted, pairs: np.ndarray, n_threads: int
) -> Iterator[np.ndarray]:
    """Yield the pairs that no row blocks, after empty batches that let progress be shown."""
    if not len(pairs):
        return
    named, slots = number_rows(pairs, len(X))
    reach = squared_lengths(X, pairs) * ((1 - 2 * TIE_TOLERANCE) * lifted.unit)
    left = lifted.left.take(named, axis=0)
    candidates = pairs, slots, reach, lifted.slack.take(named)
    blocked = np.zeros(len(pairs), dtype=bool)
    width = max(_VECTOR, min(_TILE, _TABLE_ENTRIES // len(named) // _VECTOR * _VECTOR))
    if _ENTRIES_IN_CACHE < len(named) * _TILE <= 2 * _ENTRIES_IN_CACHE:
        width //= 2  # The whole table should stay in the cache.
    n_tiles = -(-len(X) // width)
    tiles_per_job = min(
        _WORK_PER_JOB // (len(named) * width * (X.shape[1] + 16)), -(-n_tiles // n_threads)
    )

    def test(rows: slice) -> None:
        nearest = np.empty(len(named))
        for tile, right, table in lifted.tiles(len(named), rows, width):
            bits, nearest_bits = table.view(np.int64), nearest.view(np.int64)
            for part in _bands(len(named), right):
                np.matmul(left[part], right, out=table[part])
                kernels.least_to_others(bits[part], named[part], tile, nearest_bits[part])
            kernels.mark_blocked(X, candidates, table, nearest, tile, blocked)

    for _ in threaded_map(test, spans(len(X), width * max(1, tiles_per_job)), n_threads):
        yield _NO_PAIRS
    yield np.compress(~blocked, pairs, axis=0)
