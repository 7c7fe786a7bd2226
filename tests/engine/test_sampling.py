from collections import Counter

import numpy as np
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

import rogeo
from rogeo.engine import sampling
from rogeo.engine.search.rejection import estimate_pair_count, unblocked
from rogeo.models.pairs.random_pairs import sample_opposite_pairs
from tests.support import naive
from tests.support.samples import AWKWARD, awkward, noisy


@pytest.fixture(params=["rejection", "search"])
def route(request, monkeypatch):
    monkeypatch.setattr(sampling, "_DRAW_COST", 1e-9 if request.param == "rejection" else 1e12)


def as_set(pairs):
    return set(map(tuple, np.asarray(pairs).tolist()))


@pytest.mark.parametrize("kind", AWKWARD)
def test_rejection_passes_exactly_the_boundary_pairs(kind):
    for seed in range(8):
        X, y = awkward(kind, seed)
        candidates = np.argwhere(y[:, None] > y)
        passed = unblocked(X, np.ascontiguousarray(X.T), candidates)
        assert candidates[passed].tolist() == naive.pairs(X, y)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_node_is_equally_likely(route, n_classes):
    rng = np.random.default_rng(1)
    X = rng.integers(0, 4, (45, 3)).astype(float)  # with copies, in and across classes
    y = rng.choice(n_classes, 45, p=[0.7, 0.3] if n_classes == 2 else [0.6, 0.1, 0.3])
    nodes, counts = as_set(naive.nodes(X, y)), Counter()
    for seed in range(600):
        drawn = as_set(rogeo.sample_boundary_pairs(X, y, 8, seed))
        assert len(drawn) == 8
        counts.update(drawn)
    assert set(counts) == nodes
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


def test_pairs_share_rows_as_often_as_chance_gives(route):
    X, y = noisy(200, 5)
    nodes, rng = rogeo.boundary_pairs(X, y), np.random.default_rng(0)

    def sharing(pairs):
        return (np.bincount(pairs.ravel()) ** 2).sum()

    ours = [sharing(rogeo.sample_boundary_pairs(X, y, 40, seed)) for seed in range(200)]
    chance = [sharing(rng.choice(nodes, 40, replace=False)) for _ in range(2000)]
    assert stats.ttest_ind(ours, chance).pvalue > 0.01


@pytest.mark.parametrize("kind", AWKWARD)
def test_too_few_nodes_gives_all_of_them(kind):
    X, y = awkward(kind, 3)
    assert rogeo.sample_boundary_pairs(X, y, 10**9, 0).tolist() == naive.nodes(X, y)


def test_distant_clusters_end_with_every_node(monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.1")  # less than the count asked for would need
    X, y = noisy(6000, 2)
    X += 30 * y[:, None]
    np.testing.assert_array_equal(
        rogeo.sample_boundary_pairs(X, y, 10**9, 0), rogeo.boundary_pairs(X, y)
    )


def test_heavy_duplication_never_lists_the_copies():
    X, y = np.zeros((100_000, 2)), np.arange(100_000) % 2
    X[0] = 1  # 2.5 billion pairs of identical rows, and 50,000 nodes
    pairs = rogeo.sample_boundary_pairs(X, y, 40_000, 0)
    assert len(as_set(pairs)) == 40_000
    assert (pairs[:, 1] == 0).all()
    assert (y[pairs[:, 0]] == 1).all()


def test_one_in_a_thousand():
    X, _ = noisy(20_000, 6)
    y = (np.arange(20_000) % 1000 == 0).astype(int)
    drawn = as_set(rogeo.sample_boundary_pairs(X, y, 300, 0))
    assert len(drawn) == 300
    assert drawn <= as_set(rogeo.boundary_pairs(X, y))


def test_starving_past_the_work_limit_is_refused(monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_WORK", "1e5")
    X, y = noisy(3000, 20)
    with pytest.raises(rogeo.LimitError, match=r"too rare.*ROGEO_MAX_WORK"):
        rogeo.sample_boundary_pairs(X + 30 * y[:, None], y, 500, 0)


def test_a_seed_gives_one_model_at_any_thread_count():
    X, y = noisy(20_000, 8)
    models = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            models.append(rogeo.ROGEClassifier(400, random_state=3).fit(X, y))
    assert models[0].n_cbps_ is None  # nothing was listed
    np.testing.assert_array_equal(models[0].pairs_, models[1].pairs_)
    np.testing.assert_array_equal(models[0].weights_, models[1].weights_)


def test_the_count_is_estimated_well():
    X, y = noisy(3000, 6)
    estimate = estimate_pair_count(X, (y > 0).astype(int))
    assert estimate == pytest.approx(len(rogeo.boundary_pairs(X, y)), rel=0.4)


def test_the_controls_pairs_are_distinct_and_opposite():
    X, y = awkward("copies", 0, n_classes=3)
    pairs = sample_opposite_pairs(X, y, 10**6, np.random.default_rng(0))
    expected = [(i, j) for i, j in np.argwhere(y[:, None] > y).tolist() if (X[i] != X[j]).any()]
    assert sorted(map(tuple, pairs.tolist())) == expected


@pytest.mark.parametrize(
    ("shape", "n_pairs", "sums"),
    [((3000, 6), 50, [67133, 89394]), ((6000, 2), 2500, [7459969, 7523088])],
    ids=["by rejection", "by a search"],
)
def test_a_seed_draws_what_it_drew_in_the_first_release(shape, n_pairs, sums):
    X, y = noisy(*shape)
    y[::50] = 0
    assert rogeo.sample_boundary_pairs(X, y, n_pairs, 0).sum(axis=0).tolist() == sums
