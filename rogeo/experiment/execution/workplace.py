"""The interface of a place where folds run, and the usual one: this machine's cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, Protocol

from rogeo.experiment.execution.requests import TrialBuild, WorkerSettings, new_pool
from rogeo.experiment.plan import Step
from rogeo.experiment.task import Record, Task, prepare
from rogeo.runtime.workers.pool import OWN_CODE

Finished = Iterator[tuple[Step, Record]]


class Workplace(Protocol):
    def build_here(self, request: TrialBuild) -> Record:
        """Try a method that has outside code on this machine."""

    def build_elsewhere(self, request: TrialBuild) -> dict[str, Record]:
        """Try a method on each other machine that would fit it. Return the answers by address."""

    def run(self, steps: Sequence[Step]) -> Finished:
        """Yield each step with its record, as they finish."""


class LocalCores:
    """A `Workplace` whose folds run in up to ``jobs`` processes on this machine."""

    def __init__(self, settings: WorkerSettings, jobs: int, planned: Sequence[Step] = ()) -> None:
        self._jobs = jobs
        self._planned = planned
        self._pool = new_pool()
        self._ask = partial(settings.ask, self._pool)
        self._threads = ThreadPoolExecutor(jobs)
        self._last_built: tuple[str, ...] = OWN_CODE

    def build_here(self, request: TrialBuild) -> Record:
        if self._last_built == OWN_CODE:  # The wait for a first worker serves the folds too.
            self._get_ready_for(self._planned)
        self._last_built = request.method.outside_code
        return self._ask(request)

    def build_elsewhere(self, request: TrialBuild) -> dict[str, Record]:
        return {}

    def run(self, steps: Sequence[Step]) -> Finished:
        self._get_ready_for(steps)
        submit = partial(self._threads.submit, self._ask)
        for step, future in as_finished(submit, steps, self._jobs, loaded_code=self._last_built):
            yield step, future.result()

    def _get_ready_for(self, steps: Sequence[Step]) -> None:
        """Start the workers, and meanwhile compile here, where it happens once and is announced."""
        self._pool.start(min(self._jobs, len(steps)))
        one_of_each = {(step.dataset, step.method): step.task for step in steps}
        for task in one_of_each.values():
            if not task.method.outside_code:
                prepare(task)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()


def as_finished(
    submit: Callable[[Task], Future[Record]],
    steps: Sequence[Step],
    window: int,
    when_idle: Callable[[], object] = lambda: None,
    loaded_code: tuple[str, ...] = OWN_CODE,
) -> Iterator[tuple[Step, Future[Record]]]:
    """Yield the steps as they end. Only ``window`` are out at a time, as each carries its data.

    A step is followed by one with the same outside code, which can have the same worker. The first
    step has ``loaded_code``, for a worker that has that already.
    """
    waiting: dict[tuple[str, ...], deque[list[Step]]] = {}
    for relay in _relays(sorted(steps, key=_outside_code), window):
        waiting.setdefault(_outside_code(relay[0]), deque()).append(relay)
    running: dict[Future[Record], list[Step]] = {}

    def start_next(code: tuple[str, ...]) -> None:
        relays = waiting.get(code) or next(filter(None, waiting.values()), None)
        if relays:
            relay = relays.popleft()
            running[submit(relay[0].task)] = relay

    start_next(loaded_code)
    for _ in range(window - 1):
        start_next(OWN_CODE)
    while running:
        finished, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
        if not finished:
            when_idle()
        for future in finished:
            step, *rest = running.pop(future)
            if rest:
                running[submit(rest[0].task)] = rest
            else:
                start_next(_outside_code(step))
            yield step, future


def _outside_code(step: Step) -> tuple[str, ...]:
    return step.task.method.outside_code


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
