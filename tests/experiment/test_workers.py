"""A run leaves its caller alone, and a fork of the command gives what a new interpreter does."""

import sys
from pathlib import Path

import pytest

import rogeo
from rogeo.runtime import workers
from tests.support.processes import python

pytestmark = pytest.mark.system

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")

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


@on_linux
def test_the_command_forks_only_for_its_own_methods():
    command = NOTE_FORKS + "from rogeo.__main__ import main; main()"
    for model, n_forks in (("oge", 2), ("tests.support.classifiers.Slow", 0)):
        Path("c.yaml").write_text(str(SMALL | {"methods": {"A": model}}))
        ended = python("-c", command, "run", "c.yaml", "--jobs", "2")
        assert ended.stderr.count("forked") == n_forks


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


@on_linux
def test_forks_and_new_interpreters_give_the_same_records(monkeypatch):
    methods = {"OGE": "oge", "ROGE": "roge", "Other": "sklearn.linear_model.LogisticRegression"}
    found = []
    for may_fork in (True, False):
        monkeypatch.setattr(workers, "may_fork", may_fork)
        run = rogeo.run_experiment(SMALL | {"methods": methods}, jobs=2)
        found.append(run.folds[["accuracy", "lam", "nodes"]])
    assert len(found[0]) == 6
    assert found[0].equals(found[1])


@pytest.mark.parametrize("may_fork", [True, False])
def test_a_worker_has_one_thread_and_its_parent_keeps_its_own(may_fork):
    code = f"""
import sklearn.ensemble
from threadpoolctl import threadpool_info
from rogeo.runtime import workers
from rogeo.runtime.workers.pool import worker_map

workers.may_fork = {may_fork}
job = "__import__('sklearn.ensemble') and __import__('threadpoolctl').threadpool_info()"
for pools in (*worker_map(eval, [job, job], 2), threadpool_info()):
    print(*{{pool["num_threads"] for pool in pools}})
"""
    ended = python("-c", code, OPENBLAS_NUM_THREADS="2", OMP_NUM_THREADS="2")
    assert ended.stdout.split() == ["1", "1", "2"]


def test_a_module_that_the_caller_imported_is_read_again_and_noted(run_yaml, monkeypatch):
    method = "from sklearn.dummy import DummyClassifier as Mine\n"
    Path("mine.py").write_text(method)
    monkeypatch.setitem(sys.modules, "mine", sys)  # This stands for an older state of the module.
    config = str(SMALL | {"methods": {"A": "mine.Mine"}})
    run_yaml(config)
    Path("mine.py").write_text(method + "# edited\n")
    assert "stored: mine.\n2 folds to fit" in run_yaml(config).err
