"""Fit the output weights by squared loss and by log loss, and blend the two fits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, optimize
from scipy.special import log_softmax, softmax

from rogeo.models.ensemble.calibration import calibrate, tempering
from rogeo.models.ensemble.groups import Precision, deflated_weights
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.settings import (
    FEWEST_PASSES,
    FIRST_PASSES,
    LATER_PASSES,
    ROWS_IN_ALL_PASSES,
    SCORED_GROUPS,
    SCORED_ROWS,
    USUAL_SLOPE,
    Settings,
)
from rogeo.models.ensemble.warped_kernel import InducingPoints, WarpedKernel
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread, spans, thread_count, threaded_map

_ROWS_PER_BLOCK, _ROWS_PER_GRAM = 256, 4096
_JITTER = 1e-6

Design = Callable[[slice], np.ndarray]


class Basis:
    """The functions that a score is a weighted sum of: a constant, and similarities to the ends.

    Each is one end's similarity less the first end's. Any tree of pairs over the ends spans the
    same scores, and this one is the quickest to compute.
    """

    def __init__(self, kernel: WarpedKernel, ends: np.ndarray) -> None:
        self._inducing_points = InducingPoints(kernel, ends)
        self.between_ends = self._inducing_points.similarities(ends)
        # The penalty is the score's kernel norm, so two ends that are alike count as one.
        penalty = self.between_ends + _JITTER * kernel.amplitudes.sum() * np.eye(len(ends))
        penalty -= penalty[:, :1].copy()
        penalty -= penalty[:1].copy()
        self.penalty = penalty

    def design(self, X: np.ndarray) -> np.ndarray:
        """The design matrix: each basis function at each row."""
        found = self._inducing_points.similarities(X)
        found -= found[:, :1].copy()
        found[:, 0] = 1
        return found

    def factor(self, design: np.ndarray, precision: Precision, ridge: float) -> np.ndarray:
        """The lower Cholesky factor of ``design' precision design + ridge penalty``."""
        system = ridge * self.penalty
        curvatures = precision.diagonal
        system -= precision.group_part(design)
        counted = np.flatnonzero(curvatures)
        for part in spans(len(counted), _ROWS_PER_GRAM):
            block = design[counted[part]]
            block *= np.sqrt(curvatures[counted[part], None])
            system += block.T @ block
        system.flat[:: len(system) + 1] *= 1 + 1e-11  # This outweighs the rounding of the sums.
        return linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)


@dataclass(frozen=True)
class Fit:
    """Fitted weights and their leave-one-out scores, both as logits less the log of the prior."""

    weights: np.ndarray  # (basis, classes)
    left_out: np.ndarray  # (scored rows, classes)

    def calibrated(self, rows: WeightedRows, usual_slope: float) -> tuple["Fit", float]:
        """The fit with its calibration folded in, and the calibration's slope."""
        found = calibrate(self.left_out, rows[: len(self.left_out)], usual_slope)
        weights = found.slope * self.weights
        shifts = found.offsets - np.log(rows.prior)
        weights[0] += shifts
        return Fit(weights, found.slope * self.left_out + shifts), found.slope

    def mixed(self, other: "Fit", part: float) -> "Fit":
        return Fit(
            (1 - part) * self.weights + part * other.weights,
            (1 - part) * self.left_out + part * other.left_out,
        )


def n_scored(rows: WeightedRows) -> int:
    """How many leading rows get left-out scores. They are whole groups, if those lie together."""
    if rows.groups is None:
        return min(len(rows), SCORED_ROWS)
    ends = np.flatnonzero(np.diff(rows.groups, append=-1)) + 1
    n_groups = max(int(ends.searchsorted(SCORED_ROWS)) + 1, SCORED_GROUPS)
    return int(ends[:n_groups][-1])


def fit_weights(
    basis: Basis,
    rows: WeightedRows,
    everything: WeightedRows,
    settings: Settings,
    *,
    ridge: float,
    variance_ratio: float,
) -> np.ndarray:
    """The weights, of shape (basis, classes), for calibrated logits less the log of the prior."""
    design = basis.design(rows.X)
    precision = Precision(rows.weights, rows.groups, variance_ratio)
    factor = basis.factor(design, precision, ridge)
    squared, slope = squared_fit(design, factor, rows, precision)
    # The squared fit equals a logistic fit in which every row has this curvature.
    curvature = (1 - 1 / len(rows.prior)) / slope
    ridge *= curvature
    factor = np.sqrt(curvature) * factor
    own, all_own = (_deflated(some, variance_ratio) for some in (rows, everything))
    start = _descend(
        design.__getitem__, own, basis, ridge, factor, start=squared.weights, n_passes=FIRST_PASSES
    )
    logistic = logistic_fit(basis, design, own, all_own, ridge=ridge, start=start)
    fit = _blend(logistic, squared, np.array(settings.squared_parts), rows)
    tempered = tempering(fit.left_out, rows[: len(fit.left_out)])
    weights = tempered.slope * fit.weights
    weights[0] += tempered.offsets
    return weights


def _blend(logistic: Fit, squared: Fit, parts: np.ndarray, rows: WeightedRows) -> Fit:
    """The calibrated blend at the mean of the squared fit's ``parts``, weighted by likelihood."""
    scored = rows[: len(logistic.left_out)]

    def blended(part: float) -> Fit:
        return logistic.mixed(squared, part).calibrated(rows, 1.0)[0]

    def log_likelihood(part: float) -> float:
        logs = log_softmax(blended(part).left_out + np.log(rows.prior), axis=1)
        return scored.weights @ logs[np.arange(len(scored)), scored.classes]

    return blended(softmax(list(map(log_likelihood, parts))) @ parts)


