"""The similarity's learnt parameters, as logarithms of factors that start at 1."""

import numpy as np

from rogeo.models.ensemble.learning.leave_one_out import Gradient, distances
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.settings import N_BINS, N_STRETCHES, TWO_VALUES_APART, Settings
from rogeo.models.ensemble.warped_kernel import WarpedKernel

Logs = dict[str, np.ndarray]  # The key names what the factors scale.


class Parameters:
    """A bin's distance is its starting one, times factors for its term, feature and stretches."""

    def __init__(self, rows: WeightedRows, extremes: np.ndarray, settings: Settings) -> None:
        self._settings = settings
        self._powers, wanted, self._amplitudes = map(np.array, zip(*settings.terms, strict=True))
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
            "stretch": (len(columns), N_STRETCHES),  # The terms have these in common.
            "amplitude": (n_terms,),
            "ridge": (),
            "group_variance": (),
        }
        self.logs: Logs = {name: np.zeros(shape) for name, shape in shapes.items()}
        for t, positions in enumerate(self.kernel().warp(rows.X[: settings.batch_rows])):
            found = distances(positions, self._powers[t], 100).mean()
            if found > 1e-6:
                self._lengths[t] *= (wanted[t] / found) ** (1 / self._powers[t])

    def lengths(self) -> np.ndarray:
        """The bins' lengths, with shape (terms, features, bins)."""
        bends = np.einsum("fs,fbs->fb", self.logs["stretch"], self._stretches)
        logs = self.logs["term"] + self.logs["feature"] + bends
        return self._lengths * np.exp(logs / self._powers[:, None, None])

    def kernel(self) -> WarpedKernel:
        warped_knots = np.cumsum(np.pad(self.lengths(), ((0, 0), (0, 0), (1, 0))), axis=2)
        return WarpedKernel(
            self._knots,
            warped_knots,
            self._powers,
            self._amplitudes * np.exp(self.logs["amplitude"]),
        )

    def ridge(self) -> float:
        return self._settings.ridge * float(np.exp(self.logs["ridge"]))

    def group_variance(self) -> float:
        return self._settings.group_variance * float(np.exp(self.logs["group_variance"]))

    def prior_gradient(self, name: str) -> np.ndarray:
        """The gradient of the negative log prior of one kind of parameter."""
        logs = self.logs[name]
        settings = self._settings
        priors = {"feature": settings.feature_prior, "stretch": settings.stretch_prior}
        if name not in priors:
            return settings.term_prior * logs
        return priors[name] * logs / (1 + settings.tails * logs**2)

    def gradient(self, found: Gradient, X: np.ndarray) -> Logs:
        """Turn a gradient in the rows' positions into one in the parameters, by the chain rule.

        Lengthening a bin moves the rows above it, and in part the rows inside it.
        """
        n_features = X.shape[1]
        counting = np.tile(np.arange(N_BINS + 1.0), (1, n_features, 1))
        positions = WarpedKernel(
            self._knots, counting, self._powers[:1], self._amplitudes[:1]
        ).warp(X)[0]
        bins = np.minimum(positions.astype(int), N_BINS - 1)
        slots = (bins + N_BINS * np.arange(n_features)).ravel()

        def sums_by_bin(values: np.ndarray) -> np.ndarray:
            sums = [np.bincount(slots, term.ravel(), n_features * N_BINS) for term in values]
            return np.reshape(sums, self._lengths.shape)

        inside = sums_by_bin(found.positions)
        above = inside.sum(axis=2, keepdims=True) - inside.cumsum(axis=2)
        by_length = above + sums_by_bin(found.positions * (positions - bins))
        by_bin = by_length * self.lengths() / self._powers[:, None, None]
        return {
            "term": by_bin.sum(axis=(1, 2), keepdims=True),
            "feature": by_bin.sum(axis=2, keepdims=True),
            "stretch": np.einsum("fb,fbs->fs", by_bin.sum(axis=0), self._stretches),
            "amplitude": found.log_amplitudes,
            "ridge": np.array(found.log_ridge),
            "group_variance": np.array(found.log_group_variance),
        }


def knots_of(column: np.ndarray, low: float, high: float) -> np.ndarray:
    """The edges of a feature's quantile bins. With few distinct values, the last edge repeats."""
    values, counts = np.unique(np.append(column, [low, high]), return_counts=True)
    if len(values) > N_BINS + 1:
        ranks = np.cumsum(counts) - counts / 2
        values = np.unique(values[ranks.searchsorted(np.linspace(ranks[0], ranks[-1], N_BINS + 1))])
    return np.pad(values, (0, N_BINS + 1 - len(values)), "edge")


def first_lengths(column: np.ndarray, knots: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """The bins' starting lengths, of shape (terms, bins).

    Each is the mean of an equal length, the bin's fraction of the rows, and its width in value.
    """
    is_bin = np.diff(knots) > 0
    if is_bin.sum() <= 1:
        return np.outer(TWO_VALUES_APART ** (1 / powers), is_bin)
    ordered = np.sort(column)
    ranks = (ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / 2
    low, middle, high = np.quantile(ordered, [0.1, 0.5, 0.9])
    width = knots[-1] - knots[0]
    values = np.arcsinh(
        (knots - middle) / (max(high - low, 1e-12 * width) if high > low else width)
    )
    lengths = (is_bin / is_bin.sum() + np.diff(ranks) / len(ordered) + np.diff(values)) / 3
    return np.tile(lengths, (len(powers), 1))


def stretches_of(knots: np.ndarray) -> np.ndarray:
    """How much each of some overlapping stretches lengthens each bin: (features, bins, stretches).

    A stretch is a tent over neighbouring bins, less its mean, so it bends a warping and leaves
    the length scale to the feature's factor.
    """
    is_bin = np.diff(knots)[:, :, None] > 0
    n_bins = np.maximum(is_bin.sum(axis=1, keepdims=True), 1)
    middles = (is_bin.cumsum(axis=1) - 0.5) / n_bins * (N_STRETCHES - 1)
    tents = np.maximum(0, 1 - np.abs(middles - np.arange(N_STRETCHES))) * is_bin
    return (tents - tents.sum(axis=1, keepdims=True) / n_bins) * is_bin
