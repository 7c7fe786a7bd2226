"""Run each fold in another process, so that no method can end, hang or print into the run."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil

from rogeo.experiment.execution.forking import ForkedProcess, can_fork
from rogeo.experiment.execution.process_group import ProcessGroup
from rogeo.experiment.execution.worker import (
    NEEDS_INTERPRETER,
    RESTART_CLOCK,
    Request,
    kill_tree,
    serve,
)
from rogeo.experiment.storage.provenance import machine
from rogeo.experiment.task import Record
from rogeo.runtime.threads import ONE_THREAD_ENVIRONMENT

_SECONDS_TO_PREPARE = 120  # on top of a timeout, for imports and compilation
_LOG_BYTES = 8000
# Imports make many objects and little garbage, so collecting it would only slow the start.
_PROGRAM = """import gc, sys
gc.disable()
from rogeo.experiment.execution.worker import serve_standard_streams
gc.freeze()
gc.enable()
serve_standard_streams(sys.argv[1:])"""


class Supervisor:
    """Keeps one worker process for each request that is under way.

    A worker serves only methods with the same outside code, so what it has loaded is theirs.
    """

    def __init__(
        self,
        module_folders: list[str],
        timeout: float | None,
        environment: dict[str, str] | None = None,
    ) -> None:
        """``environment`` is the workers', where it is not this process's own."""
        self._module_folders, self._timeout, self._environment = (
            module_folders,
            timeout,
            environment,
        )
        self._can_fork = environment is None and can_fork()
        self._needs_interpreter: set[tuple[str, ...]] = set()  # outside code that a fork refused
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def call(self, request: Request) -> Record:
        """Have a worker answer: with a record, or ``{"error": cause, "traceback": text}``."""
        return self.reserve(request)()

    def reserve(self, request: Request) -> Callable[[], Record]:
        """Take a worker now, and return the rest of `call` for another thread to wait on.

        Workers are thus forked while the main thread waits, and never while it holds a lock, as it
        does during an import.
        """
        return partial(self._ask, self._take(request.method.outside_code), request)

    def start_interpreters(self, count: int, outside_code: tuple[str, ...]) -> None:
        """Start slow workers early, so that they load while this process does other work."""
        if not self._forks_for(outside_code):
            for worker in [self._take(outside_code) for _ in range(count)]:
                self._release(worker)

    def close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
        self.close_idle()

    def _ask(self, worker: "_Worker", request: Request) -> Record:
        record = worker.ask(request, self._timeout)
        self._release(worker)
        if record is None:
            self._needs_interpreter.add(worker.outside_code)
            return self.call(request)
        return record | {"machine": machine()}

    def _forks_for(self, outside_code: tuple[str, ...]) -> bool:
        return self._can_fork and outside_code not in self._needs_interpreter

    def _take(self, outside_code: tuple[str, ...]) -> "_Worker":
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the run has ended")
            fitting = [w for w in self._idle if w.outside_code == outside_code and w.is_alive()]
            if fitting:
                self._idle.remove(worker := fitting[0])
            else:
                if self._idle:
                    self._idle.pop().close()
                is_fork = self._forks_for(outside_code)
                worker = _Worker(outside_code, self._module_folders, is_fork, self._environment)
            self._busy.add(worker)
            return worker

    def _release(self, worker: "_Worker") -> None:
        with self._lock:
            self._busy.discard(worker)
            self._idle.append(worker)


class _Worker:
    """One worker process, with its pipes and its log."""

    def __init__(
        self,
        outside_code: tuple[str, ...],
        folders: list[str],
        is_fork: bool,
        environment: dict[str, str] | None,
    ) -> None:
        self.outside_code = outside_code
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (it lasts with the process)
        self._process = (
            ForkedProcess(partial(serve, folders), self._log)
            if is_fork
            else _new_interpreter(folders, self._log, environment or dict(os.environ))
        )
        self._group = ProcessGroup(self._process.pid)
        self._messages: SimpleQueue[Any] = SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def ask(self, request: Request, timeout: float | None) -> Record | None:
        """Send a request and wait for its record, or for None from a fork that cannot serve it."""
        assert self._process.stdin
        self._log.seek(0)  # the worker writes from this same offset
        self._log.truncate()
        with suppress(OSError):  # it has died, which the loop reports
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
        allowed = timeout or float("inf")
        deadline = time.monotonic() + allowed + _SECONDS_TO_PREPARE
        while time.monotonic() < deadline:
            try:
                message = self._messages.get(timeout=0.1)
            except Empty:
                if (status := self._process.poll()) is not None:
                    return self._failure(_ending(status))
                continue
            if message == NEEDS_INTERPRETER:
                self.kill()
                return None
            if message != RESTART_CLOCK:
                if "error" in message:
                    message["traceback"] += self._printed()
                return message
            deadline = time.monotonic() + allowed
        return self._failure(f"it passed the timeout of {allowed:g} s and was stopped")

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        if self.is_alive():
            with suppress(psutil.Error):
                kill_tree(psutil.Process(self._process.pid))
            self._process.wait()
        self._group.kill()

    def close(self) -> None:
        assert self._process.stdin
        self.kill()
        self._log.close()
        with suppress(OSError):
            self._process.stdin.close()
        self._listener.join(1)  # or the next run would see a thread, and not fork

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(answers))

    def _failure(self, cause: str) -> Record:
        if self.is_alive() and hasattr(signal, "SIGUSR1"):
            self._process.send_signal(signal.SIGUSR1)  # it then logs where it is stuck
            time.sleep(0.2)
        self.kill()
        return {"error": cause, "traceback": self._printed()}

    def _printed(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_BYTES))
        text = self._log.read().decode(errors="replace").replace("\0", "")
        return f"\nThe worker's last output:\n{text}" if text else ""


def _ending(status: int) -> str:
    if status >= 0:
        return f"the worker process died with exit status {status}"
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"the worker process died ({signal.strsignal(-status)}){hint}"


def _new_interpreter(
    module_folders: list[str], log: IO[bytes], environment: dict[str, str]
) -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-c", _PROGRAM, *module_folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=environment | ONE_THREAD_ENVIRONMENT | {"PYTHONPATH": search_path},
        start_new_session=True,  # so Ctrl-C reaches only the run, which ends its workers
    )
