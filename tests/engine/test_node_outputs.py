import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from rogeo.engine import node_outputs as module
from rogeo.engine.node_outputs import Signs
from rogeo.engine.nodes import Nodes
from tests.support import naive
from tests.support.samples import AWKWARD, awkward, noisy


def assert_acts_as(signs, A):
    rng = np.random.default_rng(0)
    np.testing.assert_array_equal(signs.dense(), A)
    np.testing.assert_array_equal(signs.transposed().dense(), A.T)
    np.testing.assert_array_equal(signs.products_with(3), A @ A[3])
    gram = np.zeros((len(A), len(A)))
    signs.add_row_products(gram)
    np.testing.assert_array_equal(np.tril(gram), np.tril(A @ A.T))
    votes = 1.5 * rng.integers(-1, 2, (A.shape[1], 3))
    np.testing.assert_array_equal(signs.tally(votes), A @ votes)
    np.testing.assert_array_equal(signs.times(votes), A @ votes)
    for n_outputs in (2, 5):
        values = rng.normal(size=(len(A), n_outputs))
        np.testing.assert_allclose(signs.transposed_times(values), A.T @ values, atol=1e-10)


@pytest.mark.parametrize("kind", AWKWARD)
def test_outputs_and_their_products_equal_the_definition(kind):
    for seed in range(6):
        X, y = awkward(kind, seed)
        pairs = np.array(naive.nodes(X, y))
        rows = np.vstack([X, (X + X[::-1]) / 2])  # midpoints fall on hyperplanes
        assert_acts_as(Signs.of(Nodes.of(X, pairs), rows), naive.outputs(X, pairs, rows))


@pytest.mark.parametrize("n_rows", [301, 3000], ids=["shared ends", "own ends"])
def test_across_tiles_and_threads_with_ties_in_only_some_words(monkeypatch, n_rows):
    monkeypatch.setattr(module, "_NODES_IN_CACHE", 50)
    monkeypatch.setattr(module, "_OUTPUTS_WORTH_THREADS", 0)
    monkeypatch.setattr(module, "_WORDS_IN_CACHE", 3)
    X, _ = noisy(n_rows, 5)
    pairs = np.random.default_rng(0).integers(0, n_rows // 2, (700, 2)) + np.array([0, n_rows // 2])
    rows = np.vstack([X[:301], X[pairs[[70, 400]]].mean(axis=1)])
    with threadpool_limits(2):
        signs = Signs.of(Nodes.of(X, pairs), rows, slice(5, 690))
        assert_acts_as(signs, naive.outputs(X, pairs[5:690], rows))
