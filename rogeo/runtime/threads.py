"""Threads for the compiled kernels.

The kernels release the GIL and run on plain threads, as many as BLAS may use. So threadpoolctl,
``OMP_NUM_THREADS`` and joblib govern them too, and they are safe inside other pools.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from threading import RLock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

_blas_setting = RLock()


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # loads SciPy's BLAS, so that the controller finds it

    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    if counts := [library.num_threads for library in _blas().lib_controllers]:
        return min(counts)
    from joblib import cpu_count

    return cpu_count()


@contextmanager
def one_thread() -> Iterator[None]:
    """Run BLAS on one thread, where its rounding must not depend on the thread count."""
    # The setting is process-wide: without the lock, two threads could restore each other's 1.
    with _blas_setting, _blas().limit(limits=1):
        yield


def threaded_map(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None
) -> Iterator[Result]:
    """Yield results in order. Few jobs are queued at once, so Ctrl-C takes effect quickly."""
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
