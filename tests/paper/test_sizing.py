"""The plain estimate against real refits, each without one row and one node."""

import math

import numpy as np
import pytest

from rogeo import OGEClassifier, TextbookEnsemble
from rogeo.paper import sizing
from tests.support import naive
from tests.support.samples import noisy

LAM = 5
CASES = pytest.mark.parametrize(
    ("n_nodes", "has_intercept"), [(20, False), (20, True), (60, False), (60, True)]
)


def jackknifed(n_nodes, has_intercept):
    X, y = noisy(40, 8)
    A = naive.outputs(X, np.random.default_rng(0).permutation(naive.nodes(X, y))[:n_nodes], X)
    weights, _ = naive.weights(A, y, LAM, has_intercept)
    return A, y, *sizing.jackknife(A, y, weights, LAM, has_intercept)


def left_out_score(A, y, row, nodes, has_intercept):
    """The row's score from a fit to the other rows. The nodes that stay keep their prior."""
    rest, votes = np.arange(len(A)) != row, nodes.mean()
    weights, intercept = naive.weights(A[rest][:, nodes], y[rest], LAM, has_intercept, votes)
    return A[row, nodes] @ weights + intercept


@CASES
def test_the_scores_are_those_of_refits_without_the_row(n_nodes, has_intercept):
    A, y, scores, _ = jackknifed(n_nodes, has_intercept)
    every = np.ones(n_nodes, bool)
    expected = [left_out_score(A, y, row, every, has_intercept) for row in range(len(A))]
    np.testing.assert_allclose(scores, expected, atol=1e-9)


@CASES
def test_the_moves_are_near_those_of_refits_without_the_node(n_nodes, has_intercept):
    A, y, scores, moves = jackknifed(n_nodes, has_intercept)
    rows = range(0, len(A), 3)
    real = np.array(
        [
            [scores[i] - left_out_score(A, y, i, kept, has_intercept) for i in rows]
            for kept in ~np.eye(n_nodes, dtype=bool)
        ]
    ).T
    # The formula is not exact, as it takes the weights of the fit to all the rows.
    assert np.corrcoef(real.ravel(), moves[rows].ravel())[0, 1] > 0.8
    assert 0.7 < (moves[rows] ** 2).sum() / (real**2).sum() < 1.5


def test_the_estimate_is_the_normal_chance_of_a_flip_less_an_allowance_for_few_nodes():
    scores, variances = np.array([0.0, -2.0, 1.0]), np.array([1.0, 4.0, 0.0])
    chance = (0.5 + 0.158655254 + 0) / 3
    assert sizing.disagreement(scores, variances, 0) == pytest.approx(chance)
    assert sizing.disagreement(scores, variances, 0.75) == pytest.approx(chance / 2)


@pytest.mark.parametrize(
    ("estimate", "n_all", "expected"),
    [
        (0.0251, math.inf, 256),
        (0.049, math.inf, 512),  # Halving the error takes four times the nodes,
        (0.049, 300, 256),  # or fewer where they are running out.
        (0.5, math.inf, 2048),
    ],
)
def test_sizes_that_are_unlikely_to_pass_are_skipped(estimate, n_all, expected):
    assert sizing.next_size(128, estimate, 0.025, n_all) == expected


def test_the_estimate_foretells_how_often_new_rows_differ_from_oge():
    estimated, real, new = [], [], noisy(2000, 8, seed=99)[0]
    for seed in range(6):
        X, y = noisy(150, 8, seed)
        roge = TextbookEnsemble("auto", random_state=seed, disagreement=0.2).fit(X, y)
        estimated.append(roge.disagreement_)
        real.append(np.mean(roge.predict(new) != OGEClassifier().fit(X, y).predict(new)))
    assert 0.6 < np.mean(real) / np.mean(estimated) < 1.7


def test_a_subclass_chooses_the_nodes_at_each_size():
    class Last(TextbookEnsemble):
        def choose(self, pairs, rng):
            return pairs[-self.n_nodes :]

    X, y = noisy(150, 8)
    model = Last("auto", disagreement=0.5).fit(X, y)
    assert model.pairs_.tolist() == naive.nodes(X, y)[-128:]
    assert model.n_nodes == "auto"
