"""Fit any classifier to any rows, and give its outputs in terms of all the classes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from rogeo.errors import RogeoError, listing
from rogeo.evaluation.arguments import fit_keywords, recode_classes
from rogeo.evaluation.metrics import Predictions
from rogeo.tables.structure import Structure

_ROUNDING = 1e-3  # Probabilities may be this far from valid.


@dataclass(frozen=True)
class TrainingRows:
    """Encoded rows to fit to."""

    X: np.ndarray
    y: np.ndarray  # classes, as positions among all the labels
    structure: Structure = field(default_factory=Structure)
    weights: np.ndarray | None = None

    def __getitem__(self, rows: np.ndarray) -> "TrainingRows":
        weights = None if self.weights is None else self.weights[rows]
        return TrainingRows(self.X[rows], self.y[rows], self.structure.within(rows), weights)

    def keywords_for(self, classifier: Any) -> dict[str, np.ndarray]:
        return fit_keywords(classifier, self.weights, self.structure.groups)


@dataclass(frozen=True)
class Trainer:
    """Builds and fits a classifier, which sees the classes among its rows as 0, 1, ..."""

    # It makes a new classifier from the values that a search chose.
    build: Callable[[dict[str, Any]], Any]
    n_classes: int

    def unfitted(self, chosen: dict[str, Any], present: np.ndarray) -> Any:
        if len(present) == 1:
            return DummyClassifier()
        codes = {old: new for new, old in enumerate(present.tolist())}
        return recode_classes(
            self.build(chosen), lambda _, given: {codes[c]: given[c] for c in given if c in codes}
        )

    def fit(self, chosen: dict[str, Any], train: TrainingRows) -> "FittedClassifier":
        present, codes = np.unique(train.y, return_inverse=True)
        classifier = self.unfitted(chosen, present)
        classifier.fit(train.X, codes, **train.keywords_for(classifier))
        return FittedClassifier(classifier, present, self.n_classes, chosen)


@dataclass(frozen=True)
class FittedClassifier:
    """A fitted classifier, whose outputs cover all classes, those that it never saw included."""

    classifier: Any
    present: np.ndarray  # the classes that it was fitted to
    n_classes: int
    chosen: dict[str, Any] = field(default_factory=dict)
    # Unlike other scores, the probabilities of several fits can be pooled.
    scores_by_probability: bool = False

    def predictions(self, X: np.ndarray, truth: np.ndarray, predicted: np.ndarray) -> Predictions:
        """Add any scores and probabilities to the ``predicted`` classes that `predict` gave."""
        probabilities = self.probabilities(X)
        scores = self._scores(X, predicted, probabilities)
        return Predictions(self.n_classes, truth, predicted, scores, probabilities)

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
        wanted = (len(X), len(self.present))
        if given.shape != wanted:
            raise RogeoError(f"predict_proba returned the shape {given.shape}, not {wanted}")
        _require_probabilities(given)
        return self._for_all_classes(given, absent=0.0).ravel()

    def _scores(
        self, X: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray | None
    ) -> np.ndarray | None:
        is_by_probability = self.scores_by_probability and probabilities is not None
        if hasattr(self.classifier, "decision_function") and not is_by_probability:
            given = np.asarray(self.classifier.decision_function(X), float).reshape(len(X), -1)
            if np.isnan(given).any():
                raise RogeoError("decision_function returned NaN")
            given = np.hstack([-given, given]) if given.shape[1] == 1 else given
            if len(self.present) > 2 and _may_score_pairs(self.classifier):
                given = _by_class(given, len(self.present), self.present.searchsorted(predicted))
            if given.shape[1] != len(self.present):  # These are no scores for the classes.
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


def _may_score_pairs(classifier: Any) -> bool:
    """Whether the classifier is, or holds, an SVM that gives a score for each pair of classes."""
    chosen = getattr(classifier, "best_estimator_", classifier)
    params = chosen.get_params() if hasattr(chosen, "get_params") else {}
    return any(
        name.endswith("decision_function_shape") and params[name] == "ovo" for name in params
    )


def _by_class(scores: np.ndarray, n_classes: int, predicted: np.ndarray) -> np.ndarray:
    """Turn scores for the pairs of classes into scores for the classes, as scikit-learn's SVC does.

    Three classes have three pairs, and a wrapper may have scored the classes already. So the scores
    count as those of pairs only if that accounts for the predictions at least as well.
    """
    first, second = (np.eye(n_classes)[side] for side in np.triu_indices(n_classes, 1))
    if scores.shape[1] != len(first):
        return scores
    votes = (scores >= 0) @ first + (scores < 0) @ second
    margins = scores @ (first - second)
    by_class = votes + margins / (3 * (np.abs(margins) + 1))
    as_pairs, as_classes = (np.sum(own.argmax(axis=1) == predicted) for own in (votes, scores))
    return by_class if n_classes > 3 or as_pairs >= as_classes else scores


def _require_probabilities(given: np.ndarray) -> None:
    if np.isnan(given).any():
        raise RogeoError("predict_proba returned NaN")
    if given.min() < -_ROUNDING:
        raise RogeoError("predict_proba returned a negative probability")
    if (np.abs(given.sum(axis=1) - 1) > _ROUNDING).any():
        raise RogeoError("predict_proba returned rows that do not sum to 1")
