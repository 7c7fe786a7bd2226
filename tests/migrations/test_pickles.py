"""Pickles of our estimators from earlier releases, with the results that they gave then."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import rogeo
from rogeo.tables.options import ReadOptions
from tests.support.processes import ROOT
from tests.support.samples import noisy

pytestmark = pytest.mark.filterwarnings("ignore:Note", "ignore:Trying to unpickle")


class Release:
    def __init__(self, version):
        self.version, self.folder = version, ROOT / f"tests/stored/pickles-{version}"
        self.scores = pd.read_csv(self.folder / "scores.csv")
        self.effects = pd.read_csv(self.folder / "dose-effects.csv")
        self.numbers = pd.read_csv(self.folder / "numbers.csv").to_numpy()
        self.table = self.folder / "new.csv"

    def opened(self, name):
        """The stored object, and a copy that this release has pickled again."""
        stored = joblib.load(self.folder / f"{name}.joblib")
        return stored, pickle.loads(pickle.dumps(stored))


@pytest.fixture(params=["1.0.0", "1.1.0", "1.2.0", "2.0.0"])
def release(request):
    return Release(request.param)


@pytest.mark.parametrize(
    ("name", "cls"),
    [
        ("oge", "OGEClassifier"),
        ("roge", "ROGEClassifier"),
        ("pairs", "PairEnsembleClassifier"),
        ("geometric", "GeometricEnsembleClassifier"),
    ],
)
def test_a_classifier_scores_the_same_and_can_be_fitted_again(release, name, cls):
    for model in release.opened(name):
        assert type(model) is getattr(rogeo, cls)
        scores = model.decision_function(release.numbers)
        np.testing.assert_allclose(scores, release.scores[name], atol=1e-9)
        assert clone(model).fit(*noisy(30)).n_features_in_ == 4


def test_a_pickle_may_name_the_folder_that_held_the_older_classes():
    model = Release("1.0.0").opened("geometric")[0]
    content = pickle.dumps(model, protocol=0)  # In this protocol, a name has no stated length.
    assert b"rogeo.migrations.old_ensemble" in content
    moved = pickle.loads(content.replace(b"rogeo.migrations.", b"rogeo.compat."))
    rows = Release("1.0.0").numbers
    np.testing.assert_array_equal(moved.decision_function(rows), model.decision_function(rows))


def test_a_random_network_scores_the_same():
    release = Release("2.0.0")
    stored = pd.read_csv(release.folder / "rvfl-scores.csv")["score"]
    for model in release.opened("rvfl"):
        np.testing.assert_allclose(model.decision_function(release.numbers), stored, atol=1e-9)


@pytest.mark.parametrize("name", ["oge", "roge"])
def test_an_older_model_gives_its_nodes_in_the_papers_form(release, name):
    model = release.opened(name)[0]
    outputs = np.sign(release.numbers @ model.hidden_weights_.T + model.hidden_biases_)
    scores = outputs @ model.weights_ + model.intercept_
    np.testing.assert_allclose(scores, release.scores[name], atol=1e-9)


@pytest.mark.parametrize("name", ["roge", "textbook"])
def test_a_model_from_before_the_sizing_rule_keeps_its_threshold_of_0(name):
    release = Release("1.2.0")
    for model in release.opened(name):
        scores = model.decision_function(release.numbers)
        np.testing.assert_allclose(scores, release.scores[name], atol=1e-9)
        assert model.disagreement_ is None
        assert clone(model).fit(*noisy(30)).intercept_ == 0


def test_node_features_transforms_the_same(release):
    for features in release.opened("features"):
        sums = features.transform(release.numbers) @ np.arange(1, 6)
        assert list(sums) == list(release.scores["features"])


def test_a_pickled_function_is_found():
    for functions in Release("1.1.0").opened("functions"):
        assert functions == [rogeo.boundary_pairs, rogeo.sample_boundary_pairs]


@pytest.mark.parametrize(
    "name", ["table", "table-explained", "table-roge-explained", "loaded-v1-explained"]
)
def test_a_tables_model_scores_explains_and_saves_the_same(release, name):
    for model in release.opened(name):
        model.save("m.rogeo")
        for same in (model, rogeo.load_model("m.rogeo")):
            scores, effects = (
                same.decision_function(release.table),
                same.attributions(release.table),
            )
            np.testing.assert_allclose(scores, release.scores[name], atol=1e-9)
            np.testing.assert_allclose(effects["dose"], release.effects[name], atol=1e-9)


@pytest.mark.parametrize("name", ["table", "table-other", "loaded"])
def test_a_predictor_with_a_provenance_keeps_its_probabilities_and_its_threshold(name):
    folder = ROOT / "tests/stored/pickles-2.0.0-predictors"
    model = joblib.load(folder / f"{name}.joblib")
    sick = pd.read_csv(folder / "probabilities.csv")[name]
    np.testing.assert_allclose(model.predict_proba(folder / "new.csv")[:, 0], sick, atol=1e-9)
    assert list(model.predict(folder / "new.csv")) == list(np.where(sick > 0.75, "sick", "well"))
    assert (model.positive_, model.threshold_) == ("well", 0.25)


def test_the_estimate_is_kept(release):
    stated = 0.825 if release.version == "1.0.0" else 0.925
    assert [model.estimate_.accuracy for model in release.opened("table")] == [stated, stated]


def test_the_classifier_of_a_version_1_file_scores_the_same(release):
    for model in release.opened("loaded-v1-explained"):
        values = next(model.preparation.rows(release.table, ReadOptions())).values
        scores = model.classifier.decision_function(model.encoder.transform(values))
        np.testing.assert_allclose(scores, release.scores["loaded-v1-explained"], atol=1e-9)


def test_a_table_classifier_around_another_librarys_classifier_predicts_the_same(release):
    expected = pd.read_csv(release.folder / "table-other.csv")
    for model in release.opened("table-other"):
        np.testing.assert_allclose(model.predict_proba(release.table)[:, 0], expected["first"])
        assert list(model.predict(release.table)) == list(expected["prediction"])
        assert len(set(model.predict(release.table, threshold=0))) == 1
        assert model.score(release.table, expected["prediction"]) == 1


def test_such_a_pickle_keeps_its_positive_class_and_its_profile():
    release = Release("1.1.0")
    for model in release.opened("table-other"):
        assert model.positive_ == model.classes_[0]
        assert set(model.predict(release.table, threshold=0)) == {model.positive_}
        assert not model.drift(release.table)["drifted"].any()
