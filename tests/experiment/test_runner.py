import json
import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import rogeo
from tests.support.processes import started, wait_until
from tests.support.samples import patients

CV = "cv: {folds: 3, repeats: 1}\n"
SLOW = """
datasets: [hab, liv]
cv: {folds: 10, repeats: 1}
methods: {R: roge, S: tests.support.classifiers.Slow}
"""
KEY = ["dataset", "method", "repeat", "fold"]


def accuracies(folder):
    return pd.read_csv(f"{folder}/folds.csv").set_index(KEY)["accuracy"].sort_index()


def records(folder="out"):
    return sorted(Path(folder, "records").glob("*.json"))


def test_accuracies_equal_scikit_learns_cross_validation(run_yaml):
    run_yaml("datasets: [liv]\ncv: {folds: 3, repeats: 2, seed: 5}\nmethods: {A: oge}")
    data, model = (
        rogeo.load_dataset("liv", scaled=False),
        make_pipeline(MinMaxScaler(), rogeo.OGEClassifier()),
    )
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=5)
    np.testing.assert_allclose(accuracies("out"), cross_val_score(model, data.X, data.y, cv=folds))
    measured = pd.read_csv("out/folds.csv")[["refit_seconds", "peak_bytes"]].notna().all(axis=1)
    assert measured.tolist() == [True] * 3 + [False] * 3


def test_the_control_has_roges_size_in_every_fold(run_yaml):
    run_yaml("datasets: [hab]\n" + CV + "methods: {R: roge, C: random-pairs}")
    nodes = pd.read_csv("out/folds.csv").pivot(index="fold", columns="method", values="nodes")
    assert nodes["R"].tolist() == nodes["C"].tolist()


def test_only_what_changed_is_refitted(run_yaml):
    def n_fitted(sets="[{path: t.csv, target: outcome}]", methods="{A: oge}", rest=CV):
        error = run_yaml(f"datasets: {sets}\nmethods: {methods}\n{rest}").err
        return int(next(line for line in error.splitlines() if "to fit" in line).split()[0])

    patients().to_csv("t.csv", index=False)
    assert n_fitted() == 3
    assert n_fitted(methods="{A: oge, B: roge}") == 3
    assert n_fitted(methods="{Renamed: roge, A: oge}") == 0
    assert n_fitted(sets="[hab, {target: outcome, path: t.csv}]") == 3
    assert n_fitted(sets="[{path: t.csv, target: outcome, exclude: [age]}]") == 3
    assert n_fitted(methods="{A: {model: oge, params: {lam: 2}}}") == 3
    assert n_fitted(methods="{A: {model: oge, search: {lam: [1, 2]}}}") == 3
    assert n_fitted(rest=CV + "scaling: none") == 3
    assert n_fitted(rest="cv: {folds: 3, repeats: 1, seed: 1}") == 3
    assert n_fitted(rest="cv: {folds: 3, repeats: 2}") == 3
    patients().assign(age=lambda frame: frame["age"] + (frame.index == 7)).to_csv(
        "t.csv", index=False
    )
    assert n_fitted() == 3


def test_damaged_records_are_recomputed(run_yaml):
    config = "datasets: [hab]\ncv: {folds: 4, repeats: 1}\nmethods: {A: roge}"
    run_yaml(config)
    before, (cut, edited, swapped, whole) = accuracies("out"), records()
    cut.write_bytes(cut.read_bytes()[:50])
    edited.write_text(edited.read_text().replace('"accuracy": 0.', '"accuracy": 0.1'))
    swapped.write_bytes(whole.read_bytes())
    Path("out/run.json").write_text("{")
    assert "3 folds to fit, 1 already" in run_yaml(config).err
    assert accuracies("out").equals(before)


def test_a_failing_fold_is_reported_and_hidden_by_no_mean(run_yaml):
    config = "datasets: [liv, hab]\ncv: {folds: 2, repeats: 1}\n"
    config += "methods: {A: oge, B: tests.support.classifiers.FailsOnOddSizes}"
    outcome = run_yaml(config, status=1)  # liv trains on 172 and 173 rows, and hab on 153
    assert "an odd number of rows" in outcome.err
    assert "incomplete" in outcome.out
    assert "out/failures.log" in outcome.err
    assert 'classifiers.py", line' in Path("out/failures.log").read_text()
    table = pd.read_csv("out/tables/table2.csv")
    assert table["A mean"].notna().all()
    assert table["B mean"].isna().all()
    assert "3 folds to fit, 5 already" in run_yaml(config, status=1).err


@pytest.mark.system
def test_a_dying_worker_fails_only_its_own_folds(run_yaml):
    config = "datasets: [hab]\ncv: {folds: 2, repeats: 1}\n"
    config += "methods: {B: tests.support.classifiers.Dies, A: oge}"
    outcome = run_yaml(config, "--jobs", 2, status=1)
    assert "2 folds failed" in outcome.err
    assert "died" in outcome.err
    assert len(accuracies("out")) == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.system
def test_a_stopped_run_resumes_to_the_same_accuracies(run_yaml, stop):
    run_yaml(SLOW, out="whole")
    with started("rogeo", "run", "config.yaml", "--out", "out", "--jobs", 2) as process:
        wait_until(lambda: len(records()) >= 4)
        workers = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        error = process.communicate(timeout=60)[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -9)
    assert "Traceback" not in error
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))
    n_done = len(records())
    assert n_done < 40
    assert f"{40 - n_done} folds to fit, {n_done} already" in run_yaml(SLOW).err
    assert accuracies("out").equals(accuracies("whole"))


@pytest.mark.system
def test_two_runs_into_one_folder_take_turns(cli):
    Path("config.yaml").write_text(SLOW)
    command = ("rogeo", "run", "config.yaml", "--out", "out", "--jobs", 1)
    with started(*command) as first, started(*command) as second:
        errors = [process.communicate(timeout=200)[1] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0)
    assert sorted("0 folds to fit, 40" in error for error in errors) == [False, True]
    assert len(accuracies("out")) == 40
    assert "Table 2" in cli("report", "out").out


def test_users_files_are_never_overwritten(run_yaml):
    config = "datasets: [hab]\n" + CV + "methods: {A: oge}"
    Path("mine").mkdir()
    Path("mine/report.md").write_text("my thesis")
    assert "did not write" in run_yaml(config, out="mine", status=2).err
    assert [path.read_text() for path in Path("mine").iterdir()] == ["my thesis"]
    run_yaml(config)
    Path("out/report.md").write_text("my notes")
    assert "was edited" in run_yaml(config).err
    assert [path.read_text() for path in Path("out").glob("report.edited-*.md")] == ["my notes"]


def test_a_newer_run_folder_is_refused(run_yaml, refusal):
    config = "datasets: [hab]\n" + CV + "methods: {A: oge}"
    run_yaml(config)
    manifest = Path("out/run.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 5}))
    assert "upgrade rogeo" in refusal("report", "out")
    assert "upgrade rogeo" in run_yaml(config, status=2).err
