"""Run each fold in another process, so that no method can end, hang or print into the run."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from rogeo.experiment.fold import Record, Task
from rogeo.experiment.methods import Method
from rogeo.experiment.provenance import machine
from rogeo.runtime.threads import THREAD_VARIABLES
from rogeo.tables.labels import Labels

RESTART_CLOCK = "restart the clock"
_SECONDS_TO_PREPARE = 120  # on top of a timeout, for imports and compilation
_LOG_BYTES = 8000
# Imports make many objects and little garbage, so collecting it would only slow the start.
_PROGRAM = """import gc, sys
gc.disable()
from rogeo.experiment.worker import serve
gc.freeze()
gc.enable()
serve(sys.argv[1:])"""
_ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")


@dataclass(frozen=True)
class Check:
    """A request to build a method without fitting it."""

    method: Method
    label_sets: list[Labels]


class Supervisor:
    """Holds one worker for each thread that calls it at once.

    A worker serves only methods with the same outside code, so what it has loaded is theirs.
    """

    def __init__(self, module_folders: list[str], timeout: float | None) -> None:
        self._module_folders, self._timeout = module_folders, timeout
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def call(self, request: Task | Check) -> Record:
        """The record, or ``{"error": cause, "traceback": text}``."""
        worker = self._take(request.method.outside_code)
        record = worker.ask(request, self._timeout)
        with self._lock:
            self._busy.discard(worker)
            self._idle.append(worker)
        return record | {"machine": machine()}

    def start_workers(self, count: int, outside_code: tuple[str, ...]) -> None:
        """Ahead of the first calls, so that they load while this process does other work."""
        workers = [self._take(outside_code) for _ in range(count)]
        with self._lock:
            self._busy.difference_update(workers)
            self._idle += workers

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
                worker = _Worker(outside_code, self._module_folders)
            self._busy.add(worker)
            return worker


class _Worker:
    def __init__(self, outside_code: tuple[str, ...], module_folders: list[str]) -> None:
        self.outside_code = outside_code
        self._log = tempfile.TemporaryFile("ab+")  # noqa: SIM115 (it lasts as long as the process)
        search_path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _PROGRAM, *module_folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": search_path},
            start_new_session=True,  # so Ctrl-C reaches only the run, which ends its workers
        )
        self._messages: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, request: Task | Check, timeout: float | None) -> Record:
        assert self._process.stdin
        self._log.truncate(0)
        with suppress(OSError):  # it has died, which the loop reports
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
        allowed = timeout or float("inf")
        deadline = time.monotonic() + allowed + _SECONDS_TO_PREPARE
        while time.monotonic() < deadline:
            try:
                message = self._messages.get(timeout=0.1)
            except Empty:
                if not self.is_alive():
                    return self._failure(_ending(self._process.returncode))
                continue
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

    def close(self) -> None:
        assert self._process.stdin
        self.kill()
        self._log.close()
        with suppress(OSError):
            self._process.stdin.close()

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
        text = self._log.read().decode(errors="replace")
        return f"\nThe worker's last output:\n{text}" if text else ""


def _ending(status: int) -> str:
    if status >= 0:
        return f"the worker process died with exit status {status}"
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"the worker process died ({signal.strsignal(-status)}){hint}"


def kill_tree(process: psutil.Process) -> None:
    for member in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
