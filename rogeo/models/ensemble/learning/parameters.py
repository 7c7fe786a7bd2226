"""The similarity's learnt parameters, as logarithms of factors that start at 1."""

import numpy as np

from rogeo.models.ensemble.learning.bins import (
    N_BINS,
    N_STRETCHES,
    first_lengths,
    knots_of,
    stretches_of,
)
from rogeo.models.ensemble.learning.leave_one_out import Gradient, distances
from rogeo.models.ensemble.recipe import Recipe
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.rulers import Rulers

Logs = dict[str, np.ndarray]  # by what they scale


class Parameters:
    """A bin's distance is its starting one, times factors for its term, feature and stretches."""

    def __init__(self, rows: WeightedRows, extremes: np.ndarray, recipe: Recipe) -> None:
        self._recipe = recipe
        self._powers, wanted, self._heights = map(np.array, zip(*recipe.terms, strict=True))
        columns = rows.X.T
        self._knots = np.array(list(map(knots_of, columns, *extremes)))
        lengths = [
            first_lengths(*own, self._powers) for own in zip(columns, self._knots, strict=True)
        ]
        self._lengths, self._stretches = np.stack(lengths, axis=1), stretches_of(self._knots)
        n_terms = len(self._powers)
        shapes = {
            "term": (n_terms, 1, 1),
            "feature": (n_terms, len(columns), 1),
            "stretch": (len(columns), N_STRETCHES),  # which the terms share
            "height": (n_terms,),
            "ridge": (),
            "shared": (),
        }
        self.logs: Logs = {name: np.zeros(shape) for name, shape in shapes.items()}
        for t, places in enumerate(self.rulers().place(rows.X[: recipe.batch_rows])):
            if (found := distances(places, self._powers[t], 100).mean()) > 1e-6:
                self._lengths[t] *= (wanted[t] / found) ** (1 / self._powers[t])

    def lengths(self) -> np.ndarray:
        """The bins' lengths, with shape (terms, features, bins)."""
        bends = np.einsum("fs,fbs->fb", self.logs["stretch"], self._stretches)
        logs = self.logs["term"] + self.logs["feature"] + bends
        return self._lengths * np.exp(logs / self._powers[:, None, None])

    def rulers(self) -> Rulers:
        marks = np.cumsum(np.pad(self.lengths(), ((0, 0), (0, 0), (1, 0))), axis=2)
        return Rulers(self._knots, marks, self._powers, self._heights * np.exp(self.logs["height"]))

    def ridge(self) -> float:
        return self._recipe.ridge * float(np.exp(self.logs["ridge"]))

    def shared(self) -> float:
        return self._recipe.shared * float(np.exp(self.logs["shared"]))

    def pull(self, name: str) -> np.ndarray:
        """The gradient of the negative log prior of one kind of parameter."""
        logs, recipe = self.logs[name], self._recipe
        priors = {"feature": recipe.feature_prior, "stretch": recipe.stretch_prior}
        if name not in priors:
            return recipe.term_prior * logs
        # Student's t: it holds noise in check, yet lets a threshold stretch a ruler a hundredfold.
        return priors[name] * logs / (1 + recipe.tails * logs**2)

    def gradient(self, found: Gradient, X: np.ndarray) -> Logs:
        """Turn a gradient in the rows' positions into one in the parameters, by the chain rule.

        Lengthening a bin moves the rows above it, and in part the rows inside it.
        """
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
            "stretch": np.einsum("fb,fbs->fs", by_bin.sum(axis=0), self._stretches),
            "height": found.log_heights,
            "ridge": np.array(found.log_ridge),
            "shared": np.array(found.log_shared),
        }
