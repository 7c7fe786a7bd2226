"""The textbook model as the definition of the fast ones, and as a base for changed steps."""

import numpy as np
import pytest

import rogeo
from rogeo import OGEClassifier, ROGEClassifier, TextbookEnsemble
from tests.support.samples import AWKWARD, awkward, noisy

READINGS = [
    {"fit_intercept": intercept, "clip_weights": clip}
    for intercept in (False, True, "midpoint")
    for clip in (False, True)
]


def assert_same(fast, plain, X):
    assert fast.n_cbps_ == plain.n_cbps_
    assert fast.lam_ == plain.lam_
    np.testing.assert_array_equal(fast.pairs_, plain.pairs_)
    np.testing.assert_allclose(fast.weights_, plain.weights_, atol=1e-8)
    np.testing.assert_allclose(fast.decision_function(X), plain.decision_function(X), atol=1e-7)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("seed", range(len(READINGS)))
def test_the_fast_classifiers_equal_it_on_ties_copies_and_extreme_values(kind, seed):
    (X, y), settings = awkward(kind, seed), READINGS[seed] | {"lam": 2}
    rows = np.vstack([X, (X + X[::-1]) / 2])  # midpoints lie on many hyperplanes
    assert_same(OGEClassifier(**settings).fit(X, y), TextbookEnsemble(**settings).fit(X, y), rows)
    for n_nodes in (3, 0.4):
        fast = ROGEClassifier(n_nodes, random_state=seed, **settings).fit(X, y)
        assert_same(fast, TextbookEnsemble(n_nodes, random_state=seed, **settings).fit(X, y), rows)


@pytest.mark.parametrize("reading", READINGS, ids=str)
@pytest.mark.parametrize("code", ["hab", "cvr"])  # hab has equal rows of opposite class
def test_they_choose_the_same_lambda_on_real_sets(code, reading):
    data = rogeo.load_dataset(code)
    X, y = data.X[::2], data.y[::2]
    assert_same(OGEClassifier(**reading).fit(X, y), TextbookEnsemble(**reading).fit(X, y), data.X)
    fast, plain = (
        cls(0.1, random_state=1, **reading) for cls in (ROGEClassifier, TextbookEnsemble)
    )
    assert_same(fast.fit(X, y), plain.fit(X, y), data.X)


@pytest.mark.parametrize(
    "model", [OGEClassifier(), ROGEClassifier(1.0), TextbookEnsemble()], ids=lambda m: str(m)[:4]
)
@pytest.mark.parametrize(
    ("code", "n_right", "alpha_0"),
    [("son", 70, 0.259202), ("ion", 158, 1.368227), ("liv", 113, -0.202303)],
)
def test_both_steps_give_the_results_of_the_inventors_code(model, code, n_right, alpha_0):
    data = rogeo.load_dataset(code)
    model.set_params(lam=10, clip_weights=True, fit_intercept="midpoint")
    model.fit(data.X[::2], data.y[::2])
    assert (model.predict(data.X[1::2]) == data.y[1::2]).sum() == n_right
    assert -model.intercept_ == pytest.approx(alpha_0, abs=1e-6)


def test_without_the_steps_54_of_those_predictions_differ():
    n_differ = 0
    for data in map(rogeo.load_dataset, ("son", "ion", "liv")):
        ours, theirs = (
            model.fit(data.X[::2], data.y[::2]).predict(data.X[1::2])
            for model in (OGEClassifier(10, False), OGEClassifier(10, "midpoint", True))
        )
        n_differ += (ours != theirs).sum()
    assert n_differ == 54


def test_lambda_and_the_size_are_chosen_before_the_steps():
    X, y = noisy(200)
    ours = ROGEClassifier(random_state=0, fit_intercept=False).fit(X, y)
    theirs = ROGEClassifier(random_state=0, clip_weights=True, fit_intercept="midpoint").fit(X, y)
    assert theirs.lam_ == ours.lam_
    assert ours.weights_.min() < 0
    np.testing.assert_allclose(theirs.weights_, np.maximum(ours.weights_, 0))
    scores = theirs.decision_function(X)
    assert scores[y > 0].mean() == pytest.approx(-scores[y < 0].mean())


@pytest.mark.parametrize(
    "model",
    [
        OGEClassifier(clip_weights=True),
        ROGEClassifier(fit_intercept="midpoint"),
        TextbookEnsemble(),
    ],
)
def test_three_classes_are_refused(model):
    with pytest.raises(rogeo.RogeoError, match="The target has 3 classes"):
        model.fit(noisy(30)[0], np.arange(30) % 3)


