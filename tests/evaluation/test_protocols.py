from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

import rogeo
from rogeo.evaluation import tuning
from rogeo.evaluation.metrics import METRICS
from rogeo.evaluation.splits import inner_splits, split
from rogeo.evaluation.trainer import Trainer, TrainingRows
from rogeo.tables.structure import Structure
from tests.support.printed import stated
from tests.support.samples import patients

NEAREST = "sklearn.neighbors.KNeighborsClassifier"


def leaky(n_patients=60, visits=6):
    """Each patient has a random label and a recognisable place, so only a leak can guess it."""
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(n_patients), visits)
    X = rng.random((n_patients, 4))[patient] + 0.003 * rng.normal(size=(len(patient), 4))
    labels = np.array(["no", "yes"])[rng.permutation(n_patients) % 2]
    return (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(patient=[f"p{p}" for p in patient], y=labels[patient])
    )


def run(frame, methods, folds=5, **roles):
    datasets = [{"frame": frame, "target": list(frame)[-1], **roles}]
    config = {"datasets": datasets, "cv": {"folds": folds, "repeats": 2}, "methods": methods}
    return rogeo.run_experiment(config | {"timed_folds": 1}, jobs=1)


@pytest.mark.parametrize("seed", range(20))
def test_no_split_shares_a_group_or_a_moment(seed):
    rng = np.random.default_rng(seed)
    classes, groups, order = (rng.integers(n, size=120) for n in (3, 70, 15))
    for structure in (Structure(groups), Structure(order=order), Structure(groups, order)):
        outer = split(classes, structure, 4, 2, seed)
        assert len(outer) == (8 if structure.order is None else 4)
        for fold in outer:
            within = inner_splits(classes[fold.train], structure.within(fold.train), seed)
            inner = [(fold.train[s.train], fold.train[s.test]) for s in within]
            for train, test in [(fold.train, fold.test), *inner]:
                assert structure.groups is None or not set(groups[train]) & set(groups[test])
                assert structure.order is None or order[train].max() < order[test].min()


def test_a_group_leaks_into_neither_tests_nor_search_nor_calibration():
    methods = {
        "Searched": {"model": NEAREST, "search": {"n_neighbors": [1, 25, 60, 120]}},
        "Calibrated": {"model": NEAREST, "params": {"n_neighbors": 1}, "calibrate": True},
    }
    leaked, grouped = (
        run(leaky(), methods, exclude="patient"),
        run(leaky(), methods, group="patient"),
    )
    assert leaked.folds["accuracy"].mean() > 0.95
    assert grouped.folds["accuracy"].mean() < 0.65
    assert set(leaked.folds["chosen"].dropna()) == {"n_neighbors=1"}
    assert (grouped.folds["chosen"].dropna() == "n_neighbors=1").mean() < 0.7
    # Calibrated on a leak, it would be sure of itself and lose several nats.
    assert grouped.table(metric="log_loss")["Calibrated mean"].item() < 0.8
    assert grouped.table("table1")["features"].item() == 4


def test_fits_estimate_respects_groups_order_and_a_test_table(cli):
    command = ("fit", "t.csv", "--target", "y", "--out", "m.rogeo")

    def estimate(*options):
        return stated(cli(*command, *options).out, "accuracy")

    frame = leaky().assign(day=np.repeat(pd.date_range("2024-01-01", periods=60), 6))
    frame[:240].to_csv("t.csv", index=False)
    frame[240:].to_csv("later.csv", index=False)
    assert estimate("--exclude", "patient") > 95
    assert estimate("--group", "patient") < 70
    assert estimate("--exclude", "patient", "--order", "day") < 70
    tested = estimate("--group", "patient", "--test", "later.csv")
    _, low, high = rogeo.load_model("m.rogeo").estimate_.intervals["accuracy"]
    assert high - low < 0.6  # The test table has 20 groups, and not one.
    assert tested == pytest.approx(100 * rogeo.load_model("m.rogeo").score("later.csv"), abs=0.05)
    said = cli(*command, "--group", "patient", "--test", "t.csv", status=2)
    assert "is in the training table too" in said.err


