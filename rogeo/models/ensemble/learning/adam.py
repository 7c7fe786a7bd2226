"""Learn the rulers, the heights and the ridge by Adam steps on batches of rows."""

from dataclasses import dataclass, replace

import numpy as np

from rogeo.models.ensemble.groups import ranks_within
from rogeo.models.ensemble.learning.leave_one_out import LEAST_RIDGE, distances, left_out_gradient
from rogeo.models.ensemble.learning.parameters import Parameters
from rogeo.models.ensemble.recipe import Recipe
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.rulers import Rulers
from rogeo.runtime.progress import progress

_RATE = 0.25
_GROWTH_OF_STEPS = 0.46  # they grow with this power of the rows beyond one batch
_MOMENTUM, _SCALE_MOMENTUM = 0.8, 0.95  # short memories, for a few dozen steps
_NEIGHBOURHOODS = 4  # in a local batch
_LARGEST_LOCAL_GROUP = 50
_GOLDEN = 0.618  # its multiples spread evenly over [0, 1)


class Adam:
    """The Adam optimiser. A number whose gradient keeps its sign moves by about ``rate`` a step."""

    def __init__(self) -> None:
        self._mean, self._square, self._n_steps = np.zeros(()), np.zeros(()), 0

    def step(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        self._n_steps += 1
        self._mean = _MOMENTUM * self._mean + (1 - _MOMENTUM) * gradient
        self._square = _SCALE_MOMENTUM * self._square + (1 - _SCALE_MOMENTUM) * gradient**2
        scale = np.sqrt(self._square / (1 - _SCALE_MOMENTUM**self._n_steps)) + 1e-3
        return -rate * self._mean / (1 - _MOMENTUM**self._n_steps) / scale


@dataclass(frozen=True)
class Learnt:
    rulers: Rulers
    ridge: float
    sharing: float  # the variance of what a group's rows share, over the ridge


def learn_rulers(
    rows: WeightedRows, extremes: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> Learnt:
    """Learn the similarity and its ridge. ``extremes`` holds each feature's range."""
    parameters, calibration = Parameters(rows, extremes, recipe), None
    optimisers = {name: Adam() for name in recipe.learnt}
    largest_group = 1
    if rows.groups is not None:
        # A group is predicted from the others, so it must not crowd them out of a batch.
        n_others = len(rows) - (largest_group := int(np.bincount(rows.groups).max()))
        rows = rows[ranks_within(rows.groups) < max(n_others, recipe.batch_rows // 2)]
    # One large group would fill a neighbourhood, and leave nothing near to predict it from.
    is_large = len(rows) > recipe.large_rows and largest_group <= _LARGEST_LOCAL_GROUP
    size = recipe.large_batch_rows if is_large else recipe.batch_rows
    n_steps = round(recipe.steps * max(1, len(rows) / size) ** _GROWTH_OF_STEPS)
    with progress("Learning the similarity", n_steps) as show:
        for step in range(1, n_steps + 1):
            rulers, ridge, shared = parameters.rulers(), parameters.ridge(), parameters.shared()
            if is_large and recipe.local_batches:
                batch = _local_batch(rows, size, rulers, step * _GOLDEN % 1, rng)
            else:
                batch = rows.sample(size, rng) if len(rows) > size else rows
            found = left_out_gradient(rulers, ridge, batch, calibration, shared)
            of_batch, calibration = parameters.gradient(found, batch.X), found.calibration
            rate = _RATE * min(1, 2 * (n_steps + 1 - step) / n_steps)
            for name, optimiser in optimisers.items():
                gradient = len(rows) / len(batch) * of_batch[name] + parameters.pull(name)
                parameters.logs[name] += optimiser.step(gradient, rate)
            show(step)
    rulers = parameters.rulers()
    ridge = parameters.ridge() + LEAST_RIDGE * rulers.heights.sum()
    return Learnt(rulers, ridge, parameters.shared() / ridge)


def _local_batch(
    rows: WeightedRows, size: int, rulers: Rulers, density: float, rng: np.random.Generator
) -> WeightedRows:
    """Draw a batch made of a few neighbourhoods in a random pool of rows.

    The pool is the size of one batch at ``density`` 0, and is all the rows at 1. A random batch of
    a large table is far sparser than the table, and would teach coarse rulers.
    """
    pool = rows.sample(round(size * (len(rows) / size) ** density), rng)
    summed = rulers.marks[rulers.powers == rulers.powers.min()].sum(axis=0, keepdims=True)
    gaps = distances(replace(rulers, marks=summed).place(pool.X)[0], 1, _NEIGHBOURHOODS)
    ranks = gaps.argsort(axis=1, kind="stable").argsort(axis=1).min(axis=0)
    return pool[ranks.argsort(kind="stable")[:size]]
