"""Predicting one of two classes from a chosen probability up."""

from dataclasses import dataclass

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.tables.parsing.words import Vocabulary
from rogeo.trained.model import TrainedModel


@dataclass(frozen=True)
class Threshold:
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
