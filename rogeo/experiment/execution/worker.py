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
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import IO, Any, NoReturn

import psutil
from joblib import parallel_config
from threadpoolctl import ThreadpoolController

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.execution.footprint import Recorder, own_footprint
from rogeo.experiment.execution.forking import forget_outside_modules
from rogeo.experiment.methods import Method, check_method
from rogeo.experiment.task import Record, Task, prepare, run_task
from rogeo.runtime.progress import silenced
from rogeo.tables.labels import Labels

# What a worker may send in place of a record.
RESTART_CLOCK, NEEDS_INTERPRETER = "restart the clock", "start a new interpreter"


@dataclass(frozen=True)
class TrialBuild:
    """A request to build a method without fitting it, which finds mistakes in its settings."""

    method: Method
    label_sets: list[Labels]


Request = Task | TrialBuild


def serve_standard_streams(module_folders: list[str]) -> None:
    """Serve in a new interpreter, whose standard input and output are the pipes."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints goes to the log
    serve(module_folders, *pipes, is_fork=False)


def serve(
    module_folders: list[str], requests: IO[bytes], answers: IO[bytes], is_fork: bool = True
) -> None:
    """Answer requests until the pipe closes."""
    faulthandler.enable()
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, all_threads=True)
    waiting: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    own_footprint()  # now, in case it is edited later

    def send(message: Any) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    def ask_for_interpreter() -> NoReturn:
        send(NEEDS_INTERPRETER)
        while True:  # until the supervisor ends this process
            signal.pause()

    recorder = None
    while True:
        request = waiting.get()
        if request.method.outside_code and recorder is None:
            if is_fork:
                forget_outside_modules(ask_for_interpreter)
            sys.path[:0] = module_folders
            recorder = Recorder()
        record = _guarded_answer(request, lambda: send(RESTART_CLOCK))
        send(record | {"footprint": recorder.footprint() if recorder else own_footprint()})


def kill_tree(process: psutil.Process) -> None:
    for member in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()


def _listen(requests: IO[bytes], waiting: SimpleQueue[Request]) -> None:
    """Queue the requests. The pipe closes when the run ends, even if it is killed outright."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        kill_tree(psutil.Process())


def _guarded_answer(request: Request, restart_clock: Callable[[], None]) -> Record:
    try:
        if isinstance(request, TrialBuild):
            check_method(request.method, request.label_sets)
            return {}
        with silenced(), parallel_config(backend="sequential"):
            return _measure(request, restart_clock)
    except BaseException as error:  # a method may raise anything, SystemExit included
        name = "" if isinstance(error, RogeoError) else f"{type(error).__name__}: "
        return {"error": name + one_line(error)[:500], "traceback": traceback.format_exc()}


def _measure(task: Task, restart_clock: Callable[[], None]) -> Record:
    prepare(task)
    for pool in _thread_pools().lib_controllers:
        if pool.num_threads != 1:  # in a fork, any setting at all starts OpenBLAS's threads
            pool.set_num_threads(1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        restart_clock()
        record = run_task(task, restart_clock)
    return record | {"warning": one_line(caught[0].message)[:200] if caught else None}


@cache
def _thread_pools() -> ThreadpoolController:
    """The libraries' thread pools. One that loads later obeys the worker's environment."""
    return ThreadpoolController()
