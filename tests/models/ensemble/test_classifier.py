from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from rogeo import GeometricEnsembleClassifier
from rogeo.models.ensemble.settings import Settings
from tests.support import naive
from tests.support.samples import AWKWARD, awkward, noisy


def fit(X, y, **params):
    return GeometricEnsembleClassifier(random_state=0, **params).fit(X, y)


def use_settings(monkeypatch, **changes):
    monkeypatch.setattr(GeometricEnsembleClassifier, "_settings", replace(Settings(), **changes))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_it_is_a_network_of_pairs_whose_scores_are_logits(n_classes):
    X, _ = noisy(150)
    y = (n_classes * X[:, 0] ** 2).astype(int)
    model, new = fit(X, y), noisy(50, seed=1)[0]
    first, second = model.pairs_.T
    assert (y[first] > y[second]).all()
    assert model.n_nodes_ == 149
    kernel = naive.similarities(model.similarity_, new, X)
    expected = kernel[:, first] - kernel[:, second]
    np.testing.assert_allclose(model.node_outputs(new), expected, atol=1e-9)

    new[:10, 0] *= 10.0 ** np.arange(10)
    scores, probabilities = model.decision_function(new), model.predict_proba(new)
    sums = model.node_outputs(new) @ model.weights_ + model.intercept_
    np.testing.assert_allclose(sums, scores, atol=1e-8)
    if n_classes == 2:
        np.testing.assert_allclose(probabilities[:, 1], expit(scores))
    else:
        np.testing.assert_allclose(probabilities, softmax(scores, axis=1))
    np.testing.assert_array_equal(model.predict(new), probabilities.argmax(axis=1))


def test_it_finds_thresholds_among_columns_of_noise():
    X = np.random.default_rng(0).random((3500, 12))
    y = (X[:, 0] > 0.7) ^ (X[:, 1] > 0.4)
    assert fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.96


def test_a_rare_classs_probabilities_track_its_rates():
    rng = np.random.default_rng(0)
    X = rng.random((21_000, 3))
    rates = expit(7 * X[:, 0] - 8)  # 4% in all
    model = fit(X[:1000], rng.random(1000) < rates[:1000])
    found = model.predict_proba(X)[:, 1]
    assert found[X[:, 0] < 0.4].mean() < 0.008
    assert found[X[:, 0] > 0.85].mean() == pytest.approx(rates[X[:, 0] > 0.85].mean(), abs=0.05)


def overconfidence(n_classes, spread, n_features, seed):
    """The mean probability of the predicted class less the accuracy, after 600 training rows."""
    rng = np.random.default_rng(seed)
    y = np.arange(4600) % n_classes
    X = spread * rng.normal(size=(n_classes, n_features))[y] + rng.normal(size=(4600, n_features))
    model = fit(X[:600], y[:600])
    return model.predict_proba(X[600:]).max(axis=1).mean() - model.score(X[600:], y[600:])


def test_many_classes_are_as_confident_as_they_are_right():
    assert abs(overconfidence(20, 2, 6, seed=0)) < 0.03


@pytest.mark.parametrize(("spread", "n_features"), [(0.3, 40), (0, 10)])
def test_many_classes_that_are_hard_to_tell_apart_are_not_too_sure(spread, n_features):
    assert abs(np.mean([overconfidence(25, spread, n_features, seed) for seed in range(3)])) < 0.05


@pytest.mark.parametrize("cuts", [[0.9], [0.1, 0.4]])
def test_a_value_beyond_the_training_range_counts_as_its_end(cuts):
    X, _ = noisy(300)
    model, rows = fit(X, np.digitize(X[:, 0], cuts)), np.full((5, 4), 0.5)
    rows[:, 0] = X[:, 0].max(), 1.9, 4, 13, 1e140
    rows[:, 1] = X[:, 1].min(), -1e140, -13, -4, -0.1
    assert model.predict_proba(rows)[0, -1] > 0.9
    for found in (model.predict_proba(rows), model.node_outputs(rows)):
        np.testing.assert_array_equal(found, found[[0] * 5])


