"""The loss that the similarity is learnt by: the leave-one-out log loss of kernel ridge.

A group is left out whole. It is computed in float32, which is precise enough for a noisy batch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from rogeo.models.ensemble.calibration import Calibration, calibrate
from rogeo.models.ensemble.groups import by_size
from rogeo.models.ensemble.kernels import city_block
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.settings import NOISE_WEIGHT_BOUNDS, USUAL_SLOPE
from rogeo.models.ensemble.warped_kernel import WarpedKernel

LEAST_RIDGE = 1e-4  # Times the sum of the amplitudes, this outweighs float32's rounding.
_NEGLIGIBLE = 20.0  # A greater distance would only bring slow, subnormal numbers.


@dataclass(frozen=True)
class Gradient:
    """The gradient of the loss, summed over the rows."""

    positions: np.ndarray  # (terms, rows, features)
    log_amplitudes: np.ndarray  # (terms,)
    log_ridge: float
    log_group_variance: float
    calibration: Calibration  # This is optimal for the scores, so it adds nothing to the gradient.


def distances(positions: np.ndarray, power: int, n_first: int | None = None) -> np.ndarray:
    """The distances from the first ``n_first`` rows of ``positions`` to all its rows."""
    first = positions[:n_first]
    if power == 1:
        found = np.zeros((len(first), len(positions)), dtype=np.float32)
        city_block.add_distances(np.ascontiguousarray(positions.T, dtype=np.float32), found)
        return found
    lengths = np.square(positions).sum(axis=1)
    found = (-2 * first) @ positions.T
    found += lengths
    found += lengths[:n_first, None]
    return found.astype(np.float32)


def left_out_gradient(
    kernel: WarpedKernel,
    ridge: float,
    rows: WeightedRows,
    start: Calibration | None,
    group_variance: float = 0,
) -> Gradient:
    """The gradient of the left-out log loss on one batch. docs/ensemble.md derives it.

    ``group_variance`` is added to the kernel between the rows of one group.
    """
    positions = kernel.warp(rows.X)
    powers = kernel.powers
    amplitudes = kernel.amplitudes
    terms = [_term(*term) for term in zip(positions, powers, amplitudes, strict=True)]
    noises = 1 / np.clip(rows.weights, *NOISE_WEIGHT_BOUNDS)
    blocks = _Rows() if rows.groups is None else _Groups(rows.groups, group_variance)
    inverse = _inverse([*terms, *blocks.terms], (ridge + LEAST_RIDGE * amplitudes.sum()) * noises)
    solve = blocks.solver(inverse)
    targets = rows.indicators() - rows.prior
    alpha = inverse @ targets.astype(np.float32)
    residuals = solve(alpha)
    scores = targets - residuals
    calibration = calibrate(scores, rows, USUAL_SLOPE, start)
    misses = softmax(calibration.logits(scores), axis=1) - rows.indicators()
    by_score = solve(calibration.slope * rows.weights[:, None] * misses).astype(np.float32)

    # This is twice the symmetric part of the gradient in the kernel matrix.
    by_entry = (inverse @ by_score) @ alpha.T
    by_entry = by_entry + by_entry.T
    by_entry -= blocks.times_products(inverse, by_score, residuals) @ inverse
    by_group_variance = sum(float((term * by_entry).sum()) for term in blocks.terms) / 2
    by_ridge = float(by_entry.diagonal() @ noises) / 2
    by_position = np.empty(positions.shape)
    by_amplitude = LEAST_RIDGE * amplitudes * by_ridge
    for t, pulls in enumerate(terms):
        pulls *= by_entry
        by_amplitude[t] += pulls.sum() / 2
        by_position[t] = -_distance_gradient(positions[t], powers[t], pulls)
    return Gradient(by_position, by_amplitude, ridge * by_ridge, by_group_variance, calibration)


class _Rows:
    """Operations on a matrix's diagonal, for leaving out single rows."""

    terms: tuple[np.ndarray, ...] = ()  # Single rows add no term to the kernel.

    def solver(self, matrix: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        return lambda values: values / matrix.diagonal()[:, None]

    def times_products(self, matrix: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """``matrix`` times the diagonal of ``a b' + b a'``."""
        return matrix * (2 * a * b).sum(axis=1)


class _Groups:
    """The same on the diagonal blocks, whose entries join two rows of one group."""

    def __init__(self, groups: np.ndarray, group_variance: float) -> None:
        self._groups = groups
        self._is_inside = groups[:, None] == groups
        self.terms = (np.float32(group_variance) * self._is_inside,)

    def solver(self, matrix: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        inverses = np.zeros_like(matrix)
        for rows in by_size(self._groups):
            entries = rows[:, :, None], rows[:, None, :]
            inverses[entries] = np.linalg.inv(matrix[entries].astype(float))
        return lambda values: inverses @ values.astype(np.float32)

    def times_products(self, matrix: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return matrix @ (np.hstack([a, b]) @ np.hstack([b, a]).T * self._is_inside)


def _term(positions: np.ndarray, power: int, amplitude: float) -> np.ndarray:
    exponents = distances(positions, power)
    np.minimum(exponents, _NEGLIGIBLE, out=exponents)
    np.subtract(np.float32(np.log(amplitude)), exponents, out=exponents)
    return np.exp(exponents, out=exponents)


def _inverse(terms: list[np.ndarray], ridges: np.ndarray) -> np.ndarray:
    """The inverse of the kernel matrix plus the ridges, with a free intercept projected out."""
    # Rounding can leave the matrix short of positive definite. A greater ridge mends that.
    for inflation in (1, 1e1, 1e2, 1e4):
        system = terms[0].copy()
        for term in terms[1:]:
            system += term
        system.flat[:: len(system) + 1] += inflation * ridges
        factor, has_failed = lapack.spotrf(system.T, lower=True, overwrite_a=True)
        if not has_failed:
            break
    else:
        raise np.linalg.LinAlgError("the kernel matrix of a batch could not be factorised")
    half = lapack.spotri(factor, lower=True, overwrite_c=True)[0]
    inverse = np.add(half, half.T, order="C")
    inverse.flat[:: len(inverse) + 1] /= 2
    sums = inverse.sum(axis=1)
    inverse -= np.outer(sums, sums / sums.sum())
    return inverse


def _distance_gradient(positions: np.ndarray, power: int, weights: np.ndarray) -> np.ndarray:
    """For each row i, the gradient of ``sum_j weights[i, j] distance(i, j)`` in row i."""
    centred = (positions - positions.mean(axis=0)).astype(np.float32)
    if power == 2:
        return 2 * (weights.sum(axis=1)[:, None] * centred - weights @ centred)
    sums = np.empty_like(centred)
    city_block.signed_sums(np.ascontiguousarray(centred.T), weights, sums)
    return sums
