"""Training rows with their sample weights, and stratified samples of them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WeightedRows:
    X: np.ndarray
    classes: np.ndarray
    weights: np.ndarray  # The sample weights sum to Kish's effective sample size.
    index: np.ndarray  # These are the rows' positions in the training data.
    prior: np.ndarray  # These are the weighted class frequencies of all the training rows.
    groups: np.ndarray | None = None  # These are codes, or None if the rows are independent.

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        classes: np.ndarray,
        weights: np.ndarray,
        groups: np.ndarray | None = None,
    ) -> "WeightedRows":
        """Drop the rows of weight 0, and scale the others to the effective sample size."""
        prior = np.bincount(classes, weights) / weights.sum()
        index = np.flatnonzero(weights)
        kept = X if len(index) == len(X) else X[index]
        weights = weights[index] / weights.max()
        weights *= weights.sum() / np.square(weights).sum()
        return cls(kept, classes[index], weights, index, prior, _groups_of(groups, index))

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: slice | np.ndarray) -> "WeightedRows":
        X, classes, weights, index = (
            p[rows] for p in (self.X, self.classes, self.weights, self.index)
        )
        return WeightedRows(X, classes, weights, index, self.prior, _groups_of(self.groups, rows))

    def indicators(self) -> np.ndarray:
        """The classes one-hot encoded, with shape (rows, classes)."""
        return np.eye(len(self.prior))[self.classes]

    def sample(self, size: int, rng: np.random.Generator) -> "WeightedRows":
        """Draw about ``size`` rows, with each class's part rounded up so that none is missing."""
        sizes = np.bincount(self.classes)
        kept = np.minimum(sizes, np.ceil(sizes * size / len(self))).astype(int)
        order = rng.permutation(len(self))
        by_class = order[np.argsort(self.classes[order], kind="stable")]
        place_in_class = np.arange(len(self)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        rows = self[rng.permutation(by_class[place_in_class < np.repeat(kept, sizes)])]
        # The weights make up for the rounding, so the classes keep their frequencies.
        rows.weights[:] *= (sizes / np.maximum(kept, 1) * len(rows) / len(self))[rows.classes]
        return rows


def _groups_of(groups: np.ndarray | None, rows: slice | np.ndarray) -> np.ndarray | None:
    """These rows' groups, or None if they are all one, which leaves no group to test on."""
    if groups is None:
        return None
    own = groups[rows]
    return None if np.ptp(own) == 0 else own
