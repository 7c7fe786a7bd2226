"""The SVM baseline, with the choices that a careful user would search."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer
from sklearn.svm import SVC

from rogeo.models.validation import is_positive, require

_QUANTILES = 200


class ScaledSVC(ClassifierMixin, BaseEstimator):
    """scikit-learn's RBF `SVC` behind a scaler. ``gamma`` multiplies its ``"scale"``."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0, scaling: str = "min-max") -> None:
        self.C = C
        self.gamma = gamma
        self.scaling = scaling

    def check_parameters(self) -> None:
        require(is_positive(self.C), "C", self.C, "above 0")
        require(is_positive(self.gamma), "gamma", self.gamma, "above 0")
        is_known = self.scaling in ("min-max", "quantiles")
        require(is_known, "scaling", self.scaling, '"min-max" or "quantiles"')

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.check_parameters()
        scaler: Any = MinMaxScaler()
        if self.scaling == "quantiles":
            scaler = QuantileTransformer(n_quantiles=min(_QUANTILES, len(X)), random_state=0)
        scaled = scaler.fit_transform(X)
        gamma = self.gamma / (scaled.shape[1] * scaled.var() or 1.0)
        self.scaler_, self.svc_ = scaler, SVC(C=self.C, gamma=gamma).fit(scaled, y)
        self.classes_ = self.svc_.classes_
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.svc_.decision_function(self.scaler_.transform(X))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.svc_.predict(self.scaler_.transform(X))
