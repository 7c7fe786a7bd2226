"""Run a few long jobs of rogeo's own side by side, each in a process."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from rogeo.errors import RogeoError
from rogeo.runtime.progress import silenced

Job = TypeVar("Job")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # in a worker


def process_map(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_processes: int
) -> Iterator[Result]:
    """`map` in up to that many processes, in order. No process outlives it."""
    if (n_processes := min(n_processes, len(jobs))) <= 1:
        yield from map(work, jobs)
        return
    # A fork starts at once and shares the data. Elsewhere the system's libraries do not allow it.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(n_processes, context, _start, (work,)) as pool:
        try:
            with warnings.catch_warnings(action="ignore"):  # of Arrow's threads, which are idle
                results = pool.map(_call, jobs)
            yield from results
        except BrokenProcessPool as error:
            raise RogeoError("a worker was killed, perhaps for memory; pass --jobs 1") from error
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(job: Any) -> Any:
    with silenced():
        return _work(job)
