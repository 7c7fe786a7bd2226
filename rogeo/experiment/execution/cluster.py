"""Folds on a Dask cluster. Tasks carry their data and return records, so no files are shared."""

import logging
import os
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.execution.requests import Request, TrialBuild, WorkerSettings, new_pool
from rogeo.experiment.execution.workplace import Finished, LocalCores, as_finished
from rogeo.experiment.plan import Step
from rogeo.experiment.task import Record
from rogeo.runtime.workers.pool import Pool

CONNECT_SECONDS = 5
# A run ends after this long with no answer from the scheduler, or no worker that works.
SILENT_SECONDS = 30
# Dask sets these for its workers. The first slows every fit, so a fold gets the run's own values.
_SET_BY_DASK = ("MALLOC_TRIM_THRESHOLD_", "PYTHONHASHSEED")

_pools: dict[str, Pool] = {}  # On a Dask worker, this holds the pool of each run.
_lock = threading.Lock()


@dataclass(frozen=True)
class _Remote:
    """What a run sends to a Dask worker. Each run starts new processes, which see any edits."""

    name: str
    settings: WorkerSettings
    variables: dict[str, str] = field(
        default_factory=lambda: {k: v for k, v in os.environ.items() if k in _SET_BY_DASK}
    )

    def call(self, request: Request) -> Record:
        with _lock:
            if self.name not in _pools:
                for other in _pools.values():  # A run that was killed leaves its workers behind.
                    other.close_idle()
                for name in _SET_BY_DASK:  # They took effect when this process started.
                    os.environ.pop(name, None)
                _pools[self.name] = new_pool(self.variables)
            pool = _pools[self.name]
        return self.settings.ask(pool, request)

    def close(self) -> None:
        pool = _pools.pop(self.name, None)
        if pool:
            pool.close()


class Cluster:
    """A `Workplace` whose folds run on the workers of a Dask scheduler."""

    def __init__(self, address: str, settings: WorkerSettings) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise RogeoError(
                "--scheduler needs Dask; install rogeo with its `dask` extra"
            ) from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", message="Sending large graph")
        self._address = address
        self._remote = _Remote(uuid.uuid4().hex, settings)
        self._here = LocalCores(settings, jobs=1)
        connect = partial(Client, address, timeout=CONNECT_SECONDS, set_as_default=False)
        try:
            self._client = _within(SILENT_SECONDS, connect)
        except (OSError, ValueError) as error:
            raise RogeoError(
                f"cannot reach a Dask scheduler at {address}; check the address and that "
                "`dask scheduler` is running"
            ) from error
        self._last_seen = time.monotonic()

    def build_here(self, request: TrialBuild) -> Record:
        return self._here.build_here(request)

    def build_elsewhere(self, request: TrialBuild) -> dict[str, Record]:
        workers = self._workers()
        while not workers:
            time.sleep(0.5)
            workers = self._workers()
        futures = {
            address: self._client.get_executor(pure=False, workers=[address]).submit(
                self._remote.call, request
            )
            for address in workers
        }
        while any(not futures[address].done() for address in self._workers() if address in futures):
            time.sleep(0.1)
        return {address: self._record(f) for address, f in futures.items() if f.done()}

    def run(self, steps: Sequence[Step]) -> Finished:
        window = max(32, 4 * sum(self._workers().values()))
        submit = partial(self._client.get_executor(pure=False).submit, self._remote.call)
        try:
            for step, future in as_finished(submit, steps, window, self._workers):
                self._last_seen = time.monotonic()
                yield step, self._record(future)
        except Exception as error:
            if self._client.status == "running":
                raise
            raise self._lost() from error

    def close(self) -> None:
        self._here.close()
        for tidy in (partial(self._client.run, self._remote.close), self._client.close):
            # The scheduler may be gone, and the results are already safe.
            with suppress(Exception):
                _within(CONNECT_SECONDS, tidy)

    def _record(self, future: Future[Record]) -> Record:
        if future.cancelled():
            raise self._lost()
        error = future.exception()
        if error:
            return {"error": f"{type(error).__name__}: {one_line(error)[:500]}", "traceback": ""}
        return future.result()

    def _workers(self) -> dict[str, int]:
        """The number of threads of each worker that is not paused.

        It raises if the folds have long had no such worker. Dask pauses a worker that is short of
        memory, and may leave its folds with it for ever.
        """

        def ask() -> tuple[dict[str, int], set[str]]:
            holders = {address for address, keys in self._client.processing().items() if keys}
            return self._client.sync(self._client.scheduler.ncores_running), holders

        try:
            workers, holders = _within(SILENT_SECONDS, ask)
        except Exception as error:  # A closed client has several ways to say so.
            raise self._lost() from error
        if workers and (not holders or holders & workers.keys()):
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > SILENT_SECONDS:
            raise RogeoError(
                f"the scheduler at {self._address} has had no worker for {SILENT_SECONDS} s, or "
                "the folds lie with one that is paused for memory; start `dask worker "
                f"{self._address}` and run again (finished folds are kept)"
            )
        return workers

    def _lost(self) -> RogeoError:
        return RogeoError(
            f"the scheduler at {self._address} has stopped answering; run again when it is back "
            "(finished folds are kept)"
        )


def _within(seconds: float, call: Callable[[], Any]) -> Any:
    """Call with a time limit, since Dask waits for ever on a scheduler that has frozen."""
    outcome: Future[Any] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome.result(seconds)