@pytest.mark.parametrize(
    ("cls", "params"),
    [
        (OGEClassifier, {"fit_intercept": "middle"}),
        (ROGEClassifier, {"clip_weights": "yes"}),
        (TextbookEnsemble, {"n_nodes": "all"}),
        (TextbookEnsemble, {"disagreement": 1}),
        (TextbookEnsemble, {"lam": 0}),
        (rogeo.PairEnsembleClassifier, {"fit_intercept": "midpoint"}),
    ],
)
def test_a_bad_parameter_is_named(cls, params):
    with pytest.raises(rogeo.RogeoError, match=next(iter(params))):
        cls(**params).fit(*noisy(20))


def test_a_saved_model_keeps_the_steps():
    X, y = noisy(80)
    table = rogeo.TableClassifier(OGEClassifier(10, "midpoint", True)).fit(X, y)
    table.save("m.rogeo")
    loaded = rogeo.load_model("m.rogeo")
    np.testing.assert_allclose(loaded.decision_function(X), table.decision_function(X))
    assert loaded.classifier.get_params() == table.classifier_.get_params()


def test_the_control_takes_the_steps_too():
    control = {"model": "random-pairs", "params": READINGS[-1]}
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "methods": {"C": control}}
    assert rogeo.run_experiment(config, debug=True).folds["refit_seconds"].notna().all()


class Changed(TextbookEnsemble):
    """Every step is replaced, so that the score of x is 2 (x - 2) + 1."""

    def boundary_pairs(self, X, y):
        return np.argwhere(y[:, None] > y)

    def choose(self, pairs, rng):
        return pairs[-1:]

    def activation(self, distances):
        return distances

    def fit_weights(self, outputs, y):
        return np.full(outputs.shape[1], 2.0), 1.0


def test_fitting_and_predicting_call_every_step():
    model = Changed().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"])
    assert model.n_cbps_ == 4
    assert model.pairs_.tolist() == [[3, 1]]
    assert model.decision_function([[0], [5]]).tolist() == [-3, 7]
    assert model.predict([[1], [2]]).tolist() == ["no", "yes"]


def test_the_runner_times_a_subclass_that_has_no_lambda():
    methods = {"Changed": Changed(), "Plain": "textbook", "OGE": "oge"}
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "methods": methods}
    run = rogeo.run_experiment(config, debug=True)
    folds = run.folds.set_index("method")
    assert folds["refit_seconds"].notna().all()
    for column in ("accuracy", "lam", "nodes", "cbps"):
        assert list(folds.loc["Plain", column]) == list(folds.loc["OGE", column])
    assert set(run.table("bounds")["method"]) == {"Plain", "OGE"}


def test_a_step_can_be_called_before_any_fit():
    pairs, rng = np.arange(40).reshape(20, 2), np.random.default_rng(0)
    assert len(TextbookEnsemble(0.25).choose(pairs, rng)) == 5


def test_a_later_change_to_the_callers_rows_changes_no_score():
    X, y = noisy(40)
    model, rows = TextbookEnsemble().fit(X, y), X.copy()
    before = model.decision_function(rows)
    X[:] = 0
    np.testing.assert_array_equal(model.decision_function(rows), before)


class NeverSearches(TextbookEnsemble):
    def boundary_pairs(self, X, y):
        raise AssertionError("the refusal must come before the slow search")


@pytest.mark.parametrize(
    ("n_rows", "n_features", "cause"),
    [(6000, 2, "ROGEO_MAX_WORK"), (1000, 10_000, "ROGEO_MAX_WORK"), (1500, 30, "GiB of memory")],
)
def test_a_large_job_is_refused_before_it_starts(monkeypatch, n_rows, n_features, cause):
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.5")
    with pytest.raises(rogeo.LimitError, match=cause) as refusal:
        NeverSearches().fit(*noisy(n_rows, n_features))
    assert "OGEClassifier" in str(refusal.value)


def test_too_many_rows_to_predict_are_refused(monkeypatch):
    model = TextbookEnsemble().fit(*noisy(200))
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", "0.1")
    with pytest.raises(rogeo.LimitError, match=r"100,000 rows.*OGEClassifier"):
        model.predict(noisy(100_000)[0])
