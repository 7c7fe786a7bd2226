"""Each test edits real files."""

import cProfile
import os
import pstats
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import rogeo
from rogeo.experiment.config.schema import parse_config
from rogeo.experiment.execution.footprint import fitting_files
from rogeo.experiment.inputs import load_input
from rogeo.experiment.plan import Plan, variants_of
from rogeo.experiment.task import prepare, run_task
from rogeo.models.registry import NAMED_MODELS
from tests.support.processes import ROOT
from tests.support.samples import patients

START = "datasets: [hab]\ncv: {folds: 2, repeats: 1}\ntimed_folds: 0\n"
RULE = "def score(X):\n    return +(X[:, 2] - 0.2001)\n"
CLASSIFIER = """
from sklearn.dummy import DummyClassifier
{top}
class Rule(DummyClassifier):
    def predict(self, X):
        {inside}
        return (score(X) > 0).astype(int)
"""
BY_PATH = (
    "import importlib.util as u; s = u.spec_from_file_location('r', 'lib/rules.py'); "
    "m = u.module_from_spec(s); s.loader.exec_module(m); score = m.score"
)


def flip_sign(path):
    """Of the same size and time, which Python's own cache would not notice."""
    before = os.stat(path)
    Path(path).write_text(Path(path).read_text().replace("+", "-"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def accuracy(method="Mine"):
    return pd.read_csv("out/folds.csv").groupby("method")["accuracy"].mean()[method]


@pytest.mark.parametrize(
    ("top", "inside", "model"),
    [
        ("", "from lib.rules import score", "mine.Rule"),
        (BY_PATH, "", "mine.Rule"),
        (
            "from lib.rules import score",
            "",
            "{model: sklearn.ensemble.VotingClassifier, "
            "params: {estimators: [{model: mine.Rule}]}}",
        ),
    ],
    ids=["imported late", "loaded by path", "nested"],
)
@pytest.mark.system
def test_editing_a_helper_refits(run_yaml, top, inside, model):
    Path("lib").mkdir()
    Path("lib/rules.py").write_text(RULE)
    Path("mine.py").write_text(CLASSIFIER.format(top=top, inside=inside))
    subprocess.run([sys.executable, "-m", "compileall", "-q", "."], check=True)
    config = START + f"methods: {{Mine: {model}}}"
    run_yaml(config)
    before = accuracy()
    flip_sign("lib/rules.py")
    said = run_yaml(config).err
    assert "2 folds to fit" in said
    assert "rules" in said
    assert before > 0.7
    assert accuracy() == pytest.approx(1 - before)


@pytest.mark.system
def test_an_edit_refits_only_the_methods_that_ran_it(run_yaml):
    Path("rules.py").write_text(RULE)
    Path("mine.py").write_text(CLASSIFIER.format(top="from rules import score", inside=""))
    Path("other.py").write_text(RULE + CLASSIFIER.format(top="", inside=""))
    config = START + "methods: {Mine: mine.Rule, Other: other.Rule}"
    run_yaml(config)
    flip_sign("rules.py")
    Path("unused.py").write_text("")
    assert "stored: rules.\n2 folds to fit, 2 already" in run_yaml(config).err
    assert accuracy("Mine") == pytest.approx(1 - accuracy("Other"))


@pytest.mark.system
def test_a_new_version_of_an_installed_package_refits(run_yaml, monkeypatch):
    site = Path("site-packages").absolute()
    for name, text in {
        "boost/__init__.py": RULE + CLASSIFIER.format(top="", inside=""),
        "boost-1.dist-info/METADATA": "Name: boost\nVersion: 1\n",
        "boost-1.dist-info/top_level.txt": "boost\n",
    }.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    monkeypatch.syspath_prepend(site)
    config = START + "methods: {Mine: boost.Rule}"
    run_yaml(config)
    assert "0 folds to fit" in run_yaml(config).err
    (site / "boost-1.dist-info/METADATA").write_text("Name: boost\nVersion: 2\n")
    assert "2 folds to fit" in run_yaml(config).err


@pytest.mark.system
def test_editing_rogeo_itself_refits():
    shutil.copytree(ROOT / "rogeo", "rogeo")  # `python -m` finds this copy first
    Path("c.yaml").write_text(START + "methods: {A: sklearn.naive_bayes.GaussianNB}")

    def said():
        command = [sys.executable, "-m", "rogeo", "run", "c.yaml", "--jobs", "1"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    said()
    for name in ("evaluation/scorers.py", "engine/solver/tikhonov.py", "paper/method.py"):
        with Path("rogeo", name).open("a") as file:
            file.write("# edited\n")
        assert "rogeo's fitting code.\n2 folds to fit" in said()


def test_every_file_that_a_fold_runs_counts_as_fitting_code():
    weighted = {"model": "geometric", "params": {"class_weight": {"sick": 2, "well": 1}}}
    searched = {"model": "rbf-svm", "search": {"C": [1, 10]}, "calibrate": True}
    searched["search_metric"] = "matthews_corrcoef"
    methods = {name: name for name in NAMED_MODELS} | {"W": weighted, "S": searched}
    frame = patients().assign(day=pd.date_range("2024-01-01", periods=60))
    data = {"frame": frame, "target": "outcome", "date": "day"}
    config = parse_config({"datasets": [data], "cv": {"folds": 2}, "methods": methods}, "")
    plan = Plan.of(
        config, variants_of(config), [load_input(config.datasets[0], Path(), Path(), True)]
    )
    profile = cProfile.Profile()
    for step in plan.steps[: len(methods)]:
        prepare(step.task)
        profile.runcall(run_task, step.task)
    ran = {file for file, _, _ in pstats.Stats(profile).stats}
    package = Path(rogeo.__file__).parent
    ours = {path for path in map(Path, ran) if path.is_relative_to(package)}
    assert len(ours) > 40
    assert ours - set(fitting_files()) == set()
    assert set(package.glob("experiment/report/*.py")) - set(fitting_files())


@pytest.mark.system
def test_a_class_defined_in_a_script_resumes_until_it_is_edited():
    script = RULE + CLASSIFIER.format(top="import rogeo", inside="")
    script += (
        "config = dict(datasets=['hab'], cv=dict(folds=2, repeats=1), methods=dict(Mine=Rule()))\n"
    )
    Path("script.py").write_text(script + "rogeo.run_experiment(config, 'out', 1, verbose=True)")

    def said():
        command = [sys.executable, "script.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    said()
    before = accuracy()
    Path("script.py").write_text("# a new remark\n" + Path("script.py").read_text())
    assert "0 folds to fit" in said()
    flip_sign("script.py")
    assert "2 folds to fit" in said()
    assert accuracy() == pytest.approx(1 - before)


def test_refit_forces_it(run_yaml):
    config = START + "methods: {A: oge, B: {model: roge, sweep: {n_nodes: [4, 8]}}}"
    run_yaml(config)
    assert "4 folds to fit, 2 already" in run_yaml(config, "--refit", "B").err
    assert "6 folds to fit" in run_yaml(config, "--refit", "all").err
    assert "no method 'C'" in run_yaml(config, "--refit", "C", status=2).err


def test_running_into_a_version_1_folder_says_so_and_loses_nothing(run_yaml, cli):
    shutil.copytree(ROOT / "tests/stored/v1/run", "out")
    before = cli("report", "out").out
    said = run_yaml(START + "methods: {OGE: {model: oge, params: {fit_intercept: false}}}").err
    (kept,) = Path("out").glob("version-1-*")
    assert "earlier release" in said
    assert kept.name in said
    assert cli("report", kept).out == before
    then, now = (pd.read_csv(folder / "folds.csv") for folder in (kept, Path("out")))
    assert list(now) == [*then, "disagreement"]
    assert now["accuracy"].tolist() == then.query("method == 'OGE'")["accuracy"].tolist()


def test_running_into_the_last_releases_folder_keeps_its_results_too(run_yaml, cli):
    shutil.copytree(ROOT / "tests/stored/v3/shares", "out")
    before = cli("report", "out").out
    said = run_yaml(START + "methods: {OGE: oge}").err
    (kept,) = Path("out").glob("version-3-*")
    assert kept.name in said
    assert cli("report", kept).out == before


@pytest.mark.system
def test_editing_a_chooser_refits_wherever_it_is_named(run_yaml):
    Path("mine.py").write_text(
        "def pick(X, classes, n, rng):\n    return [(0, 60 + 9), (7, 60 + 2)]\n"
    )
    config = f"""{START}methods:
  Mine: {{model: pairs, params: {{choose: mine.pick}}}}
  Searched: {{model: pairs, search: {{choose: [mine.pick]}}}}
  Before:
    model: sklearn.linear_model.RidgeClassifier
    before: [rogeo.NodeFeatures]
    sweep: {{nodefeatures__choose: [mine.pick, shortest]}}
"""
    run_yaml(config)
    flip_sign("mine.py")
    assert "6 folds to fit, 2 already stored" in run_yaml(config).err
