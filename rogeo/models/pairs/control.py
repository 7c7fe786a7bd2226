"""A control for the Gabriel rule at ROGE's own size."""

import warnings

import numpy as np

from rogeo.engine.prediction import SignScorer
from rogeo.engine.weights import Choice
from rogeo.models.base import PairNetwork
from rogeo.models.pairs.random_pairs import sample_opposite_pairs
from rogeo.models.roge import ROGEClassifier, SizeWarning
from rogeo.models.validation import generator
from rogeo.runtime.clock import clock


class _RandomPairs(ROGEClassifier):
    """The control once its size is known, so that its refit needs no ROGE fit."""

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        rng = generator(self.random_state)
        return Choice(sample_opposite_pairs(X, classes, int(self.n_nodes), rng))


class SizedControl(ROGEClassifier):
    """Random opposite-class pairs, as many as ROGE arrives at with the same parameters.

    ``sizing_seconds_`` is the time of that ROGE fit, which is no cost of the control's own.
    """

    def _fit_network(self, X: np.ndarray, classes: np.ndarray) -> SignScorer:
        started = clock()
        with warnings.catch_warnings(action="ignore", category=SizeWarning):
            roge = ROGEClassifier(**self.get_params()).fit(X, classes)
        self.sizing_seconds_ = clock() - started
        self._size_bounds = roge.size_bounds()
        sized = _RandomPairs(**self.get_params() | {"n_nodes": roge.n_nodes_})
        return sized._fit_network(X, classes)

    def size_bounds(self) -> dict[str, bool]:
        return self._size_bounds

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        settled = self.get_params() | {"n_nodes": self.n_nodes_, "lam": self.lam_}
        return {"refit": _RandomPairs(**settled)}
