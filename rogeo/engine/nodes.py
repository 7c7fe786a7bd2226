"""A model's nodes, each of which is the hyperplane that bisects a pair of rows.

The hyperplane passes through the pair's midpoint, with the normal ``xi - xj``. So a node needs no
numbers of its own: it is stored as the indices of its two rows, which are called its ends.
"""

from dataclasses import dataclass

import numpy as np

from rogeo.engine.kernels import rows as kernels


def squared_lengths(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The squared distance between the two rows of each pair."""
    lengths = np.empty(len(pairs))
    kernels.squared_lengths(X, np.ascontiguousarray(pairs, dtype=np.int32), lengths)
    return lengths


def usable_nodes(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The pairs that can be nodes. Our choice: drop identical rows, which have no hyperplane."""
    return np.compress(squared_lengths(X, pairs) > 0, pairs, axis=0)


def sort_order(pairs: np.ndarray) -> np.ndarray:
    """The order that sorts pairs by their first row, and then by their second."""
    return np.argsort(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1], kind="stable")


def number_rows(rows: np.ndarray, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Like ``np.unique(rows, return_inverse=True)`` for int32 row indices, but unsorted."""
    named, slots = np.empty(min(n_rows, rows.size), np.int32), np.empty(rows.shape, np.uint32)
    position = np.full(n_rows, -1, dtype=np.int32)
    return named[: kernels.number_rows(rows.ravel(), position, named, slots.ravel())], slots


@dataclass(frozen=True)
class Nodes:
    """A model's nodes: pairs of rows, with the only training rows that they name."""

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
