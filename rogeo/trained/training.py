"""Train a model on a user's table, and estimate its accuracy on rows that it has not seen."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from rogeo.data.encoding import Encoder
from rogeo.data.tables.labelled import LabelledTable
from rogeo.errors import RogeoError
from rogeo.models.network import PairNetwork
from rogeo.runtime.progress import progress
from rogeo.trained.model import TrainedModel
from rogeo.trained.schema import Schema

_FOLDS = 5
_ENOUGH_TEST_ROWS = 10_000  # more would barely narrow the estimate


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    balanced_accuracy: float
    majority: float
    standard_error: float  # binomial, so it leaves out the variation between training sets
    n_tested: int
    n_folds: int


def train(table: LabelledTable, classifier: PairNetwork) -> TrainedModel:
    table = _without_rare_categories(table)
    encoder, fitted = _fit(table, np.arange(len(table.values)), classifier)
    schema = Schema(table.columns, table.target, table.all_columns, table.has_header)
    ends = fitted.nodes_.end_rows
    return TrainedModel(
        schema,
        encoder,
        fitted,
        table.labels,
        table.values[ends],
        table.classes[ends],
        table.file_rows[ends],
    )


def estimate_accuracy(table: LabelledTable, classifier: PairNetwork, seed: int) -> Estimate:
    """Cross-validate the whole procedure, encoding included."""
    sizes = np.bincount(table.classes)
    if sizes.min() < 2:
        raise RogeoError(
            f"the class {table.labels[sizes.argmin()]!r} has one row, too few to learn and test; "
            "correct, merge or remove it"
        )
    n_folds = min(_FOLDS, int(sizes.min()))
    folds = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    n_right, n_tested = np.zeros(len(sizes)), np.zeros(len(sizes))
    with progress("Estimating accuracy", min(sizes.sum(), _ENOUGH_TEST_ROWS)) as show:
        for train_rows, test_rows in folds.split(table.values, table.classes):
            encoder, fitted = _fit(table, train_rows, classifier)
            truth = table.classes[test_rows]
            n_right += np.bincount(
                truth, fitted.predict(encoder.transform(table.values[test_rows])) == truth
            )
            n_tested += np.bincount(truth)
            show(n_tested.sum())
            if n_tested.sum() >= _ENOUGH_TEST_ROWS:
                break
    total = int(n_tested.sum())
    smoothed = (n_right.sum() + 2) / (total + 4)  # so that no errors does not read as certainty
    return Estimate(
        accuracy=n_right.sum() / total,
        balanced_accuracy=float(np.mean(n_right / n_tested)),
        majority=sizes.max() / sizes.sum(),
        standard_error=float(np.sqrt(smoothed * (1 - smoothed) / total)),
        n_tested=total,
        n_folds=n_folds,
    )


def _fit(
    table: LabelledTable, rows: np.ndarray, classifier: PairNetwork
) -> tuple[Encoder, PairNetwork]:
    values = table.values[rows]
    encoder = Encoder.fit(values, table.categorical).scaled_to(values)
    return encoder, clone(classifier).fit(encoder.transform(values), table.classes[rows])


def _without_rare_categories(table: LabelledTable) -> LabelledTable:
    """Forget the categories that get no feature, so that the file does not grow with the rows."""
    encoder = Encoder.fit(table.values, table.categorical)
    values, columns = table.values.copy(), list(table.columns)
    for index, column in enumerate(columns):
        if column.categories is not None:
            kept = encoder.category[encoder.source == index]
            codes = np.full(len(column.categories), -1)
            codes[kept] = np.arange(len(kept))
            values[:, index] = codes[values[:, index].astype(int)]
            columns[index] = replace(column, categories=tuple(column.categories[k] for k in kept))
    return replace(table, values=values, columns=columns)
