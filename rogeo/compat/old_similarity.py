"""The similarity that ensembles had in model files of versions 1 and 2, kept to score them."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.compat.old_similarity_kernel import soft_sides
from rogeo.engine.nodes import Nodes
from rogeo.engine.prediction import SharedState
from rogeo.models.ensemble.scorer import ProbabilityScorer
from rogeo.runtime.threads import spans, thread_count, threaded_map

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

    def scorer_of(self, classifier: Any) -> "SoftScorer":
        """The scorer of a `GeometricEnsembleClassifier` that holds this similarity."""
        shared: SharedState = classifier._shared_state()
        return SoftScorer(*shared, self, classifier.slope_)

    def place(self, X: np.ndarray) -> np.ndarray:
        """The rows' positions in both spaces, with shape (spaces, rows, features)."""
        low, span = self.knots[:, 0], np.ptp(self.knots, axis=1)
        placed = np.empty((len(Space), *X.shape))
        placed[Space.PLAIN] = np.clip((X - low) / np.where(span > 0, span, np.inf), -1e6, 1e6)
        for f, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            placed[Space.RANKED, :, f] = np.interp(X[:, f], knots, ranks)
        placed[Space.RANKED] = (placed[Space.RANKED] + placed[Space.PLAIN]) / 2
        placed *= self.feature_weights
        return placed

    def place_ends(self, nodes: Nodes) -> np.ndarray:
        """The nodes' rows in both spaces, with shape (spaces, features, ends)."""
        return np.ascontiguousarray(self.place(nodes.ends).transpose(0, 2, 1))

    def outputs(self, nodes: Nodes, X: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The nodes' outputs, with shape (rows, nodes). ``ends`` is what `place_ends` gave."""
        filled = np.empty((len(X), len(nodes)))
        n_jobs = thread_count() if filled.size > _OUTPUTS_WORTH_THREADS else 1

        def fill(rows: slice) -> None:
            room = np.empty((2, len(nodes.ends)))
            soft_sides(ends, nodes.pairs, self.place(X[rows]), self.scales, room, filled[rows])

        list(threaded_map(fill, spans(len(X), -(-len(X) // n_jobs))))
        return filled


@dataclass(frozen=True)
class SoftScorer(ProbabilityScorer):
    """The scorer of an ensemble from a model file of version 1 or 2."""

    similarity: Similarity
    slope: float

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return self.similarity.outputs(self.nodes, X, self._placed_ends)

    def fitted_attributes(self) -> dict[str, Any]:
        return {"similarity_": self.similarity, "slope_": self.slope}

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        # Not by BLAS, whose rounding depends on a row's place.
        return np.einsum("rn,cn->rc", self.outputs(X), np.ascontiguousarray(self.weights.T))

    def _slope(self) -> float:
        return self.slope

    @cached_property
    def _placed_ends(self) -> np.ndarray:
        return self.similarity.place_ends(self.nodes)
