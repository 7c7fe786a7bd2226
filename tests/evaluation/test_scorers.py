"""scikit-learn's scorers as metrics, against calling them on the fitted classifier itself."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import rogeo
from rogeo.evaluation.metrics import Predictions
from rogeo.evaluation.scorers import metric_named, require_applicable, scorer_names
from rogeo.evaluation.trainer import Trainer, TrainingRows
from rogeo.evaluation.tuning import search
from tests.support.samples import noisy

FOLDS = RepeatedStratifiedKFold(n_splits=3, n_repeats=1, random_state=0)
LOGISTIC = "sklearn.linear_model.LogisticRegression"


def table(n_classes=2):
    X, _ = noisy(150)
    risk = X[:, 0] + np.random.default_rng(1).normal(0, 0.25, 150)
    classes = np.digitize(risk, [0.3, 0.7][: n_classes - 1])
    return pd.DataFrame(X, columns=list("abcd")).assign(y=np.array(["fraud", "no", "odd"])[classes])


def run(frame, methods=None, keys=None, **rest):
    config = {"cv": {"folds": 3, "repeats": 1}, "scaling": "none", "timed_folds": 0} | rest
    datasets = [{"frame": frame, "target": "y"} | (keys or {})]
    return rogeo.run_experiment(
        config | {"datasets": datasets, "methods": methods or {"L": LOGISTIC}}, jobs=1
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_scorer_gives_its_own_value_on_resampled_rows_or_is_refused(n_classes):
    frame = table(n_classes)
    X, y = frame.iloc[:, :4].to_numpy(), np.unique(frame["y"], return_inverse=True)[1]
    fitted = Trainer(lambda _: LogisticRegression(C=10), n_classes).fit({}, TrainingRows(X, y))
    fold, rows = (
        fitted.predictions(X, y, fitted.predict(X)),
        np.random.default_rng(0).integers(150, size=150),
    )
    assert {"matthews_corrcoef", "precision", "roc_auc_ovo", "neg_brier_score"} < {*scorer_names()}
    for name in scorer_names():
        try:
            expected = metrics.get_scorer(name)(fitted.classifier, X[rows], y[rows])
        except ValueError:
            with pytest.raises(rogeo.RogeoError, match="not defined for the 3 classes"):
                require_applicable(name, n_classes, "t")
            continue
        require_applicable(name, n_classes, "t")
        metric = metric_named(name)
        assert metric.weighted(fold)(np.bincount(rows, minlength=150)) == pytest.approx(expected), (
            name
        )
        assert metric.bounds[0] <= expected <= metric.bounds[1], name


def test_a_method_without_the_outputs_has_no_value():
    classes = np.arange(6) % 2
    assert np.isnan(metric_named("average_precision").of(Predictions(2, classes, classes)))
    assert np.isnan(metric_named("neg_brier_score").of(Predictions(2, classes, classes, classes)))


@pytest.mark.parametrize("name", ["r2", "adjusted_rand_score", "f1_samples", "mathews_corrcoef"])
def test_other_names_are_refused(name):
    with pytest.raises(rogeo.RogeoError, match=f"no metric '{name}'.*matthews_corrcoef"):
        metric_named(name)


@pytest.mark.parametrize("positive", [None, "fraud", "no"])
def test_a_report_counts_and_names_the_positive_class(positive):
    frame = table()
    finished, is_positive = (
        run(frame, keys={"positive": positive}),
        frame["y"] == (positive or "no"),
    )
    for name, factor in (("f1", 100), ("recall", 1), ("average_precision", 1)):
        folds = FOLDS.split(frame, frame["y"])
        expected = cross_val_score(
            LogisticRegression(), frame.iloc[:, :4], is_positive, cv=folds, scoring=name
        )
        assert finished.table(metric=name)["L mean"].item() == pytest.approx(
            factor * expected.mean()
        )
        assert f"positive class is '{positive or 'no'}'" in finished.report("markdown", name)


def test_yes_and_no_in_yaml_name_those_classes(run_yaml, refusal):
    table().replace({"fraud": "yes"}).to_csv("t.csv", index=False)
    config = (
        "{datasets: [{path: t.csv, target: y, positive: no}], methods: {A: oge}, metric: recall}"
    )
    assert "positive class is 'no'" in " ".join(run_yaml(config).out.split())
    Path("config.yaml").write_text(config.replace("positive: no", "positive: maybe"))
    assert "but the classes are 'no', 'yes'" in refusal("run", "config.yaml")


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("name", ["recall", "average_precision", "neg_brier_score"])
def test_a_search_chooses_as_scikit_learns_does(name, positive):
    frame, grid = table(), {"n_neighbors": [1, 7, 45]}
    X, y = frame.iloc[:, :4].to_numpy(), (frame["y"] == "no").to_numpy(int)
    trainer = Trainer(lambda chosen: KNeighborsClassifier(**chosen), 2)
    chosen = search(
        trainer, TrainingRows(X, y), grid, metric_named(name), positive=positive, seed=0
    )
    theirs = GridSearchCV(KNeighborsClassifier(), grid, scoring=name, cv=list(FOLDS.split(X, y)))
    assert chosen == theirs.fit(X, y == positive).best_params_


def test_a_runs_search_is_for_its_positive_class():
    grid = {"model": "sklearn.dummy.DummyClassifier", "params": {"strategy": "constant"}}
    methods = {"A": grid | {"search": {"constant": [0, 1]}, "search_metric": "recall"}}
    for code, label in enumerate(["fraud", "no"]):
        assert set(run(table(), methods, {"positive": label}).folds["chosen"]) == {
            f"constant={code}"
        }


def test_a_metric_for_two_classes_is_refused_before_any_fitting():
    with pytest.raises(rogeo.RogeoError, match="3 classes of frame; choose precision_macro"):
        run(table(3), metric="precision")


@pytest.mark.parametrize(
    ("config", "asked", "margin"),
    [
        ({"metric": "log_loss", "margin": 0.05}, None, "0.05 nats"),
        ({"metric": "log_loss", "margin": 0.05}, "accuracy", "1 point"),
        ({"metric": "log_loss", "margin": 1.0}, None, "1 nat"),
        ({"margin": 2}, "auc", "2 points"),
        ({"margin": 2}, "log_loss", "0.01 nats"),
        ({"margin": 2}, "matthews_corrcoef", "0.01;"),
        ({"metric": "matthews_corrcoef", "margin": 0.03}, None, "0.03;"),
    ],
)
def test_the_margin_is_in_the_unit_of_the_configs_metric(config, asked, margin):
    finished = run(table(), {"A": LOGISTIC, "B": LOGISTIC}, **config)
    assert f"a margin of {margin}" in finished.report("markdown", asked)


def test_equal_methods_keep_an_error_of_one_row_of_the_rarest_class():
    frame = table()
    row = run(frame, {"A": LOGISTIC, "B": LOGISTIC}).table("per-set", "matthews_corrcoef").iloc[0]
    floor = 1 / (2 * frame["y"].value_counts().min())
    assert row["high_95"] == pytest.approx(4.302653 * floor)  # t on two degrees of freedom
