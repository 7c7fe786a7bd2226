"""What a run does with a method's wrong outputs, its stray processes, and a config's odd values."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from scipy import stats

import rogeo
from rogeo.experiment.config.file import load_config
from rogeo.experiment.report.build import build_report
from rogeo.experiment.report.summary import ReportOptions
from tests.support.processes import started, wait_until
from tests.support.samples import patients

SMALL = "datasets: [hab]\ncv: {folds: 3, repeats: 1}\ntimed_folds: 0\n"
SUPPORT = "tests.support.classifiers"
ECHO = """
from sklearn.dummy import DummyClassifier

class Echo(DummyClassifier):
    def __init__(self, given=None):
        super().__init__()
        self.given = given

    def fit(self, X, y):
        with open("seen", "w") as file:
            file.write(repr(self.given))
        return super().fit(X, y)
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="uses process groups")


def test_invalid_outputs_fail_the_fold_with_their_cause(run_yaml):
    causes = {
        "probabilities: [2.5, 2.5]": "predict_proba returned rows that do not sum to 1",
        "probabilities: [-0.5, 1.5]": "predict_proba returned a negative probability",
        "probabilities: [.nan, 1]": "predict_proba returned NaN",
        "score: .nan": "decision_function returned NaN",
        "probabilities: [0.3333, 0.6666], score: -.inf": None,
    }
    methods = [
        f"  M{n}: {{model: {SUPPORT}.GivesOutputs, params: {{{p}}}}}" for n, p in enumerate(causes)
    ]
    run_yaml("\n".join([SMALL, "methods:", *methods]), status=1)
    run = rogeo.load_run("out")
    assert run.failures.groupby("method")["error"].first().tolist() == list(causes.values())[:-1]
    assert run.table(metric="roc_auc")["M4 mean"].item() == 0.5


@pytest.mark.system
def test_a_method_gets_the_values_that_were_written_also_from_the_runs_own_config(run_yaml, cli):
    Path("mine.py").write_text(ECHO)
    written = "{code: '1e3', n: !!str 08, rate: 1e-3, m: 08, "
    written += "costs: {0: 50, '0': 1, 1.5: 2, no: 3, true: 4}}"
    meant = {"code": "1e3", "n": "08", "rate": 0.001, "m": 8}
    meant["costs"] = {0: 50, "0": 1, 1.5: 2, "no": 3, True: 4}
    config = f"{SMALL}methods: {{1.10: {{model: mine.Echo, params: {{given: {written}}}}}}}"
    run_yaml(config)
    assert Path("seen").read_text() == repr(meant)
    assert load_config(Path("out/config.yaml")).methods["1.10"].params == {"given": meant}
    assert "0 folds to fit" in cli("run", "out/config.yaml").err
    assert "3 folds to fit" in run_yaml(config.replace("1.5: 2", "'1.5': 2")).err


def test_a_sample_of_the_training_rows_widens_no_interval_and_bands_stay_in_range():
    methods = {"OGE": "oge", "Dummy": "sklearn.dummy.DummyClassifier"}
    config = {"datasets": ["brc"], "cv": {"folds": 3, "repeats": 1}, "timed_folds": 0}
    run = rogeo.run_experiment(
        config | {"methods": methods, "conditions": {"train_size": [2, 20]}}, jobs=1
    )
    accuracy = run.folds.query("train_size == 2").pivot(
        index="fold", columns="method", values="accuracy"
    )
    gaps = 100 * (accuracy["Dummy"] - accuracy["OGE"])
    half = stats.t.ppf(0.975, 2) * np.sqrt((1 / 3 + 1 / 2) * gaps.var())
    assert run.table("per-set")["high_95"][0] == pytest.approx(gaps.mean() + half)
    axes = build_report(run._results, ReportOptions()).figures[0]._drawing.axes[0]
    heights = np.concatenate([band.get_paths()[0].vertices[:, 1] for band in axes.collections])
    assert heights.min() >= 0
    assert heights.max() == 100


def test_baselines_run_on_a_set_whose_boundary_points_are_too_costly_to_count(
    run_yaml, refusal, monkeypatch
):
    monkeypatch.setenv("ROGEO_MAX_WORK", "1000")
    run_yaml(SMALL + "methods: {A: sklearn.naive_bayes.GaussianNB}")
    assert rogeo.load_run("out").table("table1")["cbps"].isna().all()
    assert "ROGEO_MAX_WORK" in refusal("cbp", "hab")


def test_the_log_of_several_failed_folds_is_text(run_yaml):
    run_yaml(SMALL + f"methods: {{A: {SUPPORT}.PrintsAndRaises}}", status=1)
    assert b"\0" not in Path("out/failures.log").read_bytes()
    tracebacks = rogeo.load_run("out").failures["traceback"]
    assert [text.partition("last output:")[2] for text in tracebacks] == ["\nabout to fail\n"] * 3


def survivors():
    found = []
    for pid in Path("pids").read_text().split():
        with suppress(psutil.NoSuchProcess):
            found += [pid] * (psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE)
    return found


@on_posix
@pytest.mark.system
def test_a_crashed_methods_child_ends_with_it(run_yaml):
    run_yaml(
        SMALL + f"methods: {{A: {{model: {SUPPORT}.StartsAChild, params: {{strategy: uniform}}}}}}",
        status=1,
    )
    assert len(Path("pids").read_text().split()) == 6
    wait_until(lambda: not survivors(), seconds=10)


@on_posix
@pytest.mark.system
def test_nothing_outlives_a_run_that_is_killed_while_a_method_holds_the_gil():
    Path("config.yaml").write_text(SMALL + f"methods: {{A: {SUPPORT}.StartsAChild}}")
    with started("rogeo", "run", "config.yaml", "--jobs", 1) as run:
        wait_until(lambda: Path("pids").exists() and len(survivors()) == 2)
        os.killpg(run.pid, signal.SIGKILL)
        wait_until(lambda: not survivors(), seconds=10)


def test_a_lone_surrogate_in_a_warning_or_an_error_is_written_as_its_code(run_yaml):
    model = f"{SUPPORT}.NamesAnUndecodableFile"
    methods = (
        f"methods: {{Warns: {model}, Raises: {{model: {model}, params: {{strategy: uniform}}}}}}"
    )
    run_yaml(SMALL + methods, status=1)
    for name in ("report.md", "folds.csv", "failures.log"):
        assert "udce9.txt" in Path("out", name).read_text("utf-8")


@pytest.mark.parametrize(
    "rest",
    [
        'methods: {"A\\udce9": oge}',
        'title: "A\\udce9"\nmethods: {A: oge}',
        'methods: {A: {model: sklearn.dummy.DummyClassifier, search: {constant: ["A\\udce9"]}}}',
    ],
)
def test_a_name_that_cannot_be_stored_is_refused_before_any_fit(refusal, rest):
    Path("config.yaml").write_text(SMALL + rest)
    assert "'A\\udce9' is not valid UTF-8" in refusal("run", "config.yaml")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_config_may_lie_in_a_folder_whose_name_is_not_utf_8(cli):
    folder = Path("caf\udce9")
    folder.mkdir()
    patients().to_csv(folder / "t.csv", index=False)
    datasets = "datasets: [{path: t.csv, target: outcome}]"
    (folder / "c.yaml").write_text(SMALL.replace("datasets: [hab]", datasets) + "methods: {A: oge}")
    cli("run", folder / "c.yaml", "--out", "out", "--jobs", 1)
    assert len(rogeo.load_run("out").folds) == 3
    assert "t.csv" in cli("report", "out", "--table", "sources").out
