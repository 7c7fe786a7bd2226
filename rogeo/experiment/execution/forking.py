"""Start a worker as a copy of this process, which takes milliseconds and not seconds.

A copy must give what a new interpreter would. So it forgets the modules that are not rogeo's own
libraries, reads the user's files again, and gives way to a new interpreter if its method needs
another library that this process has loaded, as few libraries survive a fork.
"""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, NoReturn

import numba
import psutil
from threadpoolctl import threadpool_limits

import rogeo
from rogeo.experiment.execution.footprint import is_installed, is_standard
from rogeo.runtime.threads import ONE_THREAD_ENVIRONMENT

Serve = Callable[[IO[bytes], IO[bytes]], None]  # takes the pipes of requests and of answers

_SAFE_TO_INHERIT = {
    *("__main__", "rogeo", "numpy", "scipy", "sklearn", "numba", "llvmlite", "pandas", "pyarrow"),
    *("joblib", "threadpoolctl", "cloudpickle", "narwhals", "dateutil", "psutil"),
}


def can_fork() -> bool:
    """Whether a copy of this process is safe, and has the code that is now on disk."""
    if sys.platform != "linux" or threading.active_count() > 1:  # as in a notebook
        return False
    with suppress(ValueError):  # which says that no parallel loop of Numba's has run
        numba.threading_layer()
        return False
    try:
        changes = (os.stat(file).st_ctime for file in _module_files().values())
        return max(changes) < rogeo._IMPORTED_AT
    except OSError:
        return False


class ForkedProcess(psutil.Process):
    """Runs ``serve`` in a copy of this process, and has the methods of `subprocess.Popen`."""

    def __init__(self, serve: Serve, log: IO[bytes]) -> None:
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()

        def fork() -> int:
            # Python warns of our own threads, which are all waiting.
            with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
                return os.fork() or _run_child(serve, their_input, their_output, log.fileno())

        # A new thread has none of the caller's settings, nor its OpenMP pool, which would hang.
        with ThreadPoolExecutor(1) as thread:
            super().__init__(thread.submit(fork).result())
        os.close(their_input)
        os.close(their_output)
        self.stdin, self.stdout = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")

    def poll(self) -> int | None:
        with suppress(psutil.TimeoutExpired):
            return self.wait(0) or 0  # the status is lost in a program that ignores SIGCHLD
        return None


def forget_outside_modules(give_up: Callable[[], NoReturn]) -> None:
    """In a copy: make the user's modules load again, and call ``give_up`` for a loaded library."""
    libraries, forgotten = set(), set()
    for name, file in _module_files().items():
        if (top := name.partition(".")[0]) not in _SAFE_TO_INHERIT and not is_standard(file):
            forgotten.add(name)
            if is_installed(file) or not file.endswith(".py"):
                libraries.add(top)
    for name in sorted(sys.modules):  # with the subfolders that have no __init__.py, and so no file
        if name in forgotten or name.rpartition(".")[0] in forgotten:
            forgotten.add(name)
            del sys.modules[name]

    class Guard:
        @staticmethod
        def find_spec(name: str, *_: Any) -> None:
            if name.partition(".")[0] in libraries:
                give_up()

    sys.meta_path.insert(0, Guard)


def _module_files() -> dict[str, str]:
    modules = sys.modules.copy().items()
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in modules}
    # The script itself travels to a worker as objects, so its file plays no part.
    return {name: f for name, f in files.items() if isinstance(f, str) and name != "__main__"}


def _run_child(serve: Serve, requests: int, answers: int, log: int) -> NoReturn:
    try:
        gc.freeze()  # collecting the parent's objects would copy their pages, and close its files
        os.setsid()  # so Ctrl-C reaches only the run, which ends its workers
        os.dup2(log, 1)
        os.dup2(log, 2)
        # Hold none of the parent's files and pipes. Their numbers stay taken, as objects own them.
        nothing = os.open(os.devnull, os.O_RDWR)
        for number in set(map(int, os.listdir("/proc/self/fd"))) - {1, 2, requests, answers}:
            os.dup2(nothing, number)
        sys.stdin = os.fdopen(nothing)
        sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace")
        for number in signal.valid_signals():
            if callable(signal.getsignal(number)):
                signal.signal(number, signal.SIG_DFL)
        os.environ.update(ONE_THREAD_ENVIRONMENT)
        serve(os.fdopen(requests, "rb"), os.fdopen(answers, "wb"))
    finally:
        os._exit(1)
