"""Each column's Shapley value in a score, against a background of independent columns.

A column is all the features that share a ``source``. The background's rows only list each column's
values: one column's value says nothing about another's.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from rogeo.geometry.kernels.shapley import add_shapley_values
from rogeo.geometry.rulers import Landmarks
from rogeo.models.scoring import RulerScorer, Scorer
from rogeo.runtime.threads import spans, threaded_map

_MOST_POINTS = 32  # of the quadrature: exact up to 64 columns, and as good as exact beyond
_ENDS_PER_TILE = 256
_VALUES_PER_BLOCK = 2**22


@dataclass(frozen=True)
class Shares:
    """In each row, the values and the base sum to the score."""

    values: np.ndarray  # (rows, columns)
    base: np.ndarray  # (rows,): the background's mean score
    errors: np.ndarray | None = None  # the values' standard errors, where they are estimated


class ExactShapley:
    """Each term of the similarity is a product over the columns, which has a closed form."""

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
        """``outputs`` says which of its scores to split, for each row."""
        size = min(128, _VALUES_PER_BLOCK // (self._shape[1] * self._shape[2]))
        blocks = threaded_map(
            lambda rows: self._values(X[rows], outputs[rows]), spans(len(X), size)
        )
        return Shares(np.concatenate(list(blocks)), self._base[outputs])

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


class SampledShapley:
    """For any scorer: walk from a background row to the row, a column at a time, in random orders.

    Every row takes the same walks, so its values do not depend on the rows that come with it.
    """

    def __init__(
        self, scorer: Scorer, source: np.ndarray, background: np.ndarray, n_walks: int
    ) -> None:
        rng, n_columns = np.random.default_rng(0), source.max() + 1
        self._scorer, self._source = scorer, source
        # Each order is also walked backwards, and each column starts from values spread evenly.
        turns = rng.permuted(np.tile(np.arange(n_columns), (n_walks // 2, 1)), axis=1)
        self._turns = np.concatenate([turns, n_columns - 1 - turns])
        spread = ((np.arange(len(self._turns)) + 0.5) * len(background) / len(self._turns)).astype(
            int
        )
        rows = rng.permuted(np.tile(spread, (n_columns, 1)), axis=1).T
        self._starts = np.take_along_axis(background, rows[:, source], axis=0)

    def shares(self, X: np.ndarray, outputs: np.ndarray) -> Shares:
        """``outputs`` says which of its scores to split, for each row."""
        values, base, errors = zip(*map(self._of_row, X, outputs), strict=True)
        return Shares(np.array(values), np.array(base), np.array(errors))

    def _of_row(self, x: np.ndarray, output: int) -> tuple[np.ndarray, float, np.ndarray]:
        n_walks, n_columns = self._turns.shape
        walk, step = np.divmod(np.arange(n_walks * (n_columns + 1)), n_columns + 1)
        scores = np.empty(len(walk))
        for part in spans(len(walk), _VALUES_PER_BLOCK // len(x)):
            is_own = self._turns[walk[part]][:, self._source] < step[part, None]
            between = np.ascontiguousarray(np.where(is_own, x, self._starts[walk[part]]))
            scores[part] = self._scorer.scores(between).reshape(len(between), -1)[:, output]
        walks = scores.reshape(n_walks, -1)
        changes = np.take_along_axis(np.diff(walks), self._turns, axis=1)
        there_and_back = changes.reshape(2, -1, n_columns).mean(axis=0)
        errors = there_and_back.std(axis=0, ddof=1) / np.sqrt(len(there_and_back))
        return changes.mean(axis=0), walks[:, 0].mean(), errors
