"""The network that OGE and ROGE share: one hidden layer of signs, with Tikhonov weights."""

from abc import ABC, abstractmethod
from functools import cache

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rogeo.engine.node_outputs import Signs
from rogeo.engine.prediction import SignScorer
from rogeo.engine.search.listing import load_search_kernels
from rogeo.engine.weights import Choice, fit_signs, lambda_bounds
from rogeo.models.base import PairNetwork
from rogeo.models.validation import (
    check_weight_parameters,
    copy_with,
    is_auto,
    is_midpoint,
    require_two_classes,
)
from rogeo.paper.method import hidden_layer
from rogeo.runtime.limits import require_memory

_ARRAYS_OF_ENDS = 5  # `hidden_layer` holds at most this many arrays of nodes by features.


class HiddenLayer(ABC):
    """Gives a fitted model's nodes in the paper's form, ``sign(X @ W.T + b)``.

    They are computed on each use, as a model stores only the rows that its nodes lie between.
    """

    @property
    def hidden_weights_(self) -> np.ndarray:
        """W: each node's unit normal, with shape (n_nodes_, n_features)."""
        return self._hidden_layer()[0]

    @property
    def hidden_biases_(self) -> np.ndarray:
        """b: each node's bias, with shape (n_nodes_,)."""
        return self._hidden_layer()[1]

    def _hidden_layer(self) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        rows, pairs = self._rows_and_pairs()
        job = f"a table of {len(pairs):,} nodes by {rows.shape[1]:,} features"
        require_memory(8 * _ARRAYS_OF_ENDS * len(pairs) * rows.shape[1], job, "use fewer nodes")
        return hidden_layer(rows[pairs[:, 0]], rows[pairs[:, 1]])

    @abstractmethod
    def _rows_and_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that the model keeps, and each node's two indices into them."""


class SignNetwork(HiddenLayer, PairNetwork):
    """Chooses nodes, and then fits their weights. A subclass says only how it chooses."""

    lam: float | str
    fit_intercept: bool | str
    clip_weights = False  # A subclass may not take this parameter.

    def check_parameters(self) -> None:
        check_weight_parameters(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self._takes_inventors_steps()
        return tags

    @abstractmethod
    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice: ...

    def _fit(self, X: np.ndarray, classes: np.ndarray) -> None:
        if self._takes_inventors_steps():
            require_two_classes(classes, 'drop clip_weights and fit_intercept="midpoint"')
        fitted = self._fit_network(X, classes)
        self.nodes_, self.lam_ = fitted.nodes, fitted.lam
        self._set_weights(fitted.weights, fitted.intercept)

    def _fit_network(self, X: np.ndarray, classes: np.ndarray) -> SignScorer:
        choice = self._choose(X, classes)
        return fit_signs(X, classes, choice, self.lam, self.fit_intercept, self.clip_weights)

    def scorer(self) -> SignScorer:
        return SignScorer(*self._shared_state())

    def _rows_and_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return self.nodes_.ends, self.nodes_.pairs

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        return {"refit": copy_with(self, lam=self.lam_)}

    def bounds(self) -> dict[str, bool]:
        return lambda_bounds(self.lam_) if is_auto(self.lam) else {}

    def load_kernels(self, n_rows: int, n_features: int) -> None:
        load_search_kernels(n_rows, n_features)
        _load_sign_kernels()

    def _takes_inventors_steps(self) -> bool:
        return bool(self.clip_weights) or is_midpoint(self.fit_intercept)


@cache
def _load_sign_kernels() -> None:
    """Compile or load the kernels of the hidden layer and the solver, by a tiny fit."""
    X = np.random.default_rng(0).random((20, 2))
    classes = np.arange(20) % 2
    choice = Choice(np.argwhere(classes[:, None] > classes), is_size_open=True)
    fitted = fit_signs(X, classes, choice, "auto", False)
    Signs.of(fitted.nodes, X).products_with(0)
