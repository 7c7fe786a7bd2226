"""Run steps in this process, on local workers or on a Dask cluster, through one loop."""

import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice

import psutil
from joblib.externals.loky import ProcessPoolExecutor

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.fold import Record, run_fold
from rogeo.experiment.plan import Step

Results = Generator[tuple[Step, Record], None, None]

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30


def run_locally(steps: Sequence[Step], jobs: int) -> Results:
    if jobs == 1:
        yield from ((step, run_fold(step.task)) for step in steps)
        return
    queue = iter(steps)
    while True:
        with _local_pool(min(jobs, len(steps))) as pool:
            lost = yield from _drain(pool, queue, window=2 * jobs)
        if not lost:
            return
        # A dying worker takes the pool with it. Run each lost fold alone to find the culprit.
        for step in lost:
            with _local_pool(1) as pool:
                if (yield from _drain(pool, iter([step]), window=1)):
                    yield step, {"error": "the worker process died, perhaps for lack of memory"}


def run_on_cluster(steps: Sequence[Step], address: str) -> Results:
    """Each task carries its data and returns its record, so no file system is shared."""
    try:
        from distributed import Client
    except ImportError as error:
        raise RogeoError("--scheduler needs Dask; install rogeo with its `dask` extra") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", message="Sending large graph")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RogeoError(
            f"cannot reach a Dask scheduler at {address}; check the address and that "
            "`dask scheduler` is running"
        ) from error
    last_seen = time.monotonic()

    def check_cluster() -> None:
        nonlocal last_seen
        try:
            has_workers = client.status == "running" and client.nthreads()
        except OSError:
            has_workers = False
        if has_workers:
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKERLESS_SECONDS:
            raise RogeoError(
                f"the scheduler at {address} has had no worker for {WORKERLESS_SECONDS} s; start "
                f"`dask worker {address}` and run again (finished folds are kept)"
            )

    with client:
        window = max(32, 4 * sum(client.nthreads().values()))
        if (yield from _drain(client.get_executor(pure=False), iter(steps), window, check_cluster)):
            raise RogeoError(
                f"lost the scheduler at {address}; run again (finished folds are kept)"
            )


def _drain(
    executor: Executor,
    queue: Iterator[Step],
    window: int,
    when_idle: Callable[[], None] = lambda: None,
) -> Generator[tuple[Step, Record], None, list[Step]]:
    """Yield results as they finish. If the executor breaks, return the steps that it lost."""
    running: dict[Future[Record], Step] = {}
    lost: list[Step] = []
    while True:
        for step in islice(queue, 0 if lost else window - len(running)):
            try:
                running[executor.submit(run_fold, step.task)] = step
            except Exception:  # each executor has its own way to say that it is closed
                lost.append(step)
                break
        if not running:
            return lost
        finished, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
        if not finished:
            when_idle()
        for future in finished:
            step = running.pop(future)
            if future.cancelled() or isinstance(error := future.exception(), BrokenExecutor):
                lost.append(step)
            elif error:
                yield step, {"error": f"{type(error).__name__}: {one_line(error)[:500]}"}
            else:
                yield step, future.result()


@contextmanager
def _local_pool(jobs: int) -> Iterator[Executor]:
    # The pool replaces a worker whose memory has grown, between folds and with nothing lost.
    warnings.filterwarnings("ignore", message="A worker stopped while some jobs")
    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent, initargs=(os.getpid(),))
    try:
        # Workers inherit the ignored signal, so Ctrl-C reaches only this process, which ends them.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, handler)
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """End this worker when the run is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a replacement worker has not inherited this

    def watch() -> None:
        while os.getppid() == parent and psutil.pid_exists(parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
