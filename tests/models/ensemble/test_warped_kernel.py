import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

from rogeo.models.ensemble.fit import pair_weights, spanning_pairs
from rogeo.models.ensemble.warped_kernel import InducingPoints
from tests.support import naive
from tests.support.samples import mixed_features, random_kernel


@pytest.mark.parametrize("n_ends", [1, 2, 9, 512, 700])
@pytest.mark.parametrize("n_features", [1, 4, 11])
def test_similarities_equal_the_definition(n_ends, n_features):
    rng = np.random.default_rng(n_ends + n_features)
    kernel, ends = random_kernel(n_features, rng), mixed_features(n_ends, n_features, rng)
    # Some of these rows lie beyond the kernel, and between an indicator's two values.
    X = np.vstack([mixed_features(140, n_features, rng), rng.normal(size=(20, n_features))])
    found = InducingPoints(kernel, ends).similarities(X)
    np.testing.assert_allclose(found, naive.similarities(kernel, X, ends), atol=1e-12)
    np.testing.assert_array_equal(
        InducingPoints(kernel, ends).similarities(X[131:132]), found[131:132]
    )


def test_a_distance_of_any_size_decays_as_exp_does():
    kernel = random_kernel(1, np.random.default_rng(0))
    kernel.warped_knots[:] *= 300
    X = np.linspace(0, 1, 5000)[:, None]
    found = InducingPoints(kernel, X[:1]).similarities(X)
    np.testing.assert_allclose(found, naive.similarities(kernel, X, X[:1]), atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_pairs_are_the_most_similar_tree_and_carry_any_weights(seed):
    rng = np.random.default_rng(seed)
    classes, points = rng.permutation(np.arange(30) % (2 + seed % 2)), rng.random((30, 1))
    lengths = np.abs(points - points.T) + rng.random()
    pairs = spanning_pairs(-lengths, classes)
    assert (classes[pairs[:, 0]] != classes[pairs[:, 1]]).all()
    shortest = minimum_spanning_tree(lengths * (classes != classes[:, None])).sum()
    assert lengths[tuple(pairs.T)].sum() == pytest.approx(shortest)
    wanted = rng.normal(size=(30, 2))
    wanted -= wanted.mean(axis=0)
    differences = np.eye(30)[pairs[:, 0]] - np.eye(30)[pairs[:, 1]]
    np.testing.assert_allclose(differences.T @ pair_weights(pairs, wanted), wanted, atol=1e-12)


@pytest.mark.parametrize("n_ends", [2, 64, 65, 700])
@pytest.mark.parametrize("n_outputs", [1, 5])
def test_weighted_sums_equal_the_definition_whatever_rows_come_too(n_ends, n_outputs):
    rng = np.random.default_rng(n_ends + n_outputs)
    kernel, ends = random_kernel(9, rng), mixed_features(n_ends, 9, rng)
    X, weights = mixed_features(300, 9, rng), rng.normal(size=(n_outputs, n_ends))
    X[7] = 0  # a row with no entry
    found = InducingPoints(kernel, ends).weighted_sums(X, weights)
    np.testing.assert_allclose(found, naive.similarities(kernel, X, ends) @ weights.T, atol=1e-10)
    for rows in (slice(7, 8), slice(299, 300), slice(31, 70)):
        own = InducingPoints(kernel, ends).weighted_sums(X[rows], weights)
        np.testing.assert_array_equal(own, found[rows])
