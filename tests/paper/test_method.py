"""The paper's plain code against the formulas, transcribed one row and one pair at a time."""

import numpy as np
import pytest

from rogeo import TextbookEnsemble
from rogeo.paper.method import LAMBDAS, min_max_scale, tikhonov
from tests.support import naive
from tests.support.samples import AWKWARD, awkward, noisy


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("seed", range(4))
def test_the_pairs_and_the_outputs_are_those_of_the_formulas(kind, seed):
    X, classes = awkward(kind, seed)
    model = TextbookEnsemble(lam=1)
    assert model.boundary_pairs(X, 2 * classes - 1).tolist() == naive.pairs(X, classes)
    model.fit(X, classes)
    assert model.pairs_.tolist() == naive.nodes(X, classes)
    outputs = model.activation(model.signed_distances(X))
    np.testing.assert_array_equal(outputs, naive.outputs(X, model.pairs_, X))


def test_a_distance_is_in_the_units_of_the_rows_and_positive_toward_the_positive_row():
    model = TextbookEnsemble().fit([[0, 0], [6, 8]], [-1, 1])
    distances = model.signed_distances(np.array([[6, 8], [0, 0], [7, 1], [9, 12]]))
    np.testing.assert_allclose(distances.ravel(), [5, -5, 0, 10])


@pytest.mark.parametrize("has_intercept", [False, True])
@pytest.mark.parametrize("n_nodes", [10, 60], ids=["fewer nodes", "fewer rows"])
@pytest.mark.parametrize("seed", range(3))
def test_lambda_has_the_least_error_over_real_refits(seed, n_nodes, has_intercept):
    X, y = noisy(30, 8, seed)
    A = naive.outputs(X, naive.nodes(X, y)[:n_nodes], X)
    weights, lam = tikhonov(A, y, LAMBDAS, has_intercept)
    errors = {lam: naive.leave_one_out_error(A, y, lam, has_intercept) for lam in LAMBDAS}
    assert errors[lam] == pytest.approx(min(errors.values()), rel=1e-7)
    np.testing.assert_allclose(weights, naive.weights(A, y, lam, has_intercept)[0], atol=1e-8)


def test_a_lambda_near_zero_gives_the_least_squares_weights_nearest_to_the_vote():
    X, y = noisy(40, 2)
    A = naive.outputs(X, naive.nodes(X, y) * 2, X)  # every node twice, so the system is singular
    prior = np.full(A.shape[1], 1 / A.shape[1])
    expected = prior + np.linalg.pinv(A, rcond=1e-10) @ (y - A @ prior)
    np.testing.assert_allclose(tikhonov(A, y, [1e-12], False)[0], expected, atol=1e-8)


def test_scaling_spans_each_feature_and_sets_a_constant_one_to_zero():
    scaled = min_max_scale(np.array([[2.0, 7], [4, 7], [10, 7]]))
    assert scaled.tolist() == [[0, 0], [0.25, 0], [1, 0]]
