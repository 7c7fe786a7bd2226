"""OGE and ROGE: one network, and two ways to choose its nodes."""

import time
from abc import abstractmethod
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from rogeo.errors import RogeoError
from rogeo.geometry.nodes import Nodes, sort_order, usable_nodes
from rogeo.geometry.rejection import count_opposite_pairs, estimate_pair_count
from rogeo.geometry.sampling import sample_nodes, sample_opposite_pairs
from rogeo.geometry.search import BYTES_PER_PAIR, list_pairs
from rogeo.models import tikhonov
from rogeo.models.inputs import generator, is_auto, is_count, is_fraction, is_positive, require
from rogeo.models.network import PairNetwork, class_targets, exercise
from rogeo.models.scoring import SignScorer
from rogeo.runtime.limits import fits_in_memory, require_memory

MOST_ROWS_TO_LIST = 2000
_FIRST_SIZE = 16


class SignNetwork(PairNetwork):
    """The paper's network: each node outputs the side of its hyperplane."""

    lam: float | str
    fit_intercept: bool

    def check_parameters(self) -> None:
        require(is_auto(self.lam) or is_positive(self.lam), "lam", self.lam, '"auto" or above 0')
        is_flag = isinstance(self.fit_intercept, bool | np.bool_)
        require(is_flag, "fit_intercept", self.fit_intercept, "true or false")

    @abstractmethod
    def _choose_pairs(self, X: np.ndarray, classes: np.ndarray) -> np.ndarray: ...

    def _sizes(self, n_nodes: int) -> list[int]:
        return [n_nodes]

    def _fit(self, X: np.ndarray, classes: np.ndarray) -> None:
        pairs = self._choose_pairs(X, classes)
        if not len(pairs):
            raise RogeoError("no usable node: the rows are too close to tell apart; scale them")
        self._require_room(len(X), len(pairs))
        nodes, targets = Nodes.of(X, pairs), class_targets(classes)
        problem = tikhonov.Problem(
            nodes=nodes,
            X=X,
            targets=targets,
            # A node votes for its first row's class and against its second's.
            votes=(targets[pairs[:, 0]] - targets[pairs[:, 1]]) / 2,
            fit_intercept=bool(self.fit_intercept),
        )
        lams = tikhonov.LAMBDAS if is_auto(self.lam) else np.array([self.lam], dtype=float)
        solution = tikhonov.solve(problem, self._sizes(len(pairs)), lams)
        order = sort_order(pairs[: len(solution.weights)])
        self.nodes_, self.lam_ = Nodes.of(X, pairs[order]), solution.lam
        self._set_weights(solution.weights[order], solution.intercept)

    def scorer(self) -> SignScorer:
        return SignScorer(*self._shared_state())

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        return {"refit": self._copy_with(lam=self.lam_)}

    @staticmethod
    @cache
    def load_kernels() -> None:
        exercise(OGEClassifier(), ROGEClassifier(), ROGEClassifier(selection="sample"))

    def _copy_with(self, **settled: Any) -> Any:
        """A subclass's constructor may take fewer parameters."""
        taken = self.get_params(deep=False)
        return clone(self).set_params(**{k: v for k, v in settled.items() if k in taken})

    def _bytes_needed(self, n_rows: int, n_nodes: float) -> float:
        n_outputs = len(self.classes_) if len(self.classes_) > 2 else 1
        return tikhonov.bytes_needed(n_rows, n_nodes, n_outputs) + BYTES_PER_PAIR * n_nodes

    def _require_room(self, n_rows: int, n_nodes: float) -> None:
        require_memory(
            self._bytes_needed(n_rows, n_nodes),
            f"a fit of {n_rows:,} rows with about {n_nodes:,.0f} nodes",
            "use ROGE with a smaller n_nodes",
        )

    def _list_if_room(self, X: np.ndarray, classes: np.ndarray, share: float) -> np.ndarray:
        """List all pairs, unless a quick estimate shows that ``share`` of them cannot be fitted."""
        if not fits_in_memory(self._bytes_needed(len(X), share * count_opposite_pairs(classes))):
            self._require_room(len(X), share * estimate_pair_count(X, classes))
        return list_pairs(X, classes)


