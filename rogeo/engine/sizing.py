"""Find ROGE's size by the rule of `rogeo.paper.sizing`, within limits on time and memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rogeo.engine.solver.jackknife import margins_and_variances
from rogeo.engine.solver.tikhonov import Solution
from rogeo.engine.weights import Choice, bytes_needed, solve_weights
from rogeo.errors import LimitError
from rogeo.paper.sizing import FIRST_SIZE, disagreement, next_size
from rogeo.runtime.limits import fits_in_memory

MAX_NODES, MEMORY, REFUSAL = "max_nodes", "the memory limit", "a limit on work or memory"
# A fit costs about rows * nodes^2, and the cube of the side of its system, which is the fewer of
# the two. Each of these bounds keeps its part to about half a minute on two cores.
_MOST_WORK, LARGEST_SIDE = 2**40, 4096
_LOWEST_CEILING = 1024


@dataclass(frozen=True)
class Sized:
    """The nodes that were taken, with their weights."""

    pairs: np.ndarray
    solution: Solution
    disagreement: float
    stopped_by: str | None = None  # the limit that kept the estimate above what is tolerated


def default_ceiling(n_rows: int) -> int:
    """The most nodes that ``max_nodes="auto"`` allows: a power of two that falls with the rows."""
    ceiling = _LOWEST_CEILING
    while n_rows * (2 * ceiling) ** 2 <= _MOST_WORK and min(n_rows, 2 * ceiling) <= LARGEST_SIDE:
        ceiling *= 2
    return ceiling


def find_size(
    X: np.ndarray,
    classes: np.ndarray,
    draw: Callable[[int], np.ndarray],
    *,
    n_all: float,
    tolerated: float,
    max_nodes: int,
    lam: float | str,
    fit_intercept: bool | str,
) -> Sized:
    """Fit more and more nodes, until ROGE expects to differ from OGE on a tolerated share of rows.

    ``draw`` gives that many nodes in random order, or all if there are fewer. ``n_all`` is their
    number, or infinity if they have not been counted.
    """

    def fit(size: int, pairs: np.ndarray) -> Sized:
        problem, solution = solve_weights(X, classes, Choice(pairs), lam, fit_intercept)
        if len(pairs) < size or len(pairs) == n_all:
            estimate = 0.0
        else:
            estimate = disagreement(*margins_and_variances(problem, solution), size / n_all)
        # The system is large, and would stay in memory beside the next one.
        return Sized(pairs, replace(solution, system=None), estimate)

    def affordable(size: int) -> int:
        size = min(size, max_nodes)
        while size > 1 and not fits_in_memory(bytes_needed(len(X), min(size, n_all), classes)):
            size //= 2
        return size

    size = affordable(FIRST_SIZE)
    sized = fit(size, draw(size))
    while sized.disagreement > tolerated:
        larger = affordable(next_size(size, sized.disagreement, tolerated, n_all))
        if larger <= size:
            return replace(sized, stopped_by=MAX_NODES if size == max_nodes else MEMORY)
        try:
            size, sized = larger, fit(larger, draw(larger))
        except LimitError:  # So many pairs are too rare to draw, or the free memory has shrunk.
            return replace(sized, stopped_by=REFUSAL)
    return sized
