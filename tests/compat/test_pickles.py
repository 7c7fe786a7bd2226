"""Pickles of our estimators as release 1.0.0 wrote them, with the results that they gave then."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.tables.options import ReadOptions
from tests.support.processes import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:Note", "ignore:Trying to unpickle")

STORED = ROOT / "tests/stored/pickles-1.0.0"
SCORES, EFFECTS = (pd.read_csv(STORED / name) for name in ("scores.csv", "dose-effects.csv"))
NUMBERS, TABLE = pd.read_csv(STORED / "numbers.csv").to_numpy(), STORED / "new.csv"


def opened(name):
    """The stored object, and a copy that this release has pickled again."""
    stored = joblib.load(STORED / f"{name}.joblib")
    return stored, pickle.loads(pickle.dumps(stored))


@pytest.mark.parametrize(
    ("name", "cls"),
    [
        ("oge", "OGEClassifier"),
        ("roge", "ROGEClassifier"),
        ("pairs", "PairEnsembleClassifier"),
        ("geometric", "GeometricEnsembleClassifier"),
    ],
)
def test_a_classifier_scores_the_same(name, cls):
    for model in opened(name):
        assert type(model) is getattr(rogeo, cls)
        np.testing.assert_allclose(model.decision_function(NUMBERS), SCORES[name], atol=1e-9)


def test_node_features_transforms_the_same():
    for features in opened("features"):
        assert list(features.transform(NUMBERS) @ np.arange(1, 6)) == list(SCORES["features"])


@pytest.mark.parametrize("name", EFFECTS)
def test_a_tables_model_scores_explains_and_saves_the_same(name):
    for model in opened(name):
        model.save("m.rogeo")
        for same in (model, rogeo.load_model("m.rogeo")):
            np.testing.assert_allclose(same.decision_function(TABLE), SCORES[name], atol=1e-9)
            np.testing.assert_allclose(same.attributions(TABLE)["dose"], EFFECTS[name], atol=1e-9)


def test_the_estimate_is_kept():
    assert [model.estimate_.accuracy for model in opened("table")] == [0.825, 0.825]


def test_the_classifier_of_a_version_1_file_scores_the_same():
    for model in opened("loaded-v1-explained"):
        X = model.encoder.transform(next(model.preparation.rows(TABLE, ReadOptions())).values)
        scores = model.classifier.decision_function(X)
        np.testing.assert_allclose(scores, SCORES["loaded-v1-explained"], atol=1e-9)
