"""A trained model as its user meets it: tables in, their own labels out."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rogeo.errors import RogeoError, counted
from rogeo.models.scoring import Scorer, SoftScorer
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import Labels
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Schema
from rogeo.tables.structure import Protocol
from rogeo.trained.explanation import explain_row
from rogeo.trained.preparation import Preparation
from rogeo.trained.truth import accuracy, label_cells

if TYPE_CHECKING:
    import pandas as pd

    from rogeo.models.network import PairNetwork


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    balanced_accuracy: float
    majority: float
    standard_error: float  # it leaves out the variation between training sets
    n_tested: int
    n_folds: int
    protocol: str = Protocol.STRATIFIED
    n_folds_lacking_a_class: int = 0  # in their training rows

    def __str__(self) -> str:
        tested = {
            Protocol.STRATIFIED: f"held out in {self.n_folds}-fold cross-validation",
            Protocol.GROUPED: f"held out by group in {self.n_folds}-fold cross-validation",
            Protocol.ORDERED: "that come after the rows trained on",
            Protocol.FIXED: "of the test table",
        }[Protocol(self.protocol)]
        lacking = counted(self.n_folds_lacking_a_class, "fold")
        caveat = f"\nIn {lacking}, a class had no training rows, so it counts as missed there."
        return (
            f"Estimated accuracy: {self.accuracy:.1%} (standard error "
            f"{100 * self.standard_error:.1f} points), on {self.n_tested:,} rows {tested}.\n"
            f"Balanced accuracy: {self.balanced_accuracy:.1%}. Always naming the commonest class "
            f"would give an accuracy of {self.majority:.1%}."
        ) + caveat * bool(self.n_folds_lacking_a_class)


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
    numbers: np.ndarray  # in the training table


@dataclass(frozen=True)
class TrainedModel:
    """Each method takes a DataFrame or a file's path, and matches its columns by name.

    ``reading`` is any of header, decimal, day_first, missing, encoding and sheet.
    """

    preparation: Preparation
    scorer: Scorer  # fitted to positions in `labels`
    target_labels: Labels
    named_rows: NamedRows
    origin: Origin

    @property
    def schema(self) -> Schema:
        return self.preparation.schema

    @property
    def encoder(self) -> Encoder:
        return self.preparation.encoder

    @property
    def labels(self) -> list[str]:
        """As the user spelled them."""
        return self.target_labels.spellings

    @cached_property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `predict_proba`: numbers or booleans if they all are."""
        return self.target_labels.values()

    @cached_property
    def classifier(self) -> "PairNetwork":
        """The scikit-learn classifier that takes the encoder's features."""
        from rogeo.models.registry import MODELS

        return MODELS[self.origin.model](**self.origin.params).restore(self.scorer)

    def predict(self, table: Any, like: Any = None, **reading: Any) -> np.ndarray:
        """``like`` is some true labels, whose type and spelling the predictions then have."""
        labels = self.classes_
        if like is not None:
            labels = self.target_labels.values_like(np.asarray(like).ravel(), label_cells(like))
        return labels[self.preparation.on_table(self.scorer.classes, table, ReadOptions(**reading))]

    def predict_proba(self, table: Any, **reading: Any) -> np.ndarray:
        """Probabilities with shape (n_rows, n_classes)."""
        method = self.with_probabilities().probabilities
        return self.preparation.on_table(method, table, ReadOptions(**reading))

    def decision_function(self, table: Any, **reading: Any) -> np.ndarray:
        return self.preparation.on_table(self.scorer.scores, table, ReadOptions(**reading))

    def score(self, table: Any, y: Any = None, **reading: Any) -> float:
        """Accuracy. ``y`` is the true labels or their column, by default the training target."""
        options = ReadOptions(**reading)
        return accuracy(
            self.preparation, self.scorer.classes, self.target_labels, table, y, options
        )

    def explain(self, table: Any, top: int | None = 5, **reading: Any) -> "pd.DataFrame":
        """For each row, the ``top`` pairs by weight (None for all), the rest, and the intercept.

        A row's contributions sum to its ``score``.
        """
        import pandas as pd

        batches = self.preparation.rows(table, ReadOptions(**reading))
        records = [
            {"row": index} | record
            for index, values in enumerate(values for rows in batches for values in rows.values)
            for record in explain_row(self, values, top).records()
        ]
        return pd.DataFrame(records)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file. Only an earlier model is ever replaced."""
        from rogeo.trained.file import save_model

        save_model(self, Path(path))

    def with_probabilities(self) -> SoftScorer:
        if not isinstance(self.scorer, SoftScorer):
            raise RogeoError(
                "OGE, ROGE and pairs give no probabilities; fit with --model geometric"
            )
        return self.scorer