class OGEClassifier(SignNetwork):
    """Optimized geometric ensemble: a weighted vote of all boundary pairs' hyperplanes.

    X is taken as given, so scale its features to [0, 1] first, in float64.

    Parameters
    ----------
    lam : float or "auto", default="auto"
        Tikhonov's lambda, not its square. "auto" takes the lowest leave-one-out squared error
        over ``logspace(-1, 3, 17)``.
    fit_intercept : bool, default=False
        Fit an unpenalised intercept, which helps on imbalanced classes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    pairs_ : ndarray of shape (n_nodes, 2)
    weights_ : ndarray of shape (n_nodes,), or (n_nodes, n_classes) for more than two classes
    intercept_ : float, or ndarray of shape (n_classes,)
    n_nodes_ : int
    lam_ : float
    n_cbps_ : int
        The number of boundary pairs, those between identical rows included.
    """

    def __init__(self, lam: float | str = "auto", fit_intercept: bool = False) -> None:
        self.lam = lam
        self.fit_intercept = fit_intercept

    def _choose_pairs(self, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
        pairs = self._list_if_room(X, classes, share=1)
        self.n_cbps_ = len(pairs)
        return usable_nodes(X, pairs)


class ROGEClassifier(SignNetwork):
    """Random optimized geometric ensemble: OGE on a uniform random subset of its nodes.

    Parameters
    ----------
    n_nodes : int, float or "auto", default="auto"
        A count, or a fraction of the boundary pairs (so 1 is one node and 1.0 is all). "auto"
        keeps the best of 16, 32, ... ``max_nodes`` by leave-one-out squared error.
    max_nodes : int, default=512
        The ceiling for "auto".
    lam, fit_intercept
        As in `OGEClassifier`.
    random_state : int, RandomState, Generator or None, default=None
    selection : {"auto", "list", "sample"}, default="auto"
        "list" finds all boundary pairs and then chooses, as the paper does. "sample" draws from
        the same distribution without listing. "auto" lists up to 2,000 rows. A fraction needs
        the count of pairs, so it always lists.

    Attributes
    ----------
    Those of `OGEClassifier`. ``n_cbps_`` is None when the pairs were not listed.
    """

    def __init__(
        self,
        n_nodes: int | float | str = "auto",
        max_nodes: int = 512,
        lam: float | str = "auto",
        fit_intercept: bool = False,
        random_state: Any = None,
        selection: str = "auto",
    ) -> None:
        self.n_nodes = n_nodes
        self.max_nodes = max_nodes
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.selection = selection

    def check_parameters(self) -> None:
        super().check_parameters()
        is_size = is_auto(self.n_nodes) or is_count(self.n_nodes) or is_fraction(self.n_nodes)
        require(is_size, "n_nodes", self.n_nodes, '"auto", a count or a fraction in (0, 1]')
        require(is_count(self.max_nodes), "max_nodes", self.max_nodes, "a positive whole number")
        is_known = self.selection in ("auto", "list", "sample")
        require(is_known, "selection", self.selection, '"auto", "list" or "sample"')

    def _choose_pairs(self, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
        rng = generator(self.random_state)
        self.n_cbps_: int | None = None
        if is_fraction(self.n_nodes):
            pairs = self._list_if_room(X, classes, share=self.n_nodes)
            count = max(1, round(self.n_nodes * len(pairs)))
        else:
            count = int(self.n_nodes) if is_count(self.n_nodes) else int(self.max_nodes)
            if not fits_in_memory(self._bytes_needed(len(X), count)):
                self._require_room(len(X), min(count, estimate_pair_count(X, classes)))
            is_large = len(X) > MOST_ROWS_TO_LIST
            if self.selection == "sample" or (self.selection == "auto" and is_large):
                return sample_nodes(X, classes, count, rng)
            pairs = list_pairs(X, classes)
        self.n_cbps_ = len(pairs)
        nodes = usable_nodes(X, pairs)
        if count >= len(nodes) and not is_auto(self.n_nodes):
            return nodes  # in OGE's order, so that even the rounding is OGE's
        return nodes[rng.permutation(len(nodes))[:count]]

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        """Also the other way to select the nodes, where that is affordable."""
        size = self.n_nodes_ if is_auto(self.n_nodes) else self.n_nodes
        refit = self._copy_with(lam=self.lam_, n_nodes=size)
        if self.n_cbps_ is not None:
            sampled = refit._copy_with(selection="sample", n_nodes=self.n_nodes_)
            return {"refit": refit, "listed": refit, "sampled": sampled}
        is_affordable = n_rows <= 10 * MOST_ROWS_TO_LIST
        listed = {"listed": refit._copy_with(selection="list")} if is_affordable else {}
        return {"refit": refit, "sampled": refit, **listed}

    def _sizes(self, n_nodes: int) -> list[int]:
        if not is_auto(self.n_nodes):
            return [n_nodes]
        doublings = (_FIRST_SIZE << step for step in range(n_nodes.bit_length()))
        return [*(size for size in doublings if size < n_nodes), n_nodes]


class RandomPairsClassifier(SignNetwork):
    """A control for ROGE: its hyperplanes bisect any opposite-class pairs, blocked or not."""

    def __init__(
        self,
        n_nodes: int = 512,
        lam: float | str = "auto",
        fit_intercept: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_nodes = n_nodes
        self.lam = lam
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def check_parameters(self) -> None:
        super().check_parameters()
        require(is_count(self.n_nodes), "n_nodes", self.n_nodes, "a positive whole number")

    def _choose_pairs(self, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return sample_opposite_pairs(X, classes, self.n_nodes, generator(self.random_state))


class SizedControl(ROGEClassifier):
    """Random pairs, as many as ROGE arrives at with the same parameters.

    ``sizing_seconds_`` is the time of that ROGE fit, which is no cost of the control's own.
    """

    def _choose_pairs(self, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
        started = time.perf_counter()
        size = ROGEClassifier(**self.get_params()).fit(X, classes).n_nodes_
        self.sizing_seconds_ = time.perf_counter() - started
        return sample_opposite_pairs(X, classes, size, generator(self.random_state))

    def _sizes(self, n_nodes: int) -> list[int]:
        return [n_nodes]

    def refits(self, n_rows: int) -> dict[str, PairNetwork]:
        settled = self.n_nodes_, self.lam_, self.fit_intercept, self.random_state
        return {"refit": RandomPairsClassifier(*settled)}
