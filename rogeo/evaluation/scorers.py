"""Find a metric by name: one of ours, or any of scikit-learn's scorers for classifiers.

A scorer keeps its own scale and sign, so higher is always better. It is called on stored
predictions, through a stand-in for the classifier that made them.
"""

import warnings
from difflib import get_close_matches
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names

from rogeo.errors import RogeoError, listing
from rogeo.evaluation.metrics import METRICS, Metric, Predictions, Weighted, row_of_rarest_class

# These are the scorers for classifiers, by the start of their names, with their least and greatest
# values. The rest are for regression or clustering.
_BOUNDS = {
    **dict.fromkeys(("top_k_accuracy", "roc_auc", "average_precision"), (0, 1)),
    **dict.fromkeys(("precision", "recall", "f1", "jaccard"), (0, 1)),
    **dict.fromkeys(("neg_log_loss", "neg_negative_likelihood_ratio"), (-np.inf, 0)),
    **dict.fromkeys(("d2_log_loss_score", "d2_brier_score"), (-np.inf, 1)),
    "matthews_corrcoef": (-1, 1),
    "neg_brier_score": (-2, 0),
    "positive_likelihood_ratio": (0, np.inf),
}
_OF_POSITIVE_CLASS = ("precision", "recall", "jaccard", "average_precision")


def scorer_names() -> list[str]:
    """The scorers for one label a row, less those whose name is one of our own metrics."""
    names = [name for name in get_scorer_names() if name.startswith(tuple(_BOUNDS))]
    return [name for name in names if name not in METRICS and not name.endswith("_samples")]


@cache
def metric_named(name: str) -> Metric:
    if name in METRICS:
        return METRICS[name]
    if name not in scorer_names():
        close = [] if name in get_scorer_names() else get_close_matches(name, scorer_names(), 1)
        raise RogeoError(
            f"no metric {name!r}; choose from {listing(METRICS)}, or scikit-learn's scorers for "
            f"classifiers, such as {(close or ['matthews_corrcoef'])[0]}"
        )
    scorer = get_scorer(name)
    return Metric(
        name,
        partial(_weighted, scorer),
        lambda sizes: row_of_rarest_class(sizes) / 100,
        partial(_is_defined, scorer),
        unit="",
        bounds=next(bounds for start, bounds in _BOUNDS.items() if name.startswith(start)),
        counts_positives=name in _OF_POSITIVE_CLASS or name.endswith("_likelihood_ratio"),
    )


def share_a_margin(one: str, other: str) -> bool:
    """Whether a margin for one metric holds for the other: both are the same, or in per cent."""
    return one == other or metric_named(one).unit == metric_named(other).unit == "%"


def require_applicable(name: str, n_classes: int, dataset: str) -> None:
    """Refuse a metric that needs two classes, for a data set with more."""
    if not metric_named(name).is_defined(np.arange(n_classes), n_classes):
        averaged = [other for other in scorer_names() if other.startswith(f"{name}_")]
        raise RogeoError(
            f"{name} is not defined for the {n_classes} classes of {dataset}; choose "
            f"{averaged[0] if averaged else 'another metric'}"
        )


class _Replay(ClassifierMixin, BaseEstimator):
    """A stand-in for a fitted classifier, which gives a fold's stored outputs.

    Its X is the rows' numbers. It lacks the methods whose outputs were not stored.
    """

    def __init__(self, fold: Predictions) -> None:
        self.fold, self.classes_ = fold, np.arange(fold.n_classes)
        self._offer("predict", fold.predicted)
        if fold.scores is not None:
            self._offer("decision_function", np.nan_to_num(fold.scores, nan=np.nan))
        if fold.probabilities is not None:
            self._offer("predict_proba", fold.probabilities)

    def _offer(self, name: str, flat: np.ndarray) -> None:
        n_rows = len(self.fold.truth)
        outputs = flat if len(flat) == n_rows else flat.reshape(n_rows, -1)

        def method(rows: np.ndarray) -> np.ndarray:
            return outputs[rows]

        method.__name__ = name  # A scorer tells by this name what kind of output it was given.
        setattr(self, name, method)


def _weighted(scorer: Any, fold: Predictions) -> Weighted:
    replay, positions = _Replay(fold), np.arange(len(fold.truth))

    def measure(counts: np.ndarray) -> float:
        # The rows are repeated, as some scorers take no weights.
        rows = np.repeat(positions, counts.astype(int))
        try:
            with warnings.catch_warnings(action="ignore"):
                return float(scorer(replay, rows, fold.truth[rows]))
        except (AttributeError, ValueError):
            # The method has no such outputs, or the resample lacks a class.
            return np.nan

    return measure


def _is_defined(scorer: Any, truth: np.ndarray, n_classes: int) -> bool:
    return _is_defined_for(scorer, tuple(np.unique(truth).tolist()), n_classes)


@cache
def _is_defined_for(scorer: Any, present: tuple[int, ...], n_classes: int) -> bool:
    """Whether test rows of these classes give the scorer a value. One class alone never does."""
    truth = np.array(present)
    chances = (np.eye(n_classes)[truth] + 1) / (n_classes + 1)
    scores = chances[:, 1] if n_classes == 2 else chances.ravel()
    measure = _weighted(scorer, Predictions(n_classes, truth, truth, scores, chances.ravel()))
    return len(present) > 1 and not np.isnan(measure(np.ones(len(truth))))
