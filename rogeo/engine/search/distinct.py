"""Merge the copies of a row, so that a search meets each row of a class once."""

from dataclasses import dataclass

import numpy as np

from rogeo.engine.kernels import rows as kernels


@dataclass(frozen=True)
class DistinctRows:
    """The distinct rows of each class, the class with the fewest rows first."""

    X: np.ndarray
    classes: np.ndarray
    members: np.ndarray  # The copies of distinct row r are members[starts[r] : starts[r + 1]].
    starts: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, classes: np.ndarray) -> "DistinctRows":
        # Copies are equally far from a point with irrational coordinates, and other rows seldom
        # are. Sorting by that distance also keeps near rows near in memory, so that a scan can skip
        # most tiles.
        viewpoint = X[0] + (np.abs(X[-1] - X[0]) + 1e-3) * np.sqrt(np.arange(X.shape[1]) + np.pi)
        kernels.remoteness(X, viewpoint, remoteness := np.empty(len(X)))
        rank = np.bincount(classes).argsort(kind="stable").argsort()
        members = remoteness.argsort()
        members = members[rank[classes[members]].argsort(kind="stable")]
        starts = np.empty(len(X) + 1, dtype=np.int64)
        starts = starts[: kernels.run_starts(X, classes, members, starts) + 1]
        first = members[starts[:-1]]
        return cls(X.take(first, axis=0), classes[first], members, starts)

    def class_ends(self) -> np.ndarray:
        """The index after the last row of each class, for all classes but the last."""
        return np.flatnonzero(self.classes[1:] != self.classes[:-1]) + 1

    def count_copies(self, pairs: np.ndarray) -> int:
        """How many pairs of original rows these pairs of distinct rows stand for."""
        return kernels.expand(pairs, self.members, self.starts, np.empty(0, dtype=np.int64))

    def expand(self, pairs: np.ndarray, total: int) -> np.ndarray:
        """List the ``total`` pairs of original rows that these pairs stand for, sorted."""
        kernels.expand(pairs, self.members, self.starts, packed := np.empty(total, dtype=np.int64))
        packed.sort()
        listed = np.empty((total, 2), dtype=np.int64)
        np.right_shift(packed, 32, out=listed[:, 0])
        np.bitwise_and(packed, 2**32 - 1, out=listed[:, 1])
        return listed
