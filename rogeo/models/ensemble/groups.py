"""Rows that come in groups, such as one patient's visits, and are left out together.

The rows of a group share a random effect. ``sharing`` is its variance over that of one row's noise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse


def by_size(groups: np.ndarray) -> Iterator[np.ndarray]:
    """For each size of group, the positions of those groups' rows, with shape (groups, size)."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    for size in np.unique(sizes):
        yield order[starts[sizes == size, None] + np.arange(size)]


def ranks_within(groups: np.ndarray) -> np.ndarray:
    """Each row's position among the rows of its group, from 0."""
    ranks = np.empty(len(groups), int)
    for rows in by_size(groups):
        ranks[rows] = np.arange(rows.shape[1])
    return ranks


def deflated_costs(groups: np.ndarray, costs: np.ndarray, sharing: float) -> np.ndarray:
    """Costs that are lower in a large group, which stands in for its random effect."""
    return costs * (1 + sharing * costs) / (1 + sharing * np.bincount(groups, costs)[groups])


class Precision:
    """The matrix W that weighs a fit's errors: the inverse of ``diag(1 / costs) + sharing Z Z'``.

    Z marks each row's group. So W is ``diag(costs)``, less one outer product for each group.
    """

    def __init__(self, costs: np.ndarray, groups: np.ndarray | None, sharing: float = 0) -> None:
        self.costs, self._groups = costs, groups
        self._outer = None  # a row for each group
        if groups is not None and sharing:
            codes = np.unique(groups, return_inverse=True)[1]
            entries = costs / np.sqrt(1 / sharing + np.bincount(codes, costs))[codes]
            self._outer = sparse.csc_array((entries, (codes, np.arange(len(costs)))))

    def times(self, values: np.ndarray) -> np.ndarray:
        found = self.costs[:, None] * values
        return found if self._outer is None else found - self._outer.T @ (self._outer @ values)

    def shared_part(self, design: np.ndarray) -> np.ndarray | float:
        """By how much ``design' W design`` is less than ``design' diag(costs) design``."""
        if self._outer is None:
            return 0.0
        sums = self._outer @ design
        return sums.T @ sums

    def left_out_shifts(
        self, factor: np.ndarray, design: np.ndarray, gradients: np.ndarray, least: float = 1e-9
    ) -> np.ndarray:
        """How the first rows' scores change when each one's group is left out of the fit.

        ``factor`` is the Cholesky factor of the fit's Hessian H, and ``gradients`` are those of the
        loss in those rows' scores. With ``G = design H^-1 design'`` on a group's rows, one Newton
        step shifts them by ``G (I - W G)^-1 gradients``, which is exact for the squared loss.
        ``least`` keeps the matrix that is inverted away from 0.
        """
        n_rows = len(gradients)
        solved = linalg.solve_triangular(
            factor, design[:n_rows].T, lower=True, check_finite=False
        ).T
        if self._groups is None:
            variances = np.einsum("ij,ij->i", solved, solved)
            kept = np.maximum(1 - self.costs[:n_rows] * variances, least)
            return (variances / kept)[:, None] * gradients
        shifts = np.empty(gradients.shape)
        outer = np.zeros(n_rows) if self._outer is None else self._outer.sum(axis=0)
        for rows in by_size(self._groups[:n_rows]):
            own, shared = solved[rows], outer[rows, None]
            weighed = self.costs[rows, None] * own - shared * (shared.mT @ own)
            if rows.shape[1] <= own.shape[2]:
                step = own.mT @ _solve_complement(weighed @ own.mT, gradients[rows], least)
            else:  # the same, by a system that is no larger than the basis
                step = _solve_complement(own.mT @ weighed, own.mT @ gradients[rows], least)
            shifts[rows] = own @ step
        return shifts


def _solve_complement(leverages: np.ndarray, values: np.ndarray, least: float) -> np.ndarray:
    return np.linalg.solve((1 + least) * np.eye(leverages.shape[-1]) - leverages, values)


class DesignEffect(NamedTuple):
    """How many grouped rows say as much about the classes as one independent row."""

    least: float
    likely: float
    most: float

    @classmethod
    def of(cls, groups: np.ndarray, classes: np.ndarray) -> "DesignEffect":
        """Estimate it from Pearson's statistic for the table of groups by classes."""
        counts = sparse.coo_array((np.ones(len(groups)), (groups, classes))).tocsr().tocoo()
        sizes, totals, n_rows = np.bincount(groups), np.bincount(classes), len(groups)
        statistic = n_rows * ((counts.data**2 / sizes[counts.row] / totals[counts.col]).sum() - 1)
        n_groups, n_classes = (max(1, int(np.count_nonzero(own)) - 1) for own in (sizes, totals))
        own_size, freedom = sizes @ sizes / n_rows, n_groups * n_classes
        excess = statistic - freedom + np.sqrt(2 * freedom) * np.array([-3, 0, 2])
        correlations = excess / n_classes / max(1, n_rows - own_size - n_groups)
        return cls(*(1 + np.clip(correlations, 0, 1) * (own_size - 1)).tolist())


def capped_costs(groups: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Costs by which no group outweighs both a tenth of all the rows and the median group."""
    totals = np.bincount(groups, costs)
    cap, median = totals.max(), np.median(totals[totals > 0])
    for _ in range(30):  # lowering the largest lowers the sum too
        cap = max(median, np.minimum(totals, cap).sum() / 10)
    return costs * (cap / np.maximum(totals, cap))[groups]
