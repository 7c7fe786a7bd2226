"""A timed refit is the method's own fit, at the values that it chose."""

import pytest
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV
from sklearn.pipeline import make_pipeline

import rogeo
from tests.support.runs import words

FITS = []


class Sloped(rogeo.TextbookEnsemble):
    """It has no parameter for lambda, which its parent still chooses."""

    def __init__(self, slope=10, n_nodes=None):
        super().__init__(n_nodes=n_nodes)
        self.slope = slope

    def fit(self, X, y):
        FITS.append((self.slope, self.n_nodes, self.lam))
        return super().fit(X, y)


class Hidden(rogeo.TextbookEnsemble):
    def __init__(self, slope=10, **kw):
        super().__init__(**kw)
        self.slope = slope


class PassesOn(RidgeClassifier):
    def __init__(self, **kw):
        super().__init__(**kw)

    def fit(self, X, y):
        FITS.append(self.alpha)
        return super().fit(X, y)


class Tuned(RidgeClassifierCV):
    def fit(self, X, y):
        FITS.append(tuple(self.alphas))
        return super().fit(X, y)

    def refits(self, n_rows):
        return {"refit": Tuned(alphas=[self.alpha_])}


class WrongHook(RidgeClassifier):
    def refits(self, n_rows):
        return RidgeClassifier()


def run(method):
    FITS.clear()
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 1}
    return rogeo.run_experiment(config | {"methods": {"OGE": "oge", "Mine": method}}, debug=True)


def test_a_subclass_is_refitted_with_its_own_parameters_and_the_chosen_lambda():
    folds = run({"model": Sloped, "params": {"slope": 3, "n_nodes": 8}}).folds
    chosen = folds.query("method == 'Mine'")["lam"].iloc[0]
    assert set(FITS) == {(3, 8, "auto"), (3, 8, chosen)}


@pytest.mark.parametrize(
    "method",
    [
        {"model": Hidden, "params": {"n_nodes": 8}},
        {"model": PassesOn(alpha=5)},
        {"model": make_pipeline(Hidden(n_nodes=8))},
        {"model": "sklearn.ensemble.BaggingClassifier", "params": {"estimator": {"model": Hidden}}},
    ],
)
def test_parameters_that_a_copy_would_lose_are_refused(method):
    with pytest.raises(rogeo.RogeoError, match=r"'Mine'.*\*\*kw"):
        run(method)


def test_a_class_that_is_never_copied_may_take_any_keywords():
    run({"model": PassesOn, "params": {"alpha": 5}})
    assert set(FITS) == {5}


def test_the_hook_settles_a_search_inside_fit():
    run({"model": Tuned, "params": {"alphas": [1, 1e4]}})
    assert set(FITS) == {(1, 1e4), (1,)}
    with pytest.raises(rogeo.RogeoError, match="refits"):
        run({"model": WrongHook})


def test_ones_own_method_gets_ratios_to_oge_and_a_true_caption():
    finished = run("sklearn.linear_model.RidgeClassifierCV")
    timed = finished.folds.query("fold == 0").set_index("method")
    (row,) = finished.table("table3-ratios").itertuples()
    assert (row.method, row.against) == ("Mine", "OGE")
    for cost in ("fit_seconds", "refit_seconds", "model_bytes", "peak_bytes"):
        expected = timed.loc["Mine", cost] / timed.loc["OGE", cost]
        assert getattr(row, f"{cost}_ratio") == pytest.approx(expected)
    assert f"{row.model_bytes_ratio:.2f} of OGE's stored bytes" in words(finished)
    assert "repeats that in its refit" in words(finished.report(table="table3"))
    assert "repeats that" not in words(finished.select("OGE").report(table="table3"))
