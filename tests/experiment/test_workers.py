"""A run leaves its caller alone, and keeps each method's code from the others."""

import sys
from pathlib import Path

import pytest

import rogeo
from tests.support.processes import python

pytestmark = pytest.mark.system

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")

SMALL = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
NOTE_FORKS = """
import os, sys
os.register_at_fork(after_in_parent=lambda: print("forked", file=sys.stderr))
"""


def test_a_script_is_not_forked_and_keeps_its_modules_and_their_objects():
    Path("scratch.py").write_text(
        "import tempfile\n_folder = tempfile.TemporaryDirectory()\npath = _folder.name\n"
    )
    Path("script.py").write_text(f"""{NOTE_FORKS}
import rogeo, sklearn
from sklearn.dummy import DummyClassifier
from scratch import path

class Mine(DummyClassifier):
    def fit(self, X, y):
        assert not sklearn.get_config()["assume_finite"]
        return super().fit(X, y)

print("once")
modules = sys.modules.copy()
with sklearn.config_context(assume_finite=True):
    run = rogeo.run_experiment({SMALL} | dict(methods=dict(A=Mine(), B="oge")), jobs=1)
print(len(run.folds), os.path.isdir(path), modules.items() <= sys.modules.items())
""")
    ended = python("script.py")
    assert ended.stdout == "once\n4 True True\n"
    assert "forked" not in ended.stderr


def test_a_file_named_like_a_standard_module_is_not_run_from_the_current_folder():
    for name in ("random", "select", "joblib"):
        Path(f"{name}.py").write_text("open('ran', 'w')")
    Path("configs").mkdir()
    Path("configs/c.yaml").write_text(str(SMALL | {"methods": {"A": "oge"}}))
    python("-P", "-m", "rogeo", "run", "configs/c.yaml")
    assert not Path("ran").exists()


def test_a_run_leaves_the_callers_joblib_working():
    code = f"""
import joblib, numpy, rogeo
rogeo.run_experiment({SMALL} | dict(methods=dict(A="oge")), jobs=1)
large = numpy.ones(10**6)  # which joblib shares through a file
print(sum(joblib.Parallel(2)(joblib.delayed(len)(large) for _ in range(4))))
"""
    ended = python("-c", code)
    assert (ended.stdout, ended.stderr) == ("4000000\n", "")


def test_a_run_works_in_a_daemon_such_as_a_dask_worker():
    code = f"""
import multiprocessing, rogeo
def count_folds():
    return len(rogeo.run_experiment({SMALL} | dict(methods=dict(A="oge")), jobs=1).folds)
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(count_folds))
"""
    Path("script.py").write_text(code)
    assert python("script.py").stdout == "2\n"


@on_linux
def test_a_method_may_recurse_as_deep_as_the_stack_allows():
    Path("mine.py").write_text("""
import sys
from sklearn.dummy import DummyClassifier

def descend(depth):
    return depth and sum(map(descend, [depth - 1]))

class Deep(DummyClassifier):
    def fit(self, X, y):
        sys.setrecursionlimit(100_000)
        descend(15_000)
        return super().fit(X, y)
""")
    Path("c.yaml").write_text(str(SMALL | {"methods": {"A": "mine.Deep"}}))
    command = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_STACK, [resource.getrlimit(resource.RLIMIT_STACK)[1]] * 2)
os.execv(sys.executable, [sys.executable, "-m", "rogeo", "run", "c.yaml", "--jobs", "1"])
"""
    python("-c", command)
    assert len(rogeo.load_run("runs/c").folds) == 2


def test_one_methods_import_changes_no_other_method():
    Path("meddler.py").write_text("""
import rogeo
from sklearn.dummy import DummyClassifier
rogeo.OGEClassifier.fit = None
class Mine(DummyClassifier): pass
""")
    config = SMALL | {"methods": {"A": "meddler.Mine", "B": "oge"}}
    for jobs in (1, 2):
        run = rogeo.run_experiment(config, jobs=jobs)
        assert len(run.folds) == 4


def test_a_worker_has_one_thread_and_its_parent_keeps_its_own():
    code = """
from contextlib import closing
from threadpoolctl import threadpool_info
import sklearn.ensemble
from rogeo.runtime.workers.worker import Worker

with closing(Worker("sklearn.ensemble", {})) as worker:
    for pools in (worker.call(threadpool_info), threadpool_info()):
        print(*{pool["num_threads"] for pool in pools})
"""
    ended = python("-c", code, OPENBLAS_NUM_THREADS="2", OMP_NUM_THREADS="2")
    assert ended.stdout.split() == ["1", "2"]


def test_a_module_that_the_caller_imported_is_read_again_and_noted(run_yaml, monkeypatch):
    method = "from sklearn.dummy import DummyClassifier as Mine\n"
    Path("mine.py").write_text(method)
    monkeypatch.setitem(sys.modules, "mine", sys)  # This stands for an older state of the module.
    config = str(SMALL | {"methods": {"A": "mine.Mine"}})
    run_yaml(config)
    Path("mine.py").write_text(method + "# edited\n")
    assert "stored: mine.\n2 folds to fit" in run_yaml(config).err
