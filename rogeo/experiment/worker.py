"""The process in which methods run. It answers each request from a pipe with a record."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import IO, Any

import psutil
from joblib import parallel_config
from threadpoolctl import ThreadpoolController

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.fold import Record, Task, prepare, run_fold
from rogeo.experiment.footprint import Recorder, own_footprint
from rogeo.experiment.methods import check_method
from rogeo.experiment.supervisor import RESTART_CLOCK, Check, kill_tree
from rogeo.runtime.progress import silenced


def serve(module_folders: list[str]) -> None:
    requests, answers = _take_pipes()
    waiting: SimpleQueue[Task | Check] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    own_footprint()  # now, in case it is edited later

    def send(message: Any) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    recorder = None
    while True:
        request = waiting.get()
        if request.method.outside_code and recorder is None:
            sys.path[:0] = module_folders
            recorder = Recorder()
        record = _answer(request, lambda: send(RESTART_CLOCK))
        send(record | {"footprint": recorder.footprint() if recorder else own_footprint()})


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep standard input and output to ourselves. What a method prints goes to the log."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, all_threads=True)
    return pipes


def _listen(requests: IO[bytes], waiting: SimpleQueue[Task | Check]) -> None:
    """The pipe closes when the run ends, even if it is killed outright."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        kill_tree(psutil.Process())


def _answer(request: Task | Check, restart_clock: Callable[[], None]) -> Record:
    try:
        if isinstance(request, Check):
            check_method(request.method, request.label_sets)
            return {}
        with silenced(), parallel_config(backend="sequential"):
            return _measure(request, restart_clock)
    except BaseException as error:  # a method may raise anything, SystemExit included
        name = "" if isinstance(error, RogeoError) else f"{type(error).__name__}: "
        return {"error": name + one_line(error)[:500], "traceback": traceback.format_exc()}


def _measure(task: Task, restart_clock: Callable[[], None]) -> Record:
    prepare(task)
    with _thread_pools().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        restart_clock()
        record = run_fold(task, restart_clock)
    return record | {"warning": one_line(caught[0].message)[:200] if caught else None}


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them is slow. One that loads later obeys the worker's environment."""
    return ThreadpoolController()
