from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize
from scipy.spatial.distance import cdist
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from rogeo import GeometricEnsembleClassifier
from rogeo.geometry.nodes import Nodes
from rogeo.geometry.similarity import Similarity
from rogeo.models import margin, soft_fit
from tests.support.samples import AWKWARD, awkward, noisy


def fit(X, y, **params):
    return GeometricEnsembleClassifier(random_state=0, **params).fit(X, y)


@pytest.mark.parametrize("n_features", [1, 4, 7])
def test_soft_outputs_equal_the_definition(n_features):
    X, _ = noisy(40, n_features)
    scales = np.array([[0, 0, 0.5, 2.0], [1, 0, 3.0, 1.0], [1, 0, 1.0, 1.0], [1, 1, 2.0, 0.5]])
    similarity = replace(Similarity.of(X), scales=scales, feature_weights=X[0])
    placed, pairs = similarity.place(X), np.array([[3, 1], [3, 9], [20, 1]])
    kernel = sum(
        height
        * (
            1
            + rate * cdist(*[placed[int(space)]] * 2, "cityblock" if block else "sqeuclidean") / 16
        )
        ** -16
        for space, block, rate, height in scales
    )
    expected = kernel[:, pairs[:, 0]] - kernel[:, pairs[:, 1]]
    np.testing.assert_allclose(similarity.outputs(Nodes.of(X, pairs), X), expected, atol=1e-12)


def solver_for(A, y, costs, hinge=True):
    penalty = np.diag([*np.ones(A.shape[1] - 1), 0])
    return margin.MarginSolver(
        lambda: [(slice(0, 25), A[:25]), (slice(25, len(A)), A[25:])], y, costs, penalty, hinge
    )


def test_the_margin_solver_finds_the_minimum(monkeypatch):
    monkeypatch.setattr(margin, "_SETTLED", 0)
    X, y = noisy(80)
    A, costs = np.column_stack([5 * X, np.ones(80)]), 0.5 + X[:, 1]
    solver = solver_for(A, y, costs)
    solver.settle(0.5)

    def objective(w):
        return costs @ np.maximum(0, 1 - y * (A @ w)) ** 2 + 0.25 * w[:-1] @ w[:-1]

    np.testing.assert_allclose(
        solver.weights, optimize.minimize(objective, np.zeros(5)).x, atol=1e-4
    )


def test_left_out_scores_equal_refits():
    X, y = noisy(40)
    A, costs = np.column_stack([X, np.ones(40)]), 0.5 + X[:, 1]
    scores = solver_for(A, y, costs, hinge=False).descend([1.0], A).left_out_scores
    for row in (0, 17, 39):
        without = solver_for(A, y, costs * (np.arange(40) != row), hinge=False)
        without.settle(1.0)
        assert scores[row] == pytest.approx(A[row] @ without.weights, abs=1e-6)


def test_probabilities_are_calibrated_and_agree_with_predict():
    model, (X, y) = fit(*noisy(800)), noisy(8000, seed=1)
    probabilities = model.predict_proba(X)
    np.testing.assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    np.testing.assert_array_equal(model.decision_function(X) > 0, model.predict(X) > 0)
    assert log_loss(y, probabilities) < 0.4
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        inside = (low <= probabilities[:, 1]) & (probabilities[:, 1] < low + 0.2)
        assert np.mean(y[inside] > 0) == pytest.approx(probabilities[inside, 1].mean(), abs=0.08)


def test_noise_gives_no_confidence():
    rng = np.random.default_rng(0)
    model = fit(rng.random((300, 20)), rng.integers(0, 2, 300))
    assert log_loss(np.arange(2000) % 2, model.predict_proba(rng.random((2000, 20)))) < 0.72


def test_class_weight_shifts_predictions_and_probabilities():
    X, y = noisy(3000)
    keep = (y < 0) | (np.arange(3000) % 15 == 0)
    plain, balanced = fit(X[keep], y[keep]), fit(X[keep], y[keep], class_weight="balanced")
    X, y = noisy(4000, seed=1)  # in which the classes are even
    assert balanced.score(X, y) > plain.score(X, y) + 0.05
    assert balanced.predict_proba(X)[:, 1].mean() == pytest.approx(0.5, abs=0.07)


def test_the_features_units_do_not_matter():
    X, y = noisy(200)
    scaled = X * [1024, 1, 1 / 64, 8]
    np.testing.assert_allclose(
        fit(scaled, y).decision_function(scaled), fit(X, y).decision_function(X)
    )


def test_rows_beyond_the_working_sample_improve_the_fit(monkeypatch):
    monkeypatch.setattr(soft_fit, "WORKING_ROWS", 150)
    (X, y), test = noisy(9000, 10), noisy(5000, 10, seed=1)
    streamed = fit(X, y, max_nodes=60)
    assert (y[streamed.pairs_] == [1, -1]).all() and streamed.n_nodes_ == 60
    monkeypatch.setattr(soft_fit, "_refit_on_all", lambda *given: [f.weights for f in given[3]])
    assert streamed.score(*test) > fit(X, y, max_nodes=60).score(*test) + 0.005


def test_a_seed_gives_one_model_at_any_thread_count():
    X, y = noisy(2500)
    with threadpool_limits(1):
        alone = fit(X, y)
    with threadpool_limits(2):
        together = fit(X, y)
    np.testing.assert_array_equal(alone.pairs_, together.pairs_)
    np.testing.assert_allclose(alone.decision_function(X), together.decision_function(X), atol=1e-6)


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_finite_probabilities(kind):
    for seed in range(5):
        X, y = awkward(kind, seed, n_classes=2 + seed % 2)
        np.testing.assert_allclose(fit(X, y).predict_proba(X * 3).sum(axis=1), 1)
