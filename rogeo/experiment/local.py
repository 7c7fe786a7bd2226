"""Where folds run: the interface, and this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Protocol

from rogeo.experiment.fold import Record, Task, prepare
from rogeo.experiment.plan import Step
from rogeo.experiment.supervisor import Check, Supervisor

Finished = Iterator[tuple[Step, Record]]


class Workplace(Protocol):
    def check(self, request: Check) -> dict[str, Record]:
        """The answer of each other machine that would fit the method, by its address."""

    def run(self, steps: Sequence[Step]) -> Finished: ...

    def close(self) -> None: ...


class LocalCores:
    def __init__(self, supervisor: Supervisor, jobs: int) -> None:
        self._supervisor, self._jobs = supervisor, jobs
        self._threads = ThreadPoolExecutor(jobs)

    def check(self, request: Check) -> dict[str, Record]:
        return {}

    def run(self, steps: Sequence[Step]) -> Finished:
        if steps:
            first = steps[0].task.method.outside_code
            self._supervisor.start_workers(min(self._jobs, len(steps)), first)
        # Here, so that compiling happens once and where the user can be told of it.
        kinds = {(step.dataset, step.method): step.task for step in steps}
        for task in kinds.values():
            if not task.method.outside_code:
                prepare(task)
        for step, future in as_finished(
            self._threads, self._supervisor.call, steps, 2 * self._jobs
        ):
            yield step, future.result()

    def close(self) -> None:
        self._supervisor.close()
        self._threads.shutdown(cancel_futures=True)
        self._supervisor.close_idle()


def as_finished(
    executor: Executor,
    work: Callable[[Task], Record],
    steps: Sequence[Step],
    window: int,
    when_idle: Callable[[], object] = lambda: None,
) -> Iterator[tuple[Step, Future[Record]]]:
    """Only ``window`` tasks are out at a time, as each carries its data."""
    queue, running = iter(steps), dict[Future[Record], Step]()
    while True:
        for step in islice(queue, window - len(running)):
            running[executor.submit(work, step.task)] = step
        if not running:
            return
        finished, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
        if not finished:
            when_idle()
        yield from ((running.pop(future), future) for future in finished)
