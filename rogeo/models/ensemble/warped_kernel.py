"""The ensemble's kernel: ``sum_t a_t exp(-sum_f |g_tf(x_f) - g_tf(z_f)|^p_t)``.

Each ``g_tf`` is an input warping: an increasing, piecewise linear function of one feature. Its
slope is the inverse of the length scale at that value.
"""

from dataclasses import dataclass, replace

import numpy as np

from rogeo.models.ensemble.kernels import warped_kernel as compiled
from rogeo.runtime.alignment import aligned
from rogeo.runtime.lanes import WIDTH
from rogeo.runtime.threads import spans, threaded_map

_ROWS_PER_JOB, _ROWS_IN_CACHE = 256, 32


@dataclass(frozen=True)
class WarpedKernel:
    """The learnt similarity: a warping for each term and feature, and each term's amplitude."""

    knots: np.ndarray  # (features, knots), from the least training value to the greatest
    warped_knots: np.ndarray  # (terms, features, knots): each warping at each knot
    powers: np.ndarray  # (terms,): 1 or 2
    amplitudes: np.ndarray  # (terms,)

    def warp(self, X: np.ndarray) -> np.ndarray:
        """The warped values, called positions, with shape (terms, rows, features).

        A value beyond the training range counts as the nearest one inside it.
        """
        warped = np.empty((len(self.warped_knots), *X.shape))
        compiled.warp(self.knots, self.warped_knots, np.ascontiguousarray(X), warped)
        return warped

    def factor(self, term: int, features: np.ndarray) -> "WarpedKernel":
        """One term's similarity on some features alone. A term is a product of such factors."""
        warped_knots = np.ascontiguousarray(self.warped_knots[term : term + 1, features])
        return WarpedKernel(
            self.knots[features], warped_knots, self.powers[term : term + 1], np.ones(1)
        )


class InducingPoints:
    """The rows that others are compared with (the nodes' ends), laid out for the compiled loops."""

    def __init__(self, kernel: WarpedKernel, rows: np.ndarray) -> None:
        self._kernel = kernel = replace(
            kernel, warped_knots=kernel.warped_knots - kernel.warped_knots[:, :, :1]
        )
        self._n_rows = len(rows)
        positions = _in_whole_tiles(kernel.warp(rows).swapaxes(1, 2))
        positions = np.moveaxis(positions.reshape(*positions.shape[:2], -1, WIDTH), 2, 0)
        at = aligned(positions.size, float).reshape(positions.shape)
        at[:] = positions
        norms = np.where(kernel.powers[:, None] == 1, at.sum(axis=2), np.square(at).sum(axis=2))
        self._ends = at, np.ascontiguousarray(norms), kernel.powers, kernel.amplitudes

    def similarities(self, X: np.ndarray) -> np.ndarray:
        """The similarity matrix, of shape (rows, points). No row affects another's values."""
        found = np.empty((len(X), self._n_rows))

        def fill(part: slice) -> None:
            compiled.similarities(self._ends, self._warped(X[part]), np.empty(WIDTH), found[part])

        list(threaded_map(fill, spans(len(X), _ROWS_PER_JOB)))
        return found

    def weighted_sums(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``similarities(X) @ weights.T``, where again no row affects another's values."""
        found = np.empty((len(X), len(weights)))
        weights = _in_whole_tiles(weights)

        def fill(part: slice) -> None:
            room = aligned(_ROWS_IN_CACHE * weights.shape[1], float).reshape(_ROWS_IN_CACHE, -1)
            rows = self._warped(X[part])
            compiled.weighted_sums(self._ends, rows, np.empty(WIDTH), weights, room, found[part])

        list(threaded_map(fill, spans(len(X), _ROWS_PER_JOB)))
        return found

    def _warped(self, X: np.ndarray) -> compiled.SparseRows:
        kernel = self._kernel
        n_terms = len(self._kernel.powers)
        entries = np.empty(len(X) + 1, np.uint32), np.empty(X.size, np.uint32)
        rows = *entries, np.empty((n_terms, X.size)), np.empty((n_terms, len(X)))
        compiled.warp_sparsely(
            kernel.knots, kernel.warped_knots, kernel.powers, np.ascontiguousarray(X), rows
        )
        return rows


def _in_whole_tiles(values: np.ndarray) -> np.ndarray:
    """A C-contiguous copy, whose last axis is padded with zeros to a multiple of `WIDTH`."""
    *shape, size = values.shape
    padded = np.zeros((*shape, size + -size % WIDTH))
    padded[..., :size] = values
    return padded
