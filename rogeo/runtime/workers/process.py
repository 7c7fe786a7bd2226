"""One worker process, as its parent sees it: start it, give it a call, and stop it."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil
from threadpoolctl import threadpool_limits

from rogeo.runtime.threads import ONE_THREAD_ENVIRONMENT
from rogeo.runtime.workers.process_group import ProcessGroup
from rogeo.runtime.workers.serving import Message, kill_tree, serve

_SECONDS_TO_PREPARE = 120  # A call has this long for imports and compiling, besides its timeout.
_SECONDS_IN_A_WAIT = 0.1
_LOG_BYTES = 8000


class WorkerLost(Exception):
    """The worker died, or passed its timeout and was stopped."""


class Worker:
    """A process with one thread for numerical work, whose printed output goes to a log."""

    def __init__(self, environment: dict[str, str] | None = None, is_fork: bool = False) -> None:
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (it lasts with the process)
        self._process = _Fork(self._log) if is_fork else _new_interpreter(self._log, environment)
        self._group = ProcessGroup(self._process.pid)
        self._messages: SimpleQueue[tuple[Message, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def call(self, job: Callable[[], Any], timeout: float | None = None) -> Any:
        """Return what ``job()`` returns in the worker, or raise what it raises there."""
        assert self._process.stdin
        self._log.seek(0)  # The worker writes from this same offset.
        self._log.truncate()
        with suppress(OSError):  # If the worker has died, the loop below reports that.
            # The job is pickled twice, so that the worker's main thread imports its modules.
            pickle.dump(pickle.dumps(job), self._process.stdin)
            self._process.stdin.flush()
        allowed = timeout or float("inf")
        # Only the waits are counted, and not the time of day, since Ctrl-Z may suspend this process
        # while the worker finishes.
        seconds_left = allowed + _SECONDS_TO_PREPARE
        while seconds_left > 0:
            try:
                kind, value = self._messages.get(timeout=_SECONDS_IN_A_WAIT)
            except Empty:
                if (status := self._process.poll()) is not None:
                    self.kill()
                    raise WorkerLost(_ending(status)) from None
                seconds_left -= _SECONDS_IN_A_WAIT
                continue
            if kind == Message.RETURNED:
                return value
            if kind == Message.RAISED:
                raise value
            seconds_left = allowed
        if self.is_alive() and hasattr(signal, "SIGUSR1"):
            self._process.send_signal(signal.SIGUSR1)  # It then logs where it is stuck.
            time.sleep(0.2)
        self.kill()
        raise WorkerLost(f"it passed the timeout of {allowed:g} s and was stopped")

    def printed(self) -> str:
        """The end of what the worker printed during the last call."""
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_BYTES))
        return self._log.read().decode(errors="replace").replace("\0", "")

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

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(answers))


def _ending(status: int) -> str:
    if status >= 0:
        return f"the worker process died with exit status {status}"
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"the worker process died ({signal.strsignal(-status)}){hint}"


def _new_interpreter(log: IO[bytes], environment: dict[str, str] | None) -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-c", f"from {serve.__module__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env={**(environment or os.environ), **ONE_THREAD_ENVIRONMENT, "PYTHONPATH": search_path},
        # On Unix the first, and on Windows the second, keeps Ctrl-C for the parent alone.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


class _Fork(psutil.Process):
    """A copy of rogeo's own command on Linux, with the pipes and methods of `subprocess.Popen`."""

    def __init__(self, log: IO[bytes]) -> None:
        (its_input, our_output), (our_input, its_output) = os.pipe(), os.pipe()
        # Python warns of forking beside other threads, but ours only wait or draw a progress bar.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            if not (pid := os.fork()):
                try:
                    os.setsid()
                    for source, standard in ((log.fileno(), 2), (its_output, 1), (its_input, 0)):
                        os.dup2(source, standard)
                    os.closerange(3, 1 + max(map(int, os.listdir("/proc/self/fd"))))
                    serve()
                finally:
                    os._exit(1)
        super().__init__(pid)
        os.close(its_input)
        os.close(its_output)
        self.stdin, self.stdout = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")

    def poll(self) -> int | None:
        with suppress(psutil.TimeoutExpired):
            return self.wait(0) or 0  # The status is lost if SIGCHLD is ignored.
        return None
