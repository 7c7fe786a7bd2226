"""What one of our own trained models consists of, which is also what its file holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.models.ensemble.scorer import ProbabilityScorer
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
class ModelContents(Predictor):
    scorer: Scorer
    named_rows: NamedRows
    background: np.ndarray | None  # Files since version 3 have these quantiles of each column.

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
