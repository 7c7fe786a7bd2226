"""The geometric ensemble for practical use. It is not from the paper."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_class_weight

from rogeo.geometry.search import load_search_kernels
from rogeo.models.inputs import generator, is_auto, is_count, is_positive, new_rows, require
from rogeo.models.network import PairNetwork
from rogeo.models.scoring import Scorer, SoftScorer
from rogeo.models.soft_fit import WORKING_ROWS, Recipe, Rows, fit_soft

_FEWEST_AUTO_NODES, _MOST_AUTO_NODES = 384, 1280


class GeometricEnsembleClassifier(PairNetwork):
    """A weighted vote of soft boundary pairs, meant to be used with its defaults.

    A node says how much more a row resembles one of its two training rows than the other. The
    measure of resemblance is learnt from the training rows, so the features' units do not matter.

    Parameters
    ----------
    max_nodes : int or "auto", default="auto"
        "auto" is a third of the rows, but from 384 to 1,280.
    random_state : int, RandomState, Generator or None, default=None
    class_weight : dict, "balanced" or None, default=None
        The cost of an error on each class. Probabilities then follow the reweighted classes.

    Attributes
    ----------
    classes_, pairs_, weights_, intercept_, n_nodes_, lam_
        As in `OGEClassifier`.
    """

    _recipe = Recipe()

    def __init__(
        self, max_nodes: int | str = "auto", random_state: Any = None, class_weight: Any = None
    ) -> None:
        self.max_nodes = max_nodes
        self.random_state = random_state
        self.class_weight = class_weight

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Calibrated probabilities, with shape (n_rows, n_classes)."""
        rows = new_rows(self, X)
        return self.scorer().probabilities(rows)

    def check_parameters(self) -> None:
        is_size = is_auto(self.max_nodes) or is_count(self.max_nodes)
        require(is_size, "max_nodes", self.max_nodes, '"auto" or a positive whole number')
        weights = self.class_weight
        is_map = isinstance(weights, dict) and all(map(is_positive, weights.values()))
        is_valid = is_map or weights is None or (isinstance(weights, str) and weights == "balanced")
        require(is_valid, "class_weight", weights, 'None, "balanced" or a positive weight by label')

    def _fit(self, X: np.ndarray, classes: np.ndarray) -> None:
        labels = self.classes_[classes]
        costs = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)[classes]
        automatic = np.clip(len(X) // 3, _FEWEST_AUTO_NODES, _MOST_AUTO_NODES)
        n_nodes = int(automatic if is_auto(self.max_nodes) else self.max_nodes)
        rows = Rows(X, classes, costs / costs.mean(), np.arange(len(X)))
        model = fit_soft(rows, n_nodes, self._recipe, generator(self.random_state))
        self.similarity_, self.slope_ = model.similarity, model.slope
        self.nodes_, self.lam_ = model.nodes, model.lam
        self._set_weights(model.weights[:-1], model.weights[-1])

    def load_kernels(self, n_rows: int, n_features: int) -> None:
        load_search_kernels(min(n_rows, WORKING_ROWS), n_features)
        _load_soft_kernels()

    def scorer(self) -> SoftScorer:
        return SoftScorer(*self._shared_state(), self.similarity_, self.slope_)

    def restore(self, scorer: Scorer) -> Self:
        assert isinstance(scorer, SoftScorer)
        self.similarity_, self.slope_ = scorer.similarity, scorer.slope
        return super().restore(scorer)


@cache
def _load_soft_kernels() -> None:
    X = np.random.default_rng(0).random((20, 2))
    GeometricEnsembleClassifier(random_state=0).fit(X, X[:, 0] > 0.5)
