"""Search and calibration inside a fold's training rows, which keep their groups and order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import ParameterGrid

from rogeo.errors import RogeoError, listing
from rogeo.evaluation.metrics import METRICS, Predictions
from rogeo.evaluation.splits import inner_splits, subsample
from rogeo.experiment.methods import Method, build, with_class_codes
from rogeo.tables.labels import Labels
from rogeo.tables.structure import Structure


@dataclass(frozen=True)
class Trainer:
    """Fits a method on any rows. Its classifier sees the classes among them as 0, 1, ..."""

    method: Method
    labels: Labels
    seed: int

    def unfitted(self, chosen: dict[str, Any], present: np.ndarray) -> Any:
        if len(present) == 1:
            return DummyClassifier()
        return with_class_codes(build(self.method, chosen, self.seed), self.labels, present)

    def fit(self, chosen: dict[str, Any], X: np.ndarray, y: np.ndarray) -> "Fitted":
        present, codes = np.unique(y, return_inverse=True)
        classifier = self.unfitted(chosen, present)
        classifier.fit(X, codes)
        return Fitted(classifier, present, len(self.labels))


@dataclass(frozen=True)
class Fitted:
    """Gives a classifier's outputs in terms of all classes, those it never saw included."""

    classifier: Any
    present: np.ndarray
    n_classes: int

    def predict(self, X: np.ndarray) -> np.ndarray:
        codes = np.ravel(self.classifier.predict(X))
        if len(codes) != len(X):
            raise RogeoError(f"predict returned {len(codes)} values for {len(X)} rows")
        if not np.isin(codes, np.arange(len(self.present))).all():
            raise RogeoError(
                f"predict returned {listing(dict.fromkeys(codes.tolist()), 5)}, but the classes "
                f"given to fit were {listing(range(len(self.present)), 5)}"
            )
        return self.present[codes.astype(int)]

    def probabilities(self, X: np.ndarray) -> np.ndarray | None:
        if not hasattr(self.classifier, "predict_proba"):
            return None
        given = np.asarray(self.classifier.predict_proba(X), dtype=float)
        if given.shape != (wanted := (len(X), len(self.present))):
            raise RogeoError(f"predict_proba returned the shape {given.shape}, not {wanted}")
        return self._for_all_classes(given, absent=0.0).ravel()

    def scores(self, X: np.ndarray, probabilities: np.ndarray | None) -> np.ndarray | None:
        if hasattr(self.classifier, "decision_function"):
            given = np.asarray(self.classifier.decision_function(X), float).reshape(len(X), -1)
            given = np.hstack([-given, given]) if given.shape[1] == 1 else given
            if given.shape[1] != len(self.present):  # such as one for each pair of classes
                return None
            scores = self._for_all_classes(given, absent=given.min() - 1)
        elif probabilities is not None:
            scores = probabilities.reshape(len(X), -1)
        else:
            return None
        return scores[:, 1] if self.n_classes == 2 else scores.ravel()

    def _for_all_classes(self, given: np.ndarray, absent: float) -> np.ndarray:
        whole = np.full((len(given), self.n_classes), absent)
        whole[:, self.present] = given
        return whole


def search(trainer: Trainer, X: np.ndarray, y: np.ndarray, structure: Structure) -> dict[str, Any]:
    """The best values by inner cross-validation. Of equals, those that the grid lists first win."""
    method = trainer.method
    if not method.search:
        return {}
    if len(X) > method.search_rows:
        rows = subsample(y, method.search_rows, np.random.default_rng(trainer.seed))
        X, y, structure = X[rows], y[rows], structure.within(rows)
    metric, n_classes = METRICS[method.search_metric], len(trainer.labels)
    splits = inner_splits(y, structure, trainer.seed)
    splits = [s for s in splits if metric.is_defined(y[s.test], n_classes)]

    def merit(chosen: dict[str, Any]) -> float:
        values = []
        for split in splits:
            fitted, X_test = trainer.fit(chosen, X[split.train], y[split.train]), X[split.test]
            probabilities = scores = None
            if method.search_metric in ("auc", "log_loss"):
                probabilities = fitted.probabilities(X_test)
                scores = fitted.scores(X_test, probabilities)
            outputs = (fitted.predict(X_test), scores, probabilities)
            values.append(metric.of(Predictions(n_classes, y[split.test], *outputs)))
        if np.isnan(values).any():
            raise RogeoError(f"the model gives no {metric.title}; choose another search_metric")
        return round(metric.direction * sum(values), 9)

    return max(ParameterGrid(method.search), key=merit)


def at_edge(grid: dict[str, list[Any]], chosen: dict[str, Any]) -> list[str]:
    """The parameters whose least or greatest value was chosen."""
    return [k for k, v in grid.items() if is_range(v) and chosen[k] in (min(v), max(v))]


def is_range(values: list[Any]) -> bool:
    return len(values) > 2 and all(type(value) in (int, float) for value in values)


def calibrated(
    fitted: Fitted,
    unfitted: Callable[[], Any],
    X: np.ndarray,
    y: np.ndarray,
    structure: Structure,
    seed: int,
) -> Fitted:
    """Platt's scaling, learnt on scores of rows that were held out from their fit."""
    codes, n_present = np.searchsorted(fitted.present, y), len(fitted.present)
    splits = inner_splits(codes, structure, seed)
    splits = [s for s in splits if len(np.unique(codes[s.train])) == n_present]
    if not splits:  # too few rows, so the fold keeps any probabilities of the model's own
        return fitted
    tested = np.concatenate([s.test for s in splits])
    held_out = np.concatenate(
        [_raw_scores(unfitted().fit(X[s.train], codes[s.train]), X[s.test]) for s in splits]
    )
    if len(np.unique(codes[tested])) < n_present:
        return fitted
    everything = np.arange(len(tested))
    platt = CalibratedClassifierCV(
        FrozenEstimator(_GivenScores().fit(held_out, codes[tested])), cv=[(everything, everything)]
    ).fit(held_out, codes[tested])
    return Fitted(_Calibrated(fitted.classifier, platt), fitted.present, fitted.n_classes)


def _raw_scores(classifier: Any, X: np.ndarray) -> np.ndarray:
    """One column for two classes, else one for each."""
    if hasattr(classifier, "decision_function"):
        return np.reshape(classifier.decision_function(X), (len(X), -1))
    probabilities = np.asarray(classifier.predict_proba(X))
    return probabilities[:, 1:] if probabilities.shape[1] == 2 else probabilities


class _GivenScores(DummyClassifier):
    """Hands scores to scikit-learn's calibrator, whose own folds cannot be in time order."""

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X[:, 0] if X.shape[1] == 1 else X


@dataclass(frozen=True)
class _Calibrated:
    classifier: Any
    platt: Any

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.platt.predict_proba(_raw_scores(self.classifier, X))
