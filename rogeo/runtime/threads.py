"""Threads for the compiled kernels.

The kernels release the GIL and run on plain threads, as many as BLAS may use. So threadpoolctl,
``OMP_NUM_THREADS`` and joblib govern them too, and they are safe inside other pools.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import chain, islice
from threading import RLock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

# Where threadpoolctl sees no BLAS, as with Accelerate on macOS, the least of these is the limit.
THREAD_VARIABLES = (
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS")),
    "VECLIB_MAXIMUM_THREADS",
)
ONE_THREAD_ENVIRONMENT = dict.fromkeys(THREAD_VARIABLES, "1")


@cache
def _libraries(user_api: str) -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # loads SciPy's BLAS, so that the controller finds it

    return ThreadpoolController().select(user_api=user_api)


def _counts(user_api: str) -> list[int]:
    return [library.num_threads for library in _libraries(user_api).lib_controllers]


class _OneThread:
    """A context manager that limits BLAS to one thread.

    The setting is process-wide, so it takes a lock. Otherwise one thread could save the 1 that
    another had set, and restore it for good.
    """

    def __init__(self) -> None:
        self._lock = RLock()
        # While the limit holds, this has each BLAS's earlier count.
        self.counts_before: list[int] | None = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        """Run BLAS on one thread, where its rounding must not depend on the thread count."""
        with self._lock:
            if self.counts_before is not None:
                yield
                return
            self.counts_before = _counts("blas")
            # Setting the counts by hand would keep threadpoolctl from obeying any other thread.
            is_needed = max(self.counts_before, default=1) > 1
            try:
                with _libraries("blas").limit(limits=1) if is_needed else nullcontext():
                    yield
            finally:
                self.counts_before = None

    def after_fork(self) -> None:
        """Lift the limit in a forked child, if a thread that the child lacks was holding it."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = RLock()
            counts = self.counts_before or []
            self.counts_before = None
            for library, count in zip(_libraries("blas").lib_controllers, counts, strict=False):
                library.set_num_threads(count)


one_thread = _OneThread()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=one_thread.after_fork)


def thread_count() -> int:
    """How many threads the kernels may use now."""
    if one_thread.counts_before is not None:
        return 1
    counts = _counts("blas")
    if counts:
        return min(counts)
    from joblib import cpu_count  # This is slow to import, and predicting seldom needs it.

    # OMP_NUM_THREADS may list a count for each level of nesting.
    settings = (os.environ.get(name, "").partition(",")[0].strip() for name in THREAD_VARIABLES)
    limits = [int(text) for text in settings if text.isdecimal() and int(text)]
    return min([cpu_count(), *limits, *_counts("openmp")])


def threaded_map(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None
) -> Iterator[Result]:
    """`map` on threads, in order. Few jobs are queued at once, so Ctrl-C takes effect quickly."""
    later = iter(jobs)
    first_two = list(islice(later, 2))
    jobs = chain(first_two, later)
    threads = (threads or thread_count()) if len(first_two) > 1 else 1
    if threads == 1:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        queued: deque[Future[Result]] = deque()
        for job in jobs:
            queued.append(pool.submit(work, job))
            if len(queued) > threads:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()


def spans(total: int, size: int) -> list[slice]:
    """Cut ``range(total)`` into slices of at most ``size``."""
    size = max(1, size)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