def test_a_tiny_table_of_noise_gives_no_confidence_and_one_with_a_rule_does():
    noise, rule = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(1020, 5)), rng.integers(0, 2, 1020)
        for losses, truth in ((noise, y), (rule, X[:, 0] > 0)):
            losses.append(log_loss(truth[20:], fit(X[:20], truth[:20]).predict_proba(X[20:])))
    assert max(noise) < 0.85
    assert np.mean(rule) < 0.5


def test_a_weight_of_zero_leaves_a_row_out_and_their_scale_does_not_matter():
    X, y = noisy(200)
    kept = np.arange(200) % 3 > 0
    model = GeometricEnsembleClassifier(random_state=0).fit(
        100 ** ~kept[:, None] * X, y, 7.0 * kept
    )
    without = fit(X[kept], y[kept])
    np.testing.assert_array_equal(model.pairs_, np.flatnonzero(kept)[without.pairs_])
    np.testing.assert_array_equal(model.decision_function(X), without.decision_function(X))


def test_weights_move_the_fit_toward_their_rows_with_no_false_confidence():
    (X, y), (new, truth) = noisy(600), noisy(4000, seed=1)
    is_right = np.arange(600) % 2 == 0
    model = GeometricEnsembleClassifier(random_state=0)
    model.fit(X, np.where(is_right, y, -y), sample_weight=np.where(is_right, 50, 1))
    assert log_loss(truth, model.predict_proba(new)) < 0.42
    by_class = fit(X, y, class_weight={1: 4, -1: 1}).decision_function(new)
    model.fit(X, y, sample_weight=np.where(y > 0, 4, 1))
    np.testing.assert_allclose(model.decision_function(new), by_class)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, 1, 1], "shape"),
        ([1, -1, 1, 1], "negative"),
        ([0, 1, 0, 1], "class 'a'"),
        ([np.nan] * 4, "NaN"),
    ],
)
def test_bad_weights_are_named(weights, cause):
    with pytest.raises(ValueError, match=cause):
        GeometricEnsembleClassifier().fit(np.eye(4), list("abab"), weights)


def test_probabilities_are_calibrated_and_agree_with_predict():
    model, (X, y) = fit(*noisy(600)), noisy(8000, seed=1)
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
    X, y = noisy(1200)
    keep = (y < 0) | (np.arange(1200) % 12 == 0)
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
    use_settings(monkeypatch, working_rows=150)
    (X, y), test = noisy(9000, 10), noisy(5000, 10, seed=1)
    streamed = fit(X, y, max_nodes=60)
    assert (y[streamed.pairs_] == [1, -1]).all()
    assert streamed.n_nodes_ == 60
    assert streamed.score(*test) > fit(X[:150], y[:150], max_nodes=60).score(*test) + 0.005


def test_a_seed_gives_one_model_at_any_thread_count(monkeypatch):
    use_settings(
        monkeypatch,
        batch_rows=160,
        large_batch_rows=160,
        large_rows=640,
        steps=8,
        working_rows=1100,
    )
    X, y = noisy(1500)  # enough, with that settings, for local batches and passes over all rows
    with threadpool_limits(1):
        alone = fit(X, y, max_nodes=300)
    with threadpool_limits(2):
        together = fit(X, y, max_nodes=300)
    np.testing.assert_array_equal(alone.pairs_, together.pairs_)
    np.testing.assert_allclose(alone.decision_function(X), together.decision_function(X), atol=1e-6)
    assert alone.score(*noisy(3000, seed=1)) > 0.81


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([0, 1], [0, 1]),
        ([0, 0, 1], [0, 1, 0]),
        ([0, 0, 1, 1], [0, 1, 0, 1]),
        ([0, 1, 2], [0, 1, 2]),
    ],
)
def test_the_smallest_tables_get_a_node(X, y):
    X = np.array(X, dtype=float)[:, None]
    for seed in range(4):
        model = GeometricEnsembleClassifier(random_state=seed).fit(X, y)
        assert (X[model.pairs_[:, 0]] != X[model.pairs_[:, 1]]).all()
        assert np.isfinite(model.predict_proba(X)).all()
    if len(X) == len(set(y)):
        np.testing.assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_data_gives_finite_probabilities(kind):
    for seed in range(5):
        X, y = awkward(kind, seed, n_classes=2 + seed % 2)
        np.testing.assert_allclose(fit(X, y).predict_proba(X * 3).sum(axis=1), 1)
