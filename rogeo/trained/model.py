"""A trained model as its user meets it: tables in, their own labels out."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from rogeo.data.encoding import Encoder
from rogeo.data.tables.formats import from_frame, open_table
from rogeo.errors import RogeoError
from rogeo.models.ensemble import GeometricEnsembleClassifier
from rogeo.models.network import PairNetwork
from rogeo.trained.explanation import Explanation, explain_row
from rogeo.trained.schema import Schema

TableSource: TypeAlias = pd.DataFrame | str | PathLike[str]


@dataclass(frozen=True)
class TrainedModel:
    """Each method takes a DataFrame or a file's path, and matches its columns by name."""

    schema: Schema
    encoder: Encoder
    classifier: PairNetwork  # fitted to positions in `labels`
    labels: list[str]  # as the user spelled them
    end_values: np.ndarray  # the training rows that the nodes name, before encoding
    end_classes: np.ndarray
    end_file_rows: np.ndarray

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `predict_proba`: numbers or booleans if they all are."""
        if self.labels == ["False", "True"]:
            return np.array([False, True])
        for kind in (int, float):
            try:
                if all(str(kind(label)) == label for label in self.labels):
                    return np.array([kind(label) for label in self.labels])
            except ValueError:
                continue
        return np.array(self.labels, dtype=object)

    def predict(self, table: TableSource) -> np.ndarray:
        return self.classes_[self._apply(self.classifier.predict, table)]

    def predict_proba(self, table: TableSource) -> np.ndarray:
        """Probabilities with shape (n_rows, n_classes)."""
        return self._apply(self.with_probabilities().predict_proba, table)

    def decision_function(self, table: TableSource) -> np.ndarray:
        return self._apply(self.classifier.decision_function, table)

    def explain(self, table: TableSource, top: int | None = 5) -> pd.DataFrame:
        """For each row, the ``top`` pairs by weight (None for all), the rest, and the intercept.

        A row's contributions sum to its ``score``.
        """
        rows = (row for values in self._read(table) for row in values)
        records = [
            {"row": index} | record
            for index, row in enumerate(rows)
            for record in self.explain_values(row, top).records()
        ]
        return pd.DataFrame(records)

    def explain_values(self, values: np.ndarray, top: int | None) -> Explanation:
        return explain_row(self, values, top)

    def with_probabilities(self) -> GeometricEnsembleClassifier:
        if not isinstance(self.classifier, GeometricEnsembleClassifier):
            raise RogeoError("OGE and ROGE give no probabilities; fit with --model geometric")
        return self.classifier

    def _apply(self, method: Callable[[np.ndarray], np.ndarray], table: TableSource) -> np.ndarray:
        parts = [method(self.encoder.transform(values)) for values in self._read(table)]
        return np.concatenate(parts or [method(self.classifier.nodes_.ends[:1])[:0]])

    def _read(self, table: TableSource) -> Iterator[np.ndarray]:
        def warn(note: str) -> None:
            warnings.warn(note, stacklevel=2)

        if isinstance(table, pd.DataFrame):
            return self.schema.read(from_frame(table), "the table", warn)
        if isinstance(table, str | PathLike):
            return self.schema.read(open_table(Path(table)), str(table), warn)
        raise RogeoError(f"expected a DataFrame or a path, not {type(table).__name__}")
