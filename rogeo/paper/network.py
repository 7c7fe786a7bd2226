"""The network that OGE and ROGE share: one hidden layer of signs, with Tikhonov weights."""

from abc import abstractmethod
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from rogeo.paper.estimator.base import PairNetwork
from rogeo.paper.estimator.validation import is_auto, is_positive, require
from rogeo.paper.node_outputs import Signs
from rogeo.paper.prediction import SignScorer
from rogeo.paper.search.listing import load_search_kernels
from rogeo.paper.weights import Choice, fit_signs, lambda_bounds


class SignNetwork(PairNetwork):
    """Chooses nodes, and then fits their weights. A subclass says only how it chooses."""

    lam: float | str
    fit_intercept: bool

    def check_parameters(self) -> None:
        require(is_auto(self.lam) or is_positive(self.lam), "lam", self.lam, '"auto" or above 0')
        is_flag = isinstance(self.fit_intercept, bool | np.bool_)
        require(is_flag, "fit_intercept", self.fit_intercept, "true or false")

    @abstractmethod
    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice: ...

    def _fit(self, X: np.ndarray, classes: np.ndarray) -> None:
        fitted = fit_signs(X, classes, self._choose(X, classes), self.lam, bool(self.fit_intercept))
        self.nodes_, self.lam_ = fitted.nodes, fitted.lam
        self._set_weights(fitted.weights, fitted.intercept)

    def scorer(self) -> SignScorer:
        return SignScorer(*self._shared_state())

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        return {"refit": self._copy_with(lam=self.lam_)}

    def bounds(self) -> dict[str, bool]:
        return lambda_bounds(self.lam_) if is_auto(self.lam) else {}

    def load_kernels(self, n_rows: int, n_features: int) -> None:
        load_search_kernels(n_rows, n_features)
        _load_sign_kernels()

    def _copy_with(self, **settled: Any) -> Any:
        """An unfitted copy with these parameters, less any that a subclass does not take."""
        taken = self.get_params(deep=False)
        return clone(self).set_params(**{k: v for k, v in settled.items() if k in taken})


@cache
def _load_sign_kernels() -> None:
    """Compile or load the kernels of the hidden layer and the solver, by a tiny fit."""
    X, classes = np.random.default_rng(0).random((20, 2)), np.arange(20) % 2
    choice = Choice(np.argwhere(classes[:, None] > classes), is_size_open=True)
    fitted = fit_signs(X, classes, choice, "auto", False)
    Signs.of(fitted.nodes, X).products_with(0)
