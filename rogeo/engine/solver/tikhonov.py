"""Output weights by Tikhonov regularisation, with lambda and the size chosen by leave-one-out.

With A the rows-by-nodes hidden layer, the weights minimise
``|A w + b - targets|^2 + lam^2 |w - votes / N|^2``. A is computed in blocks, as bits,
and the system is solved in the smaller of the two spaces, rows or nodes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import linalg

from rogeo.engine.node_outputs import Signs
from rogeo.engine.nodes import Nodes
from rogeo.engine.solver.shifted_inverses import ShiftedInverses
from rogeo.paper.method import LAMBDAS
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread, spans, thread_count, threaded_map

BLOCK_ENTRIES = 2**22
# Past this many multiplications, leverages are worth computing in float32. They only rank the
# candidates; the weights always come from float64.
_FLOAT32_WORK = 2e10
_SAFE_LAMBDA = 0.1  # A smaller lambda may be lost in the rounding of a singular Gram matrix.
_TALL = 8  # A hidden layer is tall if it has this many times as many rows as nodes.
_SIGNS_PER_BLOCK, _MOST_SIGNS_KEPT = 2**26, 2**28  # Four signs take one byte.


@dataclass(frozen=True)
class Problem:
    """The nodes, rows and targets of one least-squares problem."""

    nodes: Nodes
    X: np.ndarray
    targets: np.ndarray  # (n_rows, n_outputs)
    votes: np.ndarray  # (n_nodes, n_outputs): each node's say in a plain majority vote
    fit_intercept: bool

    def over_nodes(self, start: int, stop: int) -> Iterator[tuple[slice, Signs]]:
        """Yield the hidden layer of the nodes from ``start`` to ``stop``, a block at a time."""
        for part in spans(stop - start, max(1024, _SIGNS_PER_BLOCK // len(self.X))):
            nodes = slice(start + part.start, start + part.stop)
            yield nodes, Signs.of(self.nodes, self.X, nodes)


@dataclass(frozen=True)
class Solution:
    lam: float
    weights: np.ndarray  # (n_nodes, n_outputs), for the first n_nodes nodes
    intercept: np.ndarray  # (n_outputs,)
    system: "NodeSystem | RowSystem | None"  # what was solved, while that is of further use


def solve(problem: Problem, sizes: Sequence[int], lams: np.ndarray) -> Solution:
    """Fit the first N nodes, choosing N from ``sizes`` and lambda by leave-one-out error."""
    n_rows = len(problem.targets)
    narrow = [size for size in sizes if size <= n_rows]
    systems: list[NodeSystem | RowSystem] = [
        *_node_systems(problem, narrow),
        *_row_systems(problem, sizes[len(narrow) :]),
    ]
    if len(sizes) == len(lams) == 1:
        return systems[0].solution(float(lams[0]))
    errors = [
        *_node_errors(problem, [s for s in systems if isinstance(s, NodeSystem)], lams),
        *(system.errors(lams) for system in systems if isinstance(system, RowSystem)),
    ]
    best_size, best_lam = np.unravel_index(np.argmin(errors), (len(sizes), len(lams)))
    return systems[best_size].solution(float(lams[best_lam]))


def bytes_needed(n_rows: int, n_nodes: float, n_outputs: int) -> float:
    """The most memory that `solve` allocates: a Gram matrix, its factors and LAPACK's workspace."""
    side = min(n_rows, n_nodes)
    block = min(n_rows * n_nodes, max(BLOCK_ENTRIES, 256 * side))
    return (
        36 * side**2
        + 24 * thread_count() * block
        + 32 * n_outputs * (n_rows + n_nodes + len(LAMBDAS) * side)
    )


def _mirror(gram: np.ndarray) -> np.ndarray:
    """Copy the lower triangle to the upper one, in place and in bands that stay in the cache."""
    for band in spans(len(gram), 64):
        gram[: band.start, band] = gram[band, : band.start].T
        corner = gram[band, band]
        corner[:] = np.where(np.tri(len(corner), dtype=bool), corner, corner.T)
    return gram


