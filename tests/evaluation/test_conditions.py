from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.evaluation.conditions import training_rows
from rogeo.experiment.report.build import build_report
from rogeo.experiment.report.summary import ReportOptions

STUDY = """
datasets: [hab, liv]
cv: {folds: 3, repeats: 1}
timed_folds: 0
conditions: {train_size: [0.2, 1], label_noise: [0, 0.3]}
methods:
  A: {model: oge, params: {lam: 10}}
  B: {model: oge, params: {lam: 10, fit_intercept: true}}
  Near: {model: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 1}}
"""


@pytest.mark.parametrize("seed", range(5))
def test_samples_and_noise_are_exact_and_nested(seed):
    classes = np.random.default_rng(seed).choice(3, 300, p=[0.6, 0.3, 0.1])
    train = np.arange(50, 250)

    def drawn(**condition):
        rows, y = training_rows(condition, train, classes, seed)
        return set(rows), set(rows[y != classes[rows]])

    assert drawn() == drawn(train_size=1, label_noise=0) == (set(train), set())
    small, large = drawn(train_size=0.1)[0], drawn(train_size=100)[0]
    assert (len(small), len(large)) == (20, 100)
    assert small < large < set(train)
    shares = np.bincount(classes[list(large)]) - np.bincount(classes[train]) / 2
    assert np.abs(shares).max() <= 1
    few, many = drawn(label_noise=0.1)[1], drawn(label_noise=0.25)[1]
    assert (len(few), len(many)) == (20, 50)
    assert few < many
    assert len(drawn(train_size=0.5, label_noise=0.1)[1]) == 10


def test_a_study_changes_only_training_rows_and_alike_for_every_method(run_yaml):
    printed = run_yaml(STUDY).out
    assert "in each condition" in printed
    assert printed.count("\n") <= 40
    folds = pd.read_parquet("out/folds.parquet")
    for _, fold in folds.groupby(["dataset", "fold"]):
        assert len({(*r.rows, *r.truth) for r in fold.itertuples()}) == 1
    a, b = (folds[folds["method"] == name] for name in "AB")
    assert list(map(list, a["scores"])) == list(map(list, b["scores"]))
    assert set(a.query("dataset == 'hab'")["train_rows"]) == {41, 204}
    assert list(pd.read_csv("out/folds.csv"))[-2:] == ["train_size", "label_noise"]

    run = rogeo.load_run("out")
    means = folds.groupby(["method", "train_size", "label_noise"])["accuracy"].mean() * 100
    change = run.table("changes").set_index(["method", "train_size", "label_noise"])
    fall = {name: means[name, 1, 0.3] - means[name, 1, 0] for name in ("A", "Near")}
    assert change.loc[("Near", 1, 0.3), "change"] == pytest.approx(fall["Near"])
    assert change.loc[("Near", 1, 0.3), "gain"] == pytest.approx(fall["Near"] - fall["A"])
    assert len(run.table("across-sets")) == 4 * 3
    assert len(run.table("per-set")) == 4 * 2 * 2
    assert len(list(Path("out/figures").glob("accuracy-*-[12].png"))) == 4

    plain = STUDY.replace("conditions", "# conditions")
    assert "0 folds to fit, 18 already" in run_yaml(plain).err


def test_a_sweep_of_several_parameters_shares_a_numeric_axis():
    sweep = {"lam": np.array([0.1, 1, 100]), "fit_intercept": [False, True]}
    methods = {
        "O": {"model": "oge", "sweep": sweep},
        "R": {"model": "roge", "sweep": {"lam": [3, 30]}},
    }
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "methods": methods}
    run = rogeo.run_experiment(config, jobs=1)
    assert run.folds["method"].nunique() == 8
    assert set(run.folds.query("method == 'O lam=100.0 fit_intercept=True'")["lam"]) == {100}
    _, figure = build_report(run._results, ReportOptions()).figures
    (axes,) = figure._drawing.axes
    assert [list(line.get_xdata()) for line in axes.lines] == [[0.1, 1, 100]] * 2 + [[3, 30]]
    assert axes.get_xscale() == "log"
    assert len(axes.collections) == 3
