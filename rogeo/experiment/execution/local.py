"""The interface of a place where folds run, and the usual one: this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import Any, Protocol

from rogeo.experiment.execution.worker import TrialBuild, WorkerSettings
from rogeo.experiment.plan import Step
from rogeo.experiment.task import Record, Task, prepare
from rogeo.runtime.workers.pool import Pool

Finished = Iterator[tuple[Step, Record]]


class Workplace(Protocol):
    def check(self, request: TrialBuild) -> dict[str, Record]:
        """Try a method on each other machine that would fit it. Return the answers by address."""

    def run(self, steps: Sequence[Step]) -> Finished:
        """Yield each step with its record, as they finish."""

    def close(self) -> None: ...


class LocalCores:
    def __init__(self, pool: Pool, settings: WorkerSettings, jobs: int) -> None:
        self._pool, self._ask, self._jobs = pool, partial(settings.ask, pool), jobs
        self._threads = ThreadPoolExecutor(jobs)

    def check(self, request: TrialBuild) -> dict[str, Record]:
        return {}

    def run(self, steps: Sequence[Step]) -> Finished:
        own = [step for step in steps if not step.task.method.outside_code]
        # Compiling is done here and not in each worker, so that it happens once and is announced.
        for task in {(step.dataset, step.method): step.task for step in own}.values():
            prepare(task)
        self._pool.fork_if_allowed(min(self._jobs, len(own)))
        for step, future in as_finished(
            partial(self._threads.submit, self._ask), steps, self._jobs
        ):
            yield step, future.result()

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()


def as_finished(
    submit: Callable[[Task], Future[Record]],
    steps: Sequence[Step],
    window: int,
    when_idle: Callable[[], object] = lambda: None,
) -> Iterator[tuple[Step, Future[Record]]]:
    """Yield the steps as they end. Only ``window`` are out at a time, as each carries its data."""
    # Methods with the same code come together, so that they can share their workers.
    queue = iter(_relays(sorted(steps, key=lambda step: step.task.method.outside_code), window))
    running = {submit(relay[0].task): relay for relay in islice(queue, window)}
    while running:
        finished, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
        if not finished:
            when_idle()
        for future in finished:
            step, *rest = running.pop(future)
            if relay := rest or next(queue, []):
                running[submit(relay[0].task)] = relay
            yield step, future


def _relays(steps: list[Step], n_workers: int) -> list[list[Step]]:
    """Group the steps into lists, in which each starts when the one before it ends.

    On a shared machine, one core can be half as slow again as another for seconds on end. So a
    timed fold's OGE and ROGEs, whose times a report divides, follow each other into the worker
    that has just come free. That is left out if it would leave a worker idle.
    """
    relays: dict[Any, list[Step]] = {}
    for step in steps:
        is_paired = step.task.timed and step.task.method.model in ("oge", "roge")
        relays.setdefault(id(step.task.data) if is_paired else step.key, []).append(step)
    return list(relays.values()) if len(relays) >= n_workers else [[step] for step in steps]
