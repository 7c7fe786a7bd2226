"""Training rows with their costs, and stratified samples of them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WeightedRows:
    X: np.ndarray
    classes: np.ndarray
    costs: np.ndarray  # they sum to the number of equal rows that would say as much (Kish's)
    index: np.ndarray  # in the training data
    prior: np.ndarray  # each class's share of the cost of all the training rows
    groups: np.ndarray | None = None  # codes; None if the rows are independent

    @classmethod
    def of(
        cls, X: np.ndarray, classes: np.ndarray, costs: np.ndarray, groups: np.ndarray | None = None
    ) -> "WeightedRows":
        """Drop the rows that cost nothing, and scale the costs to the effective sample size."""
        prior = np.bincount(classes, costs) / costs.sum()
        index = np.flatnonzero(costs)
        kept = X if len(index) == len(X) else X[index]
        costs = costs[index] / costs.max()
        costs *= costs.sum() / np.square(costs).sum()
        return cls(kept, classes[index], costs, index, prior, _groups_of(groups, index))

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: slice | np.ndarray) -> "WeightedRows":
        X, classes, costs, index = (p[rows] for p in (self.X, self.classes, self.costs, self.index))
        return WeightedRows(X, classes, costs, index, self.prior, _groups_of(self.groups, rows))

    def indicators(self) -> np.ndarray:
        """The classes one-hot encoded, with shape (rows, classes)."""
        return np.eye(len(self.prior))[self.classes]

    def sample(self, size: int, rng: np.random.Generator) -> "WeightedRows":
        """Draw about ``size`` rows. A rare class keeps more of its rows, at a lower cost each."""
        sizes = np.bincount(self.classes)
        fair = np.maximum(np.ceil(sizes * size / len(self)), size // (4 * len(sizes)))
        kept = np.minimum(sizes, fair).astype(int)
        order = rng.permutation(len(self))
        by_class = order[np.argsort(self.classes[order], kind="stable")]
        place_in_class = np.arange(len(self)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        rows = self[rng.permutation(by_class[place_in_class < np.repeat(kept, sizes)])]
        rows.costs[:] *= (sizes / np.maximum(kept, 1) * len(rows) / len(self))[rows.classes]
        return rows


def _groups_of(groups: np.ndarray | None, rows: slice | np.ndarray) -> np.ndarray | None:
    """These rows' groups, or None if they are all one, which leaves no group to test on."""
    return None if groups is None or np.ptp(own := groups[rows]) == 0 else own
