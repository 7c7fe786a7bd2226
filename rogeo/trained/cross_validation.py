"""Estimate a classifier's accuracy on rows that it has not seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from rogeo.errors import RogeoError
from rogeo.evaluation.fold import FoldData, fit_and_test
from rogeo.evaluation.metrics import METRICS, Predictions
from rogeo.evaluation.splits import Split, most_folds, require_tests, split
from rogeo.evaluation.trainer import Fitted, Trainer, TrainingRows
from rogeo.runtime.progress import progress
from rogeo.tables.dataset import Dataset
from rogeo.tables.structure import Protocol
from rogeo.trained.estimate import Estimate
from rogeo.trained.preparation import Preparation

_FOLDS = 5
_ENOUGH_TEST_ROWS = 10_000  # more would barely narrow the estimate


def cross_validate(
    data: Dataset, trainer: Trainer, seed: int | None, weights: np.ndarray | None
) -> Estimate:
    """Cross-validate the whole procedure, encoding included. Weights count in training only."""

    def fit(train: TrainingRows) -> Fitted:
        if not np.ptp(train.X, axis=0).any():  # nothing to learn, but which class is commonest
            train = train[np.flatnonzero(train.y == np.bincount(train.y).argmax())]
        return replace(trainer.fit({}, train), scores_by_probability=True)

    splits = _splits(data, seed)
    tested, found, n_lacking = [], [], 0
    with progress("Estimating accuracy", min(len(data.classes), _ENOUGH_TEST_ROWS)) as show:
        for sides in splits:
            outcome = fit_and_test(FoldData.of(data, sides, weights=weights), fit)
            tested.append(sides.test)
            found.append(_comparable(outcome.predictions, outcome.fitted))
            del outcome  # or two folds' features would be held at once
            n_lacking += len(np.unique(data.classes[sides.train])) < len(data.labels)
            show(n_tested := sum(map(len, tested)))
            if n_tested >= _ENOUGH_TEST_ROWS:
                break
    return _estimate_of(data, np.concatenate(tested), _pooled(found), len(splits), n_lacking)


def estimate_on_test_rows(data: Dataset, preparation: Preparation, fitted: Fitted) -> Estimate:
    """Test the finished model on the rows of a test table, which ``data`` marks."""
    fitted = replace(fitted, n_classes=len(data.labels), scores_by_probability=True)
    rows, found = split(data.classes, data.structure, 1, 1, None)[0].test, []
    for block, X in preparation.feature_blocks(data.values[rows]):
        predictions = fitted.predictions(X, data.classes[rows[block]], fitted.predict(X))
        found.append(_comparable(predictions, fitted))
    return _estimate_of(data, rows, _pooled(found))


def _comparable(found: Predictions, fitted: Fitted) -> Predictions:
    """Drop the scores and probabilities of a fit that lacked a class."""
    has_every_class = len(fitted.present) == found.n_classes
    return found if has_every_class else replace(found, scores=None, probabilities=None)


def _estimate_of(
    data: Dataset, rows: np.ndarray, found: Predictions, n_folds: int = 1, n_lacking: int = 0
) -> Estimate:
    truth, protocol, labels = found.truth, data.structure.protocol, data.labels.spellings
    is_right, sizes = found.predicted == truth, np.bincount(truth)
    hits = np.bincount(truth, is_right)
    recalls = {labels[code]: float(hits[code] / sizes[code]) for code in np.flatnonzero(sizes)}
    auc, log_loss = METRICS["auc"].of(found) / 100, METRICS["log_loss"].of(found)
    smoothed = (is_right.sum() + 2) / (len(rows) + 4)  # so that no errors is not read as certainty
    error = np.sqrt(smoothed * (1 - smoothed) / len(rows))
    if data.structure.groups is not None:  # a group's rows tend to be right or wrong together
        by_group = np.bincount(data.structure.groups[rows], is_right - is_right.mean())
        error = max(error, np.linalg.norm(by_group) / len(rows))
    return Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(np.mean(list(recalls.values()))),
        majority=float(sizes.max() / len(rows)),
        standard_error=float(error),
        n_tested=len(rows),
        n_folds=n_folds,
        protocol=protocol.value,
        n_folds_lacking_a_class=int(n_lacking),
        auc=None if np.isnan(auc) else auc,
        log_loss=None if np.isnan(log_loss) else log_loss,
        recalls=recalls,
        never_predicted=[labels[code] for code in np.setdiff1d(truth, found.predicted)],
    )


def _splits(data: Dataset, seed: int | None) -> list[Split]:
    protocol, n_folds = data.structure.protocol, most_folds(data.classes, data.structure)
    if n_folds < 2 and protocol == Protocol.STRATIFIED:
        raise RogeoError(
            f"the class {data.labels.spellings[np.bincount(data.classes).argmin()]!r} has one row, "
            "too few to learn and test; correct, merge or remove it"
        )
    if n_folds < (1 if protocol == Protocol.ORDERED else 2):
        raise RogeoError(
            f"too few rows differ in their {data.structure.role} to hold any out; choose another "
            "column"
        )
    splits = split(data.classes, data.structure, min(_FOLDS, n_folds), 1, seed)
    require_tests(splits, "the table")
    # The latest periods come first, as they are the most like what the model will meet.
    return splits[::-1] if protocol == Protocol.ORDERED else splits


def _pooled(folds: list[Predictions]) -> Predictions:
    def joined(name: str) -> Any:
        parts = [getattr(fold, name) for fold in folds]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    arrays = map(joined, ("truth", "predicted", "scores", "probabilities"))
    return Predictions(folds[0].n_classes, *arrays)
