"""Predict a table a batch at a time, by the most probable class or by a threshold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.tables.apply import ParsedRows
from rogeo.tables.cells import Batch
from rogeo.tables.parsing.words import Vocabulary
from rogeo.trained.model import TrainedModel


@dataclass(frozen=True)
class Threshold:
    """The rule to predict the ``positive`` class wherever its probability is high enough."""

    probability: float
    positive: int  # the class

    @classmethod
    def of(
        cls, model: TrainedModel, probability: float | None, label: str | None
    ) -> "Threshold | None":
        if probability is None:
            if label is not None:
                raise RogeoError("--positive names the class for --threshold; give that too")
            return None
        model.with_probabilities()
        if not 0 <= probability <= 1:
            raise RogeoError(f"--threshold is a probability from 0 to 1, not {probability:g}")
        if len(model.labels) != 2:
            raise RogeoError(
                f"--threshold needs two classes, and this model has {len(model.labels)}; "
                "use --proba, or fit with --balanced"
            )
        positive = 1 if label is None else Vocabulary(model.labels).find(label)
        if positive < 0:
            known = listing(map(repr, model.labels))
            raise RogeoError(f"--positive names {label!r}, but the classes are {known}")
        return cls(probability, positive)

    def classes(self, probabilities: np.ndarray) -> np.ndarray:
        is_positive = probabilities[:, self.positive] >= self.probability
        return np.where(is_positive, self.positive, 1 - self.positive)


@dataclass(frozen=True)
class PredictedRows:
    kept: Batch  # the cells to copy beside the predictions
    classes: np.ndarray
    probabilities: np.ndarray | None


def predict_batches(
    model: TrainedModel,
    batches: Iterable[ParsedRows],
    with_probabilities: bool,
    threshold: Threshold | None,
) -> Iterator[PredictedRows]:
    needs_them = with_probabilities or threshold is not None
    method = model.with_probabilities().probabilities if needs_them else model.scorer.classes
    for rows in batches:
        classes = found = model.preparation.on_values(method, rows.values)
        if needs_them:
            classes = threshold.classes(found) if threshold else found.argmax(axis=1)
        yield PredictedRows(rows.kept, classes, found if with_probabilities else None)
