import subprocess
import sys

import numpy as np
import pytest

import rogeo
from rogeo.engine.nodes import Nodes
from rogeo.engine.solver import tikhonov
from tests.support import naive
from tests.support.samples import noisy


@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("n_features", [2, 7], ids=["fewer nodes", "fewer rows"])
@pytest.mark.parametrize("most_kept", [0, 2**28])
def test_oge_equals_the_definition(n_features, fit_intercept, most_kept, monkeypatch):
    monkeypatch.setattr(tikhonov, "_MOST_SIGNS_KEPT", most_kept)
    monkeypatch.setattr(tikhonov, "_SIGNS_PER_BLOCK", 1)
    monkeypatch.setattr(tikhonov, "BLOCK_ENTRIES", 1)  # so that there are several blocks
    X, y = noisy(300 if n_features == 2 else 170, n_features)
    model = rogeo.OGEClassifier(3, fit_intercept).fit(X, y)
    pairs = naive.nodes(X, y)
    assert model.pairs_.tolist() == pairs
    assert (len(pairs) < len(X)) == (n_features == 2)
    weights, intercept = naive.weights(naive.outputs(X, pairs, X), y, 3, fit_intercept)
    np.testing.assert_allclose(model.weights_, weights, atol=1e-9)
    new, _ = noisy(400, n_features, seed=1)
    expected = naive.outputs(X, pairs, new) @ weights + intercept
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-8)


@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sizes", [[8, 16], [16, 40], [40, 60]])
def test_the_search_finds_the_least_leave_one_out_error(sizes, seed, fit_intercept):
    X, y = noisy(30, 8, seed)
    pairs = np.random.default_rng(seed).permutation(naive.nodes(X, y))[: sizes[-1]]
    nodes, A, lams = Nodes.of(X, pairs), naive.outputs(X, pairs, X), tikhonov.LAMBDAS[:12]
    problem = tikhonov.Problem(
        nodes,
        X,
        y[:, None].astype(float),
        np.ones((len(pairs), 1)),
        fit_intercept,
    )
    solution = tikhonov.solve(problem, sizes, lams)
    errors = {
        (size, lam): naive.leave_one_out_error(A[:, :size], y, lam, fit_intercept)
        for size in sizes
        for lam in lams
    }
    assert (len(solution.weights), solution.lam) == min(errors, key=errors.get)


def test_float32_leverages_choose_as_float64_does(monkeypatch):
    X, y = noisy(5000)
    exact = rogeo.ROGEClassifier(512, random_state=0).fit(X, y)
    monkeypatch.setattr(tikhonov, "_FLOAT32_WORK", 0)
    fast = rogeo.ROGEClassifier(512, random_state=0).fit(X, y)
    np.testing.assert_array_equal(fast.weights_, exact.weights_)


@pytest.mark.parametrize("n_features", [2, 7])
def test_each_of_several_classes_has_its_own_output(n_features):
    X, _ = noisy(90, n_features)
    y = (3 * X[:, 0]).astype(int)
    model = rogeo.OGEClassifier(2, fit_intercept=True).fit(X, y)
    pairs = np.array(naive.nodes(X, y))
    for label in range(3):
        votes = 1.5 * ((y[pairs[:, 0]] == label).astype(int) - (y[pairs[:, 1]] == label))
        expected = naive.weights(naive.outputs(X, pairs, X), 3.0 * (y == label) - 1, 2, True, votes)
        np.testing.assert_allclose(model.weights_[:, label], expected[0], atol=1e-9)
        assert model.intercept_[label] == pytest.approx(expected[1])


@pytest.mark.parametrize("n_nodes", [1.0, 10**9])
def test_roge_with_every_node_is_oge(n_nodes):
    data = rogeo.load_dataset("hab")
    oge, roge = rogeo.OGEClassifier(), rogeo.ROGEClassifier(n_nodes, random_state=0)
    np.testing.assert_array_equal(
        roge.fit(data.X, data.y).weights_, oge.fit(data.X, data.y).weights_
    )


def test_roge_sizes():
    data = rogeo.load_dataset("sph")

    def fit(**params):
        return rogeo.ROGEClassifier(random_state=0, **params).fit(data.X, data.y)

    assert fit(n_nodes=0.1).n_nodes_ == 1727
    assert fit(n_nodes=1).n_nodes_ == 1
    assert fit(n_nodes=600, max_nodes=20).n_nodes_ == 600


@pytest.mark.parametrize(
    "cls",
    [
        rogeo.OGEClassifier,
        rogeo.ROGEClassifier,
        rogeo.TextbookEnsemble,
        rogeo.PairEnsembleClassifier,
    ],
)
def test_by_default_the_threshold_is_fitted(cls):
    X, _ = noisy(120, 5)
    y = np.where(X[:, 0] > 0.8, 1, -1)
    assert cls().get_params()["fit_intercept"] is True
    assert abs(cls().fit(X, y).intercept_) > 0.1
    assert cls(fit_intercept=False).fit(X, y).intercept_ == 0


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (0.5, 1.5), (-7, 3)])
def test_any_two_labels_work(labels):
    X, y = noisy(50)
    named = np.array(labels)[(y > 0).astype(int)]
    model, plain = rogeo.OGEClassifier().fit(X, named), rogeo.OGEClassifier().fit(X, y)
    np.testing.assert_array_equal(model.predict(X) == labels[1], plain.predict(X) == 1)


@pytest.mark.parametrize(
    "params",
    [
        {"lam": 0},
        {"lam": "best"},
        {"lam": np.nan},
        {"n_nodes": 0},
        {"n_nodes": 1.5},
        {"n_nodes": True},
        {"max_nodes": 0},
        {"disagreement": 0},
        {"disagreement": 2.5},
        {"selection": "x"},
    ],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        rogeo.ROGEClassifier(**params).fit(*noisy(20))


def test_a_fit_past_the_memory_limit_is_refused(monkeypatch):
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.5")
    with pytest.raises(rogeo.LimitError, match=r"30,000 rows .* needs about [\d.]+ GiB.*use ROGE"):
        rogeo.OGEClassifier().fit(*noisy(30_000, 10))
    with pytest.raises(rogeo.LimitError, match=r"a list of [\d,]+ boundary pairs"):
        rogeo.boundary_pairs(np.arange(40_000)[:, None] % 2, np.arange(40_000) % 2)


def python(code):
    prelude = "import resource, rogeo; from tests.support.samples import noisy\n"
    return subprocess.run([sys.executable, "-c", prelude + code], capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
@pytest.mark.system
def test_a_cap_on_the_process_is_seen():
    ended = python(
        "import psutil; model = rogeo.OGEClassifier().fit(*noisy(30))\n"
        "cap = psutil.Process().memory_info().vms + 2**30\n"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap)); model.fit(*noisy(9000, 10))"
    )
    assert "LimitError: a fit of 9,000 rows" in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's accounting")
@pytest.mark.system
def test_oge_on_ger_stays_under_a_gibibyte():
    ended = python(
        "data = rogeo.load_dataset('ger'); model = rogeo.OGEClassifier().fit(data.X, data.y)\n"
        "model.predict(data.X.repeat(3, axis=0))\n"
        "print(model.n_nodes_, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    n_nodes, peak_kib = map(int, ended.stdout.split())
    assert n_nodes == 155_072
    assert peak_kib < 2**20
