import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rogeo import GeometricEnsembleClassifier, OGEClassifier, ROGEClassifier

CLASSES = [OGEClassifier, ROGEClassifier, GeometricEnsembleClassifier]


@parametrize_with_checks([cls() for cls in CLASSES])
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


@pytest.mark.parametrize("model", [OGEClassifier(), *(cls(random_state=0) for cls in CLASSES[1:])])
def test_ten_classes(model):
    X, X_test, y, y_test = train_test_split(
        *load_digits(return_X_y=True), train_size=600, random_state=0
    )
    assert model.fit(X / 16, y).score(X_test / 16, y_test) > 0.93


@pytest.mark.parametrize("cls", CLASSES)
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
