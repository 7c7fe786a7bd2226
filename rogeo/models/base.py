"""The base class of all classifiers here: one hidden layer whose nodes are pairs of rows."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from rogeo.engine.nodes import Nodes
from rogeo.engine.prediction import Scorer, SharedState
from rogeo.models.validation import fitting, new_rows


class PairNetwork(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier whose subclasses choose the pairs and fit their weights."""

    nodes_: Nodes
    weights_: np.ndarray
    intercept_: np.ndarray | float
    lam_: float

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n_rows, n_features) and labels y of shape (n_rows,)."""
        with fitting(self, X, y) as (rows, self.classes_, classes):
            self._fit(rows, classes)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``, or (n_rows, n_classes)."""
        rows = new_rows(self, X)
        return self.scorer().scores(rows)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The predicted label of each row."""
        rows = new_rows(self, X)
        return self.classes_[self.scorer().classes(rows)]

    @property
    def pairs_(self) -> np.ndarray:
        """Each node's two training rows, with shape (n_nodes, 2): the greater label first."""
        return self.nodes_.end_rows[self.nodes_.pairs]

    @property
    def n_nodes_(self) -> int:
        return len(self.nodes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    def node_outputs(self, X: ArrayLike) -> np.ndarray:
        """The hidden layer, of shape (n_rows, n_nodes): positive on the side of a pair's first row.

        ``node_outputs(X) @ weights_ + intercept_`` is the decision function. This method only
        reports, so overriding it changes no fit. To change a step, subclass `TextbookEnsemble`.
        """
        rows = new_rows(self, X)
        return self.scorer().outputs(rows)

    def refits(self, n_rows: int) -> dict[str, "PairNetwork"]:
        """Unfitted copies with the values that this fit chose, by name, for the runner to time."""
        return {"refit": clone(self)}

    def bounds(self) -> dict[str, bool]:
        """The bounds on what this fit chose for itself, and whether it ended on each."""
        return {}

    @abstractmethod
    def load_kernels(self, n_rows: int, n_features: int) -> None:
        """Compile or load the kernels that a fit of this shape needs, so that it is not timed."""

    @abstractmethod
    def scorer(self) -> Scorer:
        """The fitted state, as plain arrays."""

    def restore(self, scorer: Scorer) -> Self:
        """Become a fitted classifier with the state of ``scorer``, and the classes 0, 1, ..."""
        self.classes_ = np.arange(max(2, len(scorer.intercept)))
        self.nodes_, self.lam_ = scorer.nodes, scorer.lam
        self.n_features_in_ = scorer.nodes.ends.shape[1]
        self._set_weights(scorer.weights, scorer.intercept)
        for name, value in scorer.fitted_attributes().items():
            setattr(self, name, value)
        return self

    def _shared_state(self) -> SharedState:
        weights = self.weights_.reshape(self.n_nodes_, -1)
        return self.nodes_, weights, np.ravel(self.intercept_), self.lam_

    def _set_weights(self, weights: np.ndarray, intercept: np.ndarray) -> None:
        is_single = weights.shape[1] == 1
        self.weights_ = weights[:, 0].copy() if is_single else weights
        self.intercept_ = intercept.item() if is_single else intercept

    @abstractmethod
    def check_parameters(self) -> None:
        """Raise `RogeoError` for a parameter value that `fit` cannot use."""

    @abstractmethod
    def _fit(self, X: np.ndarray, classes: np.ndarray) -> None: ...
