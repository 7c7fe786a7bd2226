"""What a trained model consists of, which is also what its file holds."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.errors import RogeoError
from rogeo.models.ensemble.scorer import ProbabilityScorer
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import Labels
from rogeo.tables.schema import Schema
from rogeo.trained.decision import Decision
from rogeo.trained.drift.profile import Basis, Profile
from rogeo.trained.estimate import Estimate
from rogeo.trained.preparation import Preparation

_NO_CHOICE = Decision()


class NoProbabilitiesError(RogeoError, AttributeError):
    """Also an `AttributeError`, so that scikit-learn's tools see no `predict_proba`."""


@dataclass(frozen=True)
class Origin:
    """How a model was made."""

    model: str  # its name in the registry
    params: dict[str, Any]
    class_sizes: list[int] | None  # a version 1 file has none
    estimate: Estimate | None
    written_by: str
    version: int  # of the file's format


@dataclass(frozen=True)
class NamedRows:
    """The training rows that the nodes name."""

    values: np.ndarray  # before encoding
    classes: np.ndarray
    numbers: np.ndarray  # as the training table's source numbers them: in a text file, by line
    positions: np.ndarray | None  # among its rows of data, from 1; stored since version 3


@dataclass(frozen=True)
class ModelContents:
    preparation: Preparation
    scorer: Scorer  # fitted to positions in `labels`
    target_labels: Labels
    named_rows: NamedRows
    origin: Origin
    background: np.ndarray | None  # quantiles of each column; stored since version 3
    decision: Decision = _NO_CHOICE

    @property
    def schema(self) -> Schema:
        return self.preparation.schema

    @property
    def encoder(self) -> Encoder:
        return self.preparation.encoder

    @property
    def labels(self) -> list[str]:
        """The labels as the user spelled them."""
        return self.target_labels.spellings

    @property
    def positive_class(self) -> int | None:
        return self.decision.positive_class(self.target_labels, self.origin.class_sizes)

    def classify(self, X: np.ndarray) -> np.ndarray:
        return self.classes_of(self.scorer.scores(X))

    def classes_of(self, scores: np.ndarray) -> np.ndarray:
        """The predicted classes: by the threshold, if the model has one."""
        if self.decision.threshold is None:
            return self.scorer.classes_of(scores)
        probabilities = self.with_probabilities().probabilities_of(scores)
        return self.decision.classes(probabilities, self.target_labels)

    def with_probabilities(self) -> ProbabilityScorer:
        """The scorer, if it gives probabilities. Otherwise a refusal."""
        if not isinstance(self.scorer, ProbabilityScorer):
            raise NoProbabilitiesError(
                "OGE, ROGE and pairs give no probabilities; fit with --model geometric"
            )
        return self.scorer

    def overruled(self, threshold: float | None, positive: str | None) -> Self:
        """The same model with another threshold, or another class to speak of, if one is given."""
        if threshold is None and positive is None:
            return self
        if threshold is not None:
            self.with_probabilities()
        saved, sizes = self.decision, self.origin.class_sizes
        positive = saved.positive if positive is None else positive
        decision = Decision.of(self.target_labels, sizes, positive, threshold=threshold)
        if threshold is not None or saved.threshold is None:
            return replace(self, decision=decision)
        if decision.positive != saved.positive:
            raise RogeoError(
                f"the model's threshold is for {saved.positive!r}; give --threshold with --positive"
            )
        return self

    def with_classes_in(self, order: np.ndarray) -> Self:
        """The same model with its classes in another order. Swapping two negates the score."""
        if (np.diff(order) > 0).all():
            return self
        by_output = {
            name: -own if len(order) == 2 else own[..., order]
            for name in ("weights", "intercept", "prior_scores")
            if (own := getattr(self.scorer, name, None)) is not None
        }
        sizes = self.origin.class_sizes
        return replace(
            self,
            scorer=replace(self.scorer, **by_output),
            target_labels=self.target_labels.reordered(order),
            named_rows=replace(self.named_rows, classes=np.argsort(order)[self.named_rows.classes]),
            origin=replace(self.origin, class_sizes=sizes and [sizes[code] for code in order]),
        )

    @property
    def background_values(self) -> np.ndarray:
        """The values that stand for each column's training distribution.

        They are the stored quantiles or, where a file has none, the rows that the nodes name.
        """
        return self.named_rows.values if self.background is None else self.background

    @property
    def profile(self) -> Profile:
        """The stored profile of the training columns, or as much as an older model allows."""
        if self.preparation.profile:
            return self.preparation.profile
        basis = Basis.NAMED_ROWS if self.background is None else Basis.QUANTILES
        return Profile.of(self.background_values, self.schema.columns, basis=basis)
