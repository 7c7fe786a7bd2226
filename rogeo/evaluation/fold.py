"""The one loop that fits and tests a fold, for the runner and for `fit`'s estimate."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rogeo.evaluation.conditions import Condition, training_rows
from rogeo.evaluation.metrics import Predictions
from rogeo.evaluation.splits import Split
from rogeo.evaluation.trainer import FittedClassifier, TrainingRows
from rogeo.runtime.clock import clock
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import Labels
from rogeo.tables.rates import learn_rates
from rogeo.tables.schema import Kind
from rogeo.tables.structure import Structure


@dataclass(frozen=True)
class FoldData:
    """One split of a data set, which all methods share."""

    values: np.ndarray  # the whole set, before encoding
    kinds: list[Kind]
    classes: np.ndarray
    labels: Labels
    structure: Structure
    split: Split
    scaling: str = "fold"  # The other choices are "dataset" and "none".
    condition: Condition = field(default_factory=dict)
    condition_seed: int = 0
    weights: np.ndarray | None = None  # The weights count in training only.
    positive: int = 1  # Of two classes, a search's metric counts this one.

    @classmethod
    def of(cls, data: Dataset, split: Split, **settings: Any) -> "FoldData":
        """Take only the data set's arrays, as a fold may be sent to another process."""
        arrays = data.values, data.schema.kinds, data.classes, data.labels, data.structure
        return cls(*arrays, split, **settings)


@dataclass(frozen=True)
class FoldOutcome:
    """A fold's fitted classifier and predictions, with the rows that they came from."""

    train: TrainingRows
    X_test: np.ndarray
    fitted: FittedClassifier
    predictions: Predictions
    fit_seconds: float
    predict_seconds: float


def encode(
    rows: TrainingRows, kinds: list[Kind], scale_by: np.ndarray | None
) -> tuple[Encoder, TrainingRows]:
    """Learn an encoder from rows of values, and encode them. ``scale_by`` gives the ranges."""
    rates = learn_rates(rows.X, kinds, rows.y, rows.structure.groups, rows.weights)
    encoder = Encoder.fit(rows.X, kinds, rates.tables)
    encoder = encoder if scale_by is None else encoder.scaled_to(scale_by)
    return encoder, replace(rows, X=encoder.transform(rows.X, rates.cross_fitted))


def fit_and_test(data: FoldData, fit: Callable[[TrainingRows], FittedClassifier]) -> FoldOutcome:
    """Learn the encoding from the training rows, call ``fit`` on them, and predict the rest."""
    rows, y = training_rows(data.condition, data.split.train, data.classes, data.condition_seed)
    weights = None if data.weights is None else data.weights[rows]
    unencoded = TrainingRows(data.values[rows], y, data.structure.within(rows), weights)
    scale_by = {"fold": unencoded.X, "dataset": data.values}.get(data.scaling)
    encoder, train = encode(unencoded, data.kinds, scale_by)
    del unencoded, scale_by  # These hold a copy of the training rows, which the fit does not need.
    X_test = encoder.transform(data.values[data.split.test])

    started = clock()
    fitted = fit(train)
    trained = clock()
    predicted = fitted.predict(X_test)
    seconds = trained - started, clock() - trained
    predictions = fitted.predictions(X_test, data.classes[data.split.test], predicted)
    return FoldOutcome(train, X_test, fitted, predictions, *seconds)
