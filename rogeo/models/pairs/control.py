"""A control for the Gabriel rule at ROGE's own size."""

import time

import numpy as np

from rogeo.engine.weights import Choice
from rogeo.models.base import PairNetwork
from rogeo.models.pairs.random_pairs import sample_opposite_pairs
from rogeo.models.roge import ROGEClassifier
from rogeo.models.validation import generator


class SizedControl(ROGEClassifier):
    """Random opposite-class pairs, as many as ROGE arrives at with the same parameters.

    ``sizing_seconds_`` is the time of that ROGE fit, which is no cost of the control's own.
    """

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        started = time.perf_counter()
        size = ROGEClassifier(**self.get_params()).fit(X, classes).n_nodes_
        self.sizing_seconds_ = time.perf_counter() - started
        return Choice(sample_opposite_pairs(X, classes, size, generator(self.random_state)))

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        settled = self.get_params() | {"n_nodes": self.n_nodes_, "lam": self.lam_}
        return {"refit": _RandomPairs(**settled)}


class _RandomPairs(ROGEClassifier):
    """The control once its size is known, so that its refit needs no ROGE fit."""

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        rng = generator(self.random_state)
        return Choice(sample_opposite_pairs(X, classes, int(self.n_nodes), rng))
