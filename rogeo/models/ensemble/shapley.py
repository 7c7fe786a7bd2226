"""Exact Shapley values of the geometric ensemble's scores."""

from itertools import product

import numpy as np

from rogeo.models.ensemble.kernels.shapley import add_shapley_values
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.warped_kernel import InducingPoints
from rogeo.models.shapley import VALUES_PER_BLOCK, ShapleyValues
from rogeo.runtime.threads import spans, threaded_map

# A quadrature of this many points is exact up to 64 columns, and as good as exact beyond.
_MOST_POINTS = 32
_ENDS_PER_TILE = 256


class ExactShapley:
    """Shapley values in closed form, as each term of the similarity is a product over columns."""

    def __init__(self, scorer: KernelScorer, source: np.ndarray, background: np.ndarray) -> None:
        self._scorer, kernel = scorer, scorer.kernel
        self._columns = [np.flatnonzero(source == c) for c in range(source.max() + 1)]
        self._shape = len(kernel.amplitudes), len(self._columns), len(scorer.nodes.ends)
        self._factors, self._means = {}, np.empty(self._shape)
        for t, c in product(*map(range, self._shape[:2])):
            own = self._columns[c]
            self._factors[t, c] = InducingPoints(kernel.factor(t, own), scorer.nodes.ends[:, own])
            self._means[t, c] = self._factors[t, c].similarities(background[:, own]).mean(axis=0)
        mean_similarities = kernel.amplitudes @ self._means.prod(axis=1)
        self._base = scorer.end_weights @ mean_similarities + scorer.intercept
        n_points = min(_MOST_POINTS, (len(self._columns) + 1) // 2)
        points, weights = np.polynomial.legendre.leggauss(n_points)
        self._rule = np.array([(points + 1) / 2, weights / 2])

    def shapley_values(self, X: np.ndarray, outputs: np.ndarray) -> ShapleyValues:
        """The Shapley values of each row, in the one of its scores that ``outputs`` names."""
        size = min(128, VALUES_PER_BLOCK // (self._shape[1] * self._shape[2]))
        blocks = threaded_map(
            lambda rows: self._values(X[rows], outputs[rows]), spans(len(X), size)
        )
        return ShapleyValues(np.concatenate(list(blocks)), self._base[outputs])

    def curve(self, column: int, X: np.ndarray) -> np.ndarray:
        """How the background's mean scores change when a column has each row's value."""
        changes = np.zeros((len(X), self._shape[2]))
        for t, amplitude in enumerate(self._scorer.kernel.amplitudes):
            factors = self._factors[t, column].similarities(X[:, self._columns[column]])
            others = np.delete(self._means[t], column, axis=0).prod(axis=0)
            changes += amplitude * (factors - self._means[t, column]) * others
        return changes @ self._scorer.end_weights.T

    def _values(self, X: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        scorer, (_, n_columns, n_ends) = self._scorer, self._shape
        values = np.zeros((len(X), n_columns))
        gaps = np.empty((len(X), n_columns, n_ends))
        room = np.empty((n_columns, _ENDS_PER_TILE)), np.empty(_ENDS_PER_TILE)
        for t, (amplitude, means) in enumerate(
            zip(scorer.kernel.amplitudes, self._means, strict=True)
        ):
            for c, own in enumerate(self._columns):
                factors = self._factors[t, c].similarities(X[:, own])
                np.subtract(factors, means[c], out=gaps[:, c])
            for row, output in enumerate(outputs):
                weights = amplitude * scorer.end_weights[output]
                add_shapley_values(gaps[row], means, weights, self._rule, room, values[row])
        return values
