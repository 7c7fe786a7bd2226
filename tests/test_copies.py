"""Copied rows make neither the model nor its estimate surer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import rogeo
from rogeo import GeometricEnsembleClassifier, TableClassifier
from rogeo.rows.copies import find_copies
from tests.support.samples import noisy

pytestmark = pytest.mark.filterwarnings("ignore:Note")


def doubled_noise(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((200, 4))).add_prefix("x").assign(y=rng.integers(0, 2, 200))
    return pd.concat([frame, frame]).sample(frac=1, random_state=seed)


@pytest.mark.parametrize("seed", range(5))
def test_copies_are_told_from_equal_observations(seed):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(600, 1))
    y = (hidden[:, 0] > 0).astype(int)
    scales = np.digitize(hidden + 0.3 * rng.normal(size=(600, 6)), [-1, 0, 1]).astype(float)
    one_hot = np.eye(5)[rng.integers(0, 5, (600, 3))].reshape(600, -1)
    for X in (scales, scales[:, :1], one_hot, np.sign(hidden), rng.random((600, 3))):
        assert find_copies(X, y) is None
    with_gaps = np.where(rng.random((600, 4)) < 0.1, np.nan, rng.random((600, 4)))
    for X in (with_gaps, rng.integers(0, 2, (600, 30)).astype(float)):
        rows = np.append(np.arange(600), rng.integers(0, 60, 100))
        sets = find_copies(X[rows], y[rows]).sets
        np.testing.assert_array_equal(sets[:, None] == sets, rows[:, None] == rows)
        assert find_copies(X[rows], rng.integers(0, 2, 700)) is None  # copies share their label


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_copies_change_no_new_rows_score(n_classes, class_weight):
    (X, y), new = noisy(150), noisy(200, seed=1)[0]
    y = (y > 0) + (n_classes - 2) * (X[:, 1] > 0.7)
    rows = np.concatenate([np.arange(150), *[np.flatnonzero(y == 1)] * 3])
    plain, copied = (
        GeometricEnsembleClassifier(random_state=0, class_weight=class_weight).fit(X[own], y[own])
        for own in (slice(None), rows)
    )
    np.testing.assert_allclose(copied.predict_proba(new), plain.predict_proba(new), atol=1e-6)
    assert copied.score(X, y) > 0.97 > plain.score(X, y)


@pytest.mark.parametrize("classifier", [None, KNeighborsClassifier(1)])
@pytest.mark.parametrize("seed", range(2))
def test_the_estimate_is_for_new_rows_and_repeats_have_their_own(classifier, seed):
    found = TableClassifier(classifier, estimate=True).fit(doubled_noise(seed), "y").estimate_
    assert found.n_tested == found.n_repeated == 200
    assert found.is_better is False
    assert found.accuracy < 0.6
    assert found.repeated_accuracy > 0.95
    assert found.shares_log_loss == pytest.approx(np.log(2), abs=0.02)


def test_fit_says_which_figure_is_which_and_the_model_explains_a_repeat(cli):
    frame = doubled_noise(0)
    frame.to_csv("t.csv", index=False)
    said = cli("fit", "t.csv", "--target", "y", "--out", "m").out
    for phrase in ("no better than the classes' shares", "for new rows", "200 repeats"):
        assert phrase in said
        assert phrase in " ".join(cli("info", "m").out.split())
    model = rogeo.load_model("m")
    assert model.score(frame) > 0.95
    sums = model.attributions(frame[:5]).sum(axis=1)
    np.testing.assert_allclose(sums, model.decision_function(frame[:5]), atol=1e-6)


def test_rows_in_time_order_are_tested_apart_from_their_earlier_copies():
    frame = doubled_noise(0).assign(day=np.arange(400))
    found = (
        TableClassifier(KNeighborsClassifier(1), order="day", estimate=True)
        .fit(frame, "y")
        .estimate_
    )
    assert found.accuracy < 0.65
    assert found.repeated_accuracy == 1


def test_a_table_of_a_few_discrete_columns_keeps_its_rows_and_its_folds():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (400, 3))
    model = TableClassifier(estimate=True).fit(X, X.sum(axis=1) > 3)
    assert (model.estimate_.n_tested, model.estimate_.n_repeated) == (400, 0)
    assert model.estimate_.accuracy == 1
    assert model.estimate_.is_better
    assert model.predict_proba(X).max(axis=1).min() > 0.9
