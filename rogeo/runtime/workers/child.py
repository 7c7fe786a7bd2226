"""What runs inside a worker: its setting up, and its messages to the parent."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

import psutil

# The parent never writes to the pipe, so `read` returns only when the parent has died. This is a
# process and not a thread, which could not act while a method held the GIL.
_WATCHDOG = 'read _; rm -f "$0"; kill -s KILL 0'
# Without this, a new Python would import a user's `random.py` from the current folder.
SAFE_PATH = "PYTHONSAFEPATH"

_parent: Connection


def set_up(parent: Connection, log: str, search_path: list[str]) -> None:
    """Print into ``log``, end when the parent does, and tell it this process's id."""
    global _parent
    _parent = parent
    _print_into(log)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent alone.
    if sys.platform == "win32":
        threading.Thread(target=_end_with_parent, daemon=True).start()
    else:
        os.setsid()  # Whatever a method starts joins this process group, and is killed with it.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        subprocess.Popen(["/bin/sh", "-c", _WATCHDOG, log], stdin=parent.fileno())
        faulthandler.register(signal.SIGUSR1, all_threads=True)

    # A method should find Python as it is in any script.
    sys.path[:] = search_path
    del os.environ[SAFE_PATH]
    multiprocessing.set_start_method(None, force=True)
    parent.send(os.getpid())


def load(module: str) -> None:
    """Import a module and its libraries, which make many objects and almost no garbage."""
    gc.disable()
    import_module(module)
    gc.freeze()
    gc.enable()


def restart_clock() -> None:
    """Give the call that is under way its whole timeout again."""
    _parent.send(None)


def _print_into(log: str) -> None:
    """Send the output of Python and of C code to the log, and leave nothing to read."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace")
    faulthandler.enable()


def _end_with_parent() -> None:
    with suppress(EOFError, OSError):
        _parent.recv()
    this = psutil.Process()
    for process in [*this.children(recursive=True), this]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
