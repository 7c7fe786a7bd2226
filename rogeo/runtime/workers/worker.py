"""One worker process, as its parent sees it: start it, give it a call, and stop it."""

import math
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from rogeo.runtime.threads import ONE_THREAD_ENVIRONMENT
from rogeo.runtime.workers import child
from rogeo.runtime.workers.child import SAFE_PATH

_SECONDS_TO_PREPARE = 120  # A call has this long for imports and compiling, besides its timeout.
_SECONDS_IN_A_WAIT = 0.1
_LOG_BYTES = 8000

_start_lock = threading.Lock()


class WorkerLost(Exception):
    """The worker died, or was stopped."""


class Worker:
    """A process with one thread for numerical work, whose printed output goes to a log."""

    def __init__(self, module: str, environment: dict[str, str]) -> None:
        """Start a worker that imports ``module``, without waiting for it."""
        with tempfile.NamedTemporaryFile(prefix="rogeo-", suffix=".log", delete=False) as log:
            self._log = Path(log.name)
        self._messages, self._childs_end = multiprocessing.Pipe()
        self._pid: int | None = None
        self._process: BaseProcess | None = None  # It stays None if it ends before we see it.
        self._is_stopped = False

        search_path = [os.path.abspath(folder) for folder in sys.path]
        own = {"PYTHONPATH": os.pathsep.join(search_path), SAFE_PATH: "1", "ROGEO_PROGRESS": "0"}
        with _start_lock, _safe_search_path():
            _allow_workers()
            self._executor = ProcessPoolExecutor(
                max_workers=1,
                initializer=child.set_up,
                initargs=(self._childs_end, str(self._log), search_path),
                env=environment | ONE_THREAD_ENVIRONMENT | own,
            )
            with _ctrl_c_held_back():
                self._loading = self._executor.submit(child.load, module)

    @property
    def is_starting(self) -> bool:
        return not self._loading.done()

    @property
    def is_lost(self) -> bool:
        # The status is 0 where loky has ended a process in order to replace it.
        return self._is_stopped or self._exit_status not in (None, 0)

    def call(self, job: Callable[[], Any], timeout: float | None = None) -> Any:
        """Return what ``job()`` returns in the worker, or raise what it raises there."""
        wait([self._loading])
        self._read_messages()
        self._log.write_bytes(b"")
        try:
            outcome = self._executor.submit(job)
            self._wait_for(outcome, timeout or math.inf)
            return outcome.result()
        except BrokenProcessPool:
            self._kill()
            raise WorkerLost(_cause_of_death(self._exit_status)) from None

    def printed(self) -> str:
        """The end of what the worker printed during the last call."""
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LOG_BYTES))
            return log.read().decode(errors="replace")

    def interrupt(self) -> None:
        """From another thread, make the call that is under way raise `WorkerLost`."""
        self._is_stopped = True

    def close(self) -> None:
        self._kill()
        self._messages.close()
        self._childs_end.close()
        with suppress(OSError):  # On Windows, a process that a method started may have it open.
            self._log.unlink()

    @property
    def _exit_status(self) -> int | None:
        return self._process.exitcode if self._process else None

    def _wait_for(self, outcome: Future[Any], timeout: float) -> None:
        # Only the waits are counted, and not the time of day, since Ctrl-Z may suspend this process
        # while the worker finishes.
        seconds_left = timeout + _SECONDS_TO_PREPARE
        while not wait([outcome], _SECONDS_IN_A_WAIT).done:
            has_restarted = self._read_messages()
            seconds_left = timeout if has_restarted else seconds_left - _SECONDS_IN_A_WAIT
            if self._is_stopped:
                self._kill()
                raise WorkerLost("the worker process was stopped")
            if seconds_left <= 0:
                self._log_where_stuck()
                self._kill()
                raise WorkerLost(f"it passed the timeout of {timeout:g} s and was stopped")
            if self._process is None or self._exit_status is not None:
                self._kill_group()  # loky sees a death only once the process's forks have ended.

    def _read_messages(self) -> bool:
        """Take note of a new process, and return whether the clock was restarted."""
        has_restarted = False
        while self._messages.poll():
            pid = self._messages.recv()
            if pid is None:
                has_restarted = True
            else:
                self._kill_group()  # This is the group of any process that the new one replaces.
                children = {process.pid: process for process in multiprocessing.active_children()}
                self._pid = pid
                self._process = children.get(pid)
        return has_restarted

    def _log_where_stuck(self) -> None:
        if sys.platform != "win32" and self._pid:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGUSR1)
            time.sleep(0.2)

    def _kill(self) -> None:
        self._is_stopped = True
        self._executor.shutdown(kill_workers=True)
        self._read_messages()
        self._kill_group()

    def _kill_group(self) -> None:
        """Kill what the process started, which loky cannot find once the process has died."""
        if sys.platform != "win32" and self._pid:
            with suppress(ProcessLookupError, PermissionError):  # Nothing is left of the group.
                os.killpg(self._pid, signal.SIGKILL)
            self._pid = None  # The number may later be another process's.


def _allow_workers() -> None:
    # Python denies children to a daemon, such as a Dask worker, as they might outlive it. Ours end
    # with their parent.
    multiprocessing.current_process().daemon = False
    # loky replaces a process whose memory has grown much, and warns of it. No job is lost.
    warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while some jobs")


@contextmanager
def _safe_search_path() -> Iterator[None]:
    """Set the variable for the helper processes that loky starts beside its first worker."""
    with ExitStack() as restore:
        if SAFE_PATH not in os.environ:
            os.environ[SAFE_PATH] = "1"
            restore.callback(os.environ.pop, SAFE_PATH)
        yield


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Block SIGINT, which a new process inherits. It would print a traceback while it starts."""
    with ExitStack() as restore:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Its own start would unblock the signal.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _cause_of_death(status: int | None) -> str:
    if status is None:
        return "the worker process died"
    if status >= 0:
        return f"the worker process died with exit status {status}"
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"the worker process died ({signal.strsignal(-status)}){hint}"