def _deflated(rows: WeightedRows, variance_ratio: float) -> WeightedRows:
    if rows.groups is None:
        return rows
    return replace(rows, weights=deflated_weights(rows.groups, rows.weights, variance_ratio))


def squared_fit(
    design: np.ndarray, factor: np.ndarray, rows: WeightedRows, precision: Precision
) -> tuple[Fit, float]:
    """Kernel ridge regression on the one-hot classes: the calibrated fit, and its slope."""
    targets = rows.indicators() - rows.prior
    scored = slice(n_scored(rows))
    weights = linalg.cho_solve((factor, True), design.T @ precision.times(targets))
    scores = design @ weights
    shifts = precision.left_out_shifts(factor, design, precision.times(scores - targets)[scored])
    return Fit(weights, scores[scored] + shifts).calibrated(rows, USUAL_SLOPE)


def logistic_fit(
    basis: Basis,
    design: np.ndarray,
    rows: WeightedRows,
    everything: WeightedRows,
    *,
    ridge: float,
    start: np.ndarray,
) -> Fit:
    """Penalised logistic regression, first on the working ``rows`` and then on all rows.

    It minimises the log loss plus ``ridge / 2`` times the squared norm. One curvature for each row
    stands in for that row's Hessian, so one Cholesky factor preconditions every class.
    """
    log_prior = np.log(rows.prior)
    curvatures = _curvatures(softmax(design @ start + log_prior, axis=1))
    factor = basis.factor(design, Precision(rows.weights * curvatures, None), ridge)
    weights = _descend(
        design.__getitem__, rows, basis, ridge, factor, start=start, n_passes=LATER_PASSES
    )
    if len(rows) < len(everything):
        growth = len(everything) / len(rows)
        factor = basis.factor(design, Precision(growth * rows.weights * curvatures, None), ridge)
        weights = _descend_on_all(everything, basis, ridge, factor, weights)

    scored = rows[: n_scored(rows)]
    sample_weights = everything.weights[everything.index.searchsorted(scored.index)]
    scores = design[: len(scored)] @ weights
    misses = sample_weights[:, None] * (softmax(scores + log_prior, axis=1) - scored.indicators())
    precision = Precision(sample_weights * curvatures[: len(scored)], scored.groups)
    return Fit(weights, scores + precision.left_out_shifts(factor, design, misses, least=1e-3))


def _curvatures(probabilities: np.ndarray) -> np.ndarray:
    """One curvature for each row: its Hessian's trace, shared among the free logits."""
    doubt = np.maximum(1 - np.square(probabilities).sum(axis=1), 1e-9)
    doubt[doubt < 0.01 * doubt.mean()] = 0  # The factor can then skip these rows.
    return doubt / (probabilities.shape[1] - 1)


def _descend_on_all(
    rows: WeightedRows, basis: Basis, ridge: float, factor: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """`_descend` on rows whose design matrix is too large to keep, computing it in blocks."""
    n_passes = min(max(ROWS_IN_ALL_PASSES // len(rows), FEWEST_PASSES), FIRST_PASSES)
    n_done = 0
    with progress("Fitting the weights to all rows", n_passes * len(rows)) as show:

        def count(n_rows: int) -> None:
            nonlocal n_done
            n_done += n_rows
            show(n_done)

        def design(part: slice) -> np.ndarray:
            return basis.design(rows.X[part])

        return _descend(
            design, rows, basis, ridge, factor, start=start, n_passes=n_passes, count=count
        )


def _descend(
    design: Design,
    rows: WeightedRows,
    basis: Basis,
    ridge: float,
    factor: np.ndarray,
    *,
    start: np.ndarray,
    n_passes: int,
    count: Callable[[int], None] = lambda n_rows: None,
) -> np.ndarray:
    """Minimise the penalised log loss by L-BFGS, with ``factor`` as the preconditioner."""
    contrasts = linalg.helmert(len(rows.prior))  # Logits that sum to zero need one column fewer.
    log_prior, threads = np.log(rows.prior), thread_count()

    def solve(values: np.ndarray, trans: str) -> np.ndarray:
        return linalg.solve_triangular(factor, values, trans, lower=True, check_finite=False)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        def of_block(part: slice) -> tuple[float, np.ndarray, int]:
            block = design(part)
            own = rows[part]
            logs = log_softmax(block @ weights @ contrasts + log_prior, axis=1)
            truth = own.indicators()
            misses = own.weights[:, None] * (np.exp(logs) - truth) @ contrasts.T
            return -own.weights @ (truth * logs).sum(axis=1), misses.T @ block, len(own)

        gradient = ridge * (basis.penalty @ weights)
        loss = (weights * gradient).sum() / 2
        blocks = spans(len(rows), _ROWS_PER_BLOCK)
        for block_loss, block_gradient, n_rows in threaded_map(of_block, blocks, threads):
            loss, gradient = loss + block_loss, gradient + block_gradient.T
            count(n_rows)
        return loss, solve(gradient, "N")

    with one_thread():  # The threads go to the blocks, and not to BLAS.
        first = start @ contrasts.T
        at_first = objective(first)
        # SciPy's first step has length 1, so this unit makes it the Newton step.
        unit = float(np.linalg.norm(at_first[1])) or 1.0

        def moved(step: np.ndarray) -> np.ndarray:
            return first + unit * solve(step.reshape(first.shape), "T")

        def scaled(step: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(moved(step)) if step.any() else at_first
            return loss / unit**2, gradient.ravel() / unit

        options = {"maxfun": n_passes - 1, "ftol": 1e-6}
        found = optimize.minimize(
            scaled, np.zeros(first.size), jac=True, method="L-BFGS-B", options=options
        )
        return moved(found.x) @ contrasts
