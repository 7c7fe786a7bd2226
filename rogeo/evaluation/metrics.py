"""The metrics. Each takes a weight for each row, which is how the bootstrap resamples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rogeo.rows.crowds import Crowds

Weighted = Callable[[np.ndarray], float]

_MOST_GROUPS, _ROWS_PER_GROUP = 10, 20


@dataclass(frozen=True)
class Predictions:
    """One fold's true and predicted classes, with any scores and probabilities."""

    n_classes: int
    truth: np.ndarray
    predicted: np.ndarray
    # The scores are flat, row after row. Two classes have one score a row, which favours the
    # second.
    scores: np.ndarray | None = None
    probabilities: np.ndarray | None = None  # These are flat too, row after row.

    def by_class(self) -> np.ndarray:
        """The probabilities, with shape (rows, classes)."""
        assert self.probabilities is not None
        return self.probabilities.reshape(-1, self.n_classes)

    def where(self, is_kept: np.ndarray) -> "Predictions":
        def kept(flat: np.ndarray | None) -> np.ndarray | None:
            return None if flat is None else flat.reshape(len(is_kept), -1)[is_kept].ravel()

        truth, predicted = self.truth[is_kept], self.predicted[is_kept]
        return Predictions(
            self.n_classes, truth, predicted, kept(self.scores), kept(self.probabilities)
        )

    def with_positive(self, positive: int) -> "Predictions":
        """The same fold with ``positive`` as the second of two classes, which metrics count."""
        if self.n_classes != 2 or positive == 1:
            return self
        scores, given = self.scores, self.probabilities
        return Predictions(
            2,
            1 - self.truth,
            1 - self.predicted,
            None if scores is None else -scores,
            None if given is None else given.reshape(-1, 2)[:, ::-1].ravel(),
        )


