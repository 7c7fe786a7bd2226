"""Run the folds in this process and in order, so that a debugger and `print` work in a method."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import invalidate_caches

import numpy as np
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from rogeo.errors import RogeoError, raised_by_method
from rogeo.experiment.execution.footprint import is_installed, is_standard
from rogeo.experiment.execution.requests import TrialBuild
from rogeo.experiment.execution.workplace import Finished
from rogeo.experiment.methods import check_method
from rogeo.experiment.plan import Step
from rogeo.experiment.storage.provenance import machine
from rogeo.experiment.task import Record, prepare, run_task
from rogeo.runtime.progress import silenced


class ThisProcess:
    """A `Workplace` that catches nothing: the first exception ends the run."""

    def build_here(self, request: TrialBuild) -> Record:
        """Answer as a worker does for a mistake in the config, but raise a method's own error."""
        try:
            check_method(request.method, request.label_sets)
        except RogeoError as error:
            cause = _first_cause(error)
            if isinstance(cause, RogeoError | ModuleNotFoundError):
                return {"error": str(error)}
            with raised_by_method("building a method"):
                raise cause from None
        return {}

    def build_elsewhere(self, request: TrialBuild) -> dict[str, Record]:
        return {}

    def run(self, steps: Sequence[Step]) -> Finished:
        for step in steps:
            place = ", ".join(f"{key} {value}" for key, value in step.place().items())
            with raised_by_method(f"fitting {place}"):
                prepare(step.task)
                # A worker has the same limits.
                with threadpool_limits(1), parallel_config(backend="sequential"):
                    record = run_task(step.task)
            yield step, record | {"footprint": {}, "machine": machine()}


@contextmanager
def borrowed_process(module_folder: str) -> Iterator[ThisProcess]:
    """Let the methods use this process, and then put back what a run changes in it."""
    path, modules = sys.path.copy(), set(sys.modules)
    writes_no_bytecode = sys.dont_write_bytecode
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    sys.path.insert(0, module_folder)
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        with silenced():  # A progress bar would draw over the debugger's prompt.
            yield ThisProcess()
    finally:
        sys.path[:] = path
        sys.dont_write_bytecode = writes_no_bytecode
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        for name in sys.modules.keys() - modules:
            if _is_users(name):  # The next run should read the file as it is then.
                del sys.modules[name]


def _is_users(module: str) -> bool:
    file = getattr(sys.modules[module], "__dict__", {}).get("__file__") or ""
    is_library = is_installed(file) or is_standard(file) or module.startswith("rogeo.")
    return file.endswith(".py") and not is_library


def _first_cause(error: BaseException) -> BaseException:
    """The error that rogeo's one-line messages were made from."""
    is_ours = isinstance(error, RogeoError)
    return _first_cause(error.__cause__) if is_ours and error.__cause__ else error
