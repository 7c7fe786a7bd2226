"""Estimate a classifier's accuracy on rows that it has not seen."""

from functools import partial
from typing import Any

import numpy as np

from rogeo.errors import RogeoError
from rogeo.evaluation.metrics import METRICS, Predictions
from rogeo.evaluation.splits import Split, most_folds, require_tests, split
from rogeo.runtime.progress import progress
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.tables.structure import Protocol
from rogeo.trained.model import Estimate
from rogeo.trained.preparation import Preparation
from rogeo.trained.training import fitted_copy

_FOLDS = 5
_ENOUGH_TEST_ROWS = 10_000  # more would barely narrow the estimate


def cross_validate(
    data: Dataset, classifier: Any, seed: int | None, weights: np.ndarray | None
) -> Estimate:
    """Test the whole procedure, encoding included. The weights count in training only."""
    splits = _splits(data, seed)
    tested, found, n_lacking = [], [], 0
    with progress("Estimating accuracy", min(len(data.classes), _ENOUGH_TEST_ROWS)) as show:
        for fold in splits:
            tested.append(fold.test)
            found.append(_held_out(data, fold, classifier, weights))
            n_lacking += len(np.unique(data.classes[fold.train])) < len(data.labels)
            show(n_tested := sum(map(len, tested)))
            if n_tested >= _ENOUGH_TEST_ROWS:
                break
    return estimate_of(data, np.concatenate(tested), _pooled(found), len(splits), n_lacking)


def predictions_of(
    fitted: Any, preparation: Preparation, data: Dataset, rows: np.ndarray
) -> Predictions:
    """With scores and probabilities where the classifier has them, for every class."""
    n_classes, scores, probabilities = len(data.labels), None, None
    apply = partial(preparation.on_values, values=data.values[rows])
    if len(getattr(fitted, "classes_", ())) == n_classes:
        if hasattr(fitted, "predict_proba"):
            probabilities = apply(fitted.predict_proba)
            scores = probabilities[:, 1] if n_classes == 2 else probabilities
        elif hasattr(fitted, "decision_function"):
            scores = apply(fitted.decision_function)
    predicted = apply(fitted.predict).astype(int)
    return Predictions(n_classes, data.classes[rows], predicted, scores, probabilities)


def estimate_of(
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


def _held_out(
    data: Dataset, fold: Split, classifier: Any, weights: np.ndarray | None
) -> Predictions:
    values, classes = data.values[fold.train], data.classes[fold.train]
    encoder = Encoder.fit(values, data.schema.kinds).scaled_to(values)
    X = encoder.transform(values)
    if not (np.ptp(X, axis=0).any() and np.ptp(classes)):  # there is nothing to learn
        commonest = np.full(len(fold.test), np.bincount(classes).argmax())
        return Predictions(len(data.labels), data.classes[fold.test], commonest)
    fitted = fitted_copy(classifier, X, classes, None if weights is None else weights[fold.train])
    return predictions_of(fitted, Preparation(data.schema, encoder), data, fold.test)


def _pooled(folds: list[Predictions]) -> Predictions:
    def joined(name: str) -> Any:
        parts = [getattr(fold, name) for fold in folds]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    arrays = map(joined, ("truth", "predicted", "scores", "probabilities"))
    return Predictions(folds[0].n_classes, *arrays)
