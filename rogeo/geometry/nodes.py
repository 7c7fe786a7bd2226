"""Nodes: the hyperplanes that bisect boundary pairs, and their outputs."""

from dataclasses import dataclass

import numpy as np

from rogeo.geometry import kernels
from rogeo.runtime.threads import spans, threaded_map

_NODES_PER_JOB = 2**10


def usable_nodes(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Drop the pairs of identical rows, which have no hyperplane."""
    return np.compress(kernels.squared_lengths(X, pairs) > 0, pairs, axis=0)


def sort_order(pairs: np.ndarray) -> np.ndarray:
    return np.argsort(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1], kind="stable")


@dataclass(frozen=True)
class Nodes:
    """Pairs together with the only training rows that they need."""

    ends: np.ndarray  # (n_ends, n_features): the rows that the pairs name
    end_rows: np.ndarray  # (n_ends,): their indices in the training data
    pairs: np.ndarray  # (n_nodes, 2): indices into `ends`

    @classmethod
    def of(cls, X: np.ndarray, pairs: np.ndarray) -> "Nodes":
        named = np.zeros(len(X), dtype=bool)
        named[pairs] = True
        position = np.cumsum(named, dtype=np.int32) - np.int32(1)
        return cls(X[named], np.flatnonzero(named), position[pairs])

    def __len__(self) -> int:
        return len(self.pairs)

    def sides(self, X: np.ndarray, nodes: slice) -> np.ndarray:
        """The outputs +1, 0 and -1 as float32, with shape (nodes, rows of X)."""
        pairs = self.pairs[nodes]
        columns = np.ascontiguousarray(X.T)
        out = np.empty((len(pairs), len(X)), dtype=np.float32)
        # Many nodes share few ends, and one job computes an end's distances once.
        size = _NODES_PER_JOB * (4 if len(self.pairs) > 2 * len(self.ends) else 1)
        parts = spans(len(pairs), size)
        for _ in threaded_map(lambda s: kernels.sides(self.ends, pairs[s], columns, out[s]), parts):
            pass
        return out
