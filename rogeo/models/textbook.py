"""The plain code of `rogeo.paper` as a scikit-learn classifier, with checks and limits."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from rogeo.engine.prediction import winning_classes
from rogeo.engine.search.rejection import count_opposite_pairs, estimate_pair_count
from rogeo.engine.weights import lambda_bounds, require_nodes
from rogeo.errors import LimitError
from rogeo.models.network import HiddenLayer
from rogeo.models.validation import (
    check_disagreement,
    check_weight_parameters,
    copy_with,
    fitting,
    generator,
    is_auto,
    is_fraction,
    is_roge_size,
    new_rows,
    require,
    require_two_classes,
)
from rogeo.paper.method import Ensemble
from rogeo.paper.sizing import DISAGREEMENT, FIRST_SIZE
from rogeo.runtime.limits import fits_in_memory, require_memory, work_limit

_REMEDY = "use OGEClassifier or ROGEClassifier, which give the same results"
# A fit holds at most this many float64 arrays at once, of rows by nodes and of rows by rows.
_HIDDEN_LAYERS, _SQUARE_MATRICES = 3, 5
# Up to this many features, a test's time goes to its comparison and not to its dot product.
_FEATURES_IN_A_TEST = 100


class TextbookEnsemble(HiddenLayer, ClassifierMixin, BaseEstimator, Ensemble):
    """OGE or ROGE in plain NumPy, for two classes: slow, but easy to read and to change.

    Its steps are the methods `boundary_pairs`, `choose`, `activation` and `fit_weights`, which are
    written out in ``rogeo/paper/method.py``. Fitting and predicting call them, so a subclass can
    change one and keep the rest. X is taken as given, so scale its features to [0, 1] first.

    Parameters
    ----------
    n_nodes : int, float, "auto" or None, default=None
        None is OGE. A count, or a fraction of the boundary pairs, is ROGE. "auto" finds the count
        as `ROGEClassifier` does, from every row and node where that takes a sample, and with no
        ceiling. Its estimate assumes that `choose` draws at random, and Tikhonov's weights.
    lam : float or "auto", default="auto"
        Tikhonov's lambda, as in `OGEClassifier`.
    fit_intercept : bool or "midpoint", default=True
        The intercept, as in `OGEClassifier`.
    clip_weights : bool, default=False
        Set each negative weight to 0, as in `OGEClassifier`.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the ``rng`` of `choose`. A seed draws the nodes that `ROGEClassifier` does when that
        lists the pairs.
    disagreement : float, default=0.025
        What "auto" tolerates, as in `ROGEClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The sorted labels. The steps see the second as +1, and the first as -1.
    rows_ : ndarray of shape (n_rows, n_features)
        The training rows. They are set before any step is called.
    pairs_ : ndarray of shape (n_nodes_, 2)
        Each node's two rows, with the positive one first.
    hidden_weights_, hidden_biases_ : ndarray
        The nodes in the paper's form, as in `OGEClassifier`.
    weights_ : ndarray of shape (n_nodes_,)
        Each node's weight in the vote.
    intercept_ : float
        What is added to the vote, which is the paper's -alpha_0.
    n_nodes_ : int
        The number of nodes.
    lam_ : float
        The lambda that `fit_weights` used.
    n_cbps_ : int
        The paper's CN: the number of boundary pairs, those between identical rows included.
    disagreement_ : float or None
        The estimate at the size that "auto" took, and None for any other ``n_nodes``.

    References
    ----------
    Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.
    doi:10.1016/j.neucom.2012.03.005

    Examples
    --------
    >>> import numpy as np
    >>> import rogeo
    >>> class Smooth(rogeo.TextbookEnsemble):
    ...     def activation(self, distances):
    ...         return np.tanh(10 * distances)
    >>> data = rogeo.load_dataset("hab")
    >>> Smooth().fit(data.X, data.y).n_cbps_
    407
    """

    disagreement = DISAGREEMENT  # A subclass may not take this parameter.
    disagreement_ = None  # Only "auto" gives an estimate.

    def __init__(
        self,
        n_nodes: int | float | str | None = None,
        lam: float | str = "auto",
        fit_intercept: bool | str = True,
        clip_weights: bool = False,
        random_state: Any = None,
        disagreement: float = DISAGREEMENT,
    ) -> None:
        self.n_nodes = n_nodes
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.clip_weights = clip_weights
        self.random_state = random_state
        self.disagreement = disagreement

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X of shape (n_rows, n_features) and labels y of shape (n_rows,)."""
        with fitting(self, X, y) as (rows, self.classes_, classes):
            require_two_classes(classes, "use OGEClassifier, as TextbookEnsemble is the paper's")
            self._require_room(rows, classes)
            # The rows are copied, since the model keeps them and the caller may change its own.
            self.train(rows.copy(), 2.0 * classes - 1, generator(self.random_state))
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores of shape (n_rows,), positive for ``classes_[1]``."""
        return self.scores(new_rows(self, X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The predicted label of each row."""
        scores = self.decision_function(X)
        return self.classes_[winning_classes(scores)]

    def signed_distances(self, X: np.ndarray) -> np.ndarray:
        """Each row's signed distance to each node's hyperplane, with shape (n_rows, n_nodes_)."""
        n_nodes = len(require_nodes(self.pairs_))
        job = f"TextbookEnsemble's table of {len(X):,} rows by {n_nodes:,} nodes"
        require_memory(8 * _HIDDEN_LAYERS * len(X) * n_nodes, job, _REMEDY)
        return super().signed_distances(X)

    @property
    def n_nodes_(self) -> int:
        return len(self.pairs_)

    def check_parameters(self) -> None:
        """Raise `RogeoError` for a parameter value that `fit` cannot use."""
        check_weight_parameters(self)
        is_size = self.n_nodes is None or is_roge_size(self.n_nodes)
        require(is_size, "n_nodes", self.n_nodes, 'None, "auto", a count or a fraction in (0, 1]')
        check_disagreement(self.disagreement)

    def refits(self, n_rows: int) -> dict[str, Any]:
        """An unfitted copy with the size and lambda that this fit chose, for the runner to time."""
        size = self.n_nodes_ if is_auto(self.n_nodes) else self.n_nodes
        return {"refit": copy_with(self, lam=getattr(self, "lam_", self.lam), n_nodes=size)}

    def bounds(self) -> dict[str, bool]:
        """The ends of lambda's grid, and whether this fit chose each."""
        has_chosen = is_auto(self.lam) and hasattr(self, "lam_")  # A subclass may use no lambda.
        return lambda_bounds(self.lam_) if has_chosen else {}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _rows_and_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rows_, self.pairs_

    def _require_room(self, X: np.ndarray, classes: np.ndarray) -> None:
        """Refuse a fit that would take too long or too much memory, before its slow search."""
        n_rows, n_features = X.shape
        n_opposite = count_opposite_pairs(classes)
        work = float(n_opposite) * n_rows * max(1, n_features / _FEATURES_IN_A_TEST)
        if work > work_limit():
            raise LimitError(
                f"TextbookEnsemble would make {work:.2g} tests on these {n_rows:,} rows and the "
                f"limit is {work_limit():.2g}; {_REMEDY}, or raise ROGEO_MAX_WORK"
            )

        def bytes_for(n_pairs: float) -> float:
            size = FIRST_SIZE if is_auto(self.n_nodes) else self.n_nodes or 1.0
            n_nodes = size * n_pairs if is_fraction(size) else min(size, n_pairs)
            matrices = n_rows * (_HIDDEN_LAYERS * n_nodes + _SQUARE_MATRICES * n_rows)
            return 8 * (matrices + 2 * n_pairs * n_features)  # `train` compares the pairs' rows.

        if not fits_in_memory(bytes_for(n_opposite)):
            job = f"TextbookEnsemble's fit of {n_rows:,} rows"
            require_memory(bytes_for(estimate_pair_count(X, classes)), job, _REMEDY)
