"""The geometric ensemble as a scikit-learn classifier."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_class_weight

from rogeo.errors import RogeoError
from rogeo.models.base import PairNetwork
from rogeo.models.ensemble.copied_rows import merged_weights, with_exact_matches
from rogeo.models.ensemble.fit import fit_ensemble
from rogeo.models.ensemble.groups import capped_weights
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.scorer import KernelScorer, ProbabilityScorer
from rogeo.models.ensemble.settings import AUTO_NODES, Settings
from rogeo.models.ensemble.warped_kernel import WarpedKernel
from rogeo.models.validation import (
    fitting,
    generator,
    group_codes,
    is_auto,
    is_count,
    is_positive,
    new_rows,
    require,
    row_weights,
)
from rogeo.rows.copies import find_copies


class GeometricEnsembleClassifier(PairNetwork):
    """A weighted vote of soft pairs of training rows, meant to be used with its defaults.

    A node says how much more a row resembles one of its two training rows than the other. The
    measure of resemblance is learnt from the training rows, so the features' units do not matter.
    The model is ours, not the paper's: docs/ensemble.md has its formulas.

    Parameters
    ----------
    max_nodes : int or "auto", default="auto"
        "auto" is 2,000. A model has at most one node fewer than it has distinct training rows.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the batches and the choice of rows.
    class_weight : dict, "balanced" or None, default=None
        The cost of an error on each class. Probabilities then follow the reweighted classes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    pairs_ : ndarray of shape (n_nodes_, 2)
        Each node's two training rows, the greater label first.
    weights_ : ndarray of shape (n_nodes_,) or (n_nodes_, n_classes)
        Each node's weight in the score.
    intercept_ : float or ndarray of shape (n_classes,)
        The weights and the intercept include the calibration, so scores are log-odds or logits.
    n_nodes_ : int
        The number of nodes.
    lam_ : float
        The square root of the learnt ridge.

    Examples
    --------
    >>> import rogeo
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = rogeo.GeometricEnsembleClassifier(random_state=0).fit(X, y)
    >>> model.predict_proba(X[:1]).round(1)
    array([[1., 0., 0.]])
    """

    _settings = Settings()
    similarity_: WarpedKernel | Any

    def __init__(
        self, max_nodes: int | str = "auto", random_state: Any = None, class_weight: Any = None
    ) -> None:
        self.max_nodes = max_nodes
        self.random_state = random_state
        self.class_weight = class_weight

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit to X and y. ``sample_weight`` is the relative cost of an error on each row, or 0.

        ``groups`` names each row's subject, such as its patient. The model is then for new ones.
        """
        with fitting(self, X, y) as (rows, self.classes_, classes):
            self._fit(rows, classes, sample_weight, group_codes(groups, len(rows)))
        return self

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

    def _fit(
        self,
        X: np.ndarray,
        classes: np.ndarray,
        sample_weight: ArrayLike | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        given = row_weights(sample_weight, len(X))
        require_weight_on_each_class(given, classes, self.classes_.tolist())
        weights = given / given.max()
        counted = slice(None) if weights.all() else weights > 0
        copies = find_copies(X[counted], classes[counted]) if groups is None else None
        if copies:
            weights[counted] = merged_weights(copies, classes[counted], weights[counted])
        if groups is not None:
            weights = capped_weights(groups, weights)
        if self.class_weight == "balanced":
            weights /= np.bincount(classes, weights)[classes]
        else:
            labels = self.classes_
            weights *= compute_class_weight(self.class_weight, classes=labels, y=labels)[classes]
        max_nodes = int(AUTO_NODES if is_auto(self.max_nodes) else self.max_nodes)
        rows = WeightedRows.of(X, classes, weights, groups)
        rng = generator(self.random_state)
        scorer = fit_ensemble(X, rows, max_nodes, self._settings, rng)
        if copies:
            scorer = with_exact_matches(scorer, classes[scorer.nodes.end_rows], copies.disagreement)
        self.similarity_ = scorer.kernel
        self.nodes_ = scorer.nodes
        self.lam_ = scorer.lam
        self._set_weights(scorer.weights, scorer.intercept)

    def load_kernels(self, n_rows: int, n_features: int) -> None:
        _load_kernels()

    def scorer(self) -> ProbabilityScorer:
        # A kernel from `rogeo.migrations` has its own scorer.
        if not isinstance(self.similarity_, WarpedKernel):
            return self.similarity_.scorer_of(self)
        return KernelScorer(*self._shared_state(), self.similarity_)


def require_weight_on_each_class(
    weights: np.ndarray, classes: np.ndarray, labels: list[Any]
) -> None:
    totals = np.bincount(classes, weights, len(labels))
    if not totals.all():
        label = labels[totals.argmin()]
        raise RogeoError(f"sample_weight is zero on all of the class {label!r}; drop those rows")


@cache
def _load_kernels() -> None:
    X = np.random.default_rng(0).random((20, 2))
    GeometricEnsembleClassifier(random_state=0).fit(X, X[:, 0] > 0.5).predict(X)
