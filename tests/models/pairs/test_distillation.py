import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import rogeo
from rogeo import PairEnsembleClassifier
from rogeo.engine.node_outputs import Signs
from rogeo.engine.nodes import Nodes
from rogeo.models.pairs import distillation
from rogeo.models.pairs.distillation import select_forward
from tests.support import naive
from tests.support.samples import noisy


def least_loss(A, targets, ridge, fit_intercept):
    total = 0.0
    for column in targets.T:
        weights, intercept = naive.weights(A, column, np.sqrt(ridge), fit_intercept, votes=0)
        total += ((A @ weights + intercept - column) ** 2).sum() + ridge * weights @ weights
    return total


@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("n_outputs", [1, 4])
def test_each_pick_is_the_one_that_lowers_the_loss_most(n_outputs, fit_intercept):
    X, y = noisy(70, 3)
    X, targets = X.round(1), np.random.default_rng(1).normal(1, size=(70, n_outputs))
    pairs = np.array(naive.nodes(X, y))[:40]
    A, candidates = naive.outputs(X, pairs, X), Signs.of(Nodes.of(X, pairs), X)
    chosen = select_forward(candidates, targets, 8, 3.0, fit_intercept).tolist()
    for done, pick in enumerate(chosen):
        losses = {
            node: least_loss(A[:, [*chosen[:done], node]], targets, 3.0, fit_intercept)
            for node in set(range(40)) - set(chosen[:done])
        }
        assert losses[pick] == pytest.approx(min(losses.values()))


@pytest.mark.parametrize("fit_intercept", [False, True])
def test_the_teacher_is_oge_and_the_weights_are_fitted_to_its_scores(fit_intercept):
    X, y = noisy(120)
    classes, rng = (y > 0).astype(int), np.random.default_rng(0)
    choice = distillation.distil(
        X, classes, rng, choose="distilled", n_nodes=10, fit_intercept=fit_intercept
    )
    oge = rogeo.OGEClassifier(fit_intercept=fit_intercept).fit(X, y)
    scores = oge.decision_function(choice.lesson.X)
    np.testing.assert_allclose(choice.lesson.targets[:, 0], scores, atol=1e-9)
    model = PairEnsembleClassifier("distilled", 10, 2, fit_intercept, random_state=0).fit(X, y)
    A = naive.outputs(X, model.pairs_, choice.lesson.X)
    weights, intercept = naive.weights(A, scores, 2, fit_intercept)
    np.testing.assert_allclose(
        [*model.weights_, model.intercept_], [*weights, intercept], atol=1e-9
    )


@pytest.mark.parametrize("n_rows", [400, 2400], ids=["from OGE", "from a large ROGE"])
def test_distilled_nodes_imitate_oge_far_better_than_uniform_ones(n_rows):
    (X, y), (new, _) = noisy(n_rows, 6), noisy(3000, 6, seed=1)
    taught = rogeo.OGEClassifier().fit(X, y).decision_function(new)
    errors = [
        np.mean(
            (
                PairEnsembleClassifier(c, 32, random_state=0).fit(X, y).decision_function(new)
                - taught
            )
            ** 2
        )
        for c in ("distilled", "uniform")
    ]
    assert errors[0] < errors[1] / 2


def test_auto_takes_more_nodes_for_a_harder_boundary_and_equals_a_fit_at_that_size():
    X, _ = noisy(600, 4)
    labels = X[:, 0] > 0.97, np.sin(4 * X[:, 0]) > X[:, 1], np.square(X - 0.5).sum(axis=1) > 0.3
    rare, wavy, ball = (
        PairEnsembleClassifier(n_nodes="auto", fit_intercept=False, random_state=0).fit(X, y)
        for y in labels
    )
    assert 16 == rare.n_nodes_ < wavy.n_nodes_ < ball.n_nodes_ <= 512
    refit = wavy.refits(len(X))["refit"].fit(X, labels[1])
    np.testing.assert_array_equal(refit.weights_, wavy.weights_)


def test_a_seed_gives_one_model_at_any_thread_count():
    data, pairs = rogeo.load_dataset("cvr"), []  # whose copies give nodes that say the same
    for threads in (1, 2):
        with threadpool_limits(threads):
            pairs.append(PairEnsembleClassifier(random_state=1).fit(data.X, data.y).pairs_)
    np.testing.assert_array_equal(*pairs)


@pytest.mark.parametrize("n_nodes", [64, "auto", 10**12])
def test_two_rows_are_enough(n_nodes):
    model = PairEnsembleClassifier(n_nodes=n_nodes).fit([[0], [1]], ["a", "b"])
    assert model.predict([[0.1], [0.9]]).tolist() == ["a", "b"]
