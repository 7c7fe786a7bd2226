"""Output weights by Tikhonov regularisation, with lambda and the size chosen by leave-one-out.

With A the rows-by-nodes hidden layer, the weights minimise
``|A w + b - targets|^2 + lam^2 |w - votes / N|^2``. A is never held whole: it is asked for in
blocks, and the system is solved in the smaller of the two spaces, rows or nodes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from rogeo.geometry.nodes import add_row_products
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import Result, one_thread, spans, thread_count, threaded_map

LAMBDAS = np.logspace(-1, 3, 17)
BLOCK_ENTRIES = 2**22
# Past this many multiplications, leverages are worth computing in float32. They only rank the
# candidates; the weights always come from float64.
_FLOAT32_WORK = 2e10

# (rows, nodes, dtype) -> outputs of -1, 0 and +1 with shape (nodes, rows)
HiddenLayer = Callable[[slice, slice, type], np.ndarray]


@dataclass(frozen=True)
class Problem:
    layer: HiddenLayer
    targets: np.ndarray  # (n_rows, n_outputs)
    votes: np.ndarray  # (n_nodes, n_outputs): each node's say in a plain majority vote
    fit_intercept: bool


@dataclass(frozen=True)
class Solution:
    lam: float
    weights: np.ndarray  # (n_nodes, n_outputs), for the first n_nodes nodes
    intercept: np.ndarray  # (n_outputs,)


def solve(problem: Problem, sizes: Sequence[int], lams: np.ndarray) -> Solution:
    """Fit the first N nodes, for the N in ascending ``sizes`` and the lambda that do best."""
    n_rows = len(problem.targets)
    narrow = [size for size in sizes if size <= n_rows]
    systems: list[_NodeSystem | _RowSystem] = [
        *_node_systems(problem, narrow),
        *_row_systems(problem, sizes[len(narrow) :]),
    ]
    if len(sizes) == len(lams) == 1:
        return systems[0].solution(float(lams[0]))
    errors = [
        *_node_errors(problem, [s for s in systems if isinstance(s, _NodeSystem)], lams),
        *(system.errors(lams) for system in systems if isinstance(system, _RowSystem)),
    ]
    best_size, best_lam = np.unravel_index(np.argmin(errors), (len(sizes), len(lams)))
    return systems[best_size].solution(float(lams[best_lam]))


def bytes_needed(n_rows: int, n_nodes: float, n_outputs: int) -> float:
    """The most that `solve` allocates: a Gram matrix, its eigenvectors and LAPACK's workspace."""
    side = min(n_rows, n_nodes)
    block = min(n_rows * n_nodes, max(BLOCK_ENTRIES, 256 * side))
    return (
        36 * side**2
        + 24 * thread_count() * block
        + 32 * n_outputs * (n_rows + n_nodes + len(LAMBDAS) * side)
    )


