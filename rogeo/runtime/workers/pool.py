"""A pool that has one worker for each call under way, and keeps it for the next."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from rogeo.errors import RogeoError
from rogeo.runtime.workers.worker import Worker, WorkerLost

Job = TypeVar("Job")
Result = TypeVar("Result")

OWN_CODE = ()  # The purpose of a worker that has run only rogeo and its libraries.
_SECONDS_IN_A_WAIT = 0.02


class Pool:
    """Lends workers to threads.

    A worker that has run outside code is lent only for that purpose again. A new one takes seconds
    to start, so a thread takes whichever is first to be free: the new one, or one that fits.
    """

    def __init__(self, module: str, environment: dict[str, str] | None = None) -> None:
        """Each worker imports ``module`` as it starts, and has the variables in ``environment``."""
        self._new_worker = partial(Worker, module, environment or {})
        self._idle: dict[Worker, Hashable] = {}  # Each has its purpose.
        self._busy: set[Worker] = set()
        self._n_waiting = 0
        self._is_closed = False
        self._changed = threading.Condition()

    def start(self, count: int) -> None:
        """Start workers until there are ``count``, so that they start side by side."""
        with self._changed:
            for _ in range(count - len(self._idle) - len(self._busy)):
                self._idle[self._new_worker()] = OWN_CODE

    @contextmanager
    def worker(self, purpose: Hashable = OWN_CODE) -> Iterator[Worker]:
        with self._changed:
            self._n_waiting += 1
            try:
                worker = self._wait_for_worker(purpose)
            finally:
                self._n_waiting -= 1
            del self._idle[worker]
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._changed:
                self._busy.remove(worker)
                self._idle[worker] = purpose
                self._changed.notify_all()

    def close_idle(self) -> None:
        with self._changed:
            while self._idle:
                self._idle.popitem()[0].close()

    def close(self) -> None:
        """End every worker. A thread that has one, or waits for one, gets `WorkerLost`."""
        with self._changed:
            self._is_closed = True
            for worker in self._busy:
                worker.interrupt()
            self._changed.wait_for(lambda: not self._busy)
            self.close_idle()

    def _wait_for_worker(self, purpose: Hashable) -> Worker:
        while not self._is_closed:
            started = [worker for worker in self._idle if not worker.is_starting]
            for wanted in (purpose, OWN_CODE):
                for worker in started:
                    if self._idle[worker] == wanted and not worker.is_lost:
                        return worker
            n_starting = len(self._idle) - len(started)
            if n_starting < self._n_waiting:
                if started:  # Make room, so that the workers do not grow in number.
                    del self._idle[started[0]]
                    started[0].close()
                self._idle[self._new_worker()] = OWN_CODE
            self._changed.wait(_SECONDS_IN_A_WAIT)
        raise WorkerLost("the pool is closed")


def do_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], count: int, show: Callable[[int], None]
) -> list[Result]:
    """Do the jobs in ``count`` processes, of which this is one, and return the results in order.

    A worker takes a job only once it has started, so quick jobs never wait for one. ``show`` is
    given the number of jobs that are done.
    """
    waiting = deque(enumerate(jobs))
    results: dict[int, Result] = {}

    def unclaimed_jobs() -> Iterator[tuple[int, Job]]:
        while True:
            try:
                yield waiting.popleft()
            except IndexError:
                return

    def help_out() -> None:
        try:
            with pool.worker() as worker:
                for number, job in unclaimed_jobs():
                    results[number] = worker.call(partial(work, job))
        except WorkerLost as error:
            raise RogeoError(f"{error}; pass --jobs 1") from error
        finally:
            waiting.clear()  # After a fault, no further job is begun.

    with ThreadPoolExecutor(max(1, count)) as threads, closing(Pool(work.__module__)) as pool:
        helpers = [threads.submit(help_out) for _ in range(min(count, len(jobs)) - 1)]
        for number, job in unclaimed_jobs():
            results[number] = work(job)
            show(len(results))
        finished_helpers = as_completed(helpers)
        while len(results) < len(jobs):
            next(finished_helpers).result()
            show(len(results))
    return [results[number] for number in range(len(jobs))]