def _solve_shifted(gram: np.ndarray, lam: float, right_side: np.ndarray) -> np.ndarray:
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += lam**2
    try:
        factor = linalg.cho_factor(shifted.T, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:  # Lambda is lost in the rounding of a singular matrix.
        return linalg.lstsq(gram, right_side, cond=1e-12)[0]
    return linalg.cho_solve(factor, right_side, check_finite=False)


@dataclass(frozen=True)
class NodeSystem:
    """The primal form: normal equations for the weights' departure from the prior."""

    gram: np.ndarray
    right_side: np.ndarray
    prior: np.ndarray
    mean_output: np.ndarray  # Both means are zero if there is no intercept.
    mean_target: np.ndarray

    def solution(self, lam: float) -> Solution:
        with one_thread():
            weights = self.prior + _solve_shifted(self.gram, lam, self.right_side)
            return Solution(lam, weights, self.mean_target - self.mean_output @ weights, self)


def _node_systems(problem: Problem, sizes: Sequence[int]) -> Iterator[NodeSystem]:
    """Yield each size's primal system in one pass, as each Gram matrix is part of the next."""
    if not sizes:
        return
    targets, most = problem.targets, sizes[-1]
    n_rows = len(targets)
    targets_and_ones = np.column_stack([targets, np.ones(n_rows)])
    gram, moments = np.zeros((most, most)), np.zeros((most, targets.shape[1] + 1))

    with progress("Fitting the weights", n_rows) as show:
        for rows in spans(n_rows, max(1024, _SIGNS_PER_BLOCK // most)):
            signs = Signs.of(problem.nodes, problem.X[rows], slice(0, most))
            signs.transposed().add_row_products(gram)
            moments += signs.transposed_times(targets_and_ones[rows])
            show(rows.stop)
    _mirror(gram)
    mean_output = problem.fit_intercept * moments[:, -1] / n_rows
    mean_target = problem.fit_intercept * targets.mean(axis=0)
    if problem.fit_intercept:
        gram -= n_rows * np.outer(mean_output, mean_output)
    covariance = moments[:, :-1] - n_rows * np.outer(mean_output, mean_target)
    for size in sizes:
        corner, votes = gram[:size, :size], problem.votes[:size]
        right_side = covariance[:size] - np.einsum("ij,jk->ik", corner, votes) / size
        yield NodeSystem(corner, right_side, votes / size, mean_output[:size], mean_target)


def _node_errors(problem: Problem, systems: list[NodeSystem], lams: np.ndarray) -> np.ndarray:
    """Leave-one-out squared errors with shape (sizes, lambdas), from one more pass."""
    errors = np.zeros((len(systems), len(lams)))
    if not systems:
        return errors
    n_rows, most = len(problem.targets), len(systems[-1].gram)
    is_tall = n_rows > _TALL * most
    dtype = np.float32 if is_tall and n_rows * most**2 > _FLOAT32_WORK else np.float64
    candidates: list[tuple[ShiftedInverses, np.ndarray, np.ndarray]] = []
    for system in systems:
        inverses = (ShiftedInverses.diagonal if is_tall else ShiftedInverses.tridiagonal)(
            system.gram, lams
        )
        weights = (inverses.basis.T @ system.prior)[:, None, :] + inverses.solve(system.right_side)
        weights = weights.reshape(len(weights), -1).astype(dtype)
        candidates.append((inverses, inverses.basis.astype(dtype, copy=False), weights))

    def errors_of(rows: slice) -> np.ndarray:
        outputs = Signs.of(problem.nodes, problem.X[rows], slice(0, most)).dense()
        block: np.ndarray = outputs.astype(dtype, copy=False)
        if problem.fit_intercept:
            block -= systems[-1].mean_output.astype(dtype)
        targets = problem.targets[rows] - systems[-1].mean_target
        totals = np.empty(errors.shape)
        for index, (inverses, basis, weights) in enumerate(candidates):
            turned = basis.T @ block.T[: len(basis)]
            fitted = (turned.T @ weights).reshape(len(targets), len(lams), -1)
            leverage = inverses.quadratic_forms(turned) + problem.fit_intercept / n_rows
            freedom = np.maximum(1 - leverage, np.finfo(dtype).eps)
            squares = np.square(targets[:, None, :] - fitted).sum(axis=2)
            totals[index] = (squares / np.square(freedom)).sum(axis=0)
        return totals

    # A thread for each block beats threads inside BLAS, which idle while outputs are computed.
    blocks, n_threads = spans(n_rows, max(256, BLOCK_ENTRIES // most)), thread_count()
    with one_thread(), progress("Choosing lambda", len(blocks)) as show:
        for done, totals in enumerate(threaded_map(errors_of, blocks, n_threads), 1):
            errors += totals
            show(done)
    return errors


@dataclass(frozen=True)
class RowSystem:
    """The dual form, with one unknown for each row, for when there are more nodes than rows."""

    problem: Problem
    size: int
    gram: np.ndarray
    residuals: np.ndarray  # what the prior leaves unexplained
    constant_value: float  # with an intercept, the eigenvalue given to the constant vector
    blocks: list[tuple[slice, Signs]]  # the hidden layer, or none of it if it is too large to keep
    duals: dict[float, np.ndarray] = field(default_factory=dict)  # `errors` keeps each lambda's.

    def errors(self, lams: np.ndarray) -> np.ndarray:
        inverses, n_rows = ShiftedInverses.tridiagonal(self.gram, lams), len(self.gram)
        steps = inverses.solve(self.residuals)
        duals = (inverses.basis @ steps.reshape(n_rows, -1)).reshape(steps.shape)
        self.duals.update(zip(lams.tolist(), duals.swapaxes(0, 1), strict=True))
        diagonal = inverses.quadratic_forms(inverses.basis.T)
        if self.problem.fit_intercept:
            diagonal -= 1 / (self.constant_value + lams**2) / n_rows
        return (np.square(duals).sum(axis=2) / np.square(diagonal)).sum(axis=0)

    def solution(self, lam: float) -> Solution:
        problem = self.problem
        duals = self.duals.get(lam)
        if duals is None or lam < _SAFE_LAMBDA:
            duals = _solve_shifted(self.gram, lam, self.residuals)
        weights = problem.votes[: self.size] / self.size
        mean_score = np.zeros(weights.shape[1])
        for nodes, signs in self.blocks or problem.over_nodes(0, self.size):
            weights[nodes] += signs.transposed_times(duals)
            if problem.fit_intercept:
                mean_score += signs.times(weights[nodes]).mean(axis=0)
        mean_target = problem.fit_intercept * problem.targets.mean(axis=0)
        return Solution(lam, weights, mean_target - mean_score, self)


def _row_systems(problem: Problem, sizes: Sequence[int]) -> Iterator[RowSystem]:
    """Yield each size's dual system, from one pass: each Gram matrix adds to the one before."""
    if not sizes:
        return
    n_rows = len(problem.targets)
    gram, tally, done = np.zeros((n_rows, n_rows)), np.zeros(problem.targets.shape), 0
    kept: list[tuple[slice, Signs]] = []
    with progress("Fitting the weights", sizes[-1]) as show:
        for size in sizes:
            for nodes, signs in problem.over_nodes(done, size):
                signs.add_row_products(gram)
                tally += signs.tally(problem.votes[nodes])
                if n_rows * sizes[-1] <= _MOST_SIGNS_KEPT:
                    kept.append((nodes, signs))
                show(nodes.stop)
            done = size
            own = _mirror(gram if size == sizes[-1] else gram.copy())
            residuals = problem.targets - tally / size
            if problem.fit_intercept:
                residuals -= residuals.mean(axis=0)
                own -= own.mean(axis=0)
                own -= own.mean(axis=1, keepdims=True)
                # This lifts the constant vector clear of the null space's noise.
                own += size / n_rows
            yield RowSystem(problem, size, own, residuals, size, kept.copy())
