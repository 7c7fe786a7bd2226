"""The gradient-boosting baseline, made safe for small tables."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier

from rogeo.models.validation import is_count, is_positive, require

_HELD_OUT = 0.15
# With fewer rows in a class, the share that is held out is less than one row.
_FEWEST_TO_HOLD_OUT = 7


class StoppedBoosting(ClassifierMixin, BaseEstimator):
    """scikit-learn's `HistGradientBoostingClassifier` with early stopping.

    Where a class is too small to hold any of it out, it runs the default 100 rounds instead.
    """

    def __init__(
        self, learning_rate: float = 0.1, min_samples_leaf: int = 20, random_state: Any = None
    ) -> None:
        self.learning_rate = learning_rate
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def check_parameters(self) -> None:
        require(is_positive(self.learning_rate), "learning_rate", self.learning_rate, "above 0")
        leaf = self.min_samples_leaf
        require(is_count(leaf), "min_samples_leaf", leaf, "a whole number from 1")

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.check_parameters()
        can_stop = bool(np.unique(y, return_counts=True)[1].min() >= _FEWEST_TO_HOLD_OUT)
        self.booster_ = HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            min_samples_leaf=min(self.min_samples_leaf, max(1, len(X) // 10)),
            max_iter=1000 if can_stop else 100,
            early_stopping=can_stop,
            validation_fraction=_HELD_OUT,
            n_iter_no_change=20,
            random_state=self.random_state,
        ).fit(X, y)
        self.classes_ = self.booster_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.booster_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.booster_.predict(X)
