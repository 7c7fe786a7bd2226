"""Predict by the sign of the weighted vote, ``sum_k w_k output_k(x) + intercept``.

Our choices: a score of exactly 0 predicts the lesser label, and with more than two classes the
greatest of their scores wins. Nothing here needs scikit-learn, which is slow to import.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.engine.node_outputs import Signs
from rogeo.engine.nodes import Nodes
from rogeo.runtime.threads import spans

_ROWS_PER_BLOCK = 2**12
_NODES_PER_BLOCK = 2**14

SharedState = tuple[Nodes, np.ndarray, np.ndarray, float]  # These are the fields of `Scorer`.


@dataclass(frozen=True)
class Scorer(ABC):
    """A fitted network as plain arrays, which scores rows.

    A row's scores are the same to the last bit, whatever other rows come with it.
    """

    nodes: Nodes
    weights: np.ndarray  # (n_nodes, n_outputs); two classes share one output
    intercept: np.ndarray  # (n_outputs,)
    lam: float

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Scores of shape (n_rows,), positive for class 1, or of shape (n_rows, n_classes)."""
        scores = np.empty((len(X), len(self.intercept)))
        for rows in spans(len(X), _ROWS_PER_BLOCK):
            scores[rows] = self._weighted_sums(X[rows]) + self.intercept
        return scores[:, 0] if len(self.intercept) == 1 else scores

    def classes(self, X: np.ndarray) -> np.ndarray:
        return self.classes_of(self.scores(X))

    def classes_of(self, scores: np.ndarray) -> np.ndarray:
        return winning_classes(scores)

    def fitted_attributes(self) -> dict[str, Any]:
        """The state that a subclass adds, under the names that a fitted classifier gives it."""
        return {}

    @abstractmethod
    def outputs(self, X: np.ndarray) -> np.ndarray:
        """The nodes' outputs, with shape (n_rows, n_nodes). Pass few rows, as it is dense."""

    @abstractmethod
    def _weighted_sums(self, X: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class SignScorer(Scorer):
    """The paper's network, in which each node outputs the side of its hyperplane."""

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return Signs.of(self.nodes, X).dense()

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(X), len(self.intercept)))
        for part in spans(len(self.nodes), _NODES_PER_BLOCK):
            sums += Signs.of(self.nodes, X, part).times(self._on_grid[part])
        return sums

    @cached_property
    def _on_grid(self) -> np.ndarray:
        """The weights, rounded to multiples of 2^-52 of their absolute sum.

        Every signed sum of these is exact, so the order in which BLAS adds them cannot matter.
        """
        exponents = np.frexp(np.abs(self.weights).sum(axis=0))[1] - 52
        return np.ldexp(np.round(np.ldexp(self.weights, -exponents)), exponents)


def winning_classes(scores: np.ndarray) -> np.ndarray:
    """Each row's class, from scores of shape (n_rows,) or (n_rows, n_classes)."""
    return (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)


def for_each_class(scores: np.ndarray) -> np.ndarray:
    """Scores with a column for each class. Two classes share one score s, giving -s and s."""
    is_single = scores.ndim == 1 or scores.shape[1] == 1
    return np.column_stack([-scores, scores]) if is_single else scores
