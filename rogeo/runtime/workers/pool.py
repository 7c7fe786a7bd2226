"""A pool that has one worker for each call under way, and keeps it for the next."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from rogeo.errors import RogeoError
from rogeo.runtime import workers
from rogeo.runtime.workers.process import Worker, WorkerLost

Job = TypeVar("Job")
Result = TypeVar("Result")

OWN_CODE = ()  # The purpose of a worker that runs only rogeo and its libraries.


class Pool:
    """Lends workers to threads. A worker is only ever lent for the purpose that it first had."""

    def __init__(self, environment: dict[str, str] | None = None) -> None:
        """``environment`` is that of the workers, where it is not this process's own."""
        self._environment = environment
        self._idle: dict[Worker, Hashable] = {}
        self._busy: set[Worker] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def fork_if_allowed(self, count: int) -> None:
        """Add forks for `OWN_CODE`, which start at once. A new interpreter takes a few seconds."""
        if workers.may_fork and sys.platform == "linux":
            self._idle |= {Worker(is_fork=True): OWN_CODE for _ in range(count)}

    @contextmanager
    def worker(self, purpose: Hashable = OWN_CODE) -> Iterator[Worker]:
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the pool is closed")
            fitting = [w for w, own in self._idle.items() if own == purpose and w.is_alive()]
            if self._idle and not fitting:  # Make room, so that the workers do not grow in number.
                self._idle.popitem()[0].close()
            worker = fitting[0] if fitting else Worker(self._environment)
            self._idle.pop(worker, None)
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.discard(worker)
                self._idle[worker] = purpose
            if self._is_closed:
                self.close_idle()

    def close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.popitem()[0].close()

    def close(self) -> None:
        """End every worker. A call that is under way raises `WorkerLost`."""
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
        self.close_idle()


def worker_map(work: Callable[[Job], Result], jobs: Sequence[Job], count: int) -> Iterator[Result]:
    """`map` in up to ``count`` workers, in order. With one, the jobs run in this process."""
    if (count := min(count, len(jobs))) <= 1:
        yield from map(work, jobs)
        return

    def call(job: Job) -> Result:
        with pool.worker() as worker:
            try:
                return worker.call(partial(work, job))
            except WorkerLost as error:
                raise RogeoError(f"{error}; pass --jobs 1") from error

    with ThreadPoolExecutor(count) as threads, closing(Pool()) as pool:
        pool.fork_if_allowed(count)
        yield from threads.map(call, jobs)
