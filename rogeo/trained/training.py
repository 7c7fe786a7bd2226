"""Train a classifier on a dataset, and estimate its accuracy on rows that it has not seen."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

import rogeo
from rogeo.errors import RogeoError
from rogeo.models.registry import MODELS
from rogeo.runtime.progress import progress
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.trained.file import VERSION
from rogeo.trained.model import Estimate, NamedRows, Origin, TrainedModel
from rogeo.trained.preparation import Preparation

_FOLDS = 5
_ENOUGH_TEST_ROWS = 10_000  # more would barely narrow the estimate


def train(data: Dataset, classifier: Any) -> tuple[Preparation, Any]:
    encoder = Encoder.fit(data.values, data.schema.kinds).scaled_to(data.values)
    fitted = clone(classifier).fit(encoder.transform(data.values), data.classes)
    return Preparation(data.schema, encoder), fitted


def as_model(
    data: Dataset, preparation: Preparation, fitted: Any, estimate: Estimate | None
) -> TrainedModel | None:
    """None for a classifier that is not ours, which a model file cannot hold."""
    name = next((name for name, cls in MODELS.items() if type(fitted) is cls), None)
    if name is None:
        return None
    ends, sizes = fitted.nodes_.end_rows, np.bincount(data.classes).tolist()
    return TrainedModel(
        preparation,
        fitted.scorer(),
        data.labels,
        NamedRows(data.values[ends], data.classes[ends], data.rows[ends]),
        Origin(name, fitted.get_params(), sizes, estimate, rogeo.__version__, VERSION),
    )


def estimate_accuracy(data: Dataset, classifier: Any, seed: Any) -> Estimate:
    """Cross-validate the whole procedure, encoding included."""
    sizes = np.bincount(data.classes)
    if sizes.min() < 2:
        raise RogeoError(
            f"the class {data.labels.spellings[sizes.argmin()]!r} has one row, too few to learn "
            "and test; correct, merge or remove it"
        )
    n_folds = min(_FOLDS, int(sizes.min()))
    folds = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    n_right, n_tested = np.zeros(len(sizes)), np.zeros(len(sizes))
    with progress("Estimating accuracy", min(sizes.sum(), _ENOUGH_TEST_ROWS)) as show:
        for train_rows, test_rows in folds.split(data.values, data.classes):
            truth = data.classes[test_rows]
            predicted = _held_out(data, train_rows, test_rows, classifier)
            n_right += np.bincount(truth, predicted == truth)
            n_tested += np.bincount(truth)
            show(n_tested.sum())
            if n_tested.sum() >= _ENOUGH_TEST_ROWS:
                break
    total = int(n_tested.sum())
    smoothed = (n_right.sum() + 2) / (total + 4)  # so that no errors does not read as certainty
    return Estimate(
        accuracy=float(n_right.sum() / total),
        balanced_accuracy=float(np.mean(n_right / n_tested)),
        majority=float(sizes.max() / sizes.sum()),
        standard_error=float(np.sqrt(smoothed * (1 - smoothed) / total)),
        n_tested=total,
        n_folds=n_folds,
    )


def _held_out(
    data: Dataset, train_rows: np.ndarray, test_rows: np.ndarray, classifier: Any
) -> np.ndarray:
    values, classes = data.values[train_rows], data.classes[train_rows]
    encoder = Encoder.fit(values, data.schema.kinds).scaled_to(values)
    X = encoder.transform(values)
    if not np.ptp(X, axis=0).any():  # the few rows that differ are all in the test fold
        return np.full(len(test_rows), np.bincount(classes).argmax())
    return clone(classifier).fit(X, classes).predict(encoder.transform(data.values[test_rows]))
