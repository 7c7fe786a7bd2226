"""`score` sets what `fit` stated beside what it finds, and the intervals of both hold."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import rogeo
from rogeo.evaluation.metrics import Predictions, reliability, weighted_average_precision
from rogeo.trained.estimate_check import EstimateCheck
from rogeo.trained.estimation.intervals import intervals_of, standard_error
from tests.support.printed import figures
from tests.support.processes import ROOT
from tests.support.samples import accounts, claims, visits

pytestmark = pytest.mark.filterwarnings("ignore:Note")

NEW = accounts(4000, seed=1)


@pytest.fixture(scope="module")
def fitted():
    small = rogeo.GeometricEnsembleClassifier(max_nodes=100, random_state=0)
    return rogeo.TableClassifier(small, miss_cost=9, estimate=True).fit(accounts(2000), "default")


@pytest.fixture
def score(cli, fitted):
    fitted.save("m")

    def call(frame, *options, status=0):
        frame.to_csv("t.csv", index=False)
        outcome = cli("score", "m", "t.csv", *options, status=status)
        return figures(outcome) if "csv" in options else " ".join(outcome.out.split())

    return call


def test_each_figure_stands_beside_the_stated_one(score, fitted):
    found, estimate = score(NEW, "--check", "--format", "csv"), rogeo.load_model("m").estimate_
    assert estimate == fitted.estimate_
    is_positive, is_flagged = NEW["default"] == "yes", fitted.predict(NEW) == "yes"
    chances = fitted.predict_proba(NEW)[:, 1]
    expected = {
        "recall": (estimate.intervals["recall"][0], metrics.recall_score(is_positive, is_flagged)),
        "precision": (estimate.intervals["precision"][0], is_positive[is_flagged].mean()),
        "accuracy": (estimate.accuracy, np.mean(is_positive == is_flagged)),
        "balanced_accuracy": (
            estimate.balanced_accuracy,
            metrics.balanced_accuracy_score(is_positive, is_flagged),
        ),
        "auc": (estimate.auc, metrics.roc_auc_score(is_positive, chances)),
        "average_precision": (
            estimate.average_precision,
            metrics.average_precision_score(is_positive, chances),
        ),
        "recall of no": (estimate.recalls["no"], np.mean(~is_flagged[~is_positive])),
    }
    np.testing.assert_allclose(
        found.loc[list(expected), ["stated", "found"]] / 100, list(expected.values())
    )
    assert found.loc["log_loss", "stated"] == pytest.approx(estimate.log_loss)
    cost = 9 * np.sum(is_positive & ~is_flagged) + np.sum(is_flagged & ~is_positive)
    assert found.loc["cost", "found"] == pytest.approx(cost / len(NEW))
    for side in ("stated", "found"):
        assert found.eval(f"{side}_low < {side} < {side}_high").all()
    shown = score(NEW)
    assert "not clearly worse" in shown
    assert f"cost as much as {cost:,} false alarms" in shown


def test_a_shortfall_is_said_and_fails_only_the_check(score):
    spoilt = NEW.assign(balance=NEW["balance"].mask(NEW["balance"] > 1600))
    shown = score(spoilt)
    assert "falls short" in shown
    assert "its recall" in shown
    assert "explains the change in precision" not in shown
    assert score(spoilt, "--check", status=1) == shown
    assert score(spoilt, "--format", "csv").loc["recall", "verdict"] == "worse"


def test_a_changed_share_of_positives_explains_a_changed_precision(score):
    many = accounts(20_000, seed=2)
    rarer = many[(many["default"] == "no") | (many.index % 6 == 0)]
    shown = score(rarer, "--check", status=1)
    assert "its precision is" in shown
    assert "explains the change in precision" in shown


def test_another_threshold_or_class_is_not_held_to_the_stated_rates(score):
    found = score(NEW, "--threshold", 0.9, "--check", "--format", "csv")
    assert set(found["stated"].dropna().index) == {"auc", "average_precision", "log_loss"}
    found = score(NEW, "--threshold", 0.9, "--positive", "no", "--format", "csv")
    assert set(found["stated"].dropna().index) == {"auc", "log_loss"}
    assert "cost" not in found.index


def test_a_check_needs_an_estimate_and_an_older_file_gives_what_it_has(cli, refusal):
    claims().to_csv("t.csv", index=False)
    rogeo.TableClassifier().fit(claims(60), "y").save("m")
    assert "no estimate" in refusal("score", "m", "t.csv", "--check")
    assert "There is no verdict" in cli("score", "m", "t.csv").out
    older = ROOT / "tests/stored/v4/decision/geometric.rogeo"
    outcome = cli("score", older, "t.csv", "--check")
    assert "intervals for only some figures" in outcome.err
    assert f"AUC {rogeo.load_model(older).estimate_.auc:.1%} " in " ".join(outcome.out.split())
    claims().assign(amount=1.0).to_csv("t.csv", index=False)
    assert "its recall is" in cli("score", older, "t.csv", "--check", status=1).out


def test_new_groups_widen_the_intervals_also_where_the_table_does_not_name_them(cli):
    def table(seed):
        X, y, groups = visits([20] * 30, seed)
        return pd.DataFrame(X).add_prefix("x").assign(patient=groups, y=y)

    small = rogeo.GeometricEnsembleClassifier(max_nodes=50, random_state=0)
    rogeo.TableClassifier(small, group="patient", estimate=True).fit(table(0), "y").save("m")
    widths = []
    for new in (table(1).assign(patient=range(600)), table(1), table(1).drop(columns="patient")):
        new.to_csv("t.csv", index=False)
        outcome = cli("score", "m", "t.csv", "--format", "csv")
        line = pd.read_csv(io.StringIO(outcome.out)).set_index("figure").loc["accuracy"]
        widths.append(line["found_high"] - line["found_low"])
        assert ("tested by group" in outcome.err) == ("patient" not in new)
    assert min(widths[1:]) > 1.5 * widths[0]


@pytest.mark.parametrize("text", ["900,30000,no,no\n", "900,30000,no,no\n2500,30000,no,yes\n"])
def test_a_row_or_two_give_no_shortfall(cli, fitted, text):
    fitted.save("m")
    Path("t.csv").write_text("balance,income,student,default\n" + text)
    outcome = cli("score", "m", "t.csv", "--check", "--full")
    assert "nan" not in outcome.out
    assert outcome.err == ""


def simulated(n_rows, rng, groups=None, gap=2.0):
    """A rule with known quality, whose scores may share an effect within each group."""
    truth = (rng.random(n_rows) < 0.3).astype(int)
    noise = rng.normal(size=n_rows)
    if groups is not None:
        noise = (noise + rng.normal(size=groups.max() + 1)[groups]) / np.sqrt(2)
    scores = gap * (truth - 0.5) + noise
    chances = 1 / (1 + np.exp(-gap * scores))
    found = Predictions(
        2, truth, (scores > 0).astype(int), scores, np.c_[1 - chances, chances].ravel()
    )
    return intervals_of(found, ["no", "yes"], groups, 1, 5)


@pytest.mark.parametrize("sizes", [[60] * 5, [30] * 10, [10, 20, 30, 60, 180], None])
def test_intervals_cover_the_truth(sizes):
    rng, groups = np.random.default_rng(0), sizes and np.arange(len(sizes)).repeat(sizes)
    truth = {"recall": stats.norm.cdf(1), "auc": stats.norm.cdf(np.sqrt(2))}
    trials = [simulated(300, rng, groups) for _ in range(400)]
    recall, auc = (np.mean([own[n][1] <= truth[n] <= own[n][2] for own in trials]) for n in truth)
    assert 0.92 <= recall < 0.99
    # The AUC of a few groups is flattered by its pairs within a group, as the docs say.
    assert (0.87 if sizes else 0.92) <= auc < 0.99


@pytest.mark.parametrize(("n_stated", "n_found"), [(100, 3000), (3000, 30), (1000, 1000)])
def test_the_same_rule_seldom_falls_short_and_a_much_worse_one_does(n_stated, n_found):
    rng = np.random.default_rng(0)

    def share_short(gap, n_trials):
        pairs = (
            (simulated(n_stated, rng), simulated(n_found, rng, gap=gap)) for _ in range(n_trials)
        )
        return np.mean([bool(EstimateCheck(*pair).shortfalls) for pair in pairs])

    assert share_short(2.0, 100) <= 0.05
    assert share_short(0.1, 20) >= 0.8


def test_the_error_with_groups_is_the_jackknifes():
    rng = np.random.default_rng(0)
    groups = 2 * np.arange(6).repeat([3, 5, 8, 9, 20, 40])
    values = rng.normal(size=11)[groups] + rng.normal(size=85)
    left_out = np.array([values[groups != group].mean() for group in np.unique(groups)])
    expected = np.sqrt(np.square(left_out - values.mean()).sum())
    assert standard_error(values, groups) == pytest.approx(expected)


def test_weighted_average_precision_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, scores, weights = (
        rng.integers(2, size=200),
        rng.integers(20, size=200),
        rng.integers(3, size=200),
    )
    found = weighted_average_precision(Predictions(2, truth, truth, scores))(weights)
    assert found == pytest.approx(
        100 * metrics.average_precision_score(truth, scores, sample_weight=weights)
    )


def test_the_reliability_curve_spreads_over_a_rare_class(fitted):
    curve = reliability(fitted.predict_proba(NEW), (NEW["default"] == "yes").to_numpy(int))
    assert sum(size for size, _, _ in curve) == len(NEW)
    assert sum(expected > fitted.threshold_ for _, expected, _ in curve) >= 3


def test_a_share_that_has_hardly_changed_explains_nothing():
    verdict = EstimateCheck({"precision": [0.5, 0.45, 0.55]}, {"precision": [0.425, 0.375, 0.475]})
    assert verdict.shortfalls == ["precision"]
    assert verdict.precision_at(0.1, 0.095) is None
    assert verdict.precision_at(0.1, 0.076) == pytest.approx(0.5, abs=0.01)
