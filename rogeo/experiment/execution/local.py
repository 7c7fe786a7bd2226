"""The interface of a place where folds run, and the usual one: this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Protocol

from rogeo.experiment.execution.supervisor import Supervisor
from rogeo.experiment.execution.worker import TrialBuild
from rogeo.experiment.plan import Step
from rogeo.experiment.task import Record, Task, prepare

Finished = Iterator[tuple[Step, Record]]


class Workplace(Protocol):
    def check(self, request: TrialBuild) -> dict[str, Record]:
        """Try a method on each other machine that would fit it. Return the answers by address."""

    def run(self, steps: Sequence[Step]) -> Finished:
        """Yield each step with its record, as they finish."""

    def close(self) -> None: ...


class LocalCores:
    def __init__(self, supervisor: Supervisor, jobs: int) -> None:
        self._supervisor, self._jobs = supervisor, jobs
        self._threads = ThreadPoolExecutor(jobs)

    def check(self, request: TrialBuild) -> dict[str, Record]:
        return {}

    def run(self, steps: Sequence[Step]) -> Finished:
        if steps:
            first = max(step.task.method.outside_code for step in steps)
            self._supervisor.start_interpreters(min(self._jobs, len(steps)), first)
        # Here, so that compiling happens once, is announced, and reaches every fork.
        kinds = {(step.dataset, step.method): step.task for step in steps}
        for task in kinds.values():
            if not task.method.outside_code:
                prepare(task)

        def submit(task: Task) -> Future[Record]:
            return self._threads.submit(self._supervisor.reserve(task))

        for step, future in as_finished(submit, steps, self._jobs):
            yield step, future.result()

    def close(self) -> None:
        self._supervisor.close()
        self._threads.shutdown()
        self._supervisor.close_idle()


def as_finished(
    submit: Callable[[Task], Future[Record]],
    steps: Sequence[Step],
    window: int,
    when_idle: Callable[[], object] = lambda: None,
) -> Iterator[tuple[Step, Future[Record]]]:
    """Yield the steps as they end. Only ``window`` are out at a time, as each carries its data."""
    # Methods with the same code share a worker, and the last to be checked still has one.
    queue = iter(sorted(steps, key=lambda step: step.task.method.outside_code, reverse=True))
    running = {submit(step.task): step for step in islice(queue, window)}
    while running:
        finished, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
        if not finished:
            when_idle()
        running |= {submit(step.task): step for step in islice(queue, len(finished))}
        yield from ((running.pop(future), future) for future in finished)
