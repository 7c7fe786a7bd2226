import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rogeo import (
    GeometricEnsembleClassifier,
    NodeFeatures,
    OGEClassifier,
    PairEnsembleClassifier,
    ROGEClassifier,
    RVFLClassifier,
    TableClassifier,
    TextbookEnsemble,
)
from tests.support.samples import noisy

CLASSES = [OGEClassifier, ROGEClassifier, GeometricEnsembleClassifier, PairEnsembleClassifier]
CLASSES += [RVFLClassifier]


WEIGHTS_ARE_NOT_COPIES = {
    "check_sample_weight_equivalence_on_dense_data": "the ensemble counts copied rows once"
}
# TableClassifier's docstring lists these.
NOT_FOR_TABLES = {
    "check_complex_data": "a cell that is no real number is read as text",
    "check_estimators_empty_data_messages": "the refusal speaks of a table and not of an array",
    "check_supervised_y_2d": "y may be a table of one column, with no warning",
}


def by_design(estimator):
    if isinstance(estimator, TableClassifier):
        return WEIGHTS_ARE_NOT_COPIES | NOT_FOR_TABLES
    return WEIGHTS_ARE_NOT_COPIES if isinstance(estimator, GeometricEnsembleClassifier) else {}


@pytest.mark.filterwarnings("ignore:Note")
@parametrize_with_checks(
    [
        *(cls() for cls in (*CLASSES, NodeFeatures, TextbookEnsemble, TableClassifier)),
        OGEClassifier(fit_intercept="midpoint", clip_weights=True),
        RVFLClassifier(activation="tanh", lam=1),
    ],
    expected_failed_checks=by_design,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cls", CLASSES)
def test_inside_pipeline_search_and_calibration(cls):
    iris = load_iris(as_frame=True)
    X, y = iris.data, iris.target_names[iris.target]
    grid = {"max_nodes": [8, 64]} if cls is GeometricEnsembleClassifier else {"lam": [1, 10]}
    search = GridSearchCV(cls(), grid, cv=3, error_score="raise")
    model = CalibratedClassifierCV(make_pipeline(MinMaxScaler(), search), cv=2).fit(X, y)
    assert model.score(X, y) > 0.9
    assert model.predict_proba(X).shape == (150, 3)


@pytest.mark.parametrize(
    "model",
    [
        OGEClassifier(),
        ROGEClassifier(random_state=0),
        GeometricEnsembleClassifier(random_state=0),
        PairEnsembleClassifier(n_nodes="auto", random_state=0),
        RVFLClassifier(512, "tanh", random_state=0),
        make_pipeline(NodeFeatures(random_state=0), RidgeClassifier(100)),
    ],
)
def test_ten_classes(model):
    X, X_test, y, y_test = train_test_split(
        *load_digits(return_X_y=True), train_size=600, random_state=0
    )
    assert model.fit(X / 16, y).score(X_test / 16, y_test) > 0.93


@pytest.mark.parametrize("cls", [*CLASSES, TextbookEnsemble])
def test_bad_data_is_named(cls):
    X, y = np.arange(12.0).reshape(6, 2), np.arange(6) % 2
    for rows, labels, cause in (
        (X, np.ones(6), "one class"),
        (X * np.nan, y, "NaN"),
        (X + np.inf, y, "infinity"),
        (X * 0, y, "no usable node"),
    ):
        with pytest.raises(ValueError, match=cause):
            cls().fit(rows, labels)
    with pytest.raises(ValueError, match="expecting 2 features"):
        cls().fit(X, y).predict(X[:, :1])


@pytest.mark.parametrize("cls", [*CLASSES, NodeFeatures, TextbookEnsemble])
def test_a_fit_that_fails_leaves_the_earlier_model_whole_or_none(cls, monkeypatch):
    X, y = noisy(60)
    frame, other = pd.DataFrame(X, columns=list("abcd")), np.where(y > 0, "dog", "cat")
    model, unfitted = cls().fit(frame, np.where(y > 0, "yes", "no")), cls()
    method = "transform" if cls is NodeFeatures else "predict"
    before = getattr(model, method)(frame)
    for estimator in (model, unfitted):
        with pytest.raises(ValueError, match="identical"):
            estimator.fit(np.ones((60, 2)), other)
        with monkeypatch.context() as patch, pytest.raises(ValueError, match="memory"):
            patch.setenv("ROGEO_MAX_MEMORY_GB", "1e-9")
            estimator.fit(X[:, :3], other)
    np.testing.assert_array_equal(getattr(model, method)(frame), before)
    assert model.feature_names_in_.tolist() == list("abcd")
    with pytest.raises(NotFittedError):
        getattr(unfitted, method)(X)
