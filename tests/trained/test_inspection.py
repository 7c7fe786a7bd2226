"""Reasons and effects, and a model at home among scikit-learn's tools."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectFromModel
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import get_scorer

import rogeo
from tests.support.samples import claims, patients

pytestmark = pytest.mark.filterwarnings("ignore:Note")


@pytest.mark.parametrize(
    ("target", "settings"),
    [("y", {"threshold": 0.1}), ("plan", {}), ("y", {"classifier": rogeo.OGEClassifier()})],
)
def test_reasons_are_the_attributions_that_most_favour_the_prediction(cli, target, settings):
    model = rogeo.TableClassifier(**settings).fit(
        claims(100).rename(columns={"amount": "=a"}), target
    )
    model.save("m")
    new = claims(300, seed=1).rename(columns={"amount": "=a"})
    new.to_csv("new.csv", index_label="id")
    printed = cli("predict", "m", "new.csv", "--reasons", 2, "--keep", "id").out
    found = pd.read_csv(io.StringIO(printed), index_col="id")
    assert list(found)[:5] == ["prediction", "reason_1", "value_1", "effect_1", "reason_2"]
    values = found.pop("value_1"), found.pop("value_2")
    cells = pd.read_csv("new.csv", dtype=str).rename(columns={"=a": "'=a"})
    for number, own in enumerate(values, 1):
        names = found[f"reason_{number}"].dropna()
        assert list(own.dropna().astype(str)) == [cells.loc[pair] for pair in names.items()]
    assert list(found.index) == list(new.index)
    signs = np.where(model.predict(new) == "fraud", -1, 1)
    effects = model.attributions(new).drop(columns="base").mul(signs, axis=0)
    for row, own in effects.rename(columns={"=a": "'=a"}).iterrows():
        expected, given = own[own > 0].nlargest(2), found.loc[row].dropna()
        assert list(given.iloc[1::2]) == list(expected.index)
        assert list(given.iloc[2::2]) == [float(f"{effect:.4g}") for effect in expected]
    outcome = cli("predict", "m", "new.csv", "--reasons", 10**9)
    assert outcome.out.split("\n")[0].endswith("reason_3,value_3,effect_3")
    assert "3 columns" in outcome.err


@pytest.mark.parametrize("target", ["outcome", "site"])
def test_effects_are_mean_scores_over_the_background_of_the_attributions(target):
    frame = patients(14)
    frame.loc[3, "dose"] = np.nan
    model, X = rogeo.TableClassifier().fit(frame, target), frame.drop(columns=target)
    background = pd.DataFrame(product(*X.T.to_numpy()), columns=X.columns)
    scores = pd.DataFrame(model.decision_function(background))
    for name in X:
        means = scores.groupby(background[name], dropna=False).mean() - scores.mean()
        found = model.effects(name.upper())
        np.testing.assert_allclose(found["effect"], means.T.to_numpy().ravel(), atol=1e-9)
        assert list(found["value"][: len(means)].dropna()) == list(means.index.dropna())
        assert list(found)[2:] == ["class"] * (target == "site")


def test_effects_are_in_the_users_units():
    frame = patients(90).assign(day=pd.date_range("2024-01-01", periods=90), same=1)
    frame["age"] = frame["age"].astype(object).mask(frame.index % 5 == 0, "refused")
    model = rogeo.TableClassifier(rogeo.OGEClassifier(), date=["day"]).fit(frame, "outcome")
    assert list(model.effects("day")["value"]) == list(frame["day"])
    assert model.effects("age")["value"].iloc[-1] == "refused"
    dose = model.effects("dose")
    assert dose["value"].corr(dose["effect"]) < -0.8
    assert abs(dose["effect"].mean()) < 0.1
    for name, cause in (("same", "does not use"), ("weight", "'dose'")):
        with pytest.raises(rogeo.RogeoError, match=cause):
            model.effects(name)


def test_importances_have_every_input_column():
    X = pd.DataFrame({"same": 1, "noise": claims(60)["height"], "dose": patients()["dose"]})
    selector = SelectFromModel(rogeo.TableClassifier()).fit(X, patients()["outcome"])
    assert list(selector.get_feature_names_out()) == ["dose"]
    importances = selector.estimator_.feature_importances_
    assert list(importances.index) == list(X)
    assert importances["same"] == 0


@pytest.mark.parametrize("classifier", [None, rogeo.OGEClassifier()])
def test_scikit_learns_tools_take_a_loaded_model(classifier):
    X = claims(200)
    y = X.pop("y")
    fitted = rogeo.TableClassifier(classifier).fit(X, y)
    fitted.save("m")

    def results(model):
        names = ["accuracy", "roc_auc", *["neg_log_loss"] * (classifier is None)]
        yield [get_scorer(name)(model, X, y) for name in names]
        weights = np.arange(200) % 3
        yield permutation_importance(model, X, y, random_state=0, sample_weight=weights).importances
        yield partial_dependence(model, X, ["amount"], grid_resolution=4)["average"]
        yield partial_dependence(model, X, ["plan"], categorical_features=["plan"])["average"]

    for expected, found in zip(results(fitted), results(rogeo.load_model("m")), strict=True):
        np.testing.assert_allclose(found, expected)
    with pytest.raises(rogeo.RogeoError, match="TableClassifier"):
        rogeo.load_model("m").fit(X, y)


def test_a_dict_or_a_series_is_one_row():
    frame = patients()
    frame.loc[1, "dose"] = None
    model = rogeo.TableClassifier().fit(frame, "outcome")
    for row in (0, 1):
        expected = model.predict_proba(frame[row : row + 1])
        for given in (frame.iloc[row], frame.iloc[row].to_dict()):
            np.testing.assert_array_equal(model.predict_proba(given), expected)
    assert model.attributions({"site": "York", "age": 30, "dose": None}).shape == (1, 4)
    with pytest.raises(rogeo.RogeoError, match="'age' has several values"):
        model.predict(frame.to_dict("list"))
    with pytest.warns(rogeo.RogeoWarning, match="unseen"):
        model.predict({"site": "Oslo", "age": 30, "dose": 2})
