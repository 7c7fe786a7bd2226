"""A loaded model: tables go in, and the user's own labels come out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rogeo.errors import RogeoError
from rogeo.runtime.pickling import WithoutCaches
from rogeo.runtime.threads import spans
from rogeo.tables.options import ReadOptions
from rogeo.trained.contents import ModelContents
from rogeo.trained.explanation.attributions import Attributor, importances
from rogeo.trained.explanation.effects import curve_of
from rogeo.trained.explanation.pair_terms import pair_terms
from rogeo.trained.file import read_model, save_model
from rogeo.trained.preparation import warn
from rogeo.trained.truth import accuracy, label_cells

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.utils import Tags

    from rogeo.models.base import PairNetwork

_ROWS_PER_BLOCK = 1024


@dataclass(frozen=True)
class TrainedModel(ModelContents, WithoutCaches):
    """A model that `load_model` has opened.

    Each method takes a DataFrame, a file's path, or one row as a dict or a Series, and matches its
    columns by name. ``reading`` is any of header, decimal, day_first, missing, encoding and sheet.
    scikit-learn's scorers and inspection tools take it as a fitted classifier.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba`.
    positive_, threshold_, feature_importances_, feature_names_in_, n_features_in_
        As `TableClassifier` has them.

    Examples
    --------
    >>> import rogeo
    >>> import pandas as pd
    >>> table = pd.DataFrame({"dose": [1.5, 2.5, None, 7.5, 8.5, 9.5], "site": list("ababab")})
    >>> table["outcome"] = ["well"] * 3 + ["sick"] * 3
    >>> rogeo.TableClassifier().fit(table, "outcome").save("trial.rogeo")
    >>> model = rogeo.load_model("trial.rogeo")
    >>> model.attributions(table).columns.tolist()
    ['dose', 'site', 'base']
    """

    @cached_property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of `predict_proba`: numbers or booleans if they all are."""
        return self.target_labels.values()

    @cached_property
    def classifier(self) -> "PairNetwork":
        """The scikit-learn classifier that takes the encoder's features."""
        from rogeo.models.registry import MODELS

        return MODELS[self.origin.model](**self.origin.params).restore(self.scorer)

    @property
    def positive_(self) -> Any:
        return None if self.positive_class is None else self.classes_[self.positive_class]

    @property
    def threshold_(self) -> float | None:
        return self.decision.threshold

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(self.schema.inputs, dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.schema.inputs)

    def predict(
        self, table: Any, like: Any = None, *, threshold: float | None = None, **reading: Any
    ) -> np.ndarray:
        """The predicted label of each row, in the type and spelling of the labels ``like``.

        ``threshold`` is for ``positive_``, and overrules the saved one.
        """
        labels, classify = self.classes_, self.overruled(threshold, None).classify
        if like is not None:
            labels = self.target_labels.values_like(np.asarray(like).ravel(), label_cells(like))
        return labels[self.preparation.on_table(classify, table, ReadOptions(**reading))]

    @property
    def predict_proba(self) -> Callable[..., np.ndarray]:
        """A method for probabilities with shape (n_rows, n_classes), if the model gives any."""
        method = self.with_probabilities().probabilities

        def predict_proba(table: Any, **reading: Any) -> np.ndarray:
            return self.preparation.on_table(method, table, ReadOptions(**reading))

        return predict_proba

    def decision_function(self, table: Any, **reading: Any) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``, or (n_rows, n_classes)."""
        return self.preparation.on_table(self.scorer.scores, table, ReadOptions(**reading))

    def score(self, table: Any, y: Any = None, sample_weight: Any = None, **reading: Any) -> float:
        """The accuracy. ``y`` is the true labels or their column, by default the target."""
        labels, options = self.target_labels, ReadOptions(**reading)
        return accuracy(self.preparation, self.classify, labels, table, y, options, sample_weight)

    def explain(self, table: Any, top: int | None = 5, **reading: Any) -> "pd.DataFrame":
        """Split each score among its ``top`` pairs (None for all), the rest and the intercept.

        A row's contributions sum to its ``score``.
        """
        import pandas as pd

        batches = self.preparation.rows(table, ReadOptions(**reading))
        records = [
            {"row": index} | record
            for index, values in enumerate(values for rows in batches for values in rows.values)
            for record in pair_terms(self, values, top).records()
        ]
        return pd.DataFrame(records)

    def attributions(self, table: Any, **reading: Any) -> "pd.DataFrame":
        """Each column's Shapley value in each row's score, and the "base" that they add to.

        With more than two classes, the score is the predicted class's. ``attrs`` names the
        "background", and has the greatest "standard_error" of any value, which is 0 if exact.
        """
        import pandas as pd

        names, base = [column.name for column in self.schema.columns], "base"
        while base in names:
            base += "_"
        parts, error = [np.empty((0, len(names) + 1))], 0.0
        for rows in self.preparation.rows(table, ReadOptions(**reading)):
            for block in spans(len(rows.values), _ROWS_PER_BLOCK):
                shares = self.attributor.shares(rows.values[block])
                parts.append(np.column_stack([shares.values, shares.base]))
                error = error if shares.errors is None else max(error, float(shares.errors.max()))
        index = table.index if isinstance(table, pd.DataFrame) else None
        found = pd.DataFrame(np.concatenate(parts), index, [*names, base])
        found.attrs = {"background": self.attributor.background, "standard_error": error}
        return found

    def effects(self, column: str) -> "pd.DataFrame":
        """How the score moves along one column: each "value", and its "effect".

        An effect is the change in the background's mean score. With two classes it is toward
        ``classes_[1]``, and with more there is a line for each "class".
        """
        return curve_of(self, self.attributor, column).frame(self.classes_)

    def drift(self, table: Any, **reading: Any) -> "pd.DataFrame":
        """For each column, whether it has "drifted" from training, and the "evidence"."""
        from rogeo.trained.drift.comparison import drift_of

        return drift_of(self.schema, self.profile, table, ReadOptions(**reading), warn)

    @property
    def feature_importances_(self) -> "pd.Series":
        """Each input column's share of the absolute attributions, or 0 if it was dropped."""
        import pandas as pd

        used = pd.Series(self.importances, [c.name for c in self.schema.columns], name="importance")
        return used.reindex(self.schema.inputs, fill_value=0.0).copy()

    @cached_property
    def importances(self) -> np.ndarray:
        return importances(self)

    @cached_property
    def attributor(self) -> Attributor:
        return Attributor(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file. Only an earlier model is ever replaced."""
        save_model(self, Path(path))

    def fit(self, X: Any, y: Any = None) -> None:
        """Refuse. scikit-learn's tools ask that an estimator has this method."""
        raise RogeoError("a loaded model cannot be fitted again; fit a TableClassifier")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        if self.classes_.tolist() != np.sort(self.classes_).tolist():
            raise RogeoError(
                "scikit-learn assumes sorted classes, and a model from release 1.0.0 keeps its own "
                "order; fit it again"
            )
        takes = InputTags(allow_nan=True, string=True, categorical=True)
        return Tags("classifier", TargetTags(True), None, ClassifierTags(), input_tags=takes)


def load_model(path: str | PathLike[str]) -> TrainedModel:
    """Open a model file. Loading runs no code from the file.

    Parameters
    ----------
    path : path
        A file written by ``rogeo fit`` or `TableClassifier.save`, in this or an earlier release.

    Returns
    -------
    TrainedModel
        With `predict`, `predict_proba`, `score`, `attributions`, `effects`, `explain` and `drift`.

    Examples
    --------
    >>> import rogeo
    >>> import pandas as pd
    >>> table = pd.DataFrame({"dose": [1.5, 2.5, None, 7.5, 8.5, 9.5], "site": list("ababab")})
    >>> table["outcome"] = ["well"] * 3 + ["sick"] * 3
    >>> rogeo.TableClassifier().fit(table, "outcome").save("trial.rogeo")
    >>> rogeo.load_model("trial.rogeo").classes_.tolist()
    ['sick', 'well']
    """
    model = TrainedModel(**vars(read_model(Path(path))))
    labels = model.target_labels
    return model.with_classes_in(np.argsort(labels.values())) if labels.listed else model
