"""One of our own models, which can be explained and saved as well as used."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.errors import RogeoError
from rogeo.models.ensemble.scorer import ProbabilityScorer
from rogeo.rows.overlap import SeenRows
from rogeo.runtime.permissions import Readers
from rogeo.runtime.threads import spans
from rogeo.tables.options import ReadOptions
from rogeo.trained.contents import NamedRows, Shareable
from rogeo.trained.explanation.attributions import Attributor, importances
from rogeo.trained.explanation.effects import curve_of
from rogeo.trained.explanation.pair_terms import PairTerms, pair_terms
from rogeo.trained.file.archive import write_archive
from rogeo.trained.file.writing import as_plain_array, stored_form
from rogeo.trained.predictor import Outputs, Predictor

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.utils import Tags

    from rogeo.models.base import PairNetwork

_ROWS_PER_BLOCK = 1024


@dataclass(frozen=True, kw_only=True)
class TrainedModel(Predictor):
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
        "benign". A file that has them in another order keeps it, and scikit-learn's scorers
        refuse that model.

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

    scorer: Scorer
    named_rows: NamedRows
    seen_rows: SeenRows
    shareable: Shareable | None  # Without it, a page shows only what the named rows vouch for.
    # These may read the table or the model file that this came from. No file stores them.
    readers: Readers = field(default=Readers(), compare=False)

    def outputs(self, X: np.ndarray) -> Outputs:
        return self.outputs_from(self.scorer.scores(X))

    def outputs_from(self, scores: np.ndarray) -> Outputs:
        return _ScorerOutputs(self.scorer, scores)

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.scorer, ProbabilityScorer)

    @cached_property
    def classifier(self) -> "PairNetwork":
        """The scikit-learn classifier that takes the encoder's features."""
        from rogeo.models.registry import MODELS

        return MODELS[self.provenance.model](**self.provenance.params).restore(self.scorer)

    def explain(self, table: Any, top: int | None = 5, **reading: Any) -> "pd.DataFrame":
        """Split each score among its ``top`` pairs (None for all), the rest and the intercept.

        Each input ``row``, from 0, has a line for each of those. Their ``contribution`` sums to
        ``score``, which favours the class ``score_for``. A pair's line also has ``side``, and the
        ``first_row``, ``first_label`` and ``first_values``, each with its ``second_`` twin. The
        pairs' weights largely cancel, so `attributions` is usually easier to read.
        """
        import pandas as pd

        batches = self.preparation.rows(table, ReadOptions(**reading))
        all_rows = chain.from_iterable(rows.values for rows in batches)
        records = []
        for index, values in enumerate(all_rows):
            records += [{"row": index} | term for term in self.pair_terms(values, top).records()]
        return pd.DataFrame(records)

    def pair_terms(self, values: np.ndarray, top: int | None) -> PairTerms:
        return pair_terms(self, self.scorer, self.named_rows, values, top)

    def attributions(self, table: Any, **reading: Any) -> "pd.DataFrame":
        """Each column's Shapley value in each row's score, and the "base" that they add to.

        A row sums to its `decision_function`, or with more than two classes to the predicted
        class's score. The base is `base_` if a column is named "base", and it need not be the
        training rows' mean score. ``attrs`` names the "background", and has the greatest
        "standard_error" of any value, which is 0 if exact.
        """
        import pandas as pd

        names = [column.name for column in self.schema.columns]
        base = "base"
        while base in names:
            base += "_"
        parts = [np.empty((0, len(names) + 1))]
        error = 0.0
        for rows in self.preparation.rows(table, ReadOptions(**reading)):
            for block in spans(len(rows.values), _ROWS_PER_BLOCK):
                shapley = self.attributor.shapley_values(rows.values[block])
                parts.append(np.column_stack([shapley.values, shapley.base]))
                if shapley.errors is not None:
                    error = max(error, float(shapley.errors.max()))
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
        return importances(self, self.scorer, self.named_rows.values)

    @cached_property
    def attributor(self) -> Attributor:
        return Attributor(self, self.scorer)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file, in the current format. Only an earlier model is ever replaced.

        It holds training rows, so it is no more readable than the file that the model came from.
        """
        model, labels = self, self.target_labels
        if labels.typed is not None and as_plain_array(labels.typed) is None:
            # Such labels are stored as text, which sorts in another way.
            model = replace(self, target_labels=replace(labels, typed=None)).with_sorted_classes()
        header, arrays = stored_form(
            model, model.scorer, model.named_rows, model.seen_rows, model.shareable
        )
        write_archive(Path(path), header, arrays, self.readers)

    def with_sorted_classes(self) -> Self:
        order = np.argsort(self.target_labels.values())
        if (order == np.arange(len(order))).all():
            return self
        position = np.argsort(order)

        scorer = self.scorer
        if len(order) == 2:  # Two classes share one score, which favours the second.
            weights, intercept = -scorer.weights, -scorer.intercept
        else:
            weights = scorer.weights.take(order, axis=1)
            intercept = scorer.intercept[order]
        sizes, shareable = self.provenance.class_sizes, self.shareable
        predictions = self.prediction_profile
        if sizes:
            sizes = [sizes[code] for code in order]
        if shareable:
            shareable = replace(shareable, classes=sorted(position[shareable.classes].tolist()))
        if predictions:
            predictions = predictions.with_classes_in(order)
        return replace(
            self,
            target_labels=self.target_labels.reordered(order),
            provenance=replace(self.provenance, class_sizes=sizes),
            prediction_profile=predictions,
            scorer=replace(scorer, weights=weights, intercept=intercept),
            named_rows=replace(self.named_rows, classes=position[self.named_rows.classes]),
            seen_rows=replace(self.seen_rows, classes=position[self.seen_rows.classes]),
            shareable=shareable,
        )

    def fit(self, X: Any, y: Any = None) -> None:
        """Refuse. scikit-learn's tools ask that an estimator has this method."""
        raise RogeoError("a loaded model cannot be fitted again; fit a TableClassifier")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        if self.classes_.tolist() != np.sort(self.classes_).tolist():
            raise RogeoError(
                "scikit-learn assumes sorted classes, and this model keeps its own order; fit it "
                "again"
            )
        takes = InputTags(allow_nan=True, string=True, categorical=True)
        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=takes,
        )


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
