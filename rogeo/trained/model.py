"""A loaded model: tables go in, and the user's own labels come out."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rogeo.errors import RogeoError
from rogeo.runtime.threads import spans
from rogeo.tables.options import ReadOptions
from rogeo.trained.contents import ModelContents
from rogeo.trained.explanation.attributions import Attributor, importances
from rogeo.trained.explanation.effects import curve_of
from rogeo.trained.explanation.pair_terms import pair_terms
from rogeo.trained.file import read_model, save_model

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.utils import Tags

    from rogeo.models.base import PairNetwork

_ROWS_PER_BLOCK = 1024


@dataclass(frozen=True)
class TrainedModel(ModelContents):
    """A model that `load_model` has opened.

    Each method takes a DataFrame, a list of dicts, a file's path, or one row as a dict or a Series,
    and matches its columns by name. ``reading`` is any of header, header_row, decimal, day_first,
    missing, default_missing, encoding and sheet. scikit-learn's scorers and inspection tools take
    it as a fitted classifier. It also has the other attributes of a fitted `TableClassifier`, such
    as `estimate_`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba` and of the commands' output. They are sorted as
        by `numpy.unique`, which scikit-learn's metrics assume, so "Malignant" comes before
        "benign". A model from release 1.0.0 keeps its own order, and scikit-learn's scorers refuse
        it where that differs.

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
    def classifier(self) -> "PairNetwork":
        """The scikit-learn classifier that takes the encoder's features."""
        from rogeo.models.registry import MODELS

        return MODELS[self.origin.model](**self.origin.params).restore(self.scorer)

    def explain(self, table: Any, top: int | None = 5, **reading: Any) -> "pd.DataFrame":
        """Split each score among its ``top`` pairs (None for all), the rest and the intercept.

        Each input ``row``, from 0, has a line for each of those. Their ``contribution`` sums to
        ``score``, which favours the class ``score_for``. A pair's line also has ``side``, and the
        ``first_row``, ``first_label`` and ``first_values``, each with its ``second_`` twin. The
        pairs' weights largely cancel, so `attributions` is usually easier to read.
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

        A row sums to its `decision_function`, or with more than two classes to the predicted
        class's score. The base is `base_` if a column is named "base", and it need not be the
        training rows' mean score. ``attrs`` names the "background", and has the greatest
        "standard_error" of any value, which is 0 if exact.
        """
        import pandas as pd

        names, base = [column.name for column in self.schema.columns], "base"
        while base in names:
            base += "_"
        parts, error = [np.empty((0, len(names) + 1))], 0.0
        for rows in self.preparation.rows(table, ReadOptions(**reading)):
            for block in spans(len(rows.values), _ROWS_PER_BLOCK):
                shapley = self.attributor.shapley_values(rows.values[block])
                parts.append(np.column_stack([shapley.values, shapley.base]))
                error = error if shapley.errors is None else max(error, float(shapley.errors.max()))
        index = table.index if isinstance(table, pd.DataFrame) else None
        found = pd.DataFrame(np.concatenate(parts), index, [*names, base])
        found.attrs = {"background": self.attributor.background, "standard_error": error}
        return found

    def effects(self, column: str) -> "pd.DataFrame":
        """How the score moves along one column: each "value", and its "effect".

        An effect is the change in the background's mean score. With two classes it is toward
        ``classes_[1]``, and with more there is a line for each "class". The values are the
        categories that the model tells apart, or the column's quantiles and any words and gap.
        """
        return curve_of(self, self.attributor, column).frame(self.classes_)

    @property
    def feature_importances_(self) -> "pd.Series":
        """Each input column's share of the absolute attributions, or 0 if it was dropped.

        It is measured on up to 200 of the nodes' rows. On a small table, a column of pure noise
        still gets a few per cent, since the model does use it a little.
        """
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
        """Write a model file, in the current format. Only an earlier model is ever replaced.

        It holds training rows, so it is no more readable than the file that the model came from.
        """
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
        With `predict`, `predict_proba`, `cautions`, `score`, `attributions`, `effects`, `explain`
        and `drift`.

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
    return read_model(Path(path), TrainedModel)
