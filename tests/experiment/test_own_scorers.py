"""A scorer object is a metric, and the stored predictions have their scores."""

from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import rogeo
from rogeo.evaluation.trainer import Trainer, TrainingRows
from tests.support.samples import patients

# A run lists these in another order than scikit-learn does.
FRAME = patients(90).replace({"sick": "Malignant", "well": "benign", "Köln": "aachen"})
METHODS = {"OGE": "oge", "Linear": "sklearn.linear_model.LogisticRegression"}


def run_on(target, out=None, methods=METHODS, positive=None, **rest):
    dataset = {"name": "t", "frame": FRAME, "target": target, "positive": positive}
    config = {"datasets": [dataset], "cv": {"folds": 3, "repeats": 1}, "timed_folds": 0}
    return rogeo.run_experiment(config | {"methods": methods} | rest, out, jobs=1)


@pytest.fixture(scope="module", params=["Malignant", "benign"])
def run(request):
    return run_on("outcome", positive=request.param)


def cost(truth, predicted):
    return np.mean(5 * ((truth == "Malignant") & (predicted == "benign")) + (truth != predicted))


def by_fold(run, method, measure):
    return np.mean([measure(lines) for _, lines in run.predictions("t", method).groupby("fold")])


def test_a_scorer_gets_the_users_labels_scores_and_probabilities(run):
    costs = run.table(metric=make_scorer(cost, greater_is_better=False))
    assert costs["OGE mean"][0] == pytest.approx(
        -by_fold(run, "OGE", lambda f: cost(f.truth, f.prediction))
    )
    auc = make_scorer(metrics.roc_auc_score, response_method="decision_function")
    assert 100 * run.table(metric=auc)["OGE mean"][0] == pytest.approx(
        run.table(metric="auc")["OGE mean"][0]
    )
    brier = make_scorer(
        metrics.brier_score_loss, response_method="predict_proba", pos_label="Malignant"
    )
    found = run.table(metric=brier)
    expected = by_fold(
        run, "Linear", lambda f: np.mean((f.probability_Malignant - (f.truth == "Malignant")) ** 2)
    )
    assert found["Linear mean"][0] == pytest.approx(expected)
    assert np.isnan(found["OGE mean"][0])
    assert "Test neg_cost" in run.report(metric=make_scorer(cost, greater_is_better=False))


def test_a_scorer_is_not_mistaken_for_another_of_its_name(run):
    def accuracy(truth, predicted):
        return 0.25

    assert run.table(metric=make_scorer(accuracy))["OGE mean"][0] == 0.25
    assert "own_accuracy" in run.report(metric=make_scorer(accuracy))
    halves = [
        run.table(metric=make_scorer(lambda t, p, at=at: at))["OGE mean"][0] for at in (0.5, 1.5)
    ]
    assert halves == [0.5, 1.5]


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (make_scorer(metrics.f1_score), "pos_label"),
        (cost, "needs make_scorer"),
        (3, "a name or a scorer"),
    ],
)
def test_a_scorer_that_fails_names_the_cause(run, metric, cause):
    with pytest.raises(rogeo.RogeoError, match=cause):
        run.table(metric=metric)


def test_the_one_score_of_two_classes_favours_the_second_label(run):
    lines = run.predictions("t", "OGE")
    assert ((lines["score"] > 0) == (lines["prediction"] == "Malignant")).all()


def test_several_classes_have_a_score_each_and_reach_a_scorer_in_its_order():
    run = run_on("site")
    scores = (lines := run.predictions("t", "OGE")).filter(like="score_")
    assert list(scores) == ["score_aachen", "score_Nîmes", "score_York"]
    assert (scores.idxmax(axis=1) == "score_" + lines["prediction"]).all()
    loss = make_scorer(metrics.log_loss, response_method="predict_proba")
    found, expected = (run.table(metric=own)["Linear mean"][0] for own in (loss, "log_loss"))
    assert found == pytest.approx(expected)


def test_a_run_about_a_scorer_reports_it_and_opens_again_without_it():
    run = run_on("outcome", "out", metric=make_scorer(cost, greater_is_better=False), margin=0.2)
    assert run.table()["OGE mean"][0] < 0
    assert "neg_cost" in Path("out/report.html").read_text("utf-8")
    assert "Test accuracy" in rogeo.load_run("out").report()
    assert "margin of 1 point" in " ".join(rogeo.load_run("out").report().split())


@pytest.mark.system
def test_a_search_can_go_by_a_scorer():
    weights = [{"Malignant": 1e-3, "benign": 1}, {"Malignant": 1e3, "benign": 1}]
    for label, expected in (("Malignant", "1000"), ("benign", "0.001")):
        recall = make_scorer(metrics.recall_score, pos_label=label)
        method = {
            "model": LogisticRegression(),
            "search": {"class_weight": weights},
            "search_metric": recall,
        }
        run = run_on("outcome", "out", {"Linear": method})
        assert run.folds["chosen"].str.contains(expected).all()
        assert rogeo.load_run("out").table().equals(run.table())


@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize("wrap", [lambda svc: svc, make_pipeline, OneVsRestClassifier])
def test_scores_for_pairs_of_classes_become_scores_for_the_classes(n_classes, wrap):
    rng, y = np.random.default_rng(0), np.arange(160) % n_classes
    X = rng.normal(size=(160, 2)) + np.c_[y % 2, y // 2] * 2

    def scores(shape):
        trainer = Trainer(lambda _: wrap(SVC(decision_function_shape=shape)), n_classes)
        fitted = trainer.fit({}, TrainingRows(X[:100], y[:100]))
        return fitted.predictions(X[100:], y[100:], fitted.predict(X[100:])).scores

    np.testing.assert_allclose(scores("ovo"), scores("ovr"))
