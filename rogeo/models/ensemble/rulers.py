"""The geometric ensemble's similarity: ``sum_t h_t exp(-sum_f |g_tf(x_f) - g_tf(z_f)|^p_t)``.

Each ``g_tf`` is a ruler: an increasing, piecewise linear function that says how far apart two
values of one feature are.
"""

from dataclasses import dataclass

import numpy as np

from rogeo.models.ensemble.kernels import rulers as kernels
from rogeo.runtime.alignment import aligned
from rogeo.runtime.threads import spans, threaded_map

FAR = 1.0  # past the training range by this many times its width, a value is far outside it
_HALF_TRUST = 2.0  # and by this many more, it halves the score
_ROWS_PER_JOB = 128


@dataclass(frozen=True)
class Rulers:
    """The learnt similarity: a ruler for each term and feature, and each term's settings."""

    knots: np.ndarray  # (features, knots), from the least training value to the greatest
    marks: np.ndarray  # (terms, features, knots): where each knot lies on each ruler
    powers: np.ndarray  # (terms,): 1 or 2
    heights: np.ndarray  # (terms,)

    def place(self, X: np.ndarray) -> np.ndarray:
        """Each value's position on its rulers, with shape (terms, rows, features).

        A value beyond a ruler stays at its end.
        """
        placed = np.empty((len(self.marks), *X.shape))
        kernels.place(self.knots, self.marks, np.ascontiguousarray(X), placed)
        return placed

    def trust(self, X: np.ndarray) -> np.ndarray:
        """A factor for each value: 1 near the training range, falling toward 0 far from it."""
        low, high = self.knots[:, 0], self.knots[:, -1]
        if (X.min(axis=0) >= low).all() and (X.max(axis=0) <= high).all():
            return np.ones(X.shape)
        width = np.where(high > low, high - low, np.inf)  # a constant feature plays no part
        with np.errstate(over="ignore"):
            excess = np.clip(np.maximum(low - X, X - high) / width - FAR, 0, 1e4)
        return 1 / (1 + (excess / _HALF_TRUST) ** 2)

    def factor(self, term: int, features: np.ndarray) -> "Rulers":
        """One term's similarity on some features alone. A term is a product of such factors."""
        marks = np.ascontiguousarray(self.marks[term : term + 1, features])
        return Rulers(self.knots[features], marks, self.powers[term : term + 1], np.ones(1))


class Landmarks:
    """The rows that others are compared with (the inducing points), laid out for the kernels."""

    def __init__(self, rulers: Rulers, rows: np.ndarray) -> None:
        self._rulers, self._n_rows = rulers, len(rows)
        self._width = min(kernels.ENDS_PER_TILE, len(rows) + -len(rows) % 8)
        self._terms = list(map(self._laid_out, rulers.place(rows), rulers.powers))

    def _laid_out(self, places: np.ndarray, power: int) -> tuple[np.ndarray, tuple]:
        """Each feature's usual and only other position, and the positions cut into tiles."""
        middle = np.sort(places, axis=0)[len(places) // 2]
        # Skipping the usual place costs a second step for each other one, so it must be common.
        usual = np.where((places == middle).mean(axis=0) > 0.5, middle, np.nan)
        rest = np.where(places == usual, np.nan, places)
        other = np.fmin.reduce(rest)
        other[other != np.fmax.reduce(rest)] = np.nan
        padded = np.pad(places, ((0, -len(places) % self._width), (0, 0)))
        from_usual = (np.abs(np.nan_to_num(padded - usual)) ** power).sum(axis=1)
        tiles = aligned(padded.size, float).reshape(-1, len(usual), self._width)
        tiles[:] = padded.reshape(-1, self._width, len(usual)).swapaxes(1, 2)
        return np.array([usual, other]), (tiles, from_usual.reshape(-1, self._width))

    def similarities(self, X: np.ndarray) -> np.ndarray:
        """The similarity matrix, of shape (rows, landmarks). No row affects another's values."""
        found, rulers = np.zeros((len(X), self._n_rows)), self._rulers

        def fill(part: slice) -> None:
            placed, room = rulers.place(X[part]), aligned(self._width, float)
            _, n_rows, n_features = placed.shape
            steps = np.empty((n_rows * (2 * n_features + 3), 3))
            rows = np.empty(n_rows), np.empty(n_rows + 1, np.int64), steps
            for t, (common, ends) in enumerate(self._terms):
                kernels.list_steps(placed[t], common, rulers.powers[t], rows)
                kernels.add_term(ends, rows, rulers.powers[t], rulers.heights[t], room, found[part])

        list(threaded_map(fill, spans(len(X), _ROWS_PER_JOB)))
        return found
