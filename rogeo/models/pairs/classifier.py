"""The paper's network with any chooser of nodes, and its hidden layer as a transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from rogeo.engine.node_outputs import Signs
from rogeo.engine.nodes import Nodes
from rogeo.engine.weights import Choice, require_nodes, require_room_to_choose, size_bound
from rogeo.models.base import PairNetwork
from rogeo.models.network import SignNetwork
from rogeo.models.pairs.choosers import (
    CHOOSERS,
    MOST_AUTO_NODES,
    check_chooser,
    find_chooser,
    is_distilled,
)
from rogeo.models.pairs.distillation import distil
from rogeo.models.validation import (
    copy_with,
    fitting,
    generator,
    is_auto,
    is_count,
    is_flag,
    new_rows,
    require,
)
from rogeo.runtime.limits import require_memory


class PairEnsembleClassifier(SignNetwork):
    """OGE's hidden layer and solver, on the nodes that a chooser picks.

    It is ours, not the paper's: docs/extending.md describes it. X is taken as given, so scale its
    features to [0, 1] first, in float64.

    Parameters
    ----------
    choose : str or function, default="distilled"
        "uniform" draws boundary pairs as ROGE does, and "shortest" takes the shortest. "distilled"
        picks nodes and weights to imitate OGE, or a large ROGE above 2,000 rows. "random-pairs",
        "shortest-any" and "distilled-any" do the same with any opposite-class pairs.

        A function, or its import path, is called as ``choose(X, classes, n_nodes, rng)``, with
        copies of the rows and of their classes, coded from 0, and a NumPy Generator. It returns row
        indices of shape (at most n_nodes, 2), in either order within a pair. Repeated pairs and
        pairs of identical rows are dropped. Two rows of one class make a node with no prior vote.
    n_nodes : int or "auto", default=64
        "auto" is one of 16, 32, ... 512: the fewest distilled nodes that imitate their teacher
        well, or with another chooser as many of its first pairs as have the least leave-one-out
        error. Your function is then asked for 512, so return the best first.
    lam : float or "auto", default="auto"
        Tikhonov's lambda, not its square. A teacher always chooses its own.
    fit_intercept : bool, default=True
        Fit an unpenalised intercept, in a teacher too.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the chooser's ``rng``.
    choose_params : dict, default=None
        Further keywords for your own function.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    pairs_ : ndarray of shape (n_nodes_, 2)
        Each node's two training rows, sorted, with the greater label's row first.
    hidden_weights_, hidden_biases_ : ndarray
        The nodes in the paper's form, as in `OGEClassifier`.
    weights_ : ndarray of shape (n_nodes_,), or (n_nodes_, n_classes) for more than two classes
        Each node's weight in the vote.
    intercept_ : float, or ndarray of shape (n_classes,)
        0 with ``fit_intercept=False``.
    n_nodes_ : int
        The number of nodes, which is below ``n_nodes`` if the chooser found no more.
    lam_ : float
        The lambda that was used.

    Examples
    --------
    >>> import rogeo
    >>> data = rogeo.load_dataset("cvr")
    >>> model = rogeo.PairEnsembleClassifier("shortest", n_nodes=16, random_state=0)
    >>> model.fit(data.X, data.y).pairs_.shape
    (16, 2)
    """

    choose_params = None  # A subclass may not take this parameter.

    def __init__(
        self,
        choose: Any = "distilled",
        n_nodes: int | str = 64,
        lam: float | str = "auto",
        fit_intercept: bool = True,
        random_state: Any = None,
        choose_params: dict[str, Any] | None = None,
    ) -> None:
        self.choose = choose
        self.n_nodes = n_nodes
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.choose_params = choose_params

    def check_parameters(self) -> None:
        require(is_flag(self.fit_intercept), "fit_intercept", self.fit_intercept, "true or false")
        super().check_parameters()
        is_size = is_auto(self.n_nodes) or is_count(self.n_nodes)
        require(is_size, "n_nodes", self.n_nodes, '"auto" or a positive whole number')
        check_chooser(self.choose, self.choose_params)

    def bounds(self) -> dict[str, bool]:
        on_size = size_bound(self.n_nodes_, MOST_AUTO_NODES, "the ceiling of n_nodes")
        return (on_size if is_auto(self.n_nodes) else {}) | super().bounds()

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        """A copy at the chosen size and lambda. It chooses its nodes again, teacher included."""
        size = self.n_nodes_ if is_auto(self.n_nodes) else self.n_nodes
        return {"refit": copy_with(self, lam=self.lam_, n_nodes=size)}

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        n_nodes = int(self.n_nodes) if is_count(self.n_nodes) else None
        if n_nodes and isinstance(self.choose, str) and self.choose in CHOOSERS:
            require_room_to_choose(X, classes, n_nodes)
        return _choose(self, X, classes, n_nodes, bool(self.fit_intercept))


class NodeFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The hidden layer as a transformer: one feature of +1, 0 or -1 for each node.

    `fit` needs the labels. X is taken as given, so scale its features to [0, 1] first.

    Parameters
    ----------
    choose : str or function, default="uniform"
        Any chooser that `PairEnsembleClassifier` takes.
    n_nodes : int, default=512
        The most features to make.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the chooser's ``rng``.
    choose_params : dict, default=None
        Further keywords for your own function.

    Attributes
    ----------
    pairs_ : ndarray of shape (n_nodes_, 2)
        Each feature's training rows, in the chooser's order. It is +1 nearer to the first.
    n_nodes_ : int
        The number of features, which is below ``n_nodes`` if the chooser found no more.

    Examples
    --------
    >>> import rogeo
    >>> features = rogeo.NodeFeatures().fit([[0.0], [1.0]], ["no", "yes"])
    >>> features.transform([[0.2], [0.5], [0.9]]).ravel().tolist()
    [-1.0, 0.0, 1.0]
    """

    choose_params = None  # A subclass may not take this parameter.

    def __init__(
        self,
        choose: Any = "uniform",
        n_nodes: int = 512,
        random_state: Any = None,
        choose_params: dict[str, Any] | None = None,
    ) -> None:
        self.choose = choose
        self.n_nodes = n_nodes
        self.random_state = random_state
        self.choose_params = choose_params

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the nodes from X of shape (n_rows, n_features) and the labels y."""
        with fitting(self, X, y) as (rows, _, classes):
            choice = _choose(self, rows, classes, int(self.n_nodes), fit_intercept=True)
            self.pairs_ = require_nodes(choice.pairs)
            self.nodes_, self.n_nodes_ = Nodes.of(rows, self.pairs_), len(self.pairs_)
            self._n_features_out = self.n_nodes_
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The nodes' outputs, with shape (n_rows, n_nodes_)."""
        rows = new_rows(self, X)
        job = f"a table of {len(rows):,} rows by {self.n_nodes_:,} nodes"
        require_memory(8 * len(rows) * self.n_nodes_, job, "use fewer nodes")
        return Signs.of(self.nodes_, rows).dense()

    def check_parameters(self) -> None:
        require(is_count(self.n_nodes), "n_nodes", self.n_nodes, "a positive whole number")
        check_chooser(self.choose, self.choose_params)

    load_kernels = SignNetwork.load_kernels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _choose(
    model: Any, X: np.ndarray, classes: np.ndarray, n_nodes: int | None, fit_intercept: bool
) -> Choice:
    """Call the chooser of ``model``, with its seed. ``n_nodes`` is None for "auto"."""
    choose = model.choose
    rng = generator(model.random_state)
    if is_distilled(choose):
        return distil(X, classes, rng, choose=choose, n_nodes=n_nodes, fit_intercept=fit_intercept)
    chooser = find_chooser(choose, model.choose_params or {})
    pairs = chooser(X, classes, n_nodes or MOST_AUTO_NODES, rng)
    return Choice(pairs, is_size_open=n_nodes is None)
