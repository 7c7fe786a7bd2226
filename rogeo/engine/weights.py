"""Fit the chosen nodes' weights, as `rogeo.paper.method.Ensemble.fit_weights` defines them.

It adds two things of ours: more than two classes, and a size chosen together with lambda.
"""

from dataclasses import dataclass, replace

import numpy as np

from rogeo.engine.nodes import Nodes, sort_order
from rogeo.engine.prediction import SignScorer
from rogeo.engine.search.listing import BYTES_PER_PAIR
from rogeo.engine.search.rejection import estimate_pair_count
from rogeo.engine.solver import tikhonov
from rogeo.errors import RogeoError
from rogeo.runtime.limits import fits_in_memory, require_memory

_FIRST_SIZE = 16


@dataclass(frozen=True)
class Choice:
    """The nodes that a model has chosen, whose weights are still to be fitted."""

    pairs: np.ndarray  # (n_nodes, 2): training rows
    is_size_open: bool = False  # If the size is open, the solver keeps the best of the `doublings`.

    def fitted_to(self, X: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and targets that the weights are fitted to: here, the training ones."""
        return X, targets


def class_targets(classes: np.ndarray) -> np.ndarray:
    """The regression targets of each row, with shape (n_rows, n_outputs).

    Two classes have one output, +1 or -1, as in the paper. Our choice for K classes is K outputs,
    with K - 1 for the row's own class and -1 for the others.
    """
    n_classes = classes.max() + 1
    targets = n_classes * (classes[:, None] == np.arange(n_classes)) - 1.0
    return targets[:, 1:] if n_classes == 2 else targets


def doublings(n_nodes: int) -> list[int]:
    """The sizes that the pair ensemble's ``n_nodes="auto"`` tries: 16, 32, ... and ``n_nodes``."""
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
    X: np.ndarray,
    classes: np.ndarray,
    choice: Choice,
    lam: float | str,
    fit_intercept: bool | str,
    clip_weights: bool = False,
) -> SignScorer:
    """Fit the weights of the chosen nodes, and return the network with its nodes sorted.

    ``clip_weights`` and ``fit_intercept="midpoint"`` are for two classes.
    """
    _, solution = solve_weights(X, classes, choice, lam, fit_intercept)
    return as_network(X, classes, choice.pairs, solution, fit_intercept, clip_weights)


def solve_weights(
    X: np.ndarray, classes: np.ndarray, choice: Choice, lam: float | str, fit_intercept: bool | str
) -> tuple[tikhonov.Problem, tikhonov.Solution]:
    """Set up the least-squares problem and solve it, before any clipping or midpoint threshold."""
    pairs, targets = require_nodes(choice.pairs), class_targets(classes)
    fitted_rows, fitted_targets = choice.fitted_to(X, targets)
    require_room(len(fitted_rows), len(pairs), classes)
    problem = tikhonov.Problem(
        nodes=Nodes.of(X, pairs),
        X=fitted_rows,
        targets=fitted_targets,
        # A node votes for its first row's class and against its second's.
        votes=(targets[pairs[:, 0]] - targets[pairs[:, 1]]) / 2,
        fit_intercept=bool(fit_intercept) and fit_intercept != "midpoint",
    )
    sizes = doublings(len(pairs)) if choice.is_size_open else [len(pairs)]
    lams = tikhonov.LAMBDAS if lam == "auto" else np.array([lam], dtype=float)
    return problem, tikhonov.solve(problem, sizes, lams)


def as_network(
    X: np.ndarray,
    classes: np.ndarray,
    pairs: np.ndarray,
    solution: tikhonov.Solution,
    fit_intercept: bool | str,
    clip_weights: bool,
) -> SignScorer:
    """Sort the solved nodes, and take the inventors' two steps where they are asked for."""
    order = sort_order(pairs[: len(solution.weights)])
    nodes = Nodes.of(X, pairs[order])
    weights = np.maximum(solution.weights[order], 0) if clip_weights else solution.weights[order]
    network = SignScorer(nodes, weights, np.zeros(weights.shape[1]), solution.lam)
    intercept = solution.intercept
    if fit_intercept == "midpoint":
        votes = network.scores(X)
        intercept = -np.array([votes[classes == 1].mean() + votes[classes == 0].mean()]) / 2
    elif clip_weights and fit_intercept:
        # The solver's intercept belongs to the weights before clipping.
        intercept = class_targets(classes).mean(axis=0) - network.scores(X).mean()
    return replace(network, intercept=intercept)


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
