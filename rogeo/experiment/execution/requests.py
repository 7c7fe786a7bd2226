"""Run a method in a worker process, so that it cannot end, hang or print into the run."""

import sys
import traceback
import warnings
from dataclasses import dataclass
from functools import cache, partial

from joblib import parallel_config
from threadpoolctl import ThreadpoolController

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.execution.footprint import Recorder, own_footprint
from rogeo.experiment.methods import Method, check_method
from rogeo.experiment.storage.provenance import machine
from rogeo.experiment.task import Record, Task, prepare, run_task
from rogeo.runtime.workers.child import restart_clock
from rogeo.runtime.workers.pool import Pool
from rogeo.runtime.workers.worker import WorkerLost
from rogeo.tables.labels import Labels


@dataclass(frozen=True)
class TrialBuild:
    """A request to build a method without fitting it, which finds mistakes in its settings."""

    method: Method
    label_sets: list[Labels]


Request = Task | TrialBuild


def new_pool(environment: dict[str, str] | None = None) -> Pool:
    """A pool whose workers load this module, and with it all that a request needs."""
    return Pool(__name__, environment)


@dataclass(frozen=True)
class WorkerSettings:
    """Where a run's workers find the user's modules, and how long each fit may take."""

    module_folder: str
    timeout: float | None

    def ask(self, pool: Pool, request: Request) -> Record:
        """Have a worker answer: with a record, or ``{"error": cause, "traceback": text}``.

        Methods with different outside code never share a worker, so what it has loaded is theirs.
        """
        with pool.worker(request.method.outside_code) as worker:
            try:
                record = worker.call(partial(_answer, request, self.module_folder), self.timeout)
            except WorkerLost as error:
                record = {"error": str(error), "traceback": ""}
            printed = worker.printed() if "error" in record else ""
            if printed:
                record["traceback"] += f"\nThe worker's last output:\n{printed}"
        return record | {"machine": machine()}


def _answer(request: Request, module_folder: str) -> Record:
    """In the worker, answer a request and add the footprint of the code that has run."""
    own = own_footprint()  # This is taken before the fit, in case a file is edited during it.
    recorder = _recorder(module_folder) if request.method.outside_code else None
    record: Record = {}
    try:
        if isinstance(request, TrialBuild):
            check_method(request.method, request.label_sets)
        else:
            record = _measure(request)
    except BaseException as error:  # A method may raise anything, even SystemExit.
        name = "" if isinstance(error, RogeoError) else f"{type(error).__name__}: "
        trace = traceback.format_exc().encode(errors="backslashreplace").decode()
        record = {"error": name + one_line(error)[:500], "traceback": trace}
    return record | {"footprint": recorder.footprint() if recorder else own}


@cache
def _recorder(module_folder: str) -> Recorder:
    """Once in each worker, make the user's modules importable and start noting what is loaded."""
    sys.path.insert(0, module_folder)
    return Recorder()


def _measure(task: Task) -> Record:
    with parallel_config(backend="sequential"):
        prepare(task)
        for pool in _thread_pools().lib_controllers:
            if pool.num_threads != 1:  # An earlier fold's method may have raised the number.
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
