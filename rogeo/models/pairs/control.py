"""A control for the Gabriel rule at ROGE's own size."""

import time

import numpy as np

from rogeo.models.pairs.classifier import PairEnsembleClassifier
from rogeo.models.pairs.random_pairs import sample_opposite_pairs
from rogeo.paper.estimator.base import PairNetwork
from rogeo.paper.estimator.validation import generator
from rogeo.paper.roge import ROGEClassifier
from rogeo.paper.weights import Choice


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
        settled = self.n_nodes_, self.lam_, self.fit_intercept, self.random_state
        return {"refit": PairEnsembleClassifier("random-pairs", *settled)}