def test_ordered_folds_that_lack_a_class_are_handled_and_said():
    rng = np.random.default_rng(0)
    y = np.array(["a"] * 30 + ["a", "b"] * 30 + ["a", "b", "c"] * 10 + ["c"] * 30)
    x = np.searchsorted(["a", "b", "c"], y) + rng.normal(0, 0.05, 150)
    frame = pd.DataFrame({"week": np.arange(150) // 5, "x": x, "y": y}).sample(
        frac=1, random_state=0
    )
    svm = {"model": "sklearn.svm.SVC", "search": {"C": [1, 10]}, "calibrate": True}
    weighted = {"model": "geometric", "params": {"class_weight": {"a": 1, "b": 2, "c": 3}}}
    found = run(frame, {"O": "oge", "S": svm, "G": weighted}, folds=4, order="week")
    assert found.failures.empty
    assert set(found.folds["repeat"]) == {0}
    assert found.folds.query("method == 'S'")["accuracy"].tolist() == pytest.approx(
        [0.5, 1, 2 / 3, 1]
    )
    report = " ".join(found.report().split())
    assert "training rows of 3 folds lack a class" in report
    assert "test rows of 3 folds" in report
    assert found.table(metric="auc").filter(like="mean").notna().all(axis=None)


def test_a_fixed_split_is_one_fold_with_a_paired_bootstrap(run_yaml, cli):
    patients(80).to_csv("train.csv", index=False)
    patients(400, seed=1).iloc[:, ::-1].to_csv("test.csv", index=False, sep=";", decimal=",")
    config = "datasets: [{path: train.csv, test: test.csv, target: outcome}]\n"
    run_yaml(config + "methods: {A: oge, B: sklearn.dummy.DummyClassifier}")
    a, b = pd.read_parquet("out/folds.parquet").itertuples()
    assert (a.train_rows, len(a.rows)) == (80, 400)
    gains = 100.0 * (b.predicted == b.truth) - 100.0 * (a.predicted == a.truth)
    row = pd.read_csv("out/tables/per-set.csv").iloc[0]
    assert row["gain"] == pytest.approx(gains.mean())
    assert row["verdict"] == "worse"
    assert row["high_95"] - row["gain"] == pytest.approx(1.96 * gains.std() / 20, rel=0.1)
    assert "0 folds to fit" in cli("run", "out/config.yaml").err
    Path("test.csv").write_text(Path("test.csv").read_text().replace("sick", "well", 1))
    assert "2 folds to fit" in cli("run", "out/config.yaml").err


def test_spects_original_split(run_yaml):
    run_yaml("datasets: [{code: sph-diagnosis, split: original}]\nmethods: {A: oge, B: roge}")
    fold = pd.read_parquet("out/folds.parquet").iloc[0]
    assert fold["train_rows"] == 80
    assert np.bincount(fold["truth"]).tolist() == [15, 172]
    assert "paper's claims" not in Path("out/report.md").read_text("utf-8")


def test_tied_folds_of_few_rows_are_inconclusive():
    row = run(patients(40), {"A": "oge", "B": "oge"}).table("per-set").iloc[0]
    assert (row["gain"], row["verdict"]) == (0, "inconclusive")
    assert row["high_95"] > 2 * 100 / 40


@pytest.mark.parametrize("n_classes", [2, 3])
def test_search_and_calibration_equal_scikit_learns(n_classes):
    X, y = load_iris(return_X_y=True)
    y = y if n_classes == 3 else (y == 1).astype(int)
    grid, folds = (
        {"C": [0.1, 1, 30], "gamma": [0.01, 1]},
        StratifiedKFold(3, shuffle=True, random_state=1),
    )
    trainer, train = Trainer(lambda chosen: SVC(**chosen), n_classes), TrainingRows(X, y)
    chosen = tuning.search(trainer, train, grid, METRICS["accuracy"], positive=1, seed=1)
    assert chosen == GridSearchCV(SVC(), grid, cv=folds).fit(X, y).best_params_
    platt = tuning.calibrated(trainer.fit({}, train), trainer, train, 1)
    expected = CalibratedClassifierCV(SVC(), cv=folds, ensemble=False).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(platt.probabilities(X), expected.ravel(), atol=1e-6)


def test_fits_estimate_and_a_run_test_the_same_folds_alike():
    frame = patients(90)
    estimate = (
        rogeo.TableClassifier(rogeo.OGEClassifier(), estimate=True).fit(frame, "outcome").estimate_
    )
    config = {"datasets": [{"frame": frame, "target": "outcome"}], "methods": {"A": "oge"}}
    folds = rogeo.run_experiment(config | {"cv": {"folds": 5, "repeats": 1}}, jobs=1).folds
    assert estimate.accuracy == pytest.approx(folds["accuracy"].mean())
