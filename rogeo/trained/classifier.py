"""`TableClassifier`: the whole path from a table to predictions, as a scikit-learn estimator."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rogeo.errors import RogeoError, wrapped
from rogeo.models.ensemble.classifier import (
    GeometricEnsembleClassifier,
    require_weight_on_each_class,
)
from rogeo.models.validation import group_codes, row_weights
from rogeo.tables.dataset import Dataset
from rogeo.tables.fixed_split import with_test_rows
from rogeo.tables.infer.subjects import likely_subject
from rogeo.tables.infer.table import GivenLabels, read_dataset
from rogeo.tables.options import ReadOptions, options_of
from rogeo.tables.sources.frames import as_pandas
from rogeo.trained.decision import Decision
from rogeo.trained.drift.comparison import drift_of
from rogeo.trained.model import TrainedModel
from rogeo.trained.preparation import warn
from rogeo.trained.training import Testing, train
from rogeo.trained.truth import accuracy, exact_labels, labels_in


def _classifier_has(method: str) -> Callable[["TableClassifier"], bool]:
    def has_it(self: "TableClassifier") -> bool:
        is_fitted = hasattr(self, "classifier_")
        return hasattr(self.classifier_ if is_fitted else self._unfitted_classifier(), method)

    return has_it


def _for_labelled_rows(data: Dataset, given: Any, checked: Callable[[Any, int], Any]) -> Any:
    """Validate an argument that has an entry for each row, and drop those of unlabelled rows."""
    if given is None or data.is_labelled is None:
        return None if given is None else checked(given, len(data.classes))
    return checked(given, len(data.is_labelled))[data.is_labelled]


def _with_groups(data: Dataset, given: Any) -> Dataset:
    if (groups := _for_labelled_rows(data, given, group_codes)) is None:
        return data
    if data.structure.groups is not None:
        raise RogeoError("give either the column `group` or `groups` in fit, not both")
    return replace(data, structure=replace(data.structure, groups=groups))


def _with_weights(data: Dataset, given: Any, classifier: Any) -> tuple[Dataset, np.ndarray | None]:
    """The rows that have a weight above 0, and those weights. A class always keeps its rows."""
    weights = _for_labelled_rows(data, given, row_weights)
    if weights is None or weights.all():
        return data, weights
    parts = [classifier, *classifier.get_params().values()]
    if any(isinstance(part, GeometricEnsembleClassifier) for part in parts):
        require_weight_on_each_class(weights, data.classes, data.labels.values().tolist())
    is_kept = (weights > 0) | (np.bincount(data.classes, weights) == 0)[data.classes]
    return data.where(is_kept), weights[is_kept]


def _advice_on_groups(data: Dataset) -> list[str]:
    if data.structure.groups is not None or (name := likely_subject(data)) is None:
        return []
    return [
        f"{name!r} looks like a subject with several rows; to learn and test for new subjects, "
        f"pass --group {shlex.quote(name)}"
    ]


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier for a table with numbers, text, categories, dates and gaps.

    `fit` decides how each column is read, and prediction only applies that. A table is a
    DataFrame of pandas or polars, an Arrow table, a 2-D array or a file's path.

    Parameters
    ----------
    classifier : scikit-learn classifier, default=None
        None is the geometric ensemble. It gets features in [0, 1] with no gaps.
    exclude, categorical, numeric, date : list of str, default=None
        Columns to leave out, or to read as that type.
    group, order : str, default=None
        A column that is no feature, and by which the estimate's folds are grouped or ordered. The
        groups also go to a classifier whose `fit` takes them.
    missing : list of str, default=None
        Replaces the words that mean missing, such as "NA" and "?".
    decimal : {".", ","}, default=None
        The decimal mark, where the training table leaves it open.
    day_first : bool, default=None
        Whether a date such as 01/02/2024 has the day first, where the table leaves that open.
    header : bool, default=None
        Whether the training file has a header. None guesses.
    encoding, sheet : str, default=None
        The training file's text encoding, or its sheet if it is a workbook.
    estimate : bool, default=False
        Also cross-validate, as ``rogeo fit`` does.
    verbose : bool, default=False
        Print how the table was read to standard error. Otherwise its notes are warnings.
    random_state : int or None, default=0
        Seeds the estimate's folds and the default classifier.
    positive : label, default=None
        Of two classes, the one that matters. None is the rarer.
    threshold : float, default=None
        Predict ``positive`` from this probability up. None predicts the most probable class.
    miss_cost : float, default=None
        Sets the threshold for a missed positive that costs this many false alarms.
    recall : float, default=None
        Sets the highest threshold that finds this share of the positives, out of fold.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels as `numpy.unique` sorts them, which is the order of `predict_proba`.
    classifier_ : classifier
        Fitted to the encoded features, and to positions in ``classes_``.
    estimate_ : object or None
        With ``accuracy``, ``auc``, ``log_loss`` and the other figures that docs/python.md lists.
    out_of_fold_ : DataFrame or None
        The predictions behind the estimate, with a line for each row that was tested.
    positive_ : label or None
        None with more than two classes.
    threshold_ : float or None
        None if the prediction is the most probable class.
    feature_importances_ : Series
        By input column, summing to 1, with 0 for a dropped one. Only our classifiers have it.
    n_features_in_ : int
        The number of the table's columns, less the target.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The table's columns less the target, if it has a header.

    Examples
    --------
    >>> import rogeo
    >>> import pandas as pd
    >>> table = pd.DataFrame({"dose": [1.5, 2.5, None, 7.5, 8.5, 9.5], "site": list("ababab")})
    >>> table["outcome"] = ["well"] * 3 + ["sick"] * 3
    >>> model = rogeo.TableClassifier().fit(table, "outcome")
    >>> model.predict(pd.DataFrame({"dose": [2.0, 9.0], "site": ["a", "b"]})).tolist()
    ['well', 'sick']
    """

    _n_jobs, _tests_all = 1, False  # for the estimate's folds; `rogeo fit` sets them
    # What a pickle from release 1.0.0 lacks.
    _decision = Decision()
    positive: Any = None
    threshold: float | None = None
    miss_cost: float | None = None
    recall: float | None = None

    def __init__(
        self,
        classifier: Any = None,
        *,
        exclude: Any = None,
        categorical: Any = None,
        numeric: Any = None,
        date: Any = None,
        group: str | None = None,
        order: str | None = None,
        missing: Any = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        estimate: bool = False,
        verbose: bool = False,
        random_state: int | None = 0,
        positive: Any = None,
        threshold: float | None = None,
        miss_cost: float | None = None,
        recall: float | None = None,
    ) -> None:
        self.classifier = classifier
        self.exclude = exclude
        self.categorical = categorical
        self.numeric = numeric
        self.date = date
        self.group = group
        self.order = order
        self.missing = missing
        self.decimal = decimal
        self.day_first = day_first
        self.header = header
        self.encoding = encoding
        self.sheet = sheet
        self.estimate = estimate
        self.verbose = verbose
        self.random_state = random_state
        self.positive = positive
        self.threshold = threshold
        self.miss_cost = miss_cost
        self.recall = recall

    def fit(
        self, X: Any, y: Any, test: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Fit to the table X. ``y`` is a label for each row, or the name of X's label column.

        ``test`` is a table that has that column too. It gives `estimate_`, in place of folds.
        ``sample_weight`` has a weight for each row of X, and goes to the classifier. ``groups``
        names each row's subject, in place of a column ``group``.
        """
        classifier = self._unfitted_classifier()
        if not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
            raise RogeoError(f"classifier must be a scikit-learn classifier, not {classifier!r}")
        data, classes = self._read(X, y)
        whole = _with_groups(data, groups)
        data, weights = _with_weights(whole, sample_weight, classifier)
        both = None if test is None else with_test_rows(data, test, options_of(self)[1])
        sizes = np.bincount(data.classes).tolist()
        rule = {"threshold": self.threshold, "miss_cost": self.miss_cost, "recall": self.recall}
        decision = Decision.of(data.labels, sizes, self.positive, **rule)
        decision.require_support(classifier)
        advice = _advice_on_groups(whole) if self.estimate or decision.recall else []
        self._say_how_read(replace(whole, notes=(both or data).notes + advice))
        testing = Testing(both, self.estimate, self._tests_all, self.random_state, self._n_jobs)
        trained = train(data, classifier, weights, decision, testing)
        out_of_fold = trained.held_out.frame(classes) if trained.held_out else None
        positive = decision.positive_class(data.labels, sizes)

        # Set together at the end, so that a fit that fails leaves the earlier one whole.
        self._model, self._preparation = trained.model, trained.preparation
        self.classifier_, self.estimate_ = trained.classifier, trained.estimate
        self._labels, self.classes_ = data.labels, classes
        self._decision, self.threshold_ = trained.decision, trained.decision.threshold
        self.positive_ = None if positive is None else classes[positive]
        self.out_of_fold_, self.n_features_in_ = out_of_fold, len(data.schema.inputs)
        self.__dict__.pop("feature_names_in_", None)
        if data.schema.has_header:
            self.feature_names_in_ = np.array(data.schema.inputs, dtype=object)
        return self

    def predict(self, X: Any, *, threshold: float | None = None, **reading: Any) -> np.ndarray:
        """The predicted label of each row. ``reading`` takes the options of a loaded model.

        ``threshold`` is for ``positive_``, and overrules ``threshold_``.
        """
        classes = self._apply(self._classify(threshold), X, reading)
        return self.classes_[classes.astype(int)]

    @available_if(_classifier_has("predict_proba"))
    def predict_proba(self, X: Any, **reading: Any) -> np.ndarray:
        """The probabilities, with shape (n_rows, n_classes), in the order of ``classes_``."""
        return self._apply(self._method("predict_proba", "probabilities"), X, reading)

    @available_if(_classifier_has("decision_function"))
    def decision_function(self, X: Any, **reading: Any) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``, or (n_rows, n_classes)."""
        return self._apply(self._method("decision_function", "scores"), X, reading)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy. ``y`` is the true labels or their column, by default the target."""
        classify, options = self._classify(), ReadOptions()
        return accuracy(self._preparation, classify, self._labels, X, y, options, sample_weight)

    def explain(self, X: Any, top: int | None = 5, **reading: Any) -> pd.DataFrame:
        """The pairs of training rows behind each prediction, as a loaded model gives them."""
        return self._ours("explained").explain(X, top, **reading)

    def attributions(self, X: Any, **reading: Any) -> pd.DataFrame:
        """Each column's Shapley value in each row's score, as a loaded model gives them."""
        return self._ours("explained").attributions(X, **reading)

    def effects(self, column: str) -> pd.DataFrame:
        """How the score moves along one column, as a loaded model gives it."""
        return self._ours("explained").effects(column)

    def drift(self, X: Any, **reading: Any) -> pd.DataFrame:
        """For each column, whether it has "drifted" from training, and the "evidence"."""
        check_is_fitted(self)
        profile = self._preparation.profile or self._ours("checked after an upgrade").profile
        return drift_of(self._preparation.schema, profile, X, ReadOptions(**reading), warn)

    @property
    def feature_importances_(self) -> pd.Series:
        check_is_fitted(self)
        if self._model is None:
            raise AttributeError("only rogeo's classifiers have feature_importances_ by column")
        return self._model.feature_importances_

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file that ``rogeo fit`` writes, for `load_model` and ``rogeo predict``."""
        self._ours("saved as a model file (joblib.dump stores any)").save(path)

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``classifier__max_nodes`` and the like work on the default one too."""
        is_nested = any(name.startswith("classifier__") for name in params)
        if is_nested and params.get("classifier", self.classifier) is None:
            seed = params.get("random_state", self.random_state)
            params["classifier"] = GeometricEnsembleClassifier(random_state=seed)
        return super().set_params(**params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = replace(tags.input_tags, allow_nan=True, string=True, categorical=True)
        return tags

    def _unfitted_classifier(self) -> Any:
        if self.classifier is None:
            return GeometricEnsembleClassifier(random_state=self.random_state)
        return self.classifier

    def _read(self, X: Any, y: Any) -> tuple[Dataset, np.ndarray]:
        """Read the table, and return it with its labels in the type that the caller gave them."""
        X, (roles, options) = as_pandas(X), options_of(self)
        if isinstance(y, str):
            data = read_dataset(X, y, roles, options)
            if isinstance(X, pd.DataFrame):
                column = X.iloc[data.records, data.schema.all_columns.index(data.schema.target)]
                data = replace(data, labels=labels_in(column, data.labels, data.classes))
            data = data.with_classes_in(np.argsort(data.labels.values()))
            return data, data.labels.values()
        distinct, labels, classes = exact_labels(y)
        name = getattr(y, "name", None)
        name = None if name == "" else name  # as polars has it
        is_in_frame = isinstance(X, pd.DataFrame) and name is not None and name in X.columns
        is_column = is_in_frame and np.array_equal(X[name], y)
        given = GivenLabels("label" if name is None else str(name), labels, classes, is_column)
        return read_dataset(X, given, roles, options).with_classes_in(
            np.arange(len(labels))
        ), distinct

    def _say_how_read(self, data: Dataset) -> None:
        if self.verbose:
            print(*map(wrapped, data.summary()), sep="\n", file=sys.stderr, flush=True)
        else:
            for note in data.notes:
                warn(f"Note: {note}.")

    def _classify(self, threshold: float | None = None) -> Callable[[np.ndarray], np.ndarray]:
        check_is_fitted(self)
        decision = self._decision
        if threshold is not None:
            sizes = self._model.origin.class_sizes if self._model else None
            positive = getattr(self, "positive_", None)
            decision = Decision.of(self._labels, sizes, positive, threshold=threshold)
            decision.require_support(self.classifier_)
        if decision.threshold is None:
            return self._method("predict", "classes")
        probabilities = self._method("predict_proba", "probabilities")
        return lambda X: decision.classes(probabilities(X), self._labels)

    def _method(self, classifiers: str, scorers: str) -> Callable[[np.ndarray], np.ndarray]:
        """The named method of our scorer, which repeats no checks, or else of the classifier."""
        check_is_fitted(self)
        if self._model is None:
            return getattr(self.classifier_, classifiers)
        return getattr(self._model.scorer, scorers)

    def _apply(
        self, method: Callable[[np.ndarray], np.ndarray], X: Any, reading: dict[str, Any]
    ) -> np.ndarray:
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] != self.n_features_in_:
            raise RogeoError(
                f"X has {X.shape[1]} features, but TableClassifier is expecting "
                f"{self.n_features_in_} features as input"
            )
        return self._preparation.on_table(method, X, ReadOptions(**reading))

    def _ours(self, purpose: str) -> TrainedModel:
        check_is_fitted(self)
        if self._model is None:
            raise RogeoError(
                f"only rogeo's classifiers can be {purpose}, not {type(self.classifier_).__name__}"
            )
        return self._model
