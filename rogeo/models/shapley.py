"""Shapley values of the input columns in a score, estimated by sampling for any model.

A column is all the features that share a ``source``. The background has independent columns: its
rows only list each column's values, and one column's value says nothing about another's.
"""

from dataclasses import dataclass

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.runtime.threads import spans

VALUES_PER_BLOCK = 2**22


@dataclass(frozen=True)
class ShapleyValues:
    """Shapley values. In each row, the values and the base sum to the score."""

    values: np.ndarray  # (rows, columns)
    base: np.ndarray  # (rows,): the background's mean score
    errors: np.ndarray | None = None  # the values' standard errors, where they are estimated


class SampledShapley:
    """Permutation sampling: change a background row into the row, a column at a time.

    Each such walk takes the columns in a random order. Every row takes the same walks, so its
    values do not depend on the rows that come with it.
    """

    def __init__(
        self, scorer: Scorer, source: np.ndarray, background: np.ndarray, n_walks: int
    ) -> None:
        rng = np.random.default_rng(0)
        n_columns = source.max() + 1
        self._scorer, self._source = scorer, source
        # Each order is also walked backwards, and each column starts from values spread evenly.
        turns = rng.permuted(np.tile(np.arange(n_columns), (n_walks // 2, 1)), axis=1)
        self._turns = np.concatenate([turns, n_columns - 1 - turns])
        spread = evenly_spaced(len(self._turns), len(background))
        rows = rng.permuted(np.tile(spread, (n_columns, 1)), axis=1).T
        self._starts = np.take_along_axis(background, rows[:, source], axis=0)

    def shapley_values(self, X: np.ndarray, outputs: np.ndarray) -> ShapleyValues:
        """The Shapley values of each row, in the one of its scores that ``outputs`` names."""
        values, base, errors = zip(*map(self._of_row, X, outputs), strict=True)
        return ShapleyValues(np.array(values), np.array(base), np.array(errors))

    def curve(self, column: int, X: np.ndarray) -> np.ndarray:
        """How the background's mean scores change when a column has each row's value."""

        def mean_scores(rows: np.ndarray) -> np.ndarray:
            return self._scorer.scores(rows).reshape(len(rows), -1).mean(axis=0)

        changed = (np.where(self._source == column, x, self._starts) for x in X)
        return np.array(list(map(mean_scores, changed))) - mean_scores(self._starts)

    def _of_row(self, x: np.ndarray, output: int) -> tuple[np.ndarray, float, np.ndarray]:
        n_walks, n_columns = self._turns.shape
        walk, step = np.divmod(np.arange(n_walks * (n_columns + 1)), n_columns + 1)
        scores = np.empty(len(walk))
        for part in spans(len(walk), VALUES_PER_BLOCK // len(x)):
            is_own = self._turns[walk[part]][:, self._source] < step[part, None]
            between = np.ascontiguousarray(np.where(is_own, x, self._starts[walk[part]]))
            scores[part] = self._scorer.scores(between).reshape(len(between), -1)[:, output]
        walks = scores.reshape(n_walks, -1)
        changes = np.take_along_axis(np.diff(walks), self._turns, axis=1)
        there_and_back = changes.reshape(2, -1, n_columns).mean(axis=0)
        errors = there_and_back.std(axis=0, ddof=1) / np.sqrt(len(there_and_back))
        return changes.mean(axis=0), walks[:, 0].mean(), errors


def evenly_spaced(count: int, n_values: int) -> np.ndarray:
    """The middle positions of ``count`` equal stretches of ``n_values``."""
    return ((np.arange(count) + 0.5) * n_values / count).astype(int)
