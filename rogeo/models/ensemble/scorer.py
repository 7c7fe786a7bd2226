"""A fitted geometric ensemble as plain arrays, which scores rows without scikit-learn."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.engine.prediction import Scorer, for_each_class
from rogeo.models.ensemble.warped_kernel import InducingPoints, WarpedKernel
from rogeo.runtime.pickling import WithoutCaches


@dataclass(frozen=True)
class ProbabilityScorer(Scorer):
    """A network whose nodes output a difference of two similarities, and that has probabilities."""

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.probabilities_of(self.scores(X))

    def probabilities_of(self, scores: np.ndarray) -> np.ndarray:
        """The softmax of the scores, in which the class with the greatest score still leads."""
        logits = self._slope() * for_each_class(scores)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def classes_of(self, scores: np.ndarray) -> np.ndarray:
        return self.probabilities_of(scores).argmax(axis=1)

    @abstractmethod
    def _slope(self) -> float: ...


@dataclass(frozen=True)
class KernelScorer(ProbabilityScorer, WithoutCaches):
    """The geometric ensemble's scorer. Its scores are the log-odds, or logits that sum to zero.

    A value beyond the training range counts as the end of that range, as in a tree.
    """

    kernel: WarpedKernel

    def outputs(self, X: np.ndarray) -> np.ndarray:
        found = self.inducing_points.similarities(X)
        first, second = self.nodes.pairs.T
        return found[:, first] - found[:, second]

    def fitted_attributes(self) -> dict[str, Any]:
        return {"similarity_": self.kernel}

    @cached_property
    def inducing_points(self) -> InducingPoints:
        return InducingPoints(self.kernel, self.nodes.ends)

    @cached_property
    def end_weights(self) -> np.ndarray:
        """The weight of each end's similarity, summed over its nodes: shape (n_outputs, n_ends)."""
        sums = np.zeros((len(self.nodes.ends), len(self.intercept)))
        np.add.at(sums, self.nodes.pairs[:, 0], self.weights)
        np.subtract.at(sums, self.nodes.pairs[:, 1], self.weights)
        return np.ascontiguousarray(sums.T)

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        return self.inducing_points.weighted_sums(X, self.end_weights)

    def _slope(self) -> float:
        return 0.5 if len(self.intercept) == 1 else 1.0
