"""List every boundary pair exactly, in memory that grows with the rows and the answer only.

Copies of a row are searched once. Each row of the smaller class is paired with the rows of the
other; a few of its nearest rows rule out most of those pairs, and the rest are verified against
all rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rogeo.errors import LimitError
from rogeo.geometry import kernels
from rogeo.geometry.rejection import count_opposite_pairs, estimate_pair_count
from rogeo.runtime.limits import fits_in_memory, require_memory, work_limit
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread, spans, thread_count, threaded_map

BYTES_PER_PAIR = 48  # the answer, and the copies made while sorting it
USE_ROGE = "use ROGE with a count of nodes or sample_boundary_pairs, which list no pairs"
_PAIRS_PER_SCREEN = 2**22
_PAIRS_PER_VERIFICATION = 2**21
_WITNESSES = 32
_TABLE_ENTRIES = 2**21
_WORK_PER_JOB = 2**32  # a fraction of a second, so that Ctrl-C is prompt
_ROWS_WORTH_THREADS = 900


@dataclass(frozen=True)
class DistinctRows:
    """The distinct rows of each class, the class with the fewest rows first."""

    X: np.ndarray
    classes: np.ndarray
    members: np.ndarray  # the copies of distinct row r are members[starts[r] : starts[r + 1]]
    starts: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, classes: np.ndarray) -> "DistinctRows":
        # Sorting by remoteness brings copies together. It also keeps near rows near in memory,
        # so that verification can skip most tiles.
        rank = np.bincount(classes).argsort(kind="stable").argsort()
        members = kernels.remoteness(X).argsort()
        members = members[rank[classes[members]].argsort(kind="stable")]
        starts = kernels.run_starts(X, classes, members)
        first = members[starts[:-1]]
        return cls(X.take(first, axis=0), classes[first], members, starts)


def list_pairs(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Every boundary pair, sorted, with shape (n_pairs, 2)."""
    if not fits_in_memory(BYTES_PER_PAIR * count_opposite_pairs(classes)):
        _require_room(estimate_pair_count(X, classes))
    distinct = DistinctRows.of(X, classes)
    pairs = distinct_pairs(distinct)
    total = int(kernels.count_copies(pairs, distinct.starts).sum())
    _require_room(total)
    packed = kernels.expand(pairs, distinct.members, distinct.starts, total)
    packed.sort()
    listed = np.empty((total, 2), dtype=np.int64)
    np.right_shift(packed, 32, out=listed[:, 0])
    np.bitwise_and(packed, 2**32 - 1, out=listed[:, 1])
    return listed


def distinct_pairs(distinct: DistinctRows) -> np.ndarray:
    """The boundary pairs among distinct rows, in no set order."""
    X, classes = distinct.X, distinct.classes
    work = count_opposite_pairs(classes)
    if work > work_limit():
        raise LimitError(
            f"listing all boundary pairs means testing {work:.2g} pairs of rows and the limit is "
            f"{work_limit():.2g}; {USE_ROGE}, or raise ROGEO_MAX_WORK"
        )
    n_threads = thread_count() if len(X) >= _ROWS_WORTH_THREADS else 1
    found, n_found = [], 0
    # BLAS gets one thread, as each of ours calls it on its own tiles.
    with one_thread(), progress("Searching for boundary pairs", work) as show:
        for survivors, n_screened in _screen(X, classes, n_threads):
            found.append(_verify(X, classes, survivors, n_threads, partial(show, n_screened)))
            n_found += len(found[-1])
            _require_room(n_found)
            show(n_screened)
    return np.concatenate(found)


def _screen(X: np.ndarray, classes: np.ndarray, n_threads: int) -> Iterator[tuple[np.ndarray, int]]:
    """Yield batches of pairs that may be boundary pairs, and the count of pairs seen so far."""
    lifted = _lift(X, 1 / max(X.max() - X.min(), 1e-150), np.float32)  # scaled into float32's range
    jobs, first = [], 0  # (first row, end row, first partner): a class meets all that follow it
    for partners in (np.flatnonzero(classes[1:] != classes[:-1]) + 1).tolist():
        size = min(
            _PAIRS_PER_SCREEN // (len(X) - partners), 256, (partners - first) // n_threads + 1
        )
        jobs += [(first + s.start, first + s.stop, partners) for s in spans(partners - first, size)]
        first = partners
    screened = threaded_map(lambda job: kernels.screen(*lifted, *job, _WITNESSES), jobs, n_threads)
    waiting, n_waiting, n_screened = [], 0, 0
    for job, survivors in zip(jobs, screened, strict=True):
        waiting.append(survivors)
        n_waiting += len(survivors)
        n_screened += (job[1] - job[0]) * (len(X) - job[2])
        if n_waiting >= _PAIRS_PER_VERIFICATION or job is jobs[-1]:
            yield np.concatenate(waiting), n_screened
            waiting, n_waiting = [], 0
        elif len(jobs) > 16:
            yield survivors[:0].copy(), n_screened  # only to show progress


def _verify(
    X: np.ndarray, classes: np.ndarray, pairs: np.ndarray, n_threads: int, tick: Callable[[], None]
) -> np.ndarray:
    """The pairs that no row at all blocks."""
    if not len(pairs):
        return pairs
    lifted = _lift(X, 1.0, np.float64)
    blocked = np.zeros(len(pairs), dtype=bool)
    n_ends = min(len(X), 2 * len(pairs))
    width = max(32, min(256, _TABLE_ENTRIES // n_ends // 32 * 32))
    n_tiles = -(-len(X) // width)
    tiles_per_job = min(
        _WORK_PER_JOB // (n_ends * width * (X.shape[1] + 16)), -(-n_tiles // n_threads)
    )

    def test(rows: slice) -> None:
        kernels.verify(X, *lifted, pairs, rows.start, rows.stop, width, blocked)

    for _ in threaded_map(test, spans(len(X), width * max(1, tiles_per_job)), n_threads):
        tick()
    return kernels.orient(pairs, blocked, classes)


def _lift(X: np.ndarray, scale: float, dtype: type) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, right = np.empty((2, len(X), X.shape[1] + 2), dtype=dtype)
    return left, right, kernels.lift(X, scale, left, right)


def _require_room(n_pairs: float) -> None:
    require_memory(BYTES_PER_PAIR * n_pairs, f"a list of {n_pairs:,.0f} boundary pairs", USE_ROGE)
