"""From a table to predictions. A loaded model and a fitted `TableClassifier` both run this code."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from rogeo.errors import RogeoError
from rogeo.migrations.trained_model import restore_predictor
from rogeo.runtime.pickling import WithoutCaches
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import NO_LABEL, Labels, label_cells
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Schema
from rogeo.trained.decision import Decision, DecisionOptions
from rogeo.trained.drift.prediction_profile import PredictionProfile, events
from rogeo.trained.drift.profile import Profile
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.preparation import Preparation, warn

if TYPE_CHECKING:
    import pandas as pd


class NoProbabilitiesError(RogeoError, AttributeError):
    """Also an `AttributeError`, so that scikit-learn's tools see no `predict_proba`."""


class Outputs(Protocol):
    """What a classifier gives for some rows of features. Each part is computed when it is read."""

    @property
    def scores(self) -> np.ndarray: ...

    @property
    def probabilities(self) -> np.ndarray: ...

    @property
    def likeliest_classes(self) -> np.ndarray: ...


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a model was made from, and by which release."""

    model: str  # This is its name in the registry, or the name of another library's class.
    params: dict[str, Any]
    class_sizes: list[int] | None  # None means that they were not recorded.
    training_file: str | None  # This is its name, if the table came from a file.
    training_sha256: str | None
    written_by: str
    version: int  # This is the version of the file's format.


@dataclass(frozen=True, kw_only=True)
class Predictor(WithoutCaches, ABC):
    """Reads a table, encodes it, applies a classifier and any threshold, and names the classes.

    It is a `TrainedModel` if the classifier is ours, and else a `SklearnPredictor`.
    """

    preparation: Preparation
    target_labels: Labels
    decision: Decision
    provenance: Provenance
    # These three come from testing the model, if that was done.
    estimate_: Estimate | None
    doubts: tuple[str, ...]  # reasons why new rows may fall short of the estimate
    prediction_profile: PredictionProfile | None

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_predictor(self, state)

    @abstractmethod
    def outputs(self, X: np.ndarray) -> Outputs: ...

    @property
    @abstractmethod
    def has_probabilities(self) -> bool: ...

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

    @cached_property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `predict_proba`: numbers or booleans if they all are."""
        return self.target_labels.values()

    @property
    def positive_class(self) -> int | None:
        return self.decision.positive_class(self.target_labels)

    @property
    def positive_(self) -> Any:
        positive = self.positive_class
        return None if positive is None else self.classes_[positive]

    @property
    def threshold_(self) -> float | None:
        return self.decision.threshold

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(self.schema.inputs, dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.schema.inputs)

    def classes_of(self, outputs: Outputs) -> np.ndarray:
        """The predicted classes, which go by the threshold if the model has one."""
        if self.decision.threshold is None:
            return outputs.likeliest_classes
        return self.decision.classes(outputs.probabilities, self.target_labels)

    def classify(self, X: np.ndarray) -> np.ndarray:
        return self.classes_of(self.outputs(X))

    def with_sorted_classes(self) -> Self:
        """The model with its classes in NumPy's order, which a fitted one has already."""
        return self

    def require_probabilities(self) -> None:
        if not self.has_probabilities:
            raise NoProbabilitiesError(
                f"{self.provenance.model} gives no probabilities; fit with --model geometric"
            )

    def overruled(self, threshold: float | None, positive: str | None = None) -> Self:
        """The same model with another threshold, or another class to speak of, if one is given."""
        if threshold is None and positive is None:
            return self
        if threshold is not None:
            self.require_probabilities()
        saved = self.decision
        asked = DecisionOptions(positive=positive, threshold=threshold)
        decision = asked.for_classes(self.target_labels, self.positive_class)
        if threshold is not None or saved.threshold is None:
            return replace(self, decision=decision)
        if decision.positive != saved.positive:
            raise RogeoError(
                f"the model's threshold is for {saved.positive!r}; give --threshold with --positive"
            )
        return self

    def predict(
        self, table: Any, like: Any = None, *, threshold: float | None = None, **reading: Any
    ) -> np.ndarray:
        """The predicted label of each row, in the type and spelling of the labels ``like``.

        Without ``like``, labels are as training spelled them, so a file's TRUE or +1 is text where
        pandas would read True or 1. ``threshold`` is for ``positive_``, and overrules the saved
        one.
        """
        labels = self.classes_ if like is None else self.target_labels.values_like(like)
        return labels[self.predict_classes(table, threshold, **reading)]

    def predict_classes(self, table: Any, threshold: float | None, **reading: Any) -> np.ndarray:
        classify = self.overruled(threshold).classify
        return self.preparation.on_table(classify, table, ReadOptions(**reading))

    @property
    def predict_proba(self) -> Callable[..., np.ndarray]:
        """A method for probabilities with shape (n_rows, n_classes), if the model gives any."""
        self.require_probabilities()

        def of_features(X: np.ndarray) -> np.ndarray:
            return self.outputs(X).probabilities

        def predict_proba(table: Any, **reading: Any) -> np.ndarray:
            return self.preparation.on_table(of_features, table, ReadOptions(**reading))

        return predict_proba

    def decision_function(self, table: Any, **reading: Any) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``, or (n_rows, n_classes)."""
        options = ReadOptions(**reading)
        return self.preparation.on_table(lambda X: self.outputs(X).scores, table, options)

    def score(self, table: Any, y: Any = None, sample_weight: Any = None, **reading: Any) -> float:
        """The accuracy. ``y`` is the true labels or their column, by default the target.

        A row with no label is left out, and one with an unknown label counts as a miss. As in
        scikit-learn, any training rows count too.
        """
        labels = self.target_labels
        options = ReadOptions(**reading)
        missing = self.schema.missing_labels(options)
        predicted_parts = [np.zeros(0, int)]
        true_parts = [np.zeros(0, int)]
        label_columns = []
        if y is None or isinstance(y, str):
            label_columns.append(y or self.schema.target)
        else:
            true_parts.append(labels.classes_of(label_cells(y), missing))
        for rows in self.preparation.rows(table, options, keep=label_columns):
            predicted_parts.append(self.preparation.on_values(self.classify, rows.values))
            for name in rows.kept.columns:
                true_parts.append(labels.classes_of(rows.kept[name], missing))
        predicted = np.concatenate(predicted_parts)
        truth = np.concatenate(true_parts)
        if len(truth) != len(predicted):
            raise RogeoError(f"the table has {len(predicted):,} rows, but y has {len(truth):,}")
        is_labelled = truth != NO_LABEL
        if not is_labelled.any():
            raise RogeoError("no row has a label to score against")
        weights = is_labelled if sample_weight is None else is_labelled * np.asarray(sample_weight)
        return float(np.average(predicted == truth, weights=weights))

    def cautions(self, table: Any, **reading: Any) -> "pd.Series":
        """For each row, text that says why its prediction is a guess, or "" if nothing does."""
        import pandas as pd

        # The notes on the whole table would only repeat the cautions.
        batches = self.preparation.rows(table, ReadOptions(**reading), notify=lambda note: None)
        texts = [text for rows in batches for text in self.preparation.cautions(rows)]
        index = table.index if isinstance(table, pd.DataFrame) else None
        return pd.Series(texts, index, dtype=str, name="caution")

    def drift(self, table: Any, **reading: Any) -> "pd.DataFrame":
        """For each column, whether it has "drifted" from training, and the "evidence".

        The predictions are checked too, if the model was fitted with an estimate.
        """
        return self.drift_of(table, ReadOptions(**reading), warn)

    def drift_of(
        self, table: Any, options: ReadOptions, notify: Callable[[str], None]
    ) -> "pd.DataFrame":
        # These import pandas and SciPy, which are slow.
        from rogeo.trained.drift.comparison import drift_of
        from rogeo.trained.drift.predictions import TestedModel

        tested = None
        if self.prediction_profile:
            tested = TestedModel(
                self.prediction_profile, self.prediction_shares, self.labels, self.positive_class
            )
        return drift_of(
            table,
            options,
            notify,
            preparation=self.preparation,
            profile=self.profile,
            tested=tested,
        )

    def prediction_shares(self, values: np.ndarray) -> np.ndarray:
        """The shares that a `PredictionProfile` has, in the predictions for these rows."""

        def of_features(X: np.ndarray) -> np.ndarray:
            outputs = self.outputs(X)
            probabilities = outputs.probabilities if self.has_probabilities else None
            classes = self.classes_of(outputs)
            return events(classes, probabilities, len(self.labels), self.positive_class).T

        return self.preparation.on_values(of_features, values).mean(axis=0)

    @property
    def profile(self) -> Profile:
        """What the model keeps of its training columns."""
        if self.preparation.profile is None:
            raise RogeoError("this model holds no profile of its columns to check by; fit it again")
        return self.preparation.profile


@dataclass(frozen=True, kw_only=True)
class SklearnPredictor(Predictor):
    """The predictor around a classifier that is not ours, which cannot be saved or explained."""

    classifier: Any

    def outputs(self, X: np.ndarray) -> Outputs:
        return _SklearnOutputs(self.classifier, X)

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.classifier, "predict_proba")


@dataclass(frozen=True)
class _SklearnOutputs:
    classifier: Any
    X: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        return self.classifier.decision_function(self.X)

    @property
    def probabilities(self) -> np.ndarray:
        return np.asarray(self.classifier.predict_proba(self.X))

    @property
    def likeliest_classes(self) -> np.ndarray:
        return np.asarray(self.classifier.predict(self.X)).astype(int)
