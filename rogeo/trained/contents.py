"""What one of our own trained models consists of, which is also what its file holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.models.ensemble.scorer import ProbabilityScorer
from rogeo.rows.overlap import SeenRows, row_hashes
from rogeo.runtime.permissions import Readers
from rogeo.trained.drift.profile import Basis, Profile
from rogeo.trained.explanation.user_values import TrainingRow, in_user_units
from rogeo.trained.predictor import Outputs, Predictor


@dataclass(frozen=True)
class NamedRows:
    """The training rows that the nodes name."""

    values: np.ndarray  # These are the values before encoding.
    classes: np.ndarray
    numbers: np.ndarray  # The table's source numbers its rows so. A text file counts its lines.
    positions: np.ndarray | None  # These count the rows of data from 1, since file version 3.


@dataclass(frozen=True)
class Shareable:
    """What a page for other people may show of a model. `sharing.py` decides it."""

    classes: list[int]
    # Each column has its numbers in order, and then its commonest categories. None is the gap.
    values: list[list[float | None]]
    figures: list[str] = field(default_factory=list)  # These name figures of the estimate.
    # Each group of test rows has its size, mean probability and rate seen.
    reliability: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True)
class ModelContents(Predictor):
    scorer: Scorer
    named_rows: NamedRows
    background: np.ndarray | None  # Files since version 3 have these quantiles of each column.
    # Files since version 6 have the next two.
    all_seen_rows: SeenRows | None = None
    shareable: Shareable | None = None
    # These may read the table or the model file that this came from. No file stores them.
    readers: Readers = field(default=Readers(), compare=False)

    def outputs(self, X: np.ndarray) -> Outputs:
        return self.outputs_from(self.scorer.scores(X))

    def outputs_from(self, scores: np.ndarray) -> Outputs:
        return _ScorerOutputs(self.scorer, scores)

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.scorer, ProbabilityScorer)

    def training_row(self, end: int) -> TrainingRow:
        """One of the rows that the nodes name, as its user knows it."""
        named = self.named_rows
        return TrainingRow(
            int(named.numbers[end]),
            None if named.positions is None else int(named.positions[end]),
            self.labels[named.classes[end]],
            in_user_units(self.schema.columns, named.values[end]),
        )

    def with_sorted_classes(self) -> Self:
        order = np.argsort(self.target_labels.values())
        if (order == np.arange(len(order))).all():
            return self
        position, scorer, origin = np.argsort(order), self.scorer, self.origin
        if len(order) == 2:  # Two classes share one score, which favours the second.
            weights, intercept = -scorer.weights, -scorer.intercept
        else:
            weights, intercept = scorer.weights.take(order, axis=1), scorer.intercept[order]
        seen, shareable = self.all_seen_rows, self.shareable
        if shareable:
            shareable = replace(shareable, classes=sorted(position[shareable.classes].tolist()))
        return replace(
            self,
            target_labels=self.target_labels.reordered(order),
            scorer=replace(scorer, weights=weights, intercept=intercept),
            named_rows=replace(self.named_rows, classes=position[self.named_rows.classes]),
            all_seen_rows=seen and replace(seen, classes=position[seen.classes]),
            shareable=shareable,
            origin=replace(
                origin,
                class_sizes=origin.class_sizes and [origin.class_sizes[code] for code in order],
                predictions=origin.predictions and origin.predictions.with_classes_in(order),
            ),
        )

    @property
    def seen_rows(self) -> SeenRows:
        """All of the training rows or, where a file lacks them, those that the nodes name."""
        if self.all_seen_rows:
            return self.all_seen_rows
        named, positions = self.named_rows, self.scorer.nodes.end_rows
        order = positions.argsort()
        is_whole = len(positions) == sum(self.origin.class_sizes or ())
        hashes = row_hashes(named.values[order])
        return SeenRows(hashes, named.classes[order], None if is_whole else positions[order])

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


@dataclass(frozen=True)
class _ScorerOutputs:
    scorer: Scorer
    scores: np.ndarray

    @cached_property
    def probabilities(self) -> np.ndarray:
        assert isinstance(self.scorer, ProbabilityScorer)
        return self.scorer.probabilities_of(self.scores)

    @property
    def likeliest_classes(self) -> np.ndarray:
        return self.scorer.classes_of(self.scores)
