"""A worker that is a copy of the run's process must give what a new interpreter would."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import sklearn

import rogeo
from rogeo.experiment.execution import forking

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")


FORK, INTERPRETER = 1, 2
WITNESS = f"""
import sys, sklearn
from sklearn.dummy import DummyClassifier

class Witness(DummyClassifier):
    def fit(self, X, y):
        self.lam_ = {FORK} if "rogeo.experiment.execution.runner" in sys.modules else {INTERPRETER}
        assert not sklearn.get_config()["assume_finite"]
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def as_if_just_imported(monkeypatch):
    """Or a file that was saved while the suite ran would stop the forking."""
    monkeypatch.setattr(rogeo, "_IMPORTED_AT", time.time())


def run(methods, **options):
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "methods": methods}
    return rogeo.run_experiment(config | {"timed_folds": 0}, jobs=2, **options)


def write_witness(first_line=""):
    Path("mine.py").write_text(f"{first_line}\n{WITNESS}")


def python(code, **environment):
    ended = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_workers_are_forks_that_have_none_of_the_callers_settings():
    write_witness()
    with sklearn.config_context(assume_finite=True):
        assert run({"A": "mine.Witness"}).folds["lam"].tolist() == [FORK, FORK]


@pytest.mark.system
def test_a_library_that_the_caller_has_loaded_gets_a_new_interpreter():
    write_witness("import yaml")
    code = """
import rogeo
from rogeo.experiment.execution.forking import can_fork

config = dict(datasets=["hab"], cv=dict(folds=2, repeats=1), methods=dict(A="mine.Witness"))
print(can_fork(), set(rogeo.run_experiment(config, jobs=2).folds["lam"]))
"""
    assert python(code) == f"True {{{INTERPRETER:.1f}}}\n"


def test_a_process_with_another_thread_or_with_edited_code_is_not_forked(monkeypatch):
    assert forking.can_fork()
    thread = threading.Thread(target=(stop := threading.Event()).wait)
    thread.start()
    beside_a_thread = forking.can_fork()
    stop.set()
    thread.join()
    assert not beside_a_thread and forking.can_fork()
    time.sleep(0.05)  # a file's clock ticks more coarsely
    Path("edited.py").touch()
    monkeypatch.setitem(sys.modules, "edited", SimpleNamespace(__file__="edited.py"))
    assert not forking.can_fork()


@pytest.mark.system
def test_forks_and_new_interpreters_give_the_same_records():
    code = """
import threading, rogeo
from sklearn.linear_model import LogisticRegression
from rogeo.experiment.execution.forking import can_fork

methods = dict(OGE="oge", ROGE="roge", Object=LogisticRegression())
for _ in range(2):
    forks, run = can_fork(), rogeo.run_experiment(dict(datasets=["hab"], methods=methods), jobs=2)
    print(forks, run.folds[["accuracy", "lam", "nodes"]].to_json())
    threading.Thread(target=threading.Event().wait, daemon=True).start()
"""
    forked, fresh = (line.split() for line in python(code).splitlines())
    assert (forked[0], fresh[0]) == ("True", "False") and forked[1] == fresh[1]


@pytest.mark.system
def test_a_fork_has_one_thread_and_can_use_openmp_after_its_parent_did():
    code = """
import rogeo
from sklearn.ensemble import HistGradientBoostingClassifier as Boosting
from threadpoolctl import threadpool_info, threadpool_limits
from tests.support.samples import noisy

class Greedy(Boosting):
    def fit(self, X, y):
        self.lam_ = max(pool["num_threads"] for pool in threadpool_info())
        with threadpool_limits(2):
            return super().fit(X, y)

Boosting(max_iter=2).fit(*noisy(300))
print("before the fork")
config = dict(datasets=["hab"], cv=dict(folds=2, repeats=1), timeout=30)
run = rogeo.run_experiment(config | dict(methods=dict(A=Greedy(max_iter=2))), jobs=1)
print(run.folds["lam"].tolist(), min(pool["num_threads"] for pool in threadpool_info()))
"""
    printed = python(code, OPENBLAS_NUM_THREADS="2", OMP_NUM_THREADS="2", PYTHONUNBUFFERED="")
    assert printed == "before the fork\n[1.0, 1.0] 2\n"


def test_a_module_that_the_caller_imported_is_read_again_and_noted(run_yaml, monkeypatch):
    write_witness()
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(__file__=__file__))  # an older one
    config = "{datasets: [hab], cv: {folds: 2, repeats: 1}, methods: {A: mine.Witness}}"
    run_yaml(config)
    assert rogeo.load_run("out").folds["lam"].tolist() == [FORK, FORK]
    write_witness("# edited")
    assert "stored: mine.\n2 folds to fit" in run_yaml(config).err