@dataclass(frozen=True)
class Metric:
    title: str
    # It gives None if the method's outputs do not suffice.
    weighted: Callable[[Predictions], Weighted | None]
    # Given the classes' sizes, it says how much one row can change the metric.
    one_row: Callable[[np.ndarray], float]
    is_defined: Callable[[np.ndarray, int], bool] = lambda truth, n_classes: True
    unit: str = "%"  # The other units are "nats", and "" for a scorer of scikit-learn's.
    direction: int = 1  # This is -1 where lower is better.
    bounds: tuple[float, float] = (0, 100)
    counts_positives: bool = False  # If so, it matters which of two classes is the positive one.

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:] if self.unit else self.title

    @property
    def title_with_unit(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def default_margin(self) -> float:
        """Our choice of the difference within which two methods are equivalent."""
        return 1.0 if self.unit == "%" else 0.01

    def of(self, fold: Predictions) -> float:
        measure = self.weighted(fold) if self.is_defined(fold.truth, fold.n_classes) else None
        return measure(np.ones(len(fold.truth))) if measure else np.nan


def _mean_of(values: np.ndarray) -> Weighted:
    return lambda weights: float(np.average(values, weights=weights))


def _mean_ratio(above: np.ndarray, below: np.ndarray) -> float:
    """The mean of ``above / below`` in per cent, over the classes whose ``below`` is not 0."""
    return 100 * float(np.mean(above[below > 0] / below[below > 0])) if below.any() else np.nan


def _balanced_accuracy(fold: Predictions) -> Weighted:
    is_right = fold.truth == fold.predicted
    return lambda w: _mean_ratio(np.bincount(fold.truth, w * is_right), np.bincount(fold.truth, w))


def _f1(fold: Predictions) -> Weighted:
    is_right = fold.truth == fold.predicted
    counted = slice(1 if fold.n_classes == 2 else 0, None)

    def f1(weights: np.ndarray) -> float:
        right = np.bincount(fold.truth, weights * is_right, fold.n_classes)
        actual = np.bincount(fold.truth, weights, fold.n_classes)
        named = np.bincount(fold.predicted, weights, fold.n_classes)
        return _mean_ratio(2 * right[counted], (actual + named)[counted])

    return f1


def _auc(fold: Predictions) -> Weighted | None:
    """The one-against-rest AUC: the share of pairs that are in order, with ties as half."""
    if fold.scores is None or np.isnan(fold.scores).any():
        return None
    scores = fold.scores.reshape(len(fold.truth), -1)
    classes = [1] if fold.n_classes == 2 else range(fold.n_classes)
    if len(classes) != scores.shape[1]:  # The method gave one score for each pair of classes.
        return None
    ranks = [np.unique(column, return_inverse=True)[1] for column in scores.T]

    def auc(weights: np.ndarray) -> float:
        in_order, pairs = np.zeros((2, len(classes)))
        for index, (code, rank) in enumerate(zip(classes, ranks, strict=True)):
            own = np.bincount(rank, weights * (fold.truth == code))
            rest = np.bincount(rank, weights * (fold.truth != code))
            in_order[index] = own @ (np.cumsum(rest) - rest / 2)
            pairs[index] = own.sum() * rest.sum()
        return _mean_ratio(in_order, pairs)

    return auc


def row_losses(fold: Predictions) -> np.ndarray:
    """Each row's log loss."""
    of_truth = fold.by_class()[np.arange(len(fold.truth)), fold.truth]
    return -np.log(np.maximum(of_truth, np.finfo(float).eps))


def _log_loss(fold: Predictions) -> Weighted | None:
    return None if fold.probabilities is None else _mean_of(row_losses(fold))


def weighted_average_precision(fold: Predictions) -> Weighted | None:
    """The mean precision at each positive row's score, in per cent, for two classes."""
    if fold.scores is None:
        return None
    ranks = np.unique(-fold.scores.ravel(), return_inverse=True)[1]

    def average_precision(weights: np.ndarray) -> float:
        hits = np.bincount(ranks, weights * fold.truth)
        flagged = np.bincount(ranks, weights).cumsum()
        precisions = np.divide(hits.cumsum(), flagged, out=np.zeros(len(hits)), where=hits > 0)
        return 100 * float(hits @ precisions / hits.sum()) if hits.any() else np.nan

    return average_precision


def reliability(
    probabilities: np.ndarray, truth: np.ndarray, crowds: Crowds | None = None
) -> list[tuple[int, float, float]]:
    """A reliability curve: the rows, mean probability and rate seen of groups of rows.

    It is the probability of the second of two classes, or else of the predicted class. The groups
    are smaller where that is high, so that they also spread over the rows of a rare class.
    With ``crowds``, groups are joined until each is one.
    """
    is_binary = probabilities.shape[1] == 2
    named = np.ones(len(truth), dtype=int) if is_binary else probabilities.argmax(axis=1)
    expected = probabilities[np.arange(len(truth)), named]
    # Ties are shuffled, or a table that is sorted by class would split them by class.
    order = np.lexsort((np.random.default_rng(0).random(len(truth)), expected))
    n_groups = np.clip(len(truth) // _ROWS_PER_GROUP, 1, _MOST_GROUPS)
    # Half of the weight is spread evenly, and half follows the probabilities.
    weights = np.cumsum(expected[order] + expected.mean() + np.finfo(float).eps)
    starts = weights.searchsorted(weights[-1] * np.arange(1, n_groups) / n_groups)
    groups = list(filter(len, np.split(order, starts)))
    is_right = named == truth
    if crowds:
        groups = crowds.merged(reversed(groups))[::-1]  # The last groups are the smallest.
    return [(len(rows), expected[rows].mean(), is_right[rows].mean()) for rows in groups]


def row_of_rarest_class(sizes: np.ndarray) -> float:
    return float(100 / (len(sizes) * sizes.min()))


def has_two_classes(truth: np.ndarray, n_classes: int) -> bool:
    return bool(np.ptp(truth))


METRICS = {
    "accuracy": Metric(
        "accuracy",
        lambda fold: _mean_of(100.0 * (fold.truth == fold.predicted)),
        lambda sizes: float(100 / sizes.sum()),
    ),
    "balanced_accuracy": Metric(
        "balanced accuracy", _balanced_accuracy, row_of_rarest_class, has_two_classes
    ),
    "f1": Metric(
        "F1",
        _f1,
        row_of_rarest_class,
        lambda truth, n: n > 2 or bool(truth.any()),
        counts_positives=True,
    ),
    "auc": Metric("AUC", _auc, row_of_rarest_class, has_two_classes),
    "log_loss": Metric(
        "log loss",
        _log_loss,
        lambda sizes: float(np.log(2) / sizes.sum()),
        unit="nats",
        direction=-1,
        bounds=(0, np.inf),
    ),
}
