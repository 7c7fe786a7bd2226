"""Cut each feature into bins, give each bin a first length, and group the bins in stretches."""

import numpy as np

from rogeo.models.ensemble.settings import N_BINS, N_STRETCHES, TWO_VALUES_APART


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
