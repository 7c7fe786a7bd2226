"""ROGE, the random optimized geometric ensemble: OGE on a random subset of its nodes."""

from typing import Any

import numpy as np

from rogeo.engine.nodes import usable_nodes
from rogeo.engine.sampling import MOST_ROWS_TO_LIST, draw_from, sample_nodes
from rogeo.engine.search.listing import list_pairs
from rogeo.engine.weights import Choice, require_room_to_choose, size_bound
from rogeo.models.base import PairNetwork
from rogeo.models.network import SignNetwork
from rogeo.models.oge import list_pairs_if_room
from rogeo.models.validation import copy_with, generator, is_auto, is_count, is_fraction, require


class ROGEClassifier(SignNetwork):
    """Random optimized geometric ensemble: OGE on a uniform random subset of its nodes.

    X is taken as given, so scale its features to [0, 1] first, in float64.

    Parameters
    ----------
    n_nodes : int, float or "auto", default="auto"
        A count, or a fraction of the boundary pairs (so 1 is one node and 1.0 is all). "auto",
        which is our choice, keeps the best of 16, 32, ... ``max_nodes`` by leave-one-out error.
    max_nodes : int, default=512
        The ceiling for "auto". It is our choice too, and "auto" often ends on it.
    lam : float or "auto", default="auto"
        Tikhonov's lambda, not its square. "auto" is chosen together with the size.
    fit_intercept : bool or "midpoint", default=False
        The intercept, as in `OGEClassifier`.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the draw of the nodes.
    selection : {"auto", "list", "sample"}, default="auto"
        "list" finds all boundary pairs and then chooses, as the paper does. "sample" draws from
        the same distribution without listing. "auto" lists up to 2,000 rows. A fraction needs
        the count of pairs, so it always lists.
    clip_weights : bool, default=False
        Set each negative weight to 0, as in `OGEClassifier`. The size is chosen before that.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    pairs_ : ndarray of shape (n_nodes_, 2)
        Each node's two training rows, sorted, with the greater label's row first.
    weights_ : ndarray of shape (n_nodes_,), or (n_nodes_, n_classes) for more than two classes
        Each node's weight in the vote.
    intercept_ : float, or ndarray of shape (n_classes,)
        0 unless ``fit_intercept`` is set.
    n_nodes_ : int
        The number of nodes.
    lam_ : float
        The lambda that was used.
    n_cbps_ : int or None
        The paper's CN: the number of all boundary pairs, or None if they were not listed.

    References
    ----------
    Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.
    doi:10.1016/j.neucom.2012.03.005

    Examples
    --------
    >>> import rogeo
    >>> data = rogeo.load_dataset("cvr")
    >>> model = rogeo.ROGEClassifier(n_nodes=0.1, random_state=0).fit(data.X, data.y)
    >>> model.n_nodes_, model.n_cbps_
    (526, 5258)
    """

    def __init__(
        self,
        n_nodes: int | float | str = "auto",
        max_nodes: int = 512,
        lam: float | str = "auto",
        fit_intercept: bool | str = False,
        random_state: Any = None,
        selection: str = "auto",
        clip_weights: bool = False,
    ) -> None:
        self.n_nodes = n_nodes
        self.max_nodes = max_nodes
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.selection = selection
        self.clip_weights = clip_weights

    def check_parameters(self) -> None:
        super().check_parameters()
        is_size = is_auto(self.n_nodes) or is_count(self.n_nodes) or is_fraction(self.n_nodes)
        require(is_size, "n_nodes", self.n_nodes, '"auto", a count or a fraction in (0, 1]')
        require(is_count(self.max_nodes), "max_nodes", self.max_nodes, "a positive whole number")
        is_known = self.selection in ("auto", "list", "sample")
        require(is_known, "selection", self.selection, '"auto", "list" or "sample"')

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        rng = generator(self.random_state)
        self.n_cbps_: int | None = None
        if is_fraction(self.n_nodes):  # A share of CN needs all the pairs to be counted.
            pairs = list_pairs_if_room(X, classes, share=self.n_nodes)
            count = max(1, round(self.n_nodes * len(pairs)))
        else:
            count = int(self.n_nodes) if is_count(self.n_nodes) else int(self.max_nodes)
            require_room_to_choose(X, classes, count)
            # Our choice: many rows are sampled from, where the paper always lists the pairs.
            is_large = len(X) > MOST_ROWS_TO_LIST
            if self.selection == "sample" or (self.selection == "auto" and is_large):
                return Choice(sample_nodes(X, classes, count, rng), is_auto(self.n_nodes))
            pairs = list_pairs(X, classes)
        self.n_cbps_ = len(pairs)
        nodes = usable_nodes(X, pairs)
        if count >= len(nodes) and not is_auto(self.n_nodes):
            # The nodes stay in OGE's order, so that even the rounding is OGE's.
            return Choice(nodes)
        return Choice(draw_from(nodes, count, rng), is_auto(self.n_nodes))

    def bounds(self) -> dict[str, bool]:
        on_size = size_bound(self.n_nodes_, self.max_nodes) if is_auto(self.n_nodes) else {}
        return on_size | super().bounds()

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        """Copies at the chosen size and lambda: one that lists the pairs, and one that samples."""
        size = self.n_nodes_ if is_auto(self.n_nodes) else self.n_nodes
        refit = copy_with(self, lam=self.lam_, n_nodes=size)
        if self.n_cbps_ is not None:
            sampled = copy_with(refit, selection="sample", n_nodes=self.n_nodes_)
            return {"refit": refit, "listed": refit, "sampled": sampled}
        is_affordable = n_rows <= 10 * MOST_ROWS_TO_LIST
        listed = {"listed": copy_with(refit, selection="list")} if is_affordable else {}
        return {"refit": refit, "sampled": refit, **listed}
