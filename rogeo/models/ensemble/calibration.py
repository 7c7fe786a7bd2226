"""Calibration: a slope, and an offset for each class, that turn scores into logits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from rogeo.models.ensemble.groups import DesignEffect
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.settings import (
    EVEN_GROUPS,
    EVEN_ROWS,
    LEAST_CREDIT,
    LUCK,
    ROWS_PER_EXTRA_CLASS,
)

_MOST_STEPS, _SETTLED = 30, 1e-3  # These two stop Newton's method.


@dataclass(frozen=True)
class Calibration:
    slope: float
    offsets: np.ndarray  # (classes,)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * scores + self.offsets


def calibrate(
    scores: np.ndarray, rows: WeightedRows, usual_slope: float, start: Calibration | None = None
) -> Calibration:
    """Minimise the log loss of leave-one-out scores of shape (rows, classes), by Newton's method.

    Priors worth about one row pull toward ``usual_slope`` and the class frequencies. They keep the
    slope positive on noise, and finite where the classes separate.
    """
    truth = rows.indicators()
    weights = rows.weights[:, None]
    usual = np.append(usual_slope, np.log(rows.prior))

    def loss(found: np.ndarray) -> tuple[float, np.ndarray]:
        slope = found[0]
        shifts = found[1:] - usual[1:]
        if slope <= 0:
            return np.inf, truth
        logs = log_softmax(slope * scores + found[1:], axis=1)
        priors = slope / usual_slope - np.log(slope) + shifts @ shifts / 2
        return priors - (weights * truth * logs).sum(), np.exp(logs)

    found = usual if start is None else np.append(start.slope, start.offsets)
    least, p = loss(found)
    for _ in range(_MOST_STEPS):
        misses, weighted = weights * (p - truth), weights * p
        centred = scores - (p * scores).sum(axis=1, keepdims=True)
        gradient = np.append(
            (misses * scores).sum() + 1 / usual_slope - 1 / found[0],
            misses.sum(axis=0) + found[1:] - usual[1:],
        )
        hessian = np.empty((len(found), len(found)))
        hessian[0, 0] = (weighted * centred**2).sum() + found[0] ** -2
        hessian[0, 1:] = hessian[1:, 0] = (weighted * centred).sum(axis=0)
        hessian[1:, 1:] = np.diag(weighted.sum(axis=0) + 1) - weighted.T @ p
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < _SETTLED:
            break
        tried_loss, p = loss(found - step)
        while tried_loss > least:
            step /= 2
            tried_loss, p = loss(found - step)
        found = found - step
        least = tried_loss
    return Calibration(float(found[0]), found[1:])


def tempering(scores: np.ndarray, rows: WeightedRows) -> Calibration:
    """Shrink calibrated left-out ``scores`` toward the class frequencies, where they may be luck.

    They are logits less the log of the prior, as are the result's. The similarity was learnt from
    the same rows, so on a few dozen rows of noise such scores can look convincing.
    """
    log_prior = np.log(rows.prior)
    logs = log_softmax(scores + log_prior, axis=1) - log_prior
    gains = rows.weights * (rows.indicators() * logs).sum(axis=1)
    n_rows = rows.weights.sum()
    gain = gains.sum()
    typical = 1.0
    if rows.groups is not None:
        # One group's gains tend to come together, and a few groups may all be untypical.
        spread = gains - gains.mean()
        by_group = np.bincount(rows.groups, spread)
        clustering = max(1, by_group @ by_group / (spread @ spread or 1))
        n_rows, gain = n_rows / clustering, gain / clustering
        effect = DesignEffect.of(rows.groups, rows.classes).most
        typical = (len(rows) + EVEN_GROUPS) / (len(rows) + EVEN_GROUPS * effect)
    credit = max(LEAST_CREDIT, 1 - LUCK / n_rows / gain) if gain > 0 else LEAST_CREDIT
    doubt = (1 - credit) * EVEN_ROWS / (n_rows + EVEN_ROWS)
    kept = n_rows / (n_rows + ROWS_PER_EXTRA_CLASS * (len(log_prior) - 2))
    return Calibration(typical * credit * kept, (typical * (1 - doubt) - 1) * log_prior)
