"""A fitted network as plain arrays, and its scores. Using one needs no scikit-learn."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rogeo.geometry.nodes import Nodes
from rogeo.geometry.rulers import Landmarks, Rulers
from rogeo.geometry.signs import Signs
from rogeo.geometry.similarity import Similarity
from rogeo.runtime.threads import spans, threaded_map

_ROWS_PER_BLOCK, _ROWS_IN_CACHE = 2**12, 2**7
_NODES_PER_BLOCK = 2**14


@dataclass(frozen=True)
class Scorer(ABC):
    """A row's scores are the same to the last bit, whatever other rows come with it."""

    nodes: Nodes
    weights: np.ndarray  # (n_nodes, n_outputs); two classes share one output
    intercept: np.ndarray  # (n_outputs,)
    lam: float

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Shape (n_rows,), positive for class 1, or (n_rows, n_classes)."""
        scores = np.empty((len(X), len(self.intercept)))
        for rows in spans(len(X), _ROWS_PER_BLOCK):
            scores[rows] = self._weighted_sums(X[rows]) + self.intercept
        return scores[:, 0] if len(self.intercept) == 1 else scores

    def classes(self, X: np.ndarray) -> np.ndarray:
        return self.classes_of(self.scores(X))

    def classes_of(self, scores: np.ndarray) -> np.ndarray:
        return (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)

    @abstractmethod
    def outputs(self, X: np.ndarray) -> np.ndarray:
        """The hidden layer of a few rows, with shape (n_rows, n_nodes)."""

    @abstractmethod
    def _weighted_sums(self, X: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class SignScorer(Scorer):
    """The paper's: each node outputs the side of its hyperplane."""

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return Signs.of(self.nodes, X).dense()

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(X), len(self.intercept)))
        for part in spans(len(self.nodes), _NODES_PER_BLOCK):
            sums += Signs.of(self.nodes, X, part).times(self._on_grid[part])
        return sums

    @cached_property
    def _on_grid(self) -> np.ndarray:
        """The weights as multiples of 2^-52 of their total size.

        Every signed sum of these is exact, so the order in which BLAS adds them cannot matter.
        """
        exponents = np.frexp(np.abs(self.weights).sum(axis=0))[1] - 52
        return np.ldexp(np.round(np.ldexp(self.weights, -exponents)), exponents)


@dataclass(frozen=True)
class ProbabilityScorer(Scorer):
    """Each node outputs a difference of two similarities, and the scores give probabilities."""

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.probabilities_of(self.scores(X))

    def probabilities_of(self, scores: np.ndarray) -> np.ndarray:
        """A softmax, which cannot change which class leads."""
        logits = self._slope() * for_each_class(scores)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def classes_of(self, scores: np.ndarray) -> np.ndarray:
        return self.probabilities_of(scores).argmax(axis=1)

    @abstractmethod
    def _slope(self) -> float: ...


@dataclass(frozen=True)
class RulerScorer(ProbabilityScorer):
    """The geometric ensemble's. Its scores are the log-odds, or logits that sum to zero.

    Far outside the training range the outputs fade to ones at which every score is 0.
    """

    rulers: Rulers

    def outputs(self, X: np.ndarray) -> np.ndarray:
        found, (first, second) = self.landmarks.similarities(X), self.nodes.pairs.T
        return self._faded(X, found[:, first] - found[:, second], self._idle_outputs)

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks(self.rulers, self.nodes.ends)

    @cached_property
    def end_weights(self) -> np.ndarray:
        """Shape (n_outputs, n_ends): what each end's similarity adds, through all its nodes."""
        sums = np.zeros((len(self.nodes.ends), len(self.intercept)))
        np.add.at(sums, self.nodes.pairs[:, 0], self.weights)
        np.subtract.at(sums, self.nodes.pairs[:, 1], self.weights)
        return np.ascontiguousarray(sums.T)

    @cached_property
    def idle_sums(self) -> np.ndarray:
        """The weighted sums of a row that is far from all the data: minus the intercept."""
        return self._idle_outputs @ self.weights

    @cached_property
    def _idle_outputs(self) -> np.ndarray:
        return np.linalg.lstsq(self.weights.T, -self.intercept, rcond=1e-9)[0]

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        def of_part(rows: slice) -> np.ndarray:
            return _times(self.landmarks.similarities(X[rows]), self.end_weights)

        sums = np.concatenate(list(threaded_map(of_part, spans(len(X), _ROWS_IN_CACHE))))
        return self._faded(X, sums, self.idle_sums)

    def _faded(self, X: np.ndarray, values: np.ndarray, idle: np.ndarray) -> np.ndarray:
        trust = self.rulers.trust(X).prod(axis=1)[:, None]
        return trust * values + (1 - trust) * idle

    def _slope(self) -> float:
        return 0.5 if len(self.intercept) == 1 else 1.0


@dataclass(frozen=True)
class SoftScorer(ProbabilityScorer):
    """The ensemble's in model files of versions 1 and 2."""

    similarity: Similarity
    slope: float

    def outputs(self, X: np.ndarray) -> np.ndarray:
        return self.similarity.outputs(self.nodes, X, self._placed_ends)

    def _weighted_sums(self, X: np.ndarray) -> np.ndarray:
        return _times(self.outputs(X), np.ascontiguousarray(self.weights.T))

    def _slope(self) -> float:
        return self.slope

    @cached_property
    def _placed_ends(self) -> np.ndarray:
        return self.similarity.place_ends(self.nodes)


def for_each_class(scores: np.ndarray) -> np.ndarray:
    is_single = scores.ndim == 1 or scores.shape[1] == 1
    return np.column_stack([-scores, scores]) if is_single else scores


def _times(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """``values @ weights.T``, but not by BLAS, whose rounding depends on a row's place."""
    return np.einsum("rn,cn->rc", values, weights)
