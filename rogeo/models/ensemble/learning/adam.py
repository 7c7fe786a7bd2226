"""Learn the warpings, the amplitudes and the ridge by Adam steps on batches of rows."""

from dataclasses import dataclass, replace

import numpy as np

from rogeo.models.ensemble.learning.leave_one_out import LEAST_RIDGE, distances, left_out_gradient
from rogeo.models.ensemble.learning.parameters import Parameters
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.settings import (
    LARGEST_LOCAL_GROUP,
    LEARNING_RATE,
    MOMENTUM,
    NEIGHBOURHOODS,
    SCALE_MOMENTUM,
    Settings,
)
from rogeo.models.ensemble.warped_kernel import WarpedKernel
from rogeo.runtime.progress import progress

_GOLDEN = 0.618  # Its multiples spread evenly over [0, 1).


class Adam:
    """The Adam optimiser. A number whose gradient keeps its sign moves by about ``rate`` a step."""

    def __init__(self) -> None:
        self._mean = np.zeros(())
        self._square = np.zeros(())
        self._n_steps = 0

    def step(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        self._n_steps += 1
        self._mean = MOMENTUM * self._mean + (1 - MOMENTUM) * gradient
        self._square = SCALE_MOMENTUM * self._square + (1 - SCALE_MOMENTUM) * gradient**2
        scale = np.sqrt(self._square / (1 - SCALE_MOMENTUM**self._n_steps)) + 1e-3
        return -rate * self._mean / (1 - MOMENTUM**self._n_steps) / scale


@dataclass(frozen=True)
class Learnt:
    kernel: WarpedKernel
    ridge: float
    variance_ratio: float  # This is the variance of a group's random effect over the ridge.


def learn_kernel(
    rows: WeightedRows, extremes: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Learnt:
    """Learn the similarity and its ridge. ``extremes`` holds each feature's range."""
    parameters = Parameters(rows, extremes, settings)
    calibration = None
    optimisers = {name: Adam() for name in settings.learnt}
    largest_group = 1 if rows.groups is None else np.bincount(rows.groups).max()
    is_large = len(rows) > settings.large_rows and largest_group <= LARGEST_LOCAL_GROUP
    size = settings.large_batch_rows if is_large else settings.batch_rows
    n_steps = round(settings.steps * max(1, len(rows) / size) ** settings.step_growth)
    with progress("Learning the similarity", n_steps) as show:
        for step in range(1, n_steps + 1):
            kernel = parameters.kernel()
            ridge = parameters.ridge()
            group_variance = parameters.group_variance()
            if is_large and settings.local_batches:
                batch = _local_batch(rows, size, kernel, step * _GOLDEN % 1, rng)
            else:
                batch = rows.sample(size, rng) if len(rows) > size else rows
            found = left_out_gradient(kernel, ridge, batch, calibration, group_variance)
            of_batch = parameters.gradient(found, batch.X)
            calibration = found.calibration
            rate = LEARNING_RATE * min(1, 2 * (n_steps + 1 - step) / n_steps)
            for name, optimiser in optimisers.items():
                gradient = len(rows) / len(batch) * of_batch[name] + parameters.prior_gradient(name)
                parameters.logs[name] += optimiser.step(gradient, rate)
            show(step)
    kernel = parameters.kernel()
    ridge = parameters.ridge() + LEAST_RIDGE * kernel.amplitudes.sum()
    return Learnt(kernel, ridge, parameters.group_variance() / ridge)


def _local_batch(
    rows: WeightedRows, size: int, kernel: WarpedKernel, density: float, rng: np.random.Generator
) -> WeightedRows:
    """Draw a batch made of a few neighbourhoods in a random pool of rows.

    The pool is the size of one batch at ``density`` 0, and is all the rows at 1. A random batch of
    a large table is far sparser than the table, and would teach too long length scales.
    """
    pool = rows.sample(round(size * (len(rows) / size) ** density), rng)
    summed = kernel.warped_knots[kernel.powers == kernel.powers.min()].sum(axis=0, keepdims=True)
    gaps = distances(replace(kernel, warped_knots=summed).warp(pool.X)[0], 1, NEIGHBOURHOODS)
    ranks = gaps.argsort(axis=1, kind="stable").argsort(axis=1).min(axis=0)
    return pool[ranks.argsort(kind="stable")[:size]]
