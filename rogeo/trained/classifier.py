"""`TableClassifier`: the whole path from a table to predictions, as a scikit-learn estimator."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rogeo.errors import RogeoError
from rogeo.migrations.table_classifier import current_state
from rogeo.models.ensemble.classifier import GeometricEnsembleClassifier
from rogeo.tables.options import options_of
from rogeo.trained.decision import DecisionOptions
from rogeo.trained.from_table import read_training_table
from rogeo.trained.model import TrainedModel
from rogeo.trained.options import FitOptions
from rogeo.trained.predictor import Predictor
from rogeo.trained.training import train


def _classifier_has(method: str) -> Callable[["TableClassifier"], bool]:
    def has_it(self: "TableClassifier") -> bool:
        is_fitted = hasattr(self, "classifier_")
        return hasattr(self.classifier_ if is_fitted else self._unfitted_classifier(), method)

    return has_it


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier for a table with numbers, text, categories, dates and gaps.

    `fit` decides how each column is read, and prediction only applies that. A table is a
    DataFrame of pandas or polars, an Arrow table, a list of dicts, a 2-D array or a file's path.
    The methods that predict and explain are those of `TrainedModel`, which describes them in full.
    Saving and explaining need one of rogeo's classifiers, other than `TextbookEnsemble`.

    Parameters
    ----------
    classifier : scikit-learn classifier, default=None
        None is the geometric ensemble. It gets features in [0, 1] with no gaps, and the classes 0,
        1, ..., but ``class_weight`` and ``pos_label`` name your own labels, also in a search.
    exclude, categorical, numeric, date : list of str, default=None
        Columns to leave out, or to read as that type.
    group : str, default=None
        A column that is no feature, and by which the estimate's folds are grouped. The groups also
        go to a classifier whose `fit` takes them.
    order : str or False, default=None
        A column by which the folds are ordered. It is no feature unless it is in ``date``. With no
        groups or test table, None takes the first of ``date``, and False shuffles the folds.
    missing : list of str, default=None
        Further words that mean missing, such as "-99".
    decimal : {".", ","}, default=None
        The decimal mark, where the training table leaves it open.
    day_first : bool, default=None
        Whether a date such as 01/02/2024 has the day first, where the table leaves that open.
    header : bool, default=None
        Whether the training file has a header. None guesses.
    encoding, sheet : str, default=None
        The training file's text encoding, or its sheet if it is a workbook.
    header_row : int, default=None
        The line or row of the training file, counted from 1, that names the columns. None guesses.
    estimate : bool, default=False
        Also cross-validate, as ``rogeo fit`` does.
    verbose : bool, default=False
        Print how the table was read to standard error. Otherwise its notes are warnings.
    random_state : int or None, default=0
        Seeds the estimate's folds and the default classifier.
    positive : label, default=None
        Of two classes, the one that matters. None is the rarer.
    threshold : float, default=None
        Predict ``positive`` from this probability up. None predicts the most probable class. It
        applies in `predict` alone, so a wrapper that goes by scores ignores it.
    miss_cost : float, default=None
        Sets the threshold for a missed positive that costs this many false alarms.
    recall : float, default=None
        Sets the highest threshold that finds this share of the positives, out of fold. It always
        cross-validates.
    default_missing : bool, default=True
        Whether the usual words, such as "NA" and "?", mean missing.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels as `numpy.unique` sorts them, which is the order of `predict_proba`.
    classifier_ : classifier
        Fitted to the encoded features, and to positions in ``classes_``.
    estimate_ : object or None
        The test's figures, with no weights: ``accuracy``, ``standard_error``,
        ``balanced_accuracy``, ``auc``, ``log_loss``, ``shares_log_loss`` and ``recalls``. Two
        classes add ``average_precision``. ``intervals`` gives each figure by name, as its value and
        the ends of its 95% interval, and for two classes also "recall", "precision" and "flagged".
        With copied rows these are for new rows, and ``repeated_accuracy`` and
        ``repeated_log_loss`` are for repeats.
    out_of_fold_ : DataFrame or None
        The predictions behind the estimate, with a line for each row that was tested. Above 12,500
        rows it has only some folds, unless ``recall`` is given.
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

    Notes
    -----
    It passes scikit-learn's estimator checks but for four. A weight of 2 is not two copies of a
    row, a complex number is read as text, a table with no columns is refused in other words, and y
    may be a table of one column with no warning.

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

    def __init__(
        self,
        classifier: Any = None,
        *,
        exclude: Any = None,
        categorical: Any = None,
        numeric: Any = None,
        date: Any = None,
        group: str | None = None,
        order: str | Literal[False] | None = None,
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
        header_row: int | None = None,
        default_missing: bool = True,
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
        self.header_row = header_row
        self.default_missing = default_missing

    def fit(
        self, X: Any, y: Any, test: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Fit to the table X. ``y`` is a label for each row, or the name of X's label column.

        ``test`` is a table that has that column too. It gives `estimate_`, in place of folds,
        and is refused if it has rows of X.
        ``sample_weight`` has a weight for each row of X, and a row of weight 0 is as if absent.
        ``groups`` names each row's subject, in place of a column ``group``.

        Weights and groups go to the classifier, or to the last step of a pipeline. A wrapper or a
        search gets the weights, and a search uses the groups only if its own ``cv`` is by group.
        With scikit-learn's metadata routing switched on, both go where they are requested.
        """
        options = self._fit_options()
        table = read_training_table(
            X, y, options, test=test, sample_weight=sample_weight, groups=groups
        )
        result = train(table, options)

        # These are set together at the end, so that a fit that fails leaves the earlier one whole.
        self._model = model = result.model
        self.classifier_ = result.classifier
        self.classes_ = table.classes
        self.estimate_ = model.estimate_
        self.out_of_fold_ = result.out_of_fold
        positive = model.positive_class
        self.positive_ = None if positive is None else table.classes[positive]
        self.threshold_ = model.threshold_
        self.n_features_in_ = model.n_features_in_
        self.__dict__.pop("feature_names_in_", None)
        if model.schema.has_header:
            self.feature_names_in_ = model.feature_names_in_
        return self

    def predict(self, X: Any, *, threshold: float | None = None, **reading: Any) -> np.ndarray:
        """The predicted label of each row. ``reading`` takes the options of a loaded model.

        ``threshold`` is for ``positive_``, and overrules ``threshold_``.
        """
        classes = self._predictor_for(X).predict_classes(X, threshold, **reading)
        return self.classes_[classes]

    @available_if(_classifier_has("predict_proba"))
    def predict_proba(self, X: Any, **reading: Any) -> np.ndarray:
        """The probabilities, with shape (n_rows, n_classes), in the order of ``classes_``."""
        return self._predictor_for(X).predict_proba(X, **reading)

    @available_if(_classifier_has("decision_function"))
    def decision_function(self, X: Any, **reading: Any) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``, or (n_rows, n_classes)."""
        return self._predictor_for(X).decision_function(X, **reading)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy. ``y`` is the true labels or their column, by default the target."""
        is_in_table = y is None or isinstance(y, str)
        return self._predictor_for(None if is_in_table else X).score(X, y, sample_weight)

    def explain(self, X: Any, top: int | None = 5, **reading: Any) -> pd.DataFrame:
        """The pairs of training rows behind each prediction, as a loaded model gives them."""
        return self._ours("explained").explain(X, top, **reading)

    def attributions(self, X: Any, **reading: Any) -> pd.DataFrame:
        """Each column's Shapley value in each row's score, as a loaded model gives them."""
        return self._ours("explained").attributions(X, **reading)

    def effects(self, column: str) -> pd.DataFrame:
        """How the score moves along one column, as a loaded model gives it."""
        return self._ours("explained").effects(column)

    def cautions(self, X: Any, **reading: Any) -> pd.Series:
        """For each row, text that says why its prediction is a guess, or "" if nothing does."""
        return self._predictor_for(X).cautions(X, **reading)

    def drift(self, X: Any, **reading: Any) -> pd.DataFrame:
        """For each column, whether it has "drifted" from training, and the "evidence"."""
        check_is_fitted(self)
        return self._model.drift(X, **reading)

    @property
    def feature_importances_(self) -> pd.Series:
        check_is_fitted(self)
        if not isinstance(self._model, TrainedModel):
            raise AttributeError("only rogeo's classifiers have feature_importances_ by column")
        return self._model.feature_importances_

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file that ``rogeo fit`` writes, for `load_model` and ``rogeo predict``.

        It holds training rows. If X was a file, it is no more readable than that.
        """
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(current_state(state))

    def _unfitted_classifier(self) -> Any:
        if self.classifier is None:
            return GeometricEnsembleClassifier(random_state=self.random_state)
        return self.classifier

    def _fit_options(self) -> FitOptions:
        roles, reading = options_of(self)
        return FitOptions(
            classifier=self._unfitted_classifier(),
            roles=roles,
            reading=reading,
            decision=DecisionOptions(
                positive=self.positive,
                threshold=self.threshold,
                miss_cost=self.miss_cost,
                recall=self.recall,
            ),
            may_order_by_date=self.order is not False,
            cross_validates=self.estimate,
            seed=self.random_state,
            verbose=self.verbose,
        )

    def _predictor_for(self, X: Any) -> Predictor:
        """The fitted model, once an array has been checked in the way that scikit-learn expects."""
        check_is_fitted(self)
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] != self.n_features_in_:
            raise RogeoError(
                f"X has {X.shape[1]} features, but TableClassifier is expecting "
                f"{self.n_features_in_} features as input"
            )
        return self._model

    def _ours(self, purpose: str) -> TrainedModel:
        check_is_fitted(self)
        if not isinstance(self._model, TrainedModel):
            raise RogeoError(
                f"only rogeo's classifiers can be {purpose}, not {type(self.classifier_).__name__}"
            )
        return self._model
