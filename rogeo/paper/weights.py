"""Step 5: fit the nodes' weights by Tikhonov regularisation.

The paper names the method and its parameter lambda. The text that we have gives no objective, so
this one is our choice. With A the outputs of the N nodes, the weights w minimise

``|A w - labels|^2 + lambda^2 |w - 1/N|^2``

which pulls them toward a plain majority vote. Also ours: "auto" takes the lambda with the least
leave-one-out squared error, an intercept is optional, and there may be more than two classes.
"""

from dataclasses import dataclass

import numpy as np

from rogeo.errors import RogeoError
from rogeo.paper.estimator.base import class_targets
from rogeo.paper.estimator.validation import is_auto
from rogeo.paper.nodes import Nodes, sort_order
from rogeo.paper.prediction import SignScorer
from rogeo.paper.search.listing import BYTES_PER_PAIR
from rogeo.paper.search.rejection import estimate_pair_count
from rogeo.paper.solver import tikhonov
from rogeo.runtime.limits import fits_in_memory, require_memory

_FIRST_SIZE = 16


@dataclass(frozen=True)
class Choice:
    """The nodes that a model has chosen, whose weights are still to be fitted."""

    pairs: np.ndarray  # (n_nodes, 2): training rows
    is_size_open: bool = False  # if so, the solver keeps the best of their `doublings`

    def fitted_to(self, X: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and targets that the weights are fitted to: here, the training ones."""
        return X, targets


def doublings(n_nodes: int) -> list[int]:
    """The sizes that ``n_nodes="auto"`` tries, by our choice: 16, 32, ... and ``n_nodes``."""
    sizes = (_FIRST_SIZE << step for step in range(n_nodes.bit_length()))
    return [*(size for size in sizes if size < n_nodes), n_nodes]


def lambda_bounds(chosen: float) -> dict[str, bool]:
    """The ends of the grid of ``lam="auto"`` by name, and whether ``chosen`` is each."""
    floor, ceiling = tikhonov.LAMBDAS[[0, -1]].tolist()
    return {
        f"the floor of lambda ({floor:g})": chosen <= floor,
        f"the ceiling of lambda ({ceiling:g})": chosen >= ceiling,
    }


def size_bound(chosen: int, ceiling: int, name: str = "max_nodes") -> dict[str, bool]:
    """The ceiling of ``n_nodes="auto"`` by name, and whether ``chosen`` is that size."""
    return {f"{name} ({ceiling})": bool(chosen >= ceiling)}


def fit_signs(
    X: np.ndarray, classes: np.ndarray, choice: Choice, lam: float | str, fit_intercept: bool
) -> SignScorer:
    """Fit the weights of the chosen nodes, and return the network with its nodes sorted."""
    pairs, targets = require_nodes(choice.pairs), class_targets(classes)
    fitted_rows, fitted_targets = choice.fitted_to(X, targets)
    require_room(len(fitted_rows), len(pairs), classes)
    problem = tikhonov.Problem(
        nodes=Nodes.of(X, pairs),
        X=fitted_rows,
        targets=fitted_targets,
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
    """The memory that a fit of this size takes."""
    n_outputs = n_classes if (n_classes := int(classes.max()) + 1) > 2 else 1
    return tikhonov.bytes_needed(n_rows, n_nodes, n_outputs) + BYTES_PER_PAIR * n_nodes


def require_room(n_rows: int, n_nodes: float, classes: np.ndarray) -> None:
    """Refuse a fit that would pass the memory limit."""
    require_memory(
        bytes_needed(n_rows, n_nodes, classes),
        f"a fit of {n_rows:,} rows with about {n_nodes:,.0f} nodes",
        "use ROGE, or a smaller n_nodes",
    )


def require_room_to_choose(X: np.ndarray, classes: np.ndarray, n_nodes: int) -> None:
    """Refuse a fit before its nodes are searched for, if that many exist and would not fit."""
    if not fits_in_memory(bytes_needed(len(X), n_nodes, classes)):
        require_room(len(X), min(n_nodes, estimate_pair_count(X, classes)), classes)
