import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer
from sklearn.svm import SVC

from rogeo.models.baselines.boosting import StoppedBoosting
from rogeo.models.baselines.svm import ScaledSVC
from tests.support.samples import noisy


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("min-max", MinMaxScaler()), ("quantiles", QuantileTransformer(n_quantiles=150))],
)
def test_the_svm_at_gamma_1_is_scikit_learns_default(scaling, scaler):
    X, y = noisy(150)
    X = np.exp(5 * X)
    expected = make_pipeline(scaler, SVC(C=3)).fit(X, y).decision_function(X)
    np.testing.assert_allclose(ScaledSVC(3, 1, scaling).fit(X, y).decision_function(X), expected)


def test_boosting_stops_early_and_still_learns_a_tiny_table():
    X, y = noisy(600)
    assert StoppedBoosting(random_state=0).fit(X, y).booster_.n_iter_ < 200
    X, y = np.arange(12.0)[:, None], np.arange(12) // 6
    assert HistGradientBoostingClassifier().fit(X, y).score(X, y) == 0.5
    assert StoppedBoosting().fit(X, y).score(X, y) == 1
