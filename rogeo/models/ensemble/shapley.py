"""Exact Shapley values of the geometric ensemble's scores."""

from itertools import product

import numpy as np

from rogeo.models.ensemble.kernels.shapley import add_shapley_values
from rogeo.models.ensemble.rulers import Landmarks
from rogeo.models.ensemble.scorer import RulerScorer
from rogeo.models.shapley import VALUES_PER_BLOCK, Shares
from rogeo.runtime.threads import spans, threaded_map

_MOST_POINTS = 32  # of the quadrature: exact up to 64 columns, and as good as exact beyond
_ENDS_PER_TILE = 256


class ExactShapley:
    """Shapley values in closed form, as each term of the similarity is a product over columns."""

    def __init__(self, scorer: RulerScorer, source: np.ndarray, background: np.ndarray) -> None:
        self._scorer, rulers = scorer, scorer.rulers
        self._columns = [np.flatnonzero(source == c) for c in range(source.max() + 1)]
        self._shape = len(rulers.heights), len(self._columns), len(scorer.nodes.ends)
        self._factors, self._means = {}, np.empty(self._shape)
        for t, c in product(*map(range, self._shape[:2])):
            own = self._columns[c]
            self._factors[t, c] = Landmarks(rulers.factor(t, own), scorer.nodes.ends[:, own])
            self._means[t, c] = self._factors[t, c].similarities(background[:, own]).mean(axis=0)
        mean_similarities = rulers.heights @ self._means.prod(axis=1)
        self._base = scorer.end_weights @ mean_similarities + scorer.intercept
        n_points = min(_MOST_POINTS, (len(self._columns) + 1) // 2)
        points, weights = np.polynomial.legendre.leggauss(n_points)
        self._rule = np.array([(points + 1) / 2, weights / 2])

    def shares(self, X: np.ndarray, outputs: np.ndarray) -> Shares:
        """The Shapley values of each row, in the one of its scores that ``outputs`` names."""
        size = min(128, VALUES_PER_BLOCK // (self._shape[1] * self._shape[2]))
        blocks = threaded_map(
            lambda rows: self._values(X[rows], outputs[rows]), spans(len(X), size)
        )
        return Shares(np.concatenate(list(blocks)), self._base[outputs])

    def curve(self, column: int, X: np.ndarray) -> np.ndarray:
        """How the background's mean scores change when a column has each row's value."""
        changes = np.zeros((len(X), self._shape[2]))
        for t, height in enumerate(self._scorer.rulers.heights):
            factors = self._factors[t, column].similarities(X[:, self._columns[column]])
            others = np.delete(self._means[t], column, axis=0).prod(axis=0)
            changes += height * (factors - self._means[t, column]) * others
        return changes @ self._scorer.end_weights.T

    def _values(self, X: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        scorer, (_, n_columns, n_ends) = self._scorer, self._shape
        by_feature = scorer.rulers.trust(X)
        trust = np.column_stack([by_feature[:, own].prod(axis=1) for own in self._columns])
        values, gaps = np.zeros(trust.shape), np.empty((len(X), n_columns, n_ends))
        room = np.empty((n_columns, _ENDS_PER_TILE)), np.empty(_ENDS_PER_TILE)
        for t, (height, means) in enumerate(zip(scorer.rulers.heights, self._means, strict=True)):
            for c, own in enumerate(self._columns):
                factors = self._factors[t, c].similarities(X[:, own])
                factors *= trust[:, c, None]
                np.subtract(factors, means[c], out=gaps[:, c])
            for row, output in enumerate(outputs):
                weights = height * scorer.end_weights[output]
                add_shapley_values(gaps[row], means, weights, self._rule, room, values[row])
        # Fading toward the idle score is one more product: of the columns' trust alone.
        for row in np.flatnonzero((trust < 1).any(axis=1)).tolist():
            lost, weights = trust[row, :, None] - 1, -scorer.idle_sums[[outputs[row]]]
            add_shapley_values(lost, np.ones_like(lost), weights, self._rule, room, values[row])
        return values