def block_spans(total: int, across: int) -> list[slice]:
    """Blocks of bounded size, yet thick enough for BLAS to run at full speed."""
    return spans(total, max(256, BLOCK_ENTRIES // across))


def _solve_shifted(gram: np.ndarray, lam: float, right_side: np.ndarray) -> np.ndarray:
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += lam**2
    try:
        factor = linalg.cho_factor(shifted.T, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:  # lambda is lost in the rounding of a singular matrix
        return linalg.lstsq(gram, right_side, cond=1e-12)[0]
    return linalg.cho_solve(factor, right_side, check_finite=False)


def decompose(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    return np.maximum(values, 0), vectors


@dataclass(frozen=True)
class _NodeSystem:
    """The normal equations for the weights' departure from the prior."""

    gram: np.ndarray
    right_side: np.ndarray
    prior: np.ndarray
    mean_output: np.ndarray  # zero without an intercept, as is the next
    mean_target: np.ndarray

    def solution(self, lam: float) -> Solution:
        with one_thread():
            weights = self.prior + _solve_shifted(self.gram, lam, self.right_side)
            return Solution(lam, weights, self.mean_target - self.mean_output @ weights)


def _node_systems(problem: Problem, sizes: Sequence[int]) -> Iterator[_NodeSystem]:
    """One pass over the rows serves every size: a smaller Gram matrix is a corner of a larger."""
    if not sizes:
        return
    targets, most = problem.targets, sizes[-1]
    n_rows = len(targets)
    # Targets are whole numbers and outputs are -1, 0 or +1, so every sum is exact in float32.
    targets_and_ones = np.column_stack([targets, np.ones(n_rows)]).astype(np.float32)
    gram, moments = np.zeros((most, most)), np.zeros((most, targets.shape[1] + 1))

    def sums_of(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block = problem.layer(rows, slice(0, most), np.float32)
        return block @ block.T, block @ targets_and_ones[rows]

    for block_gram, block_moments in _over_rows(sums_of, n_rows, most, "Fitting the weights"):
        gram += block_gram
        moments += block_moments
    mean_output = problem.fit_intercept * moments[:, -1] / n_rows
    mean_target = problem.fit_intercept * targets.mean(axis=0)
    if problem.fit_intercept:
        gram -= n_rows * np.outer(mean_output, mean_output)
    covariance = moments[:, :-1] - n_rows * np.outer(mean_output, mean_target)
    for size in sizes:
        corner, votes = gram[:size, :size], problem.votes[:size]
        right_side = covariance[:size] - np.einsum("ij,jk->ik", corner, votes) / size
        yield _NodeSystem(corner, right_side, votes / size, mean_output[:size], mean_target)


def _node_errors(problem: Problem, systems: list[_NodeSystem], lams: np.ndarray) -> np.ndarray:
    """Leave-one-out squared errors with shape (sizes, lambdas), from one more pass."""
    errors = np.zeros((len(systems), len(lams)))
    if not systems:
        return errors
    n_rows, most = len(problem.targets), len(systems[-1].gram)
    dtype = np.float32 if n_rows * most**2 > _FLOAT32_WORK and n_rows > 8 * most else np.float64
    sweeps = []
    for system in systems:
        values, vectors = decompose(system.gram)
        inverses = 1 / (values[:, None] + lams**2)
        steps = inverses[:, :, None] * (vectors.T @ system.right_side)[:, None, :]
        rotated = (vectors.T @ system.prior)[:, None, :] + steps
        parts = (vectors, inverses, rotated.reshape(len(values), -1))
        sweeps.append([part.astype(dtype, copy=False) for part in parts])

    def errors_of(rows: slice) -> np.ndarray:
        block = problem.layer(rows, slice(0, most), dtype)
        if problem.fit_intercept:
            block -= systems[-1].mean_output[:, None].astype(dtype)
        targets = problem.targets[rows] - systems[-1].mean_target
        totals = np.empty(errors.shape)
        for index, (vectors, inverses, weights) in enumerate(sweeps):
            turned = block[: len(vectors)].T @ vectors
            fitted = (turned @ weights).reshape(len(targets), len(lams), -1)
            leverage = np.square(turned, out=turned) @ inverses + problem.fit_intercept / n_rows
            freedom = np.maximum(1 - leverage, np.finfo(dtype).eps)
            squares = np.square(targets[:, None, :] - fitted).sum(axis=2)
            totals[index] = (squares / np.square(freedom)).sum(axis=0)
        return totals

    return sum(_over_rows(errors_of, n_rows, most, "Choosing lambda"), errors)


def _over_rows(
    work: Callable[[slice], Result], n_rows: int, n_nodes: int, label: str
) -> Iterator[Result]:
    """A thread for each block beats threads inside BLAS, which idle while outputs are computed."""
    blocks, n_threads = block_spans(n_rows, n_nodes), thread_count()
    with one_thread(), progress(label, len(blocks)) as show:
        for done, result in enumerate(threaded_map(work, blocks, n_threads), 1):
            yield result
            show(done)


@dataclass(frozen=True)
class _RowSystem:
    """The same problem with one unknown for each row."""

    problem: Problem
    size: int
    gram: np.ndarray
    residuals: np.ndarray  # what the prior leaves unexplained
    constant_value: float  # with an intercept, the eigenvalue given to the constant vector

    def errors(self, lams: np.ndarray) -> np.ndarray:
        values, vectors = decompose(self.gram)
        inverses = 1 / (values[:, None] + lams**2)
        steps = inverses[:, :, None] * (vectors.T @ self.residuals)[:, None, :]
        duals = (vectors @ steps.reshape(len(values), -1)).reshape(steps.shape)
        diagonal = np.square(vectors, out=vectors) @ inverses
        if self.problem.fit_intercept:
            diagonal -= 1 / (self.constant_value + lams**2) / len(values)
        return (np.square(duals).sum(axis=2) / np.square(diagonal)).sum(axis=0)

    def solution(self, lam: float) -> Solution:
        problem, n_rows = self.problem, len(self.gram)
        duals = _solve_shifted(self.gram, lam, self.residuals)
        weights = problem.votes[: self.size] / self.size
        mean_score = np.zeros(weights.shape[1])
        for nodes in block_spans(self.size, n_rows):
            block = problem.layer(slice(0, n_rows), nodes, np.float64)
            weights[nodes] += block @ duals
            if problem.fit_intercept:
                mean_score += block.mean(axis=1) @ weights[nodes]
        mean_target = problem.fit_intercept * problem.targets.mean(axis=0)
        return Solution(lam, weights, mean_target - mean_score)


def _row_systems(problem: Problem, sizes: Sequence[int]) -> Iterator[_RowSystem]:
    """One pass over the nodes serves every size: each Gram matrix adds to the one before."""
    if not sizes:
        return
    n_rows = len(problem.targets)
    gram, tally, done = np.zeros((n_rows, n_rows)), np.zeros(problem.targets.shape), 0
    with progress("Fitting the weights", sizes[-1]) as show:
        for size in sizes:
            for part in block_spans(size - done, n_rows):
                nodes = slice(done + part.start, done + part.stop)
                block = problem.layer(slice(0, n_rows), nodes, np.float32)
                add_row_products(block, gram)
                tally += block.T @ problem.votes[nodes].astype(np.float32)
                show(nodes.stop)
            done = size
            own = gram if size == sizes[-1] else gram.copy()
            own += np.tril(own, -1).T
            residuals = problem.targets - tally / size
            if problem.fit_intercept:
                residuals -= residuals.mean(axis=0)
                own -= own.mean(axis=0)
                own -= own.mean(axis=1, keepdims=True)
                own += size / n_rows  # lifts the constant vector clear of the null space's noise
            yield _RowSystem(problem, size, own, residuals, size)
