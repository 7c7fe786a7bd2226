"""Find a metric: one of ours, any of scikit-learn's scorers for classifiers, or a user's own.

A scorer keeps its own scale and sign, so higher is always better.
"""

import re
import warnings
from difflib import get_close_matches
from functools import cache, partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names

from rogeo.errors import RogeoError, listing, one_line
from rogeo.evaluation.metrics import (
    METRICS,
    Metric,
    Predictions,
    Weighted,
    has_two_classes,
    row_of_rarest_class,
)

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
_OUTPUTS = re.compile("predict_proba|decision_function")


def scorer_names() -> list[str]:
    """The scorers for one label a row, less those whose name is one of our own metrics."""
    names = [name for name in get_scorer_names() if name.startswith(tuple(_BOUNDS))]
    return [name for name in names if name not in METRICS and not name.endswith("_samples")]


class OwnScorer(str):
    """A name for a user's scorer object, which it carries wherever a metric's name can go."""

    scorer: Any

    def __new__(cls, scorer: Any) -> Self:
        # A scorer shows its function and its sign only in its description.
        made = re.match(r"make_scorer\(\W*(\w+)", repr(scorer))
        name = re.sub(r"\W", "", made[1] if made else getattr(scorer, "__name__", ""), flags=re.A)
        name = name or "scorer"
        if "greater_is_better=False" in repr(scorer):
            name = f"neg_{name}"
        named = super().__new__(cls, f"own_{name}" if name in (*METRICS, *scorer_names()) else name)
        named.scorer = scorer
        return named

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        return OwnScorer, (self.scorer,)


def metric_name(given: Any) -> str:
    """The name for a metric that is given by its name or as a scorer. Anything else is refused."""
    name = OwnScorer(given) if callable(given) else given
    if not isinstance(name, str):
        raise RogeoError(
            f"a metric is a name or a scorer, such as make_scorer gives, not {given!r}"
        )
    metric_named(name)
    return name


def metric_named(name: str, labels: np.ndarray | None = None, positive: int = 1) -> Metric:
    """A user's own scorer is shown the ``labels`` of the classes, and others only their positions.

    The metric is for predictions that have ``positive`` as the second of two classes.
    """
    if not isinstance(name, OwnScorer):
        return _known_metric(name)
    labels = labels if labels is None or positive == 1 else labels[::-1]
    measure = partial(_weighted_by_own, name, labels)
    return Metric(str(name), measure, _one_row, has_two_classes, unit="", bounds=(-np.inf, np.inf))


def _one_row(sizes: np.ndarray) -> float:
    return row_of_rarest_class(sizes) / 100


@cache
def _known_metric(name: str) -> Metric:
    if name in METRICS:
        return METRICS[name]
    if name not in scorer_names():
        close = [] if name in get_scorer_names() else get_close_matches(name, scorer_names(), 1)
        raise RogeoError(
            f"no metric {name!r}; choose from {listing(METRICS)}, or scikit-learn's scorers for "
            f"classifiers, such as {(close or ['matthews_corrcoef'])[0]}"
        )
    scorer = get_scorer(name)
    if name.endswith("_likelihood_ratio"):
        scorer = partial(_one_if_undefined, scorer, -1.0 if name.startswith("neg_") else 1.0)
    return Metric(
        name,
        partial(_weighted, scorer),
        _one_row,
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


def _weighted(scorer: Any, fold: Predictions) -> Weighted:
    replay = Replay(fold)

    def measure(counts: np.ndarray) -> float:
        try:
            return replay.scored_by(scorer, counts)
        except (AttributeError, ValueError):
            # The method has no such outputs, or the resample lacks a class.
            return np.nan

    return measure


def _weighted_by_own(name: OwnScorer, labels: np.ndarray | None, fold: Predictions) -> Weighted:
    replay = Replay(fold, labels)

    def measure(counts: np.ndarray) -> float:
        try:
            return replay.scored_by(name.scorer, counts)
        except Exception as error:  # A user's function may raise anything.
            lacks_outputs = isinstance(error, AttributeError) and _OUTPUTS.search(str(error))
            if lacks_outputs or (counts != 1).any():  # A resample may lack a class.
                return np.nan
            raise RogeoError(
                f"the scorer {name} failed ({type(error).__name__}: {one_line(error)}); it gets "
                "your own labels, and a function of the true and predicted ones needs make_scorer"
            ) from error

    return measure


def _one_if_undefined(scorer: Any, one: float, *arguments: Any) -> float:
    """A likelihood ratio as scikit-learn gives it from release 1.7 on."""
    ratio = scorer(*arguments)
    return one if np.isnan(ratio) else ratio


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
