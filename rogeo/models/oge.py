"""OGE, the optimized geometric ensemble: every boundary pair is a node."""

import numpy as np

from rogeo.engine.nodes import usable_nodes
from rogeo.engine.search.listing import list_pairs
from rogeo.engine.search.rejection import count_opposite_pairs, estimate_pair_count
from rogeo.engine.weights import Choice, bytes_needed, require_room
from rogeo.models.network import SignNetwork
from rogeo.runtime.limits import fits_in_memory


class OGEClassifier(SignNetwork):
    """Optimized geometric ensemble: a weighted vote of all boundary pairs' hyperplanes.

    X is taken as given, so scale its features to [0, 1] first, in float64. Our reading of the
    paper is ``OGEClassifier(fit_intercept=False)``. The code that OGE's inventors, Pujol and Masip,
    released is ``OGEClassifier(10, "midpoint", clip_weights=True)``.

    Parameters
    ----------
    lam : float or "auto", default="auto"
        Tikhonov's lambda, not its square. "auto", which is our choice, takes the lowest
        leave-one-out squared error over ``logspace(-1, 3, 17)``.
    fit_intercept : bool or "midpoint", default=True
        The paper gives OGE a threshold alpha_0, and no value for it. True fits it with no penalty.
        False takes 0, as the paper's text suggests, which can ruin a fit to imbalanced classes or
        to categories. "midpoint", for two classes, is the inventors' rule: halfway between the
        classes' mean training scores.
    clip_weights : bool, default=False
        For two classes, set each negative weight to 0 with no refit, as the inventors do. Lambda
        is chosen before the clipping, and the intercept is set after it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    pairs_ : ndarray of shape (n_nodes_, 2)
        Each node's two training rows, sorted, with the greater label's row first.
    hidden_weights_ : ndarray of shape (n_nodes_, n_features)
        Each node's unit normal W, computed when it is asked for.
    hidden_biases_ : ndarray of shape (n_nodes_,)
        Each node's bias b. The nodes' outputs are ``np.sign(X @ W.T + b)``, except that a row on a
        hyperplane gets 0, whatever the rounding.
    weights_ : ndarray of shape (n_nodes_,), or (n_nodes_, n_classes) for more than two classes
        Each node's weight in the vote.
    intercept_ : float, or ndarray of shape (n_classes,)
        The paper's -alpha_0. It is 0 with ``fit_intercept=False``.
    n_nodes_ : int
        The number of nodes.
    lam_ : float
        The lambda that was used.
    n_cbps_ : int
        The paper's CN: the number of boundary pairs, those between identical rows included.

    References
    ----------
    Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.
    doi:10.1016/j.neucom.2012.03.005
    Pujol and Masip, "Geometry-based ensembles" (2009), introduced OGE.

    Examples
    --------
    >>> import rogeo
    >>> data = rogeo.load_dataset("cvr")
    >>> model = rogeo.OGEClassifier().fit(data.X, data.y)
    >>> model.n_cbps_  # as the paper states
    5258
    >>> model.score(data.X, data.y) > 0.95
    True
    """

    def __init__(
        self,
        lam: float | str = "auto",
        fit_intercept: bool | str = True,
        clip_weights: bool = False,
    ) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.clip_weights = clip_weights

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        pairs = list_pairs_if_room(X, classes, share=1)
        self.n_cbps_ = len(pairs)
        return Choice(usable_nodes(X, pairs))


def list_pairs_if_room(X: np.ndarray, classes: np.ndarray, share: float) -> np.ndarray:
    """List all boundary pairs, unless an estimate shows that ``share`` of them cannot be fitted."""
    if not fits_in_memory(bytes_needed(len(X), share * count_opposite_pairs(classes), classes)):
        require_room(len(X), share * estimate_pair_count(X, classes), classes)
    return list_pairs(X, classes)
