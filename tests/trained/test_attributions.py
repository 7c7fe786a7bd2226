from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import rogeo
from tests.support import naive
from tests.support.processes import ROOT
from tests.support.samples import noisy, patients

pytestmark = pytest.mark.filterwarnings("ignore:Note")


def few_valued(n_rows, n_columns, n_classes):
    """So that every row of the independent background can be listed."""
    rng = np.random.default_rng(n_columns)
    frame = pd.DataFrame(rng.choice([2.5, 7.0], (n_rows, n_columns), p=[0.7, 0.3])).add_prefix("x")
    frame["x0"] = rng.choice(["red", "green", "blue"], n_rows)
    frame["x1"] = rng.choice([1.0, 4.0, np.nan], n_rows)
    signal = (frame["x0"] == "red") * frame["x2"] + 3 * frame["x1"].isna() + rng.normal(size=n_rows)
    return frame, pd.qcut(signal, n_classes, labels=False).to_numpy()


def brute_force(model, training, row, output):
    """The Shapley values and the base, from the score of every mix of row and background."""
    shares = [training[name].value_counts(normalize=True, dropna=False) for name in training]
    choices = [[*share.index, row[name]] for name, share in zip(training, shares, strict=True)]
    scores = model.decision_function(pd.DataFrame(product(*choices), columns=training.columns))
    grid = scores.reshape(len(scores), -1)[:, output].reshape(list(map(len, choices)))

    def worth(present):
        mean = grid
        for is_own, share in zip(present, shares, strict=True):
            mean = mean[-1] if is_own else np.tensordot(share.to_numpy(), mean[:-1], 1)
        return float(mean)

    return [*naive.shapley_values(worth, len(shares)), worth((False,) * len(shares))]


@pytest.mark.parametrize(("n_columns", "n_classes"), [(3, 2), (5, 3), (8, 2)])
def test_attributions_equal_brute_force(n_columns, n_classes):
    frame, y = few_valued(150, n_columns, n_classes)
    model = rogeo.TableClassifier().fit(frame, y)
    rows = frame[:3].copy()
    rows.loc[1, ["x0", "x2"]] = "unseen", 3.7
    rows.loc[2, ["x1", "x2"]] = -9.0, 25.0  # both far outside the training range
    outputs = model.predict(rows) * (n_classes > 2)
    expected = [brute_force(model, frame, row, outputs[i]) for i, row in rows.iterrows()]
    found = model.attributions(rows)
    np.testing.assert_allclose(found, expected, atol=1e-8)
    assert found.attrs["standard_error"] == 0
    assert "training table" in found.attrs["background"]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_estimated_attributions_lie_within_their_stated_error(n_classes):
    frame, y = few_valued(128, 5, n_classes)
    model = rogeo.TableClassifier(rogeo.OGEClassifier(fit_intercept=False)).fit(frame, y)
    outputs = model.predict(frame[:4]) * (n_classes > 2)
    expected = [brute_force(model, frame, row, outputs[i]) for i, row in frame[:4].iterrows()]
    found = model.attributions(frame[:4])
    error = found.attrs["standard_error"]
    assert 0 < error < 0.2 * np.abs(expected).max()
    np.testing.assert_allclose(found, expected, atol=3 * error)
    np.testing.assert_array_equal(model.attributions(frame[2:3]), found[2:3])


@pytest.mark.parametrize("stored", ["v1/geometric", "v2/geometric", "v2/oge", "v3/geometric"])
def test_a_stored_models_attributions_sum_to_its_scores(stored):
    path = ROOT / f"tests/stored/{stored}.rogeo"
    model, rows = (
        rogeo.load_model(path),
        path.with_name("scores.csv" if "v1" in stored else "new.csv"),
    )
    scores, found = model.decision_function(rows), model.attributions(rows)
    np.testing.assert_allclose(
        found.sum(axis=1), scores if scores.ndim == 1 else scores.max(axis=1), atol=1e-8
    )
    assert ("nodes" in found.attrs["background"]) == ("v3" not in stored)
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_they_sum_to_the_score_on_more_columns_than_the_quadrature_is_exact_for():
    X, y = noisy(80, 150)
    model = rogeo.TableClassifier().fit(X, y)
    np.testing.assert_allclose(
        model.attributions(X[:5]).sum(axis=1), model.decision_function(X[:5])
    )


def test_a_column_of_noise_gets_little_and_one_that_the_model_ignores_gets_nothing():
    X, _ = noisy(700, 6)
    frame = pd.DataFrame(X, columns=list("abcdef"))
    model = rogeo.TableClassifier().fit(frame[:400], (X[:, 1] + X[:, 4] / 2 > 0.75)[:400])
    ranking = model.feature_importances_
    assert ranking.index.tolist() == list("abcdef")
    assert ranking.sum() == pytest.approx(1)
    assert ranking["b"] > ranking["e"] > 0.2
    assert ranking[list("acdf")].max() < 0.05
    model.save("m")
    blind = rogeo.load_model("m")
    blind.scorer.kernel.warped_knots[:, 2] = 0
    assert blind.attributions(frame[400:])["c"].abs().max() < 1e-12


def test_the_frame_keeps_its_index_and_its_own_base_column_also_when_saved():
    frame = (
        patients().rename(columns={"age": "base"}).assign(id=range(60)).set_axis(range(99, 39, -1))
    )
    model = rogeo.TableClassifier().fit(frame, "outcome")
    model.save("m")
    found = model.attributions(frame)
    assert found.columns.tolist() == ["base", "dose", "site", "base_"]
    assert found.index.equals(frame.index)
    assert model.attributions(frame[:0]).shape == (0, 4)
    pd.testing.assert_frame_equal(rogeo.load_model("m").attributions(frame), found)
    pd.testing.assert_series_equal(
        rogeo.load_model("m").feature_importances_, model.feature_importances_
    )


def test_another_librarys_classifier_has_none():
    model = rogeo.TableClassifier(LogisticRegression()).fit(patients(), "outcome")
    assert not hasattr(model, "feature_importances_")
    with pytest.raises(ValueError, match="only rogeo's"):
        model.attributions(patients())
