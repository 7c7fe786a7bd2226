"""The geometric ensemble's similarity: ``sum_t h_t exp(-sum_f |g_tf(x_f) - g_tf(z_f)|^p_t)``.

Each ``g_tf`` is a ruler: an increasing, piecewise linear function that says how far apart two
values of one feature are.
"""

from dataclasses import dataclass, replace

import numpy as np

from rogeo.models.ensemble.kernels import rulers as kernels
from rogeo.runtime.alignment import aligned
from rogeo.runtime.lanes import WIDTH
from rogeo.runtime.threads import spans, threaded_map

FAR = 1.0  # past the training range by this many times its width, a value is far outside it
_HALF_TRUST = 2.0  # and by this many more, it halves the score
_ROWS_PER_JOB, _ROWS_IN_CACHE = 256, 32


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
        self._rulers = rulers = replace(rulers, marks=rulers.marks - rulers.marks[:, :, :1])
        self._n_rows = len(rows)
        places = _in_whole_tiles(rulers.place(rows).swapaxes(1, 2))
        places = np.moveaxis(places.reshape(*places.shape[:2], -1, WIDTH), 2, 0)
        at = aligned(places.size, float).reshape(places.shape)
        at[:] = places
        norms = np.where(rulers.powers[:, None] == 1, at.sum(axis=2), np.square(at).sum(axis=2))
        self._ends = at, np.ascontiguousarray(norms), rulers.powers, rulers.heights

    def similarities(self, X: np.ndarray) -> np.ndarray:
        """The similarity matrix, of shape (rows, landmarks). No row affects another's values."""
        found = np.empty((len(X), self._n_rows))

        def fill(part: slice) -> None:
            kernels.similarities(self._ends, self._placed(X[part]), np.empty(WIDTH), found[part])

        list(threaded_map(fill, spans(len(X), _ROWS_PER_JOB)))
        return found

    def weighted_sums(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``similarities(X) @ weights.T``, in which too no row affects another's values."""
        found, weights = np.empty((len(X), len(weights))), _in_whole_tiles(weights)

        def fill(part: slice) -> None:
            room = aligned(_ROWS_IN_CACHE * weights.shape[1], float).reshape(_ROWS_IN_CACHE, -1)
            rows = self._placed(X[part])
            kernels.weighted_sums(self._ends, rows, np.empty(WIDTH), weights, room, found[part])

        list(threaded_map(fill, spans(len(X), _ROWS_PER_JOB)))
        return found

    def _placed(self, X: np.ndarray) -> kernels.SparseRows:
        rulers, n_terms = self._rulers, len(self._rulers.powers)
        entries = np.empty(len(X) + 1, np.uint32), np.empty(X.size, np.uint32)
        rows = *entries, np.empty((n_terms, X.size)), np.empty((n_terms, len(X)))
        kernels.place_sparsely(
            rulers.knots, rulers.marks, rulers.powers, np.ascontiguousarray(X), rows
        )
        return rows


def _in_whole_tiles(values: np.ndarray) -> np.ndarray:
    """A C-contiguous copy, whose last axis is padded with zeros to a multiple of `WIDTH`."""
    *shape, size = values.shape
    padded = np.zeros((*shape, size + -size % WIDTH))
    padded[..., :size] = values
    return padded
