"""Learn the rulers, the heights and the ridge by Adam steps on batches of rows."""

from dataclasses import replace

import numpy as np

from rogeo.geometry.rulers import Rulers
from rogeo.models.geometric.bins import N_BINS, first_lengths, knots_of
from rogeo.models.geometric.left_out import LEAST_RIDGE, Gradient, distances, left_out_gradient
from rogeo.models.geometric.recipe import Recipe
from rogeo.models.geometric.rows import Rows
from rogeo.runtime.progress import progress

_RATE = 0.25
_GROWTH_OF_STEPS = 0.4  # they grow with this power of the rows beyond one batch
_MOMENTUM, _SCALE_MOMENTUM = 0.8, 0.95  # short memories, for a few dozen steps
_NEIGHBOURHOODS = 4  # in a local batch
_BATCHES_WORTH_LOCAL = 4
_GOLDEN = 0.618  # its multiples spread evenly over [0, 1)

Logs = dict[str, np.ndarray]  # by what they scale: the logarithms of factors that start at 1


class Parameters:
    """A bin's distance is its first one times a factor for its term, its feature and itself."""

    def __init__(self, rows: Rows, extremes: np.ndarray, recipe: Recipe) -> None:
        self._recipe = recipe
        self._powers, wanted, self._heights = map(np.array, zip(*recipe.terms, strict=True))
        columns = rows.X.T
        self._knots = np.array(list(map(knots_of, columns, *extremes)))
        edges = zip(columns, self._knots, strict=True)
        self._lengths = np.stack([first_lengths(*pair, self._powers) for pair in edges], axis=1)
        n_terms = len(self._powers)
        shapes = {
            "term": (n_terms, 1, 1),
            "feature": (n_terms, len(columns), 1),
            "bin": self._lengths.shape,
            "height": (n_terms,),
            "ridge": (),
        }
        self.logs: Logs = {name: np.zeros(shape) for name, shape in shapes.items()}
        for t, places in enumerate(self.rulers().place(rows.X[: recipe.batch_rows])):
            if (found := distances(places, self._powers[t], 100).mean()) > 1e-6:
                self._lengths[t] *= (wanted[t] / found) ** (1 / self._powers[t])

    def lengths(self) -> np.ndarray:
        """Shape (terms, features, bins)."""
        logs = self.logs["term"] + self.logs["feature"] + self.logs["bin"]
        return self._lengths * np.exp(logs / self._powers[:, None, None])

    def rulers(self) -> Rulers:
        marks = np.cumsum(np.pad(self.lengths(), ((0, 0), (0, 0), (1, 0))), axis=2)
        return Rulers(self._knots, marks, self._powers, self._heights * np.exp(self.logs["height"]))

    def ridge(self) -> float:
        return self._recipe.ridge * float(np.exp(self.logs["ridge"]))

    def gradient(self, found: Gradient, X: np.ndarray) -> Logs:
        """The same gradient, in the logarithms. A bin moves the rows above it, and those in it."""
        n_features = X.shape[1]
        counting = np.tile(np.arange(N_BINS + 1.0), (1, n_features, 1))
        positions = Rulers(self._knots, counting, self._powers[:1], self._heights[:1]).place(X)[0]
        bins = np.minimum(positions.astype(int), N_BINS - 1)
        slots = (bins + N_BINS * np.arange(n_features)).ravel()

        def sums_by_bin(values: np.ndarray) -> np.ndarray:
            sums = [np.bincount(slots, term.ravel(), n_features * N_BINS) for term in values]
            return np.reshape(sums, self._lengths.shape)

        inside = sums_by_bin(found.places)
        above = inside.sum(axis=2, keepdims=True) - inside.cumsum(axis=2)
        by_length = above + sums_by_bin(found.places * (positions - bins))
        by_bin = by_length * self.lengths() / self._powers[:, None, None]
        return {
            "term": by_bin.sum(axis=(1, 2), keepdims=True),
            "feature": by_bin.sum(axis=2, keepdims=True),
            "bin": by_bin,
            "height": found.log_heights,
            "ridge": np.array(found.log_ridge),
        }


def learn_rulers(
    rows: Rows, extremes: np.ndarray, recipe: Recipe, rng: np.random.Generator
) -> tuple[Rulers, float]:
    """The similarity, and the ridge that suits it. ``extremes`` are the features' least and most."""
    parameters, calibration = Parameters(rows, extremes, recipe), None
    priors = {"feature": recipe.feature_prior, "bin": recipe.bin_prior}
    means, squares = (dict.fromkeys(parameters.logs, np.zeros(())) for _ in range(2))
    n_steps = round(recipe.steps * max(1, len(rows) / recipe.batch_rows) ** _GROWTH_OF_STEPS)
    with progress("Learning the similarity", n_steps) as show:
        for step in range(1, n_steps + 1):
            rulers = parameters.rulers()
            batch = _batch(rows, rulers, step, recipe, rng)
            places, ridge = rulers.place(batch.X), parameters.ridge()
            found = left_out_gradient(
                places, rulers.powers, rulers.heights, ridge, batch, calibration
            )
            calibration = found.calibration
            rate = _RATE * min(1, 2 * (n_steps + 1 - step) / n_steps)
            for name, of_batch in parameters.gradient(found, batch.X).items():
                if np.isinf(prior := priors.get(name, recipe.term_prior)):
                    continue
                gradient = len(rows) / len(batch) * of_batch + prior * parameters.logs[name]
                means[name] = _MOMENTUM * means[name] + (1 - _MOMENTUM) * gradient
                squares[name] = (
                    _SCALE_MOMENTUM * squares[name] + (1 - _SCALE_MOMENTUM) * gradient**2
                )
                scale = np.sqrt(squares[name] / (1 - _SCALE_MOMENTUM**step)) + 1e-3
                parameters.logs[name] -= rate * means[name] / (1 - _MOMENTUM**step) / scale
            show(step)
    rulers = parameters.rulers()
    return rulers, parameters.ridge() + LEAST_RIDGE * rulers.heights.sum()


def _batch(rows: Rows, rulers: Rulers, step: int, recipe: Recipe, rng: np.random.Generator) -> Rows:
    """A random batch of a large table is sparser than the table, and would teach coarse rulers.

    So a batch is a few neighbourhoods of a pool, whose size varies from one batch to all the rows.
    """
    size = recipe.batch_rows
    if len(rows) <= size:
        return rows
    if not recipe.local_batches or len(rows) <= _BATCHES_WORTH_LOCAL * size:
        return rows.sample(size, rng)
    pool = rows.sample(round(size * (len(rows) / size) ** (step * _GOLDEN % 1)), rng)
    together = replace(rulers, marks=rulers.marks[:2].sum(axis=0, keepdims=True))
    gaps = distances(together.place(pool.X)[0], 1, _NEIGHBOURHOODS)
    ranks = gaps.argsort(axis=1, kind="stable").argsort(axis=1).min(axis=0)
    return pool[ranks.argsort(kind="stable")[:size]]
