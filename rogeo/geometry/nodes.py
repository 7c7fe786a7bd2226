"""Nodes: the hyperplanes that bisect boundary pairs, and their outputs."""

from dataclasses import dataclass

import numpy as np

from rogeo.geometry import kernels
from rogeo.runtime.threads import spans, thread_count, threaded_map

_OUTPUTS_WORTH_THREADS = 2**20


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

    def sides(self, X: np.ndarray, nodes: slice, dtype: type) -> np.ndarray:
        """The outputs +1, 0 and -1, with shape (nodes, rows of X)."""
        pairs = self.pairs[nodes]
        out: np.ndarray = np.empty((len(pairs), len(X)), dtype=dtype)
        n_jobs = thread_count() if out.size > _OUTPUTS_WORTH_THREADS else 1

        def fill(rows: slice) -> None:
            kernels.sides(self.ends, pairs, X, rows.start, rows.stop, out)

        list(threaded_map(fill, spans(len(X), -(-len(X) // n_jobs))))
        return out


def add_row_products(block: np.ndarray, gram: np.ndarray) -> None:
    """Add ``block.T @ block`` to the lower triangle of ``gram``, for outputs of +1, 0 and -1."""
    bits = kernels.pack_sides(block)
    n_jobs = thread_count() if block.size > _OUTPUTS_WORTH_THREADS else 1
    list(threaded_map(lambda job: kernels.add_agreements(bits, job, n_jobs, gram), range(n_jobs)))
