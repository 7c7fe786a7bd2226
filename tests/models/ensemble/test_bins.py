import numpy as np
import pytest

from rogeo.models.ensemble.learning.parameters import N_BINS, knots_of, stretches_of


@pytest.mark.parametrize("n_values", [2, 3, 9, 500])
def test_stretches_bend_a_warping_without_lengthening_it(n_values):
    column = np.arange(float(n_values))
    knots = knots_of(column, 0, n_values - 1)
    (tents,), n_bins = stretches_of(knots[None]), min(n_values - 1, N_BINS)
    np.testing.assert_allclose(tents.sum(axis=0), 0, atol=1e-12)
    assert not tents[n_bins:].any()
    assert np.linalg.matrix_rank(tents, 1e-9) == min(n_bins, 8) - 1
