"""The similarity that ensembles had in model files of versions 1 and 2, kept to score them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from rogeo.engine.prediction import SharedState
from rogeo.models.ensemble.scorer import ProbabilityScorer


class Space(IntEnum):
    PLAIN = 0  # each feature scaled to [0, 1]
    RANKED = 1  # the mean of that and the value's rank, which spreads out a skewed feature


@dataclass(frozen=True)
class Similarity:
    knots: np.ndarray  # (n_features, n_knots): quantiles, from the least value to the greatest
    ranks: np.ndarray  # the knots' ranks, from 0 to 1
    feature_weights: np.ndarray  # (n_features,)
    scales: np.ndarray  # (n_terms, 4): space, whether city-block, rate and height

    def scorer_of(self, classifier: Any) -> "SoftScorer":
        """The scorer of a `GeometricEnsembleClassifier` that holds this similarity."""
        shared: SharedState = classifier._shared_state()
        return SoftScorer(*shared, self, classifier.slope_)

    def place(self, X: np.ndarray) -> np.ndarray:
        """The rows' positions in both spaces, with shape (spaces, rows, features)."""
        low = self.knots[:, 0]
        span = np.ptp(self.knots, axis=1)
        placed = np.empty((len(Space), *X.shape))
        placed[Space.PLAIN] = np.clip((X - low) / np.where(span > 0, span, np.inf), -1e6, 1e6)
        for f, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            placed[Space.RANKED, :, f] = np.interp(X[:, f], knots, ranks)
        placed[Space.RANKED] = (placed[Space.RANKED] + placed[Space.PLAIN]) / 2
        placed *= self.feature_weights
        return placed

    def between(self, X: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The similarities, of shape (rows, ends). ``(1 + t / 16) ** -16`` is about exp(-t)."""
        from scipy.spatial.distance import cdist  # This is slow to import, and seldom needed.

        rows, ends, total = self.place(X), self.place(ends), np.zeros((len(X), len(ends)))
        for space, is_city_block, rate, height in self.scales:
            metric = "cityblock" if is_city_block else "sqeuclidean"
            distances = cdist(rows[int(space)], ends[int(space)], metric)
            total += height * (1 + rate * distances / 16) ** -16
        return total


@dataclass(frozen=True)
class SoftScorer(ProbabilityScorer):
    """The scorer of an ensemble from a model file of version 1 or 2."""

    similarity: Similarity
    slope: float

    def outputs(self, X: np.ndarray) -> np.ndarray:
        found = self.similarity.between(X, self.nodes.ends)
        first, second = self.nodes.pairs.T
        return np.ascontiguousarray(found[:, first] - found[:, second])

    def fitted_attributes(self) -> dict[str, Any]:
        return {"similarity_": self.similarity, "slope_": self.slope}

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        # This avoids BLAS, whose rounding depends on a row's place among the others.
        return np.einsum("rn,cn->rc", self.outputs(X), np.ascontiguousarray(self.weights.T))

    def _slope(self) -> float:
        return self.slope
