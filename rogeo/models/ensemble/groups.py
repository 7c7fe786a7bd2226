"""Rows that come in groups, such as one patient's visits, and are left out together.

The rows of a group share a random effect. ``variance_ratio`` is the variance of that effect over
the variance of one row's noise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from rogeo.models.ensemble.settings import DESIGN_EFFECT_ERRORS, LARGEST_GROUP_WEIGHT


def by_size(groups: np.ndarray) -> Iterator[np.ndarray]:
    """For each size of group, the positions of those groups' rows, with shape (groups, size)."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    for size in np.unique(sizes):
        yield order[starts[sizes == size, None] + np.arange(size)]


def deflated_weights(groups: np.ndarray, weights: np.ndarray, variance_ratio: float) -> np.ndarray:
    """Sample weights that are lower in a large group, which stands in for its random effect."""
    return (
        weights
        * (1 + variance_ratio * weights)
        / (1 + variance_ratio * np.bincount(groups, weights)[groups])
    )


class Precision:
    """The matrix W that weighs a fit's errors: the inverse of the noise's covariance.

    That covariance is ``diag(1 / weights) + variance_ratio Z Z'``, where Z marks each row's group.
    So W is ``diag(weights)``, less one outer product for each group.
    """

    def __init__(
        self, weights: np.ndarray, groups: np.ndarray | None, variance_ratio: float = 0
    ) -> None:
        self.diagonal, self._groups = weights, groups
        self._outer = None  # This has a row for each group.
        if groups is not None and variance_ratio:
            codes = np.unique(groups, return_inverse=True)[1]
            entries = weights / np.sqrt(1 / variance_ratio + np.bincount(codes, weights))[codes]
            self._outer = sparse.csc_array((entries, (codes, np.arange(len(weights)))))

    def times(self, values: np.ndarray) -> np.ndarray:
        found = self.diagonal[:, None] * values
        return found if self._outer is None else found - self._outer.T @ (self._outer @ values)

    def group_part(self, design: np.ndarray) -> np.ndarray | float:
        """By how much ``design' W design`` is less than ``design' diag(weights) design``."""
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
            kept = np.maximum(1 - self.diagonal[:n_rows] * variances, least)
            return (variances / kept)[:, None] * gradients
        shifts = np.empty(gradients.shape)
        outer = np.zeros(n_rows) if self._outer is None else self._outer.sum(axis=0)
        for rows in by_size(self._groups[:n_rows]):
            own, effect = solved[rows], outer[rows, None]
            weighed = self.diagonal[rows, None] * own - effect * (effect.mT @ own)
            if rows.shape[1] <= own.shape[2]:
                step = own.mT @ _solve_complement(weighed @ own.mT, gradients[rows], least)
            else:  # This is the same step, by a system that is no larger than the basis.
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
        sizes = np.bincount(groups)
        totals = np.bincount(classes)
        n_rows = len(groups)
        statistic = n_rows * ((counts.data**2 / sizes[counts.row] / totals[counts.col]).sum() - 1)
        n_groups, n_classes = (max(1, int(np.count_nonzero(own)) - 1) for own in (sizes, totals))
        own_size, freedom = sizes @ sizes / n_rows, n_groups * n_classes
        excess = statistic - freedom + np.sqrt(2 * freedom) * np.insert(DESIGN_EFFECT_ERRORS, 1, 0)
        correlations = excess / n_classes / max(1, n_rows - own_size - n_groups)
        return cls(*(1 + np.clip(correlations, 0, 1) * (own_size - 1)).tolist())


def capped_weights(groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sample weights that cap what one large group counts for."""
    totals = np.bincount(groups, weights)
    cap, median = totals.max(), np.median(totals[totals > 0])
    for _ in range(30):  # Lowering the largest lowers the sum too, so repeat until it settles.
        cap = max(median, np.minimum(totals, cap).sum() * LARGEST_GROUP_WEIGHT)
    return weights * (cap / np.maximum(totals, cap))[groups]
