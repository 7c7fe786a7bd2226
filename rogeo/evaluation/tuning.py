"""Search and calibration inside a fold's training rows, which keep their groups and order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import ParameterGrid

from rogeo.errors import RogeoError
from rogeo.evaluation.metrics import Metric, Predictions
from rogeo.evaluation.splits import Split, inner_splits
from rogeo.evaluation.trainer import FittedClassifier, Trainer, TrainingRows


def search(
    trainer: Trainer,
    train: TrainingRows,
    grid: dict[str, list[Any]],
    metric: Metric,
    *,
    positive: int,
    seed: int,
) -> dict[str, Any]:
    """Choose a grid's values by inner cross-validation. Of equals, the first in the grid wins."""

    def is_defined(truth: np.ndarray) -> bool:
        seen = Predictions(trainer.n_classes, truth, truth).with_positive(positive)
        return metric.is_defined(seen.truth, seen.n_classes)

    splits = inner_splits(train.y, train.structure, seed)
    splits = [split for split in splits if is_defined(train.y[split.test])]

    def value_on(split: Split, chosen: dict[str, Any]) -> float:
        fitted = trainer.fit(chosen, train[split.train])
        test = train[split.test]
        predicted = fitted.predict(test.X)
        value = metric.of(Predictions(trainer.n_classes, test.y, predicted).with_positive(positive))
        if np.isnan(value):  # The metric needs scores, which take time to compute.
            value = metric.of(fitted.predictions(test.X, test.y, predicted).with_positive(positive))
        return value

    def merit(chosen: dict[str, Any]) -> float:
        values = [value_on(split, chosen) for split in splits]
        if np.isnan(values).any():
            raise RogeoError(f"the model gives no {metric.title}; choose another search_metric")
        return round(metric.direction * sum(values), 9)

    return max(ParameterGrid(grid), key=merit)


def at_edge(grid: dict[str, list[Any]], chosen: dict[str, Any]) -> list[str]:
    """The parameters whose least or greatest value was chosen."""
    return [k for k, v in grid.items() if is_range(v) and chosen[k] in (min(v), max(v))]


def is_range(values: list[Any]) -> bool:
    return len(values) > 2 and all(type(value) in (int, float) for value in values)


def calibrated(
    fitted: FittedClassifier, trainer: Trainer, train: TrainingRows, seed: int
) -> FittedClassifier:
    """Add probabilities by Platt's scaling, learnt on scores of rows held out from their fit."""
    X = train.X
    codes = np.searchsorted(fitted.present, train.y)
    n_present = len(fitted.present)
    splits = inner_splits(codes, train.structure, seed)
    splits = [s for s in splits if len(np.unique(codes[s.train])) == n_present]
    if not splits:  # With too few rows, the fold keeps any probabilities of the model's own.
        return fitted
    tested = np.concatenate([s.test for s in splits])
    held_out = np.concatenate(
        [
            _raw_scores(trainer.fit(fitted.chosen, train[s.train]).classifier, X[s.test])
            for s in splits
        ]
    )
    if len(np.unique(codes[tested])) < n_present:
        return fitted
    everything = np.arange(len(tested))
    platt = CalibratedClassifierCV(
        FrozenEstimator(_GivenScores().fit(held_out, codes[tested])), cv=[(everything, everything)]
    ).fit(held_out, codes[tested])
    return FittedClassifier(_Calibrated(fitted.classifier, platt), fitted.present, fitted.n_classes)


def _raw_scores(classifier: Any, X: np.ndarray) -> np.ndarray:
    """The classifier's scores: one column for two classes, else one for each class."""
    if hasattr(classifier, "decision_function"):
        return np.reshape(classifier.decision_function(X), (len(X), -1))
    probabilities = np.asarray(classifier.predict_proba(X))
    return probabilities[:, 1:] if probabilities.shape[1] == 2 else probabilities


class _GivenScores(DummyClassifier):
    """Passes given scores to scikit-learn's calibrator, whose own folds cannot be in time order."""

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X[:, 0] if X.shape[1] == 1 else X


@dataclass(frozen=True)
class _Calibrated:
    classifier: Any
    platt: Any

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.platt.predict_proba(_raw_scores(self.classifier, X))
