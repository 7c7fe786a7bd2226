"""Metrics of one fold, from its stored predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import metrics


@dataclass(frozen=True)
class Metric:
    title: str
    of_fold: Callable[[Any], float]  # NaN where the method gave nothing to compute it from
    unit: str = "%"
    direction: int = 1  # -1 where lower is better


def _f1(fold: Any) -> float:
    average = "binary" if fold.truth.max() == 1 else "macro"
    return 100 * metrics.f1_score(fold.truth, fold.predicted, average=average, zero_division=0)


def _auc(fold: Any) -> float:
    if fold.scores is None or not np.isfinite(fold.scores).all():
        return np.nan
    scores = fold.scores.reshape(len(fold.truth), -1)
    classes = [1] if scores.shape[1] == 1 else range(fold.truth.max() + 1)
    if len(classes) != scores.shape[1]:  # one score for each pair of classes
        return np.nan
    areas = [
        metrics.roc_auc_score(fold.truth == c, s) for c, s in zip(classes, scores.T, strict=True)
    ]
    return 100 * float(np.mean(areas))


def _log_loss(fold: Any) -> float:
    if fold.probabilities is None:
        return np.nan
    of_truth = fold.probabilities.reshape(len(fold.truth), -1)[
        np.arange(len(fold.truth)), fold.truth
    ]
    return float(-np.log(np.maximum(of_truth, np.finfo(float).eps)).mean())


METRICS = {
    "accuracy": Metric("accuracy", lambda fold: 100 * fold.accuracy),
    "balanced_accuracy": Metric(
        "balanced accuracy",
        lambda fold: 100 * metrics.balanced_accuracy_score(fold.truth, fold.predicted),
    ),
    "f1": Metric("F1", _f1),
    "auc": Metric("AUC", _auc),
    "log_loss": Metric("log loss", _log_loss, unit="nats", direction=-1),
}
