"""ROGE's own size: the fast estimate against the plain one, and the limits that stop it."""

import warnings

import numpy as np
import pytest

import rogeo
from rogeo import OGEClassifier, ROGEClassifier, TextbookEnsemble
from rogeo.engine import sizing
from rogeo.engine.solver import jackknife
from rogeo.paper import sizing as plain
from tests.support.samples import AWKWARD, awkward, noisy, patients

pytestmark = pytest.mark.filterwarnings("error::rogeo.RogeoWarning")


@pytest.mark.parametrize("fit_intercept", [False, True, "midpoint"])
@pytest.mark.parametrize("tolerated", [0.3, 0.06, 0.04, 1e-6])
@pytest.mark.parametrize("n_rows", [100, 300], ids=["fewer rows", "fewer nodes at first"])
def test_it_equals_the_plain_code(n_rows, tolerated, fit_intercept, monkeypatch):
    monkeypatch.setattr(jackknife, "MOST_NODES", 10**6)
    X, y = noisy(n_rows, 8)
    settings = {"fit_intercept": fit_intercept, "random_state": 0, "disagreement": tolerated}
    fast, slow = (cls("auto", **settings).fit(X, y) for cls in (ROGEClassifier, TextbookEnsemble))
    np.testing.assert_array_equal(fast.pairs_, slow.pairs_)
    np.testing.assert_allclose(fast.decision_function(X), slow.decision_function(X), atol=1e-7)
    assert fast.disagreement_ == pytest.approx(slow.disagreement_, rel=1e-6)
    assert fast.disagreement_ <= tolerated


def at_size(X, y, size, **settings):
    """A fit that its ceiling stops at that size."""
    model = ROGEClassifier(max_nodes=size, disagreement=1e-9, random_state=0, **settings)
    with pytest.warns(rogeo.RogeoWarning, match="max_nodes"):
        return model.fit(X, y)


def plain_estimate(model, X, y):
    """The definition, from every row and node. Each class has its own output."""
    A, n_classes = model.node_outputs(X), len(model.classes_)
    targets = n_classes * (y[:, None] == model.classes_) - 1.0
    weights = model.weights_ if n_classes > 2 else np.outer(model.weights_, [-1, 1])
    by_class = [
        plain.jackknife(A, own, w, model.lam_, model.fit_intercept)
        for own, w in zip(targets.T, weights.T, strict=True)
    ]
    gaps, variances = [], []
    for row in range(len(X)):
        leading = sorted(by_class, key=lambda found: -found[0][row])
        (first, first_moves), (second, second_moves) = leading[:2]
        gaps.append(first[row] - second[row])
        variances.append(((first_moves[row] - second_moves[row]) ** 2).sum())
    share = 0 if model.n_cbps_ is None else model.n_nodes_ / model.n_cbps_
    return plain.disagreement(np.array(gaps), np.array(variances), share)


@pytest.mark.parametrize("selection", ["list", "sample"])
@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("size", [64, 256], ids=["fewer nodes", "fewer rows"])
@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_any_classes_and_sampled_pairs_get_the_definition(
    n_classes, size, fit_intercept, selection
):
    X, _ = noisy(150, 8)
    y = (n_classes * X[:, 0]).astype(int)
    model = at_size(X, y, size, fit_intercept=fit_intercept, selection=selection)
    assert model.disagreement_ == pytest.approx(plain_estimate(model, X, y), rel=1e-6)


@pytest.mark.parametrize("size", [128, 2048], ids=["of the rows", "of the nodes"])
def test_a_sample_stands_for_all_even_in_sorted_rows(size, monkeypatch):
    monkeypatch.setattr(jackknife, "MOST_ROWS", 400)
    X, y = noisy(800, 8)
    order = np.argsort(np.abs(X[:, 0] - X[:, -1]))  # The doubtful rows come first.
    model = at_size(X[order], y[order], size)
    assert model.disagreement_ == pytest.approx(plain_estimate(model, X[order], y[order]), rel=0.3)


