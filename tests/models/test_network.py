"""The paper's models as weights and biases, and the same network with random ones."""

import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.exceptions import NotFittedError

import rogeo
from rogeo import RVFLClassifier
from rogeo.paper.method import LAMBDAS
from tests.support import naive
from tests.support.samples import noisy

BOUNDARY_MODELS = [
    rogeo.OGEClassifier(),
    rogeo.ROGEClassifier(20, random_state=0),
    rogeo.TextbookEnsemble(),
    rogeo.PairEnsembleClassifier("shortest", 20),
]


@pytest.mark.parametrize("model", BOUNDARY_MODELS)
def test_the_papers_form_gives_the_scores_and_is_not_stored(model):
    with pytest.raises(NotFittedError):
        _ = type(model)().hidden_weights_
    (X, y), new = noisy(80), noisy(200, seed=1)[0]
    stored = pickle.dumps(model.fit(X, y))
    W, b = model.hidden_weights_, model.hidden_biases_
    assert pickle.dumps(model) == stored
    scores = np.sign(new @ W.T + b) @ model.weights_ + model.intercept_
    np.testing.assert_allclose(scores, model.decision_function(new), atol=1e-9)
    # Each normal has length 1, and its hyperplane lies halfway between its two rows.
    first, second = X[model.pairs_.T]
    half = np.linalg.norm(first - second, axis=1) / 2
    np.testing.assert_allclose((W * first).sum(axis=1) + b, half)
    np.testing.assert_allclose((W * second).sum(axis=1) + b, -half)


def test_the_papers_form_holds_for_three_classes():
    X, new = noisy(90)[0], noisy(50, seed=1)[0]
    model = rogeo.OGEClassifier().fit(X, (3 * X[:, 0]).astype(int))
    outputs = np.sign(new @ model.hidden_weights_.T + model.hidden_biases_)
    scores = outputs @ model.weights_ + model.intercept_
    np.testing.assert_allclose(scores, model.decision_function(new), atol=1e-9)


def outputs_of(model, X):
    activation = {"sign": np.sign, "tanh": np.tanh}[model.activation]
    nodes = zip(model.hidden_weights_, model.hidden_biases_, strict=True)
    return np.column_stack([activation(X @ w + b) for w, b in nodes])


@pytest.mark.parametrize("activation", ["sign", "tanh"])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("n_nodes", [1, 12, 70])  # fewer and more than the rows
@pytest.mark.parametrize("lam", ["auto", 3, 1e-3])
def test_random_nodes_get_tikhonovs_weights_toward_0(activation, fit_intercept, n_nodes, lam):
    (X, y), new = noisy(30, seed=n_nodes), noisy(20, seed=99)[0]
    model = RVFLClassifier(n_nodes, activation, 3, lam, fit_intercept, random_state=1).fit(X, y)
    A = outputs_of(model, X)
    if lam == "auto":
        errors = [naive.leave_one_out_error(A, y, own, fit_intercept, votes=0) for own in LAMBDAS]
        lam = LAMBDAS[np.argmin(errors)]
    assert model.lam_ == pytest.approx(lam)
    weights, intercept = naive.weights(A, y, lam, fit_intercept, votes=0)
    np.testing.assert_allclose(model.weights_, weights, atol=1e-7)
    assert isinstance(model.intercept_, float)
    expected = outputs_of(model, new) @ weights + intercept
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-6)


def test_random_nodes_are_uniform_and_ignore_the_labels():
    X, y = np.array([[5.0], [6.0], [9.0]]), np.array([0, 1, 1])
    model, other = (RVFLClassifier(4000, scale=2, random_state=0).fit(X, own) for own in (y, 1 - y))
    w, b = model.hidden_weights_[:, 0], model.hidden_biases_
    assert stats.kstest(w, "uniform", (-2, 4)).statistic < 0.03
    assert stats.kstest(-b / w, "uniform", (5, 4)).statistic < 0.03
    np.testing.assert_array_equal(other.hidden_biases_, b)


def test_a_seed_repeats_the_nodes_and_the_scale_changes_no_sign():
    X, y = noisy(60)
    flat, steep, other = (
        RVFLClassifier(scale=scale, random_state=seed).fit(X, y).decision_function(X)
        for scale, seed in ((0.5, 0), (8, 0), (0.5, 1))
    )
    np.testing.assert_array_equal(flat, steep)
    assert not np.allclose(flat, other)


def test_as_many_smooth_nodes_as_rows_learn_any_labels():
    X, y = noisy(40)[0], np.random.default_rng(0).integers(2, size=40)
    assert RVFLClassifier(40, "tanh", 5, lam=1e-7, random_state=0).fit(X, y).score(X, y) == 1


def test_many_rows_are_scored_in_blocks_as_few_are():
    model = RVFLClassifier(3000, "tanh", random_state=0).fit(*noisy(20))
    new = noisy(3000, seed=1)[0]
    expected = outputs_of(model, new) @ model.weights_ + model.intercept_
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_nodes", value) for value in (0, 0.5, "auto", True)],
        *[("activation", value) for value in ("relu", ["sign"])],
        *[("scale", value) for value in (0, np.inf)],
        ("lam", 0),
        ("fit_intercept", "midpoint"),
    ],
)
def test_a_wrong_parameter_is_named(name, value):
    with pytest.raises(rogeo.RogeoError, match=name):
        RVFLClassifier(**{name: value}).fit(*noisy(20))


def test_too_many_nodes_are_refused_before_they_are_drawn():
    with pytest.raises(rogeo.LimitError, match="n_nodes"):
        RVFLClassifier(10**13).fit(*noisy(20))
