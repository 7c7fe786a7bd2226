"""Call a scikit-learn scorer on stored predictions, through a stand-in for the classifier."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from rogeo.evaluation.metrics import Predictions


class Replay(ClassifierMixin, BaseEstimator):
    """A stand-in for a fitted classifier, which gives a fold's stored outputs.

    Its X is the rows' numbers. It lacks the methods whose outputs were not stored. Its classes are
    the fold's, 0, 1, ..., or else their ``labels``, which it sorts as scikit-learn expects.
    """

    def __init__(self, fold: Predictions, labels: np.ndarray | None = None) -> None:
        self.fold = fold
        self.labels = np.arange(fold.n_classes) if labels is None else labels
        order = np.argsort(self.labels)
        self.classes_ = self.labels[order]
        self._offer("predict", self.labels[fold.predicted])
        if fold.scores is not None:
            scores = np.nan_to_num(fold.scores, nan=np.nan)
            if fold.n_classes == 2:  # The one score must favour the second of the sorted classes.
                self._offer("decision_function", scores if order[1] else -scores)
            else:
                self._offer("decision_function", scores.reshape(-1, fold.n_classes)[:, order])
        if fold.probabilities is not None:
            self._offer("predict_proba", fold.by_class()[:, order])

    def scored_by(self, scorer: Any, counts: np.ndarray) -> float:
        """The scorer's value when each row counts so many times."""
        # The rows are repeated, as some scorers take no weights.
        rows = np.repeat(np.arange(len(counts)), counts.astype(int))
        with warnings.catch_warnings(action="ignore"):
            return float(scorer(self, rows, self.labels[self.fold.truth[rows]]))

    def _offer(self, name: str, outputs: np.ndarray) -> None:
        def method(rows: np.ndarray) -> np.ndarray:
            return outputs[rows]

        method.__name__ = name  # A scorer tells by this name what kind of output it was given.
        setattr(self, name, method)
