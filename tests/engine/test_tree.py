import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import rogeo
from rogeo.engine import sampling
from rogeo.engine.search import listing, scan, tree
from rogeo.engine.search.distinct import DistinctRows
from rogeo.engine.search.listing import list_pairs
from tests.support import naive
from tests.support.samples import AWKWARD, awkward, noisy


@pytest.fixture
def always_by_tree(monkeypatch):
    monkeypatch.setattr(listing, "_is_tree_worth_trying", lambda *_: True)
    monkeypatch.setattr(listing, "_VISIT_COST", 1e-9)
    monkeypatch.delattr(listing, "scan_pairs")


def circle(n, centre=False):
    turns = 2 * np.pi * np.arange(n) / n
    return np.vstack([np.column_stack([np.cos(turns), np.sin(turns)]), np.zeros((int(centre), 2))])


def grid(*sides):
    return np.indices(sides).reshape(len(sides), -1).T / 3


def sphere(n):
    directions = np.random.default_rng(0).normal(size=(n // 2, 3))
    return (
        np.vstack([directions, -directions])
        / np.tile(np.linalg.norm(directions, axis=1), 2)[:, None]
    )


TIED = {
    "circle": circle(300),
    "circle and centre": circle(300, centre=True),
    "rings": np.vstack([circle(100), 2 * circle(100), 2 * circle(100)]),
    "sphere": sphere(200),
    "line": np.arange(200)[:, None] * [0.1, 0.7, 0.3],
    "square grid": grid(17, 17),
    "cube grid": grid(7, 6, 6) + 1e6,
    "grid of four dimensions": grid(4, 4, 4, 4),
    "almost a grid": grid(16, 16) + 3e-10 * np.random.default_rng(0).normal(size=(256, 2)),
    "underflow": grid(12, 12) * 1e-160,
    "near overflow": grid(12, 12) * 1e149,
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("leaf_size", [2, 16])
def test_equals_the_definition(always_by_tree, monkeypatch, kind, leaf_size):
    monkeypatch.setattr(tree, "_LEAF_SIZE", leaf_size)
    for seed in range(12):
        X, y = awkward(kind, seed, n_classes=2 + seed % 3)
        assert rogeo.boundary_pairs(X, y).tolist() == naive.pairs(X, y)


@pytest.mark.parametrize("shape", TIED)
def test_both_ways_settle_ties_as_the_definition_does(request, shape):
    X = TIED[shape]
    y = np.random.default_rng(1).integers(0, 2, len(X))
    X = np.ascontiguousarray(X)  # straight to the search, which a fit may give a few tiny rows
    by_scan = list_pairs(X, y).tolist()
    request.getfixturevalue("always_by_tree")
    assert list_pairs(X, y).tolist() == by_scan == naive.pairs(X, y)


@pytest.mark.parametrize(("depth", "is_pair"), [(0.9e-9, True), (1.1e-9, False)])
def test_the_tolerance_is_one_in_a_billion(always_by_tree, monkeypatch, depth, is_pair):
    monkeypatch.setattr(tree, "_LEAF_SIZE", 1)
    X = [[0, 0], [1, 0], [0.5, np.sqrt(0.25 - depth)], [5, 5], [6, 6]]
    for y in ([1, 0, 0, 0, 0], [1, 0, 1, 1, 1], [1, 0, 1, 0, 0]):
        assert ([0, 1] in rogeo.boundary_pairs(X, y).tolist()) == is_pair


@pytest.mark.parametrize("threads", [1, 2])
def test_one_row_with_far_more_pairs_than_the_rest(request, monkeypatch, threads):
    X, y = circle(2001, centre=True), np.arange(2002) % 3 == 0
    expected = rogeo.boundary_pairs(X, y)
    request.getfixturevalue("always_by_tree")
    monkeypatch.setattr(tree, "_VISITS_PER_JOB", 10_000)
    with threadpool_limits(threads):
        np.testing.assert_array_equal(rogeo.boundary_pairs(X, y), expected)
    assert (expected[:, 0] == 2001).sum() == (~y).sum() > tree._MOST_WITNESSES


@pytest.mark.parametrize(
    ("n_features", "n_free", "is_by_tree"),
    [(2, 2, True), (3, 3, True), (6, 6, False), (6, 2, True)],
)
def test_the_tree_is_chosen_where_the_rows_have_few_dimensions(
    monkeypatch, n_features, n_free, is_by_tree
):
    X, y = noisy(12_000, n_free)
    X = X @ np.linalg.qr(np.random.default_rng(0).normal(size=(n_features, n_features)))[0][:n_free]
    assert bool(listing.Search.of(X, (y > 0).astype(int)).tree) == is_by_tree
    if is_by_tree:
        by_tree = rogeo.boundary_pairs(X, y)
        monkeypatch.setattr(listing, "MOST_TREE_FEATURES", 0)
        np.testing.assert_array_equal(by_tree, rogeo.boundary_pairs(X, y))


def visits_made(X, y):
    """By a walk from every row, not as forecast from a few."""
    walk = tree.TreeSearch.of(DistinctRows.of(X, (y > 0).astype(int)))
    return walk._walk(walk.anchors, np.inf, 0)[2]


# With 16 times the rows, a walk of log(n) steps a row makes about 21 times the visits at these
# sizes, and a quadratic search 256 times. The bound, rows^1.25, leaves half as much again for the
# rows on the edge, which have fewer neighbours and are a larger share of a small table.
MOST_GROWTH = 16**1.25


@pytest.mark.parametrize("seed", range(4))
def test_visits_grow_almost_as_the_rows(seed):
    few, many = noisy(5000, 3, seed), noisy(80_000, 3, seed)
    assert visits_made(*many) < MOST_GROWTH * visits_made(*few)
    assert listing.Search.of(many[0], (many[1] > 0).astype(int)).tree


def test_that_bound_fails_where_the_tree_prunes_nothing():
    few, many = (visits_made(*noisy(n_rows, 16)) for n_rows in (60, 960))
    assert many > MOST_GROWTH * few


def test_columns_of_zeros_and_ones_cost_no_more_than_continuous_ones():
    X, y = noisy(40_000, 4)
    flags = np.column_stack([X[:, 0], X[:, 1:3] < 0.1, X[:, 3]])
    assert visits_made(flags, y) < visits_made(X, y)


def test_rare_pairs_in_few_dimensions_are_sampled_past_the_scans_limit():
    X, y = noisy(400_000, 2)
    X += 30 * y[:, None]
    pairs = rogeo.sample_boundary_pairs(X, y, 500, 0)
    np.testing.assert_array_equal(pairs, rogeo.boundary_pairs(X, y))
    for i, j in pairs:
        assert (((X - X[i]) * (X - X[j])).sum(axis=1) >= -1e-9 * ((X[i] - X[j]) ** 2).sum()).all()


def test_a_seed_draws_one_sample_whichever_way_the_pairs_are_found(request, monkeypatch):
    monkeypatch.setattr(sampling, "_DRAW_COST", 1e12)
    X, y = noisy(1000, 3)
    y[::7] = 0
    samples = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            samples.append(rogeo.sample_boundary_pairs(X, y, 50, 0).tolist())
    distinct = DistinctRows.of(X, y + 1)
    scanned = np.concatenate([pairs for pairs, _ in scan.scan_pairs(distinct, 1)])
    assert scan.scan_order(distinct, scanned).tolist() == list(range(len(scanned)))
    request.getfixturevalue("always_by_tree")
    assert rogeo.sample_boundary_pairs(X, y, 50, 0).tolist() == samples[0] == samples[1]


def test_the_limits_bind_the_tree_too(monkeypatch):
    X, y = noisy(50_000, 3)
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.001")
    with pytest.raises(rogeo.LimitError, match="a list of"):
        rogeo.boundary_pairs(X, y)
    monkeypatch.delenv("ROGEO_MAX_MEMORY_GB")
    monkeypatch.setenv("ROGEO_MAX_WORK", "1e5")
    with pytest.raises(rogeo.LimitError, match="ROGEO_MAX_WORK"):
        rogeo.boundary_pairs(X, y)


def test_a_walk_that_outgrows_its_forecast_stops_at_the_limit(monkeypatch):
    X, y = noisy(5000, 2)
    walk = tree.TreeSearch.of(DistinctRows.of(X, (y > 0).astype(int)))
    monkeypatch.setenv("ROGEO_MAX_WORK", "1e4")
    with pytest.raises(rogeo.LimitError, match="has passed the limit"):
        list(walk.pairs(tree.Forecast(visits=1e3, n_pairs=1e3), 1))
