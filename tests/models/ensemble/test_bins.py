import numpy as np
import pytest

from rogeo.models.ensemble.learning.bins import N_BINS, first_lengths, knots_of, stretches_of


@pytest.mark.parametrize("seed", range(3))
def test_a_weight_counts_as_repeats_of_its_row(seed):
    rng = np.random.default_rng(seed)
    column, weights = rng.lognormal(size=3000), rng.integers(1, 3, 3000)
    weights[column > 6] = 30  # a rare class, in the tail
    knots, repeated = knots_of(column, 1.0 * weights, 0, column.max()), column.repeat(weights)
    shares = np.histogram(repeated, knots)[0] / len(repeated)
    np.testing.assert_allclose(shares, 1 / N_BINS, atol=0.01)
    powers = np.array([1, 2])
    np.testing.assert_allclose(
        first_lengths(column, weights, knots, powers),
        first_lengths(repeated, np.ones(len(repeated)), knots, powers),
    )


@pytest.mark.parametrize("n_values", [2, 3, 9, 500])
def test_stretches_bend_a_ruler_without_lengthening_it(n_values):
    column = np.arange(float(n_values))
    knots = knots_of(column, np.ones(n_values), 0, n_values - 1)
    (tents,), n_bins = stretches_of(knots[None]), min(n_values - 1, N_BINS)
    np.testing.assert_allclose(tents.sum(axis=0), 0, atol=1e-12)
    assert not tents[n_bins:].any() and np.linalg.matrix_rank(tents, 1e-9) == min(n_bins, 8) - 1
