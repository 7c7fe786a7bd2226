"""Tikhonov's solve on the rows that still matter: a squared hinge loss, by Newton's method.

The weights minimise ``sum_i c_i max(0, 1 - y_i a_i . w)^2 + lam^2 w' P w``. With the rows inside
the margin held fixed that is a Tikhonov solve, so each step only adds the rows that entered to
the Gram matrix and removes those that left. The last column of the outputs is the intercept's 1.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

Blocks = Callable[[], Iterable[tuple[slice, np.ndarray]]]  # rows, and their outputs (rows, nodes)

_MOST_STEPS = 10
_SETTLED = 0.02  # the share of the margin's rows that may still be changing sides


@dataclass(frozen=True)
class MarginFit:
    lam: float
    weights: np.ndarray
    left_out_scores: np.ndarray  # of the leading rows
    error: float  # their mean loss


class MarginSolver:
    def __init__(
        self,
        blocks: Blocks,
        targets: np.ndarray,
        costs: np.ndarray,
        penalty: np.ndarray,
        hinge: bool = True,
        start: np.ndarray | None = None,
    ) -> None:
        self._blocks, self._targets, self._costs, self._penalty = blocks, targets, costs, penalty
        self._hinge = hinge  # else every row always counts, as in OGE
        self._inside = np.zeros(len(targets), dtype=bool)
        self._gram, self._moments = np.zeros_like(penalty), np.zeros(len(penalty))
        self.move_to(np.zeros(len(penalty)) if start is None else start)

    def move_to(self, weights: np.ndarray) -> int:
        """Take these weights, in one pass over the rows; return how many rows changed sides."""
        self.weights, self._scores, n_changed = weights, np.empty(len(self._targets)), 0
        for rows, block in self._blocks():
            targets, costs = self._targets[rows], self._costs[rows]
            self._scores[rows] = block @ weights
            inside = (targets * self._scores[rows] < 1) | (not self._hinge)
            for sign, changed in (
                (1, inside & ~self._inside[rows]),
                (-1, ~inside & self._inside[rows]),
            ):
                if changed.any():
                    root = np.sqrt(costs[changed])
                    part = block[changed]
                    part *= root[:, None]
                    (np.add if sign > 0 else np.subtract)(self._gram, part.T @ part, out=self._gram)
                    self._moments += sign * (root * targets[changed]) @ part
                    n_changed += len(part)
            self._inside[rows] = inside
        return n_changed

    def settle(self, lam: float) -> None:
        """Minimise for one lambda, starting from the present weights."""
        for _ in range(_MOST_STEPS):
            start, start_scores = self.weights, self._scores
            self._factor, self._factored = self._factorise(lam), self._inside.copy()
            goal = linalg.cho_solve((self._factor, True), self._moments, check_finite=False)
            n_changed = self.move_to(goal)
            if n_changed <= _SETTLED * self._inside.sum():
                return
            # A full step can overshoot. Scores are linear in it, so shorter ones need no pass.
            steps = 0.5 ** np.arange(8)
            losses = [
                self._objective(
                    start + t * (goal - start),
                    start_scores + t * (self._scores - start_scores),
                    lam,
                )
                for t in steps
            ]
            if losses[0] > self._objective(start, start_scores, lam):
                self.move_to(start + steps[np.argmin(losses)] * (goal - start))

    def descend(self, lams: Iterable[float], leading: np.ndarray) -> MarginFit:
        """Try falling lambdas until the leave-one-out loss rises on the ``leading`` rows."""
        best = None
        for lam in lams:
            self.settle(lam)
            scores = self._left_out_scores(leading)
            error = self._loss(scores) / self._costs[: len(scores)].sum()
            if best is not None and error >= best.error:
                break
            best = MarginFit(float(lam), self.weights, scores, error)
        assert best is not None
        return best

    def _factorise(self, lam: float) -> np.ndarray:
        system = lam**2 * self._penalty
        system += self._gram
        system.flat[:: len(system) + 1] *= 1 + 1e-11  # outweighs the rounding of the updates
        system[-1, -1] += 1e-6 * self._costs.mean()  # for when no row is inside the margin
        return linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)

    def _left_out_scores(self, leading: np.ndarray) -> np.ndarray:
        """Exact if leaving a row out moves no other row across the margin."""
        rows = np.flatnonzero(self._factored[: len(leading)])
        solved = linalg.solve_triangular(
            self._factor, leading[rows].T, lower=True, overwrite_b=True, check_finite=False
        )
        leverage = self._costs[rows] * np.einsum("ij,ij->j", solved, solved)
        scores, targets = self._scores[: len(leading)].copy(), self._targets[rows]
        scores[rows] = targets - (targets - scores[rows]) / np.maximum(1 - leverage, 1e-6)
        return scores

    def _loss(self, scores: np.ndarray) -> float:
        shortfall = 1 - self._targets[: len(scores)] * scores
        return float(
            self._costs[: len(scores)]
            @ (np.maximum(shortfall, 0) if self._hinge else shortfall) ** 2
        )

    def _objective(self, weights: np.ndarray, scores: np.ndarray, lam: float) -> float:
        return self._loss(scores) + lam**2 * float(weights @ self._penalty @ weights)
