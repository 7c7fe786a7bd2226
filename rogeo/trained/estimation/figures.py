"""Estimate a classifier's accuracy on rows that it has not seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from rogeo.evaluation.fold import FoldData, fit_and_test
from rogeo.evaluation.metrics import METRICS, Predictions
from rogeo.evaluation.splits import Split
from rogeo.evaluation.trainer import Fitted, Trainer, TrainingRows
from rogeo.tables.dataset import Dataset
from rogeo.trained.estimate import Estimate
from rogeo.trained.estimate_folds import Fold
from rogeo.trained.preparation import Preparation

_CLEAR_GAIN = 2  # standard errors


def predict_fold(
    data: Dataset, trainer: Trainer, weights: np.ndarray | None, fold: Fold
) -> Predictions:
    """Fit and test the whole procedure, encoding included. Weights count in training only."""

    def fit(train: TrainingRows) -> Fitted:
        if not np.ptp(train.X, axis=0).any():  # nothing to learn, but which class is commonest
            train = train[np.flatnonzero(train.y == np.bincount(train.y).argmax())]
        return replace(trainer.fit({}, train), scores_by_probability=True)

    outcome = fit_and_test(FoldData.of(data, fold.sides, weights=weights), fit)
    return _comparable(outcome.predictions, outcome.fitted)


def estimate_on_test_rows(data: Dataset, preparation: Preparation, fitted: Fitted) -> Estimate:
    """Test the finished model on the rows of a test table, which ``data`` marks."""
    fitted = replace(fitted, n_classes=len(data.labels), scores_by_probability=True)
    is_test, found = np.asarray(data.structure.is_test), []
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    for block, X in preparation.feature_blocks(data.values[test]):
        predictions = fitted.predictions(X, data.classes[test[block]], fitted.predict(X))
        found.append(_comparable(predictions, fitted))
    sizes = np.bincount(data.classes[train], minlength=len(data.labels))
    fold = Fold(Split(train, test), np.zeros(len(test), bool), sizes)
    return replace(estimate_of(data, [fold], found, 1), n_folds_lacking_a_class=0)


def _comparable(found: Predictions, fitted: Fitted) -> Predictions:
    """Drop the scores and probabilities of a fit that lacked a class."""
    has_every_class = len(fitted.present) == found.n_classes
    return found if has_every_class else replace(found, scores=None, probabilities=None)


def estimate_of(
    data: Dataset, folds: list[Fold], predictions: list[Predictions], n_folds: int
) -> Estimate:
    """Pool the folds' predictions. Rows that repeat a training row get figures of their own."""
    is_new = ~np.concatenate([fold.is_repeat for fold in folds])
    rows = np.concatenate([fold.sides.test for fold in folds])[is_new]
    found, repeats = _pooled(predictions, is_new), _pooled(predictions, ~is_new)
    groups = None if data.structure.groups is None else data.structure.groups[rows]
    truth, labels = found.truth, data.labels.spellings
    is_right, sizes = found.predicted == truth, np.bincount(truth)
    hits = np.bincount(truth, is_right)
    recalls = {labels[code]: float(hits[code] / sizes[code]) for code in np.flatnonzero(sizes)}
    smoothed = (is_right.sum() + 2) / (len(rows) + 4)  # so that no errors is not read as certainty
    error = max(np.sqrt(smoothed * (1 - smoothed) / len(rows)), _standard_error(is_right, groups))
    auc = _figure("auc", found)
    estimate = Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(np.mean(list(recalls.values()))),
        majority=float(sizes.max() / len(rows)),
        standard_error=float(error),
        n_tested=len(rows),
        n_folds=n_folds,
        protocol=data.structure.protocol.value,
        n_folds_lacking_a_class=sum(not fold.class_sizes.all() for fold in folds),
        auc=auc and auc / 100,
        log_loss=_figure("log_loss", found),
        recalls=recalls,
        never_predicted=[labels[code] for code in np.setdiff1d(truth, found.predicted)],
    )
    if found.probabilities is not None:
        shares = [(f.class_sizes / f.class_sizes.sum())[data.classes[f.sides.test]] for f in folds]
        baseline = -np.log(np.concatenate(shares)[is_new])
        own = found.probabilities.reshape(len(rows), -1)[np.arange(len(rows)), truth]
        gains = baseline + np.log(np.maximum(own, np.finfo(float).eps))
        is_better = bool(gains.mean() > _CLEAR_GAIN * _standard_error(gains, groups))
        estimate = replace(estimate, shares_log_loss=float(baseline.mean()), is_better=is_better)
    if is_new.all():
        return estimate
    return replace(
        estimate,
        n_repeated=len(repeats.truth),
        repeated_accuracy=float(np.mean(repeats.predicted == repeats.truth)),
        repeated_log_loss=_figure("log_loss", repeats),
    )


def _figure(metric: str, found: Predictions) -> float | None:
    return None if np.isnan(value := METRICS[metric].of(found)) else value


def _standard_error(values: np.ndarray, groups: np.ndarray | None) -> float:
    """That of the values' mean. A group's rows tend to be right or wrong together."""
    spread = values - values.mean()
    by_group = 0 if groups is None else np.linalg.norm(np.bincount(groups, spread))
    return float(max(np.linalg.norm(spread), by_group) / len(values))


def _pooled(parts: list[Predictions], chosen: np.ndarray) -> Predictions:
    def joined(name: str) -> Any:
        arrays = [getattr(part, name) for part in parts]
        if any(array is None for array in arrays):
            return None
        return np.concatenate(arrays).reshape(len(chosen), -1)[chosen].ravel()

    arrays = map(joined, ("truth", "predicted", "scores", "probabilities"))
    return Predictions(parts[0].n_classes, *arrays)
