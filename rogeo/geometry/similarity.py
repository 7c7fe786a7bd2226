"""Soft nodes: how much more a row resembles one end of a pair than the other."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rogeo.geometry.kernels.soft import soft_sides
from rogeo.geometry.nodes import Nodes
from rogeo.runtime.threads import spans, thread_count, threaded_map

_KNOTS = 33
_OUTPUTS_WORTH_THREADS = 2**19


class Space(IntEnum):
    PLAIN = 0  # each feature scaled to [0, 1]
    RANKED = 1  # the mean of that and the value's rank, which spreads out a skewed feature


@dataclass(frozen=True)
class Similarity:
    knots: np.ndarray  # (n_features, n_knots): quantiles, from the least value to the greatest
    ranks: np.ndarray  # the knots' ranks, from 0 to 1
    feature_weights: np.ndarray  # (n_features,)
    scales: np.ndarray  # (n_terms, 4), as `soft_sides` takes them

    @classmethod
    def of(cls, X: np.ndarray) -> "Similarity":
        """The spaces of these rows, with equal feature weights and no terms yet."""
        ordered = np.sort(X.T, axis=1)
        knots = ordered[:, np.linspace(0, len(X) - 1, _KNOTS).round().astype(int)]
        ranks = np.array(
            [
                c.searchsorted(k, "left") + c.searchsorted(k, "right")
                for c, k in zip(ordered, knots, strict=True)
            ]
        )
        ranks = (ranks - ranks[:, :1]) / np.maximum(1, np.ptp(ranks, axis=1, keepdims=True))
        return cls(knots, ranks, np.ones(X.shape[1]), np.empty((0, 4)))

    def place(self, X: np.ndarray) -> np.ndarray:
        """The rows in both spaces, with shape (spaces, rows, features)."""
        low, span = self.knots[:, 0], np.ptp(self.knots, axis=1)
        placed = np.empty((len(Space), *X.shape))
        placed[Space.PLAIN] = np.clip((X - low) / np.where(span > 0, span, np.inf), -1e6, 1e6)
        for f, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            placed[Space.RANKED, :, f] = np.interp(X[:, f], knots, ranks)
        placed[Space.RANKED] = (placed[Space.RANKED] + placed[Space.PLAIN]) / 2
        placed *= self.feature_weights
        return placed

    def scale(
        self, nodes: Nodes, X: np.ndarray, space: Space, city_block: bool, sharpness: float
    ) -> np.ndarray:
        """A term of height 1 that falls to about ``exp(-sharpness)`` at the mean distance."""
        from scipy.spatial.distance import cdist  # slow to import, and only fitting needs it

        rows, ends = self.place(X[:256])[space], self.place(nodes.ends[:512])[space]
        typical = cdist(rows, ends, "cityblock" if city_block else "sqeuclidean").mean()
        return np.array([space, city_block, sharpness / max(typical, 1e-100), 1.0])

    def place_ends(self, nodes: Nodes) -> np.ndarray:
        """The nodes' rows in both spaces, with shape (spaces, features, ends)."""
        return np.ascontiguousarray(self.place(nodes.ends).transpose(0, 2, 1))

    def outputs(
        self,
        nodes: Nodes,
        X: np.ndarray,
        out: np.ndarray | None = None,
        placed_ends: np.ndarray | None = None,
    ) -> np.ndarray:
        """The nodes' outputs, in the first columns of an array of shape (rows, nodes)."""
        ends = self.place_ends(nodes) if placed_ends is None else placed_ends
        filled = np.empty((len(X), len(nodes))) if out is None else out
        n_jobs = thread_count() if filled.size > _OUTPUTS_WORTH_THREADS else 1

        def fill(rows: slice) -> None:
            room = np.empty((2, len(nodes.ends)))
            soft_sides(ends, nodes.pairs, self.place(X[rows]), self.scales, room, filled[rows])

        list(threaded_map(fill, spans(len(X), -(-len(X) // n_jobs))))
        return filled
