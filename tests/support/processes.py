"""Real processes, for what cannot be shown inside the tests' own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]


@contextmanager
def started(module, *arguments, **options):
    """Run ``python -m module``, and leave neither it nor its children behind."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    command = [sys.executable, "-m", module, *map(str, arguments)]
    # A suite that is started in the background inherits SIGINT as ignored, and would pass that on.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, start_new_session=True, **options)
    signal.signal(signal.SIGINT, handler)
    with process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                    member.kill()


def python(*arguments, **environment):
    """Run a new interpreter to its end, which must be a success."""
    command, settings = [sys.executable, *arguments], os.environ | environment
    ended = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=200)
    assert ended.returncode == 0, ended.stderr
    return ended


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
