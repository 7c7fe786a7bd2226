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

    Far outside the training range the outputs fade to ones that give ``prior_scores``: the scores
    of the class frequencies in training, or 0 in a model that did not store those.
    """

    kernel: WarpedKernel
    prior_scores: np.ndarray | None = None

    def outputs(self, X: np.ndarray) -> np.ndarray:
        found, (first, second) = self.inducing_points.similarities(X), self.nodes.pairs.T
        return self._faded(X, found[:, first] - found[:, second], self._idle_outputs)

    def fitted_attributes(self) -> dict[str, Any]:
        return {"similarity_": self.kernel, "_prior_scores": self.prior_scores}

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

    @cached_property
    def idle_sums(self) -> np.ndarray:
        """The weighted sums of a row that is far from all the data."""
        return self._idle_outputs @ self.weights

    @cached_property
    def _idle_outputs(self) -> np.ndarray:
        scores = 0 if self.prior_scores is None else self.prior_scores
        return np.linalg.lstsq(self.weights.T, scores - self.intercept, rcond=1e-9)[0]

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        return self._faded(
            X, self.inducing_points.weighted_sums(X, self.end_weights), self.idle_sums
        )

    def _faded(self, X: np.ndarray, values: np.ndarray, idle: np.ndarray) -> np.ndarray:
        trust = self.kernel.trust(X).prod(axis=1)[:, None]
        return trust * values + (1 - trust) * idle

    def _slope(self) -> float:
        return 0.5 if len(self.intercept) == 1 else 1.0