@pytest.mark.parametrize("selection", ["list", "sample"])
def test_the_model_is_the_one_that_its_count_gives(selection):
    X, y = noisy(300, 8)
    auto = ROGEClassifier(random_state=0, selection=selection, disagreement=0.05).fit(X, y)
    counted = ROGEClassifier(auto.n_nodes_, random_state=0, selection=selection).fit(X, y)
    assert 128 < auto.n_nodes_ < len(rogeo.boundary_pairs(X, y))
    np.testing.assert_array_equal(auto.weights_, counted.weights_)
    assert counted.disagreement_ is None


@pytest.mark.parametrize("selection", ["list", "sample"])
def test_with_every_node_it_is_oge_and_expects_no_disagreement(selection):
    X, y = noisy(120, 6)
    model = ROGEClassifier(random_state=0, selection=selection, disagreement=1e-9).fit(X, y)
    assert model.disagreement_ == 0
    np.testing.assert_allclose(model.weights_, OGEClassifier().fit(X, y).weights_, atol=1e-10)


@pytest.mark.parametrize("lam", ["auto", 1e-9])
@pytest.mark.parametrize("kind", AWKWARD)
def test_ties_copies_and_a_tiny_lambda_give_a_share(kind, lam):
    X, y = awkward(kind, 0)
    for size in (2, 64):
        with warnings.catch_warnings(action="ignore", category=rogeo.RogeoWarning):
            model = ROGEClassifier(max_nodes=size, lam=lam, random_state=0).fit(X, y)
        assert 0 <= model.disagreement_ <= 0.5


def test_the_default_ceiling_falls_with_the_rows():
    ceilings = {1000: 32768, 2000: 16384, 5000: 4096, 60_000: 4096, 10**6: 1024, 10**8: 1024}
    assert {rows: sizing.default_ceiling(rows) for rows in ceilings} == ceilings


def test_it_stops_at_its_ceiling_and_says_so_with_its_estimate():
    with pytest.warns(rogeo.RogeoWarning) as caught:
        model = ROGEClassifier(max_nodes=200, random_state=0).fit(*noisy(400, 10))
    (said,) = (str(warning.message) for warning in caught)
    assert model.n_nodes_ == 200
    assert model.disagreement_ > 0.025
    assert all(part in said for part in ("200 nodes", "max_nodes", f"{model.disagreement_:.1%}"))
    assert model.bounds()["max_nodes"]
    assert not model.set_params(disagreement=0.5).fit(*noisy(400, 10)).bounds()["max_nodes"]


@pytest.mark.parametrize("gibibytes", ["0.01", "0.05"])
def test_it_stops_at_the_memory_limit_where_a_count_is_refused(gibibytes, monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", gibibytes)
    X, y = noisy(3000, 10)
    with pytest.warns(rogeo.RogeoWarning, match="memory limit.*ROGEO_MAX_MEMORY_GB"):
        model = ROGEClassifier(random_state=0).fit(X, y)
    assert model.bounds()["the memory limit"]
    with pytest.raises(rogeo.LimitError):
        ROGEClassifier(2 * model.n_nodes_).fit(X, y)


def test_it_stops_where_more_pairs_are_too_rare_to_draw(monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_WORK", "1e5")
    X, y = noisy(3000, 10)
    with pytest.warns(rogeo.RogeoWarning, match="limit on work.*ROGEO_MAX_WORK"):
        assert ROGEClassifier(random_state=0).fit(X, y).n_nodes_ >= 128


def test_a_table_classifier_warns_once_for_all_its_folds():
    model = rogeo.TableClassifier(ROGEClassifier(max_nodes=4, random_state=0), estimate=True)
    with pytest.warns(rogeo.RogeoWarning) as caught:
        model.fit(patients(), "outcome")
    assert sum("stopped at 4 nodes" in str(warning.message) for warning in caught) == 1


def test_the_command_says_so_once(cli, monkeypatch):
    monkeypatch.setattr(sizing, "default_ceiling", lambda n_rows: 4)
    patients().to_csv("t.csv", index=False)
    said = cli("fit", "t.csv", "--target", "outcome", "--model", "roge", "--out", "m", "--jobs", 1)
    assert said.err.count("Note: ROGE stopped at 4 nodes") == 1
