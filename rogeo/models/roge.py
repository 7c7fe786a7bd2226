"""ROGE, the random optimized geometric ensemble: OGE on a random subset of its nodes."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from rogeo.engine import sizing
from rogeo.engine.nodes import usable_nodes
from rogeo.engine.prediction import SignScorer
from rogeo.engine.sampling import MOST_ROWS_TO_LIST, sample_nodes
from rogeo.engine.search.listing import list_pairs
from rogeo.engine.weights import Choice, as_network, require_room_to_choose
from rogeo.errors import RogeoWarning, counted
from rogeo.models.base import PairNetwork
from rogeo.models.network import SignNetwork
from rogeo.models.oge import list_pairs_if_room
from rogeo.models.validation import (
    check_disagreement,
    copy_with,
    generator,
    is_auto,
    is_count,
    is_fraction,
    is_roge_size,
    require,
)
from rogeo.paper.sizing import DISAGREEMENT

Draw = Callable[[int], np.ndarray]  # It takes a count, and gives that many nodes or all.

_REMEDIES = {
    sizing.MAX_NODES: "raise max_nodes, or give a number of nodes",
    sizing.MEMORY: "free some memory, or raise ROGEO_MAX_MEMORY_GB",
    sizing.REFUSAL: "raise ROGEO_MAX_WORK or ROGEO_MAX_MEMORY_GB",
}


class SizeWarning(RogeoWarning):
    """A limit kept ``n_nodes="auto"`` from the size that it needs."""


class ROGEClassifier(SignNetwork):
    """Random optimized geometric ensemble: OGE on a uniform random subset of its nodes.

    X is taken as given, so scale its features to [0, 1] first, in float64.

    Parameters
    ----------
    n_nodes : int, float or "auto", default="auto"
        A count, or a fraction of the boundary pairs (so 1 is one node and 1.0 is all). "auto",
        which is our rule, doubles the nodes from 128 until the fit expects to differ from OGE on at
        most ``disagreement`` of new rows. It skips the sizes that are unlikely to do.
    max_nodes : int or "auto", default="auto"
        A guard on the cost of ``n_nodes="auto"``. By default it falls with the rows: it is 32,768
        for a thousand, 4,096 for five to sixty thousand, and 1,024 for a million. A fit that stops
        there, or at the memory limit, gives a `RogeoWarning` with its estimate.
    lam : float or "auto", default="auto"
        Tikhonov's lambda, not its square. "auto" is chosen at each size, as in `OGEClassifier`.
    fit_intercept : bool or "midpoint", default=True
        The intercept, as in `OGEClassifier`.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the draw of the nodes.
    selection : {"auto", "list", "sample"}, default="auto"
        "list" finds all boundary pairs and then chooses, as the paper does. "sample" draws from
        the same distribution without listing. "auto" lists up to 2,000 rows. A fraction needs
        the count of pairs, so it always lists.
    clip_weights : bool, default=False
        Set each negative weight to 0, as in `OGEClassifier`. The size is chosen before that.
    disagreement : float, default=0.025
        The share of new rows on which ``n_nodes="auto"`` may expect to differ from OGE. The loss
        of accuracy is usually far less, as either model may be the one that is right.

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
        The number of nodes.
    lam_ : float
        The lambda that was used.
    n_cbps_ : int or None
        The paper's CN: the number of all boundary pairs, or None if they were not listed.
    disagreement_ : float or None
        The estimate at the size taken: 0 with every node, and None unless ``n_nodes`` is "auto".
        The real share is often higher: results/README.md compares the two.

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
    >>> model = rogeo.ROGEClassifier(random_state=0).fit(data.X, data.y)
    >>> model.n_nodes_, model.disagreement_ < 0.025
    (128, True)
    """

    disagreement = DISAGREEMENT  # A subclass may not take this parameter.
    # A model's file does not hold these two.
    disagreement_: float | None = None
    _stopped_by: str | None = None

    def __init__(
        self,
        n_nodes: int | float | str = "auto",
        max_nodes: int | str = "auto",
        lam: float | str = "auto",
        fit_intercept: bool | str = True,
        random_state: Any = None,
        selection: str = "auto",
        clip_weights: bool = False,
        disagreement: float = DISAGREEMENT,
    ) -> None:
        self.n_nodes = n_nodes
        self.max_nodes = max_nodes
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.selection = selection
        self.clip_weights = clip_weights
        self.disagreement = disagreement

    def check_parameters(self) -> None:
        super().check_parameters()
        expected = '"auto", a count or a fraction in (0, 1]'
        require(is_roge_size(self.n_nodes), "n_nodes", self.n_nodes, expected)
        is_ceiling = is_auto(self.max_nodes) or is_count(self.max_nodes)
        require(is_ceiling, "max_nodes", self.max_nodes, '"auto" or a positive whole number')
        check_disagreement(self.disagreement)
        is_known = self.selection in ("auto", "list", "sample")
        require(is_known, "selection", self.selection, '"auto", "list" or "sample"')

    def _fit_network(self, X: np.ndarray, classes: np.ndarray) -> SignScorer:
        self.n_cbps_: int | None = None
        self.disagreement_, self._stopped_by = None, None
        if not is_auto(self.n_nodes):
            return super()._fit_network(X, classes)
        draw, n_all = self._drawer(X, classes)
        is_default = is_auto(self.max_nodes)
        sized = sizing.find_size(
            X,
            classes,
            draw,
            n_all=n_all,
            tolerated=self.disagreement,
            max_nodes=sizing.default_ceiling(len(X)) if is_default else int(self.max_nodes),
            lam=self.lam,
            fit_intercept=self.fit_intercept,
        )
        self.disagreement_, self._stopped_by = sized.disagreement, sized.stopped_by
        return as_network(
            X, classes, sized.pairs, sized.solution, self.fit_intercept, self.clip_weights
        )

    def _fit(self, X: np.ndarray, classes: np.ndarray) -> None:
        super()._fit(X, classes)
        caution = self.size_caution()
        if caution:
            warnings.warn(caution, SizeWarning, stacklevel=3)

    def _choose(self, X: np.ndarray, classes: np.ndarray) -> Choice:
        if is_fraction(self.n_nodes):  # A share of CN needs all the pairs to be counted.
            draw, _ = self._list_drawer(X, list_pairs_if_room(X, classes, share=self.n_nodes))
            assert self.n_cbps_ is not None
            return Choice(draw(max(1, round(self.n_nodes * self.n_cbps_))))
        require_room_to_choose(X, classes, int(self.n_nodes))
        draw, _ = self._drawer(X, classes)
        return Choice(draw(int(self.n_nodes)))

    def _drawer(self, X: np.ndarray, classes: np.ndarray) -> tuple[Draw, float]:
        """A function that draws some nodes, and the number of all, or infinity if not known."""
        # Our choice: many rows are sampled from, where the paper always lists the pairs.
        is_large = len(X) > MOST_ROWS_TO_LIST
        if self.selection == "list" or (self.selection == "auto" and not is_large):
            return self._list_drawer(X, list_pairs(X, classes))
        rng = generator(self.random_state)
        seeded = rng.bit_generator.state

        def sample(count: int) -> np.ndarray:
            rng.bit_generator.state = seeded  # So "auto" gets the nodes that its count would.
            return sample_nodes(X, classes, count, rng)

        return sample, math.inf

    def _list_drawer(self, X: np.ndarray, pairs: np.ndarray) -> tuple[Draw, float]:
        self.n_cbps_ = len(pairs)
        nodes = usable_nodes(X, pairs)
        order = generator(self.random_state).permutation(len(nodes))

        def take(count: int) -> np.ndarray:
            # All the nodes stay in OGE's order, so that even the rounding is OGE's.
            return nodes if count >= len(nodes) else nodes[order[:count]]

        return take, len(nodes)

    def size_caution(self) -> str | None:
        """What to tell the user, if a limit kept this fit from the size that it needs."""
        if self._stopped_by is None:
            return None
        return (
            f"ROGE stopped at {counted(self.n_nodes_, 'node')} because of {self._stopped_by}, and "
            f"expects to differ from OGE on {self.disagreement_:.1%} of new rows, above the "
            f"{100 * self.disagreement:g}% that it aims for; {_REMEDIES[self._stopped_by]}"
        )

    def size_bounds(self) -> dict[str, bool]:
        """The limits on the size that "auto" takes, and whether each stopped this fit."""
        bounds = {sizing.MAX_NODES: False} if is_auto(self.n_nodes) else {}
        if self._stopped_by:
            bounds[self._stopped_by] = True
        return bounds

    def bounds(self) -> dict[str, bool]:
        return self.size_bounds() | super().bounds()

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        """Copies at the chosen size and lambda: one that lists the pairs, and one that samples."""
        size = self.n_nodes_ if is_auto(self.n_nodes) else self.n_nodes
        refit = copy_with(self, lam=self.lam_, n_nodes=size)
        if self.n_cbps_ is not None:
            sampled = copy_with(self, lam=self.lam_, n_nodes=self.n_nodes_, selection="sample")
            return {"refit": refit, "listed": refit, "sampled": sampled}
        refits = {"refit": refit, "sampled": refit}
        if n_rows <= 10 * MOST_ROWS_TO_LIST:  # With more, listing would take too long.
            refits["listed"] = copy_with(self, lam=self.lam_, n_nodes=size, selection="list")
        return refits
