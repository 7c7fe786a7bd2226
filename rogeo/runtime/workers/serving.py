"""The loop of a worker: it reads calls from one pipe, and writes their outcomes to another."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from enum import Enum
from queue import SimpleQueue
from typing import IO, Any

import psutil

from rogeo.runtime.progress import silenced

Message = Enum("Message", "RETURNED RAISED RESTART_CLOCK")

_answers: IO[bytes]


def serve() -> None:
    """Answer calls until the parent closes the pipe. Anything printed goes to standard error."""
    global _answers
    calls, _answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace")
    faulthandler.enable()
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, all_threads=True)
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()
    while True:
        try:
            with silenced():
                _send(Message.RETURNED, pickle.loads(waiting.get())())
        except Exception as error:
            _send(Message.RAISED, error)


def restart_clock() -> None:
    """In a worker, give the call that is under way its whole timeout again."""
    _send(Message.RESTART_CLOCK, None)


def kill_tree(process: psutil.Process) -> None:
    for member in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()


def _send(kind: Message, value: Any) -> None:
    _answers.write(pickle.dumps((kind, value)))
    _answers.flush()


def _listen(calls: IO[bytes], waiting: SimpleQueue[bytes]) -> None:
    """Queue the calls. The pipe closes when the parent ends, even if it is killed outright."""
    try:
        while True:
            waiting.put(pickle.load(calls))
    finally:
        kill_tree(psutil.Process())
