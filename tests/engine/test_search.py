import tracemalloc

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

import rogeo
from rogeo.engine.search import listing, scan
from tests.support import naive
from tests.support.samples import AWKWARD, awkward, noisy

GRID = np.array([[x, y] for x in range(5) for y in range(5)])


@pytest.mark.parametrize("kind", AWKWARD)
def test_equals_the_definition(kind):
    for seed in range(12):
        X, y = awkward(kind, seed, n_classes=2 + seed % 3)
        assert rogeo.boundary_pairs(X, y).tolist() == naive.pairs(X, y)


@pytest.mark.parametrize("threads", [1, 2])
def test_equals_the_definition_across_tiles_batches_and_threads(monkeypatch, threads):
    monkeypatch.setattr(scan, "_PAIRS_PER_SCREEN", 3000)
    monkeypatch.setattr(scan, "_PAIRS_PER_VERIFICATION", 200)
    monkeypatch.setattr(listing, "_ROWS_WORTH_THREADS", 1)
    X, _ = noisy(620, 3)
    X, y = X.round(1), (np.arange(620) % 7 == 0).astype(int)
    with threadpool_limits(threads):
        assert rogeo.boundary_pairs(X, y).tolist() == naive.pairs(X, y)


@pytest.mark.parametrize(("depth", "n_pairs"), [(0.9e-9, 2), (1.1e-9, 1)])
def test_the_tolerance_is_one_in_a_billion(depth, n_pairs):
    X = [[0, 0], [1, 0], [0.5, np.sqrt(0.25 - depth)]]
    assert len(rogeo.boundary_pairs(X, [1, -1, 1])) == n_pairs


@pytest.mark.parametrize(
    ("X", "y", "count"),
    [
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, -1, -1], 4),
        (GRID, GRID[:, 0] % 2, 52),
        ([[0, 0]] * 3 + [[1, 0]] * 3, [1, 1, 1, -1, -1, -1], 9),
    ],
)
def test_ties_and_copies_do_not_block(X, y, count):
    assert len(rogeo.boundary_pairs(X, y)) == count


def test_identical_rows_are_a_pair_but_no_node():
    X, y = [[0], [0], [1]], [1, -1, -1]
    assert rogeo.boundary_pairs(X, y).tolist() == [[0, 1], [0, 2]]
    assert rogeo.OGEClassifier().fit(X, y).pairs_.tolist() == [[0, 2]]


@pytest.mark.parametrize(
    "change",
    [lambda X: X + 1e8, lambda X: X * 1e-6, np.uint8, np.float32, pd.DataFrame, np.asfortranarray],
)
def test_the_form_of_the_values_changes_nothing(change):
    rng = np.random.default_rng(0)
    X, y = 50 * rng.integers(0, 6, (90, 3)), rng.integers(0, 2, 90)
    assert rogeo.boundary_pairs(change(X), y).tolist() == naive.pairs(X, y)


def test_the_order_of_the_rows_changes_nothing():
    data = rogeo.load_dataset("hab")
    order = np.random.default_rng(0).permutation(len(data.X))
    shuffled = order[rogeo.boundary_pairs(data.X[order], data.y[order])]
    assert sorted(shuffled.tolist()) == rogeo.boundary_pairs(data.X, data.y).tolist()


def test_memory_is_far_below_a_distance_matrix():
    X, y = noisy(12_000, 3)
    rogeo.boundary_pairs(X[:50], y[:50])
    tracemalloc.start()
    with threadpool_limits(2):
        rogeo.boundary_pairs(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[0], [1]], [1, 1], "one class"),
        ([[0], [np.nan]], [0, 1], "NaN"),
        ([[0], [np.inf]], [0, 1], "infinity"),
        ([[0], [1]], [0, np.nan], "NaN"),
        ([[0], [1e200]], [0, 1], "scale"),
        ([[0], [1]], [0, 1, 1], "shape"),
    ],
)
def test_bad_input_is_named(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        rogeo.boundary_pairs(X, y)


@pytest.mark.parametrize("scale", [1e-140, 1e-160, 1e-170, 1e-320])
def test_tiny_values_give_the_same_pairs_or_are_refused(scale):
    X, y = np.random.default_rng(0).random((60, 3)), np.arange(60) % 2
    beside_a_constant = np.column_stack([scale * X, np.ones(60)])
    for tiny in (scale * X, beside_a_constant):
        if scale > 1e-150:
            np.testing.assert_array_equal(rogeo.boundary_pairs(tiny, y), rogeo.boundary_pairs(X, y))
        else:
            for call in (rogeo.boundary_pairs, rogeo.OGEClassifier().fit):
                with pytest.raises(rogeo.RogeoError, match="below 1e-150"):
                    call(tiny, y)
    one_tiny_column = np.column_stack([X, 1e-170 * X[:, 0]])
    np.testing.assert_array_equal(
        rogeo.boundary_pairs(one_tiny_column, y), rogeo.boundary_pairs(X, y)
    )
