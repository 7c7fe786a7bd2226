"""`rogeo run --debug` and `debug=True`."""

import os
import random
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import rogeo

START = {"datasets": ["hab", "liv"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
CONFIG = "{datasets: [hab], cv: {folds: 2, repeats: 1}, timed_folds: 0, methods: {Mine: mine.Mine}}"


def write_method(in_fit="pass", at_top=""):
    Path("mine.py").write_text(
        f"from sklearn.dummy import DummyClassifier\n{at_top}\n"
        f"class Mine(DummyClassifier):\n    def fit(self, X, y):\n        {in_fit}\n"
        "        return super().fit(X, y)\n"
    )


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_folds_run_in_this_process_in_the_configs_order():
    calls = []

    class Spy(DummyClassifier):
        def fit(self, X, y):
            calls.append((os.getpid(), self.strategy, X.shape[1]))
            return super().fit(X, y)

    methods = {"A": Spy(strategy="uniform"), "B": Spy(strategy="prior")}
    rogeo.run_experiment(START | {"methods": methods}, jobs=2, debug=True)
    expected = [(name, width) for width in (3, 3, 5, 5) for name in ("uniform", "prior")]
    assert calls == [(os.getpid(), *call) for call in expected]
    assert not hasattr(methods["A"], "classes_")


def test_the_results_are_those_of_the_workers():
    searched = {"model": "rbf-svm", "search": {"C": [0.1, 10]}, "calibrate": True}
    methods = {"R": "roge", "S": searched, "Dice": DummyClassifier(strategy="uniform")}
    config = START | {"methods": methods, "timed_folds": 1}
    here, there = (rogeo.run_experiment(config, jobs=1, debug=debug) for debug in (True, False))
    columns = ["dataset", "method", "fold", "accuracy", "nodes", "chosen"]
    assert here.folds[columns].equals(there.folds[columns])
    assert here.table(metric="log_loss").equals(there.table(metric="log_loss"))


def test_every_fold_is_fitted_afresh_and_nothing_is_written(run_yaml):
    write_method("print('fitting', len(X))")
    assert "fitting" not in run_yaml(CONFIG).out
    before = files()
    for out in ("out", "new"):
        printed = run_yaml(CONFIG, "--debug", out=out).out
        assert printed.count("fitting 153\n") == 2
        assert "wrote no files" in printed
    assert files() == before
    assert not Path("new").exists()


def test_the_first_exception_reaches_the_caller_with_its_frames_and_its_fold():
    write_method("print('fitting'); raise KeyError('mine')")
    with pytest.raises(KeyError, match="mine") as caught:
        rogeo.run_experiment(START | {"methods": {"Mine": "mine.Mine"}}, debug=True)
    assert traceback.extract_tb(caught.tb)[-1].filename.endswith("mine.py")
    assert "dataset hab, method Mine, repeat 0, fold 0" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("in_fit", "at_top", "error"),
    [
        ("1 / 0", "", "ZeroDivisionError"),
        ("open('absent')", "", "FileNotFoundError"),
        ("raise EOFError", "", "EOFError"),
        ("raise SystemExit(0)", "", "SystemExit"),
        ("pass", "undefined", "NameError"),
    ],
)
def test_the_command_shows_any_error_of_a_method_whole(run_yaml, in_fit, at_top, error):
    write_method(in_fit, at_top)
    said = run_yaml(CONFIG, "--debug", status=1).err
    assert said.count("Traceback") == 1
    assert 'mine.py", line' in said
    assert error in said


def test_a_mistake_in_the_input_still_gets_one_line(refusal):
    Path("c.yaml").write_text(CONFIG)
    assert "put that module beside the config" in refusal("run", "c.yaml", "--debug")
    assert "drop the scheduler" in refusal("run", "c.yaml", "--debug", "--scheduler", "tcp://x:1")
    write_method()
    Path("c.yaml").write_text(CONFIG.replace("mine.Mine", "{model: mine.Mine, params: {k: 1}}"))
    assert "unknown parameter 'k'" in refusal("run", "c.yaml", "--debug")


def test_the_callers_process_is_left_as_it_was_so_an_edit_is_seen(capsys):
    def state():
        return sys.path.copy(), random.getstate(), np.random.get_state()[1].tolist()

    before = state()
    for word in ("first", "other"):
        write_method(f"print('{word}')")
        rogeo.run_experiment(START | {"methods": {"Mine": "mine.Mine"}}, debug=True)
        assert capsys.readouterr().out == f"{word}\n" * 4
    assert state() == before
    assert "mine" not in sys.modules


def test_a_failed_fold_points_to_debugging(run_yaml):
    write_method("1 / 0")
    assert "--debug" in run_yaml(CONFIG, status=1).err
    with pytest.warns(UserWarning, match="debug=True"):
        rogeo.run_experiment(START | {"methods": {"Mine": "mine.Mine"}}, jobs=1)


@pytest.mark.system
def test_a_breakpoint_opens_the_debugger_in_the_method():
    write_method("breakpoint()")
    Path("c.yaml").write_text(CONFIG)
    command = [sys.executable, "-m", "rogeo", "run", "c.yaml", "--debug"]
    ended = subprocess.run(command, input="p X.shape\nc\nq\n", capture_output=True, text=True)
    assert "(153, 3)" in ended.stdout
    assert ended.stdout.count("mine.py") == 2
    assert (ended.stderr, ended.returncode) == ("Stopped.\n", 130)
