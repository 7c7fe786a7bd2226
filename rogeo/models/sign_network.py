"""The paper's network less its choice of nodes: one hidden layer of signs, and one solver."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from rogeo.errors import RogeoError
from rogeo.geometry.nodes import Nodes, sort_order
from rogeo.geometry.rejection import estimate_pair_count
from rogeo.geometry.search import BYTES_PER_PAIR, load_search_kernels
from rogeo.geometry.signs import Signs
from rogeo.models import tikhonov
from rogeo.models.inputs import is_auto, is_positive, require
from rogeo.models.network import PairNetwork, class_targets
from rogeo.models.scoring import SignScorer
from rogeo.runtime.limits import fits_in_memory, require_memory

MOST_AUTO_NODES = 512
_FIRST_SIZE = 16


@dataclass(frozen=True)
class Lesson:
    """Rows, and the scores that a network should give them."""

    X: np.ndarray
    targets: np.ndarray  # (n_rows, n_outputs)


@dataclass(frozen=True)
class Choice:
    pairs: np.ndarray  # (n_nodes, 2): training rows
    is_size_open: bool = False  # if so, the solver keeps the best of their `doublings`
    lesson: Lesson | None = None  # in place of the training rows and their classes


def doublings(n_nodes: int) -> list[int]:
    """16, 32 and so on, and at last ``n_nodes``."""
    sizes = (_FIRST_SIZE << step for step in range(n_nodes.bit_length()))
    return [*(size for size in sizes if size < n_nodes), n_nodes]


def fit_signs(
    X: np.ndarray, classes: np.ndarray, choice: Choice, lam: float | str, fit_intercept: bool
) -> SignScorer:
    """The network on those nodes, which it sorts by their rows."""
    pairs, targets = require_nodes(choice.pairs), class_targets(classes)
    lesson = choice.lesson or Lesson(X, targets)
    require_room(len(lesson.X), len(pairs), classes)
    problem = tikhonov.Problem(
        nodes=Nodes.of(X, pairs),
        X=lesson.X,
        targets=lesson.targets,
        # A node votes for its first row's class and against its second's.
        votes=(targets[pairs[:, 0]] - targets[pairs[:, 1]]) / 2,
        fit_intercept=fit_intercept,
    )
    sizes = doublings(len(pairs)) if choice.is_size_open else [len(pairs)]
    lams = tikhonov.LAMBDAS if is_auto(lam) else np.array([lam], dtype=float)
    solution = tikhonov.solve(problem, sizes, lams)
    order = sort_order(pairs[: len(solution.weights)])
    nodes = Nodes.of(X, pairs[order])
    return SignScorer(nodes, solution.weights[order], solution.intercept, solution.lam)


def require_nodes(pairs: np.ndarray) -> np.ndarray:
    if not len(pairs):
        raise RogeoError("no usable node: the rows are too close to tell apart; scale them")
    return pairs


def bytes_needed(n_rows: int, n_nodes: float, classes: np.ndarray) -> float:
    n_outputs = n_classes if (n_classes := int(classes.max()) + 1) > 2 else 1
    return tikhonov.bytes_needed(n_rows, n_nodes, n_outputs) + BYTES_PER_PAIR * n_nodes


def require_room(n_rows: int, n_nodes: float, classes: np.ndarray) -> None:
    require_memory(
        bytes_needed(n_rows, n_nodes, classes),
        f"a fit of {n_rows:,} rows with about {n_nodes:,.0f} nodes",
        "use ROGE or a pair ensemble with a smaller n_nodes",
    )


def require_room_to_choose(X: np.ndarray, classes: np.ndarray, n_nodes: int) -> None:
    """Refuse before a long search, unless there are too few boundary pairs to run out of room."""
    if not fits_in_memory(bytes_needed(len(X), n_nodes, classes)):
        require_room(len(X), min(n_nodes, estimate_pair_count(X, classes)), classes)


class SignNetwork(PairNetwork):
    """Each node outputs the side of its hyperplane. Subclasses only choose the nodes."""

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

    def load_kernels(self, n_rows: int, n_features: int) -> None:
        load_search_kernels(n_rows, n_features)
        load_sign_kernels()

    def _copy_with(self, **settled: Any) -> Any:
        """A subclass's constructor may take fewer parameters."""
        taken = self.get_params(deep=False)
        return clone(self).set_params(**{k: v for k, v in settled.items() if k in taken})


@cache
def load_sign_kernels() -> None:
    X, classes = np.random.default_rng(0).random((20, 2)), np.arange(20) % 2
    choice = Choice(np.argwhere(classes[:, None] > classes), is_size_open=True)
    fitted = fit_signs(X, classes, choice, "auto", False)
    Signs.of(fitted.nodes, X).products_with(0)
