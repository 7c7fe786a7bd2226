"""Each row's left-out score and its variance, as `rogeo.paper.sizing.jackknife` defines them.

They come from the Gram matrix that the solver already has. A sample of the rows stands for all of
them, and so does a sample of the nodes where those outnumber the rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from rogeo.engine.node_outputs import Signs
from rogeo.engine.solver.shifted_inverses import ROUNDING
from rogeo.engine.solver.tikhonov import NodeSystem, Problem, RowSystem, Solution
from rogeo.paper.sizing import EPSILON

# Each of these samples moves the estimate by a few parts in a hundred.
MOST_ROWS, MOST_NODES = 4096, 256
_ON_THE_RIGHT = 1  # BLAS multiplies by a symmetric matrix from one triangle, on either side.


@dataclass(frozen=True)
class _LeftOut:
    scores: np.ndarray  # (rows, outputs)
    moves: np.ndarray  # (rows, first nodes): r_ik / (1 - g_k), which is a move for a weight of 1


def margins_and_variances(problem: Problem, solution: Solution) -> tuple[np.ndarray, np.ndarray]:
    """Each row's left-out score and the variance of that. The nodes must be in random order.

    With more than two classes, the score is the gap between the row's two leading classes.
    """
    if isinstance(solution.system, NodeSystem):
        left_out = _in_node_space(problem, solution.system, solution)
    else:
        assert solution.system is not None
        left_out = _in_row_space(problem, solution.system, solution)
    scores, n_sampled = left_out.scores, left_out.moves.shape[1]
    by_output = solution.weights[:n_sampled].T
    if len(by_output) == 1:
        margins, weights = scores[:, 0], by_output
    else:
        second, first = np.argsort(scores, axis=1)[:, -2:].T
        rows = np.arange(len(scores))
        margins = scores[rows, first] - scores[rows, second]
        weights = by_output[first] - by_output[second]
    moves = left_out.moves * weights
    variances = np.einsum("ik,ik->i", moves, moves)
    return margins, variances * len(solution.weights) / n_sampled


def _in_node_space(problem: Problem, system: NodeSystem, solution: Solution) -> _LeftOut:
    """With C = (A'A + lam^2 I)^-1: H = A C A', (I - H) A = lam^2 A C and 1 - g_k = lam^2 C_kk."""
    X, targets, n_rows = problem.X, problem.targets, len(problem.X)
    if n_rows > MOST_ROWS:
        rows = np.random.default_rng(0).choice(n_rows, MOST_ROWS, replace=False)
        X, targets = X[rows], targets[rows]
    outputs = Signs.of(problem.nodes, X).dense()
    residuals = targets - outputs @ solution.weights - solution.intercept
    outputs -= system.mean_output
    inverse = _shifted_inverse(system.gram, solution.lam)
    solved = blas.dsymm(1, inverse, outputs, side=_ON_THE_RIGHT, lower=True)
    leverages = np.einsum("ik,ik->i", solved, outputs) + problem.fit_intercept / n_rows
    freedom = np.maximum(1 - leverages, EPSILON)[:, None]
    solved /= freedom
    solved /= np.diag(inverse)
    return _LeftOut(targets - residuals / freedom, solved)


def _in_row_space(problem: Problem, system: RowSystem, solution: Solution) -> _LeftOut:
    """With K = (A A' + lam^2 I)^-1: I - H = lam^2 K, and lam^2 cancels from every ratio."""
    outputs = Signs.of(problem.nodes, problem.X, slice(0, MOST_NODES)).dense()
    inverse = _shifted_inverse(system.gram, solution.lam)
    diagonal = np.diag(inverse)[:, None]
    if problem.fit_intercept:
        outputs -= outputs.mean(axis=0)
        diagonal = diagonal - 1 / (system.constant_value + solution.lam**2) / len(inverse)
    solved = blas.dsymm(1, inverse, outputs, lower=True)
    node_freedom = np.maximum(1 - np.einsum("ik,ik->k", solved, outputs), EPSILON)
    residuals = blas.dsymm(1, inverse, system.residuals, lower=True) / diagonal
    solved /= diagonal
    solved /= node_freedom
    return _LeftOut(problem.targets - residuals, solved)


def _shifted_inverse(gram: np.ndarray, lam: float) -> np.ndarray:
    """The lower triangle of ``(gram + lam^2 I)^-1``."""
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += max(lam**2, ROUNDING * np.trace(gram))
    factor = cholesky(shifted.T, lower=True, overwrite_a=True, check_finite=False)
    return lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
