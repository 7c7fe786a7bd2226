"""Estimate a classifier's accuracy on rows that it has not seen."""

from typing import Any

import numpy as np
from sklearn.base import clone

from rogeo.errors import RogeoError
from rogeo.runtime.progress import progress
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.tables.splits import Split, most_folds, require_tests, split
from rogeo.tables.structure import Protocol
from rogeo.trained.model import Estimate

_FOLDS = 5
_ENOUGH_TEST_ROWS = 10_000  # more would barely narrow the estimate


def cross_validate(data: Dataset, classifier: Any, seed: int | None) -> Estimate:
    """Test the whole procedure, encoding included."""
    splits = _splits(data, seed)
    tested, predicted, n_lacking = [], [], 0
    with progress("Estimating accuracy", min(len(data.classes), _ENOUGH_TEST_ROWS)) as show:
        for fold in splits:
            tested.append(fold.test)
            predicted.append(_held_out(data, fold, classifier))
            n_lacking += len(np.unique(data.classes[fold.train])) < len(data.labels)
            show(n_tested := sum(map(len, tested)))
            if n_tested >= _ENOUGH_TEST_ROWS:
                break
    rows = np.concatenate(tested)
    return estimate_of(data, rows, np.concatenate(predicted), len(splits), n_lacking)


def estimate_of(
    data: Dataset, rows: np.ndarray, predicted: np.ndarray, n_folds: int = 1, n_lacking: int = 0
) -> Estimate:
    truth, protocol = data.classes[rows], data.structure.protocol
    is_right, sizes = predicted == truth, np.bincount(truth)
    smoothed = (is_right.sum() + 2) / (len(rows) + 4)  # so that no errors is not read as certainty
    error = np.sqrt(smoothed * (1 - smoothed) / len(rows))
    if data.structure.groups is not None:  # a group's rows tend to be right or wrong together
        by_group = np.bincount(data.structure.groups[rows], is_right - is_right.mean())
        error = max(error, np.linalg.norm(by_group) / len(rows))
    return Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(
            np.mean(np.bincount(truth, is_right)[sizes > 0] / sizes[sizes > 0])
        ),
        majority=float(sizes.max() / len(rows)),
        standard_error=float(error),
        n_tested=len(rows),
        n_folds=n_folds,
        protocol=protocol.value,
        n_folds_lacking_a_class=int(n_lacking),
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


def _held_out(data: Dataset, fold: Split, classifier: Any) -> np.ndarray:
    values, classes = data.values[fold.train], data.classes[fold.train]
    encoder = Encoder.fit(values, data.schema.kinds).scaled_to(values)
    X = encoder.transform(values)
    if not (np.ptp(X, axis=0).any() and np.ptp(classes)):  # there is nothing to learn
        return np.full(len(fold.test), np.bincount(classes).argmax())
    return clone(classifier).fit(X, classes).predict(encoder.transform(data.values[fold.test]))
