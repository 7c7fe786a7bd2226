"""A threshold that travels with the model, and the out-of-fold predictions behind it."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import rogeo
from rogeo import TableClassifier
from rogeo.trained.decision import threshold_for_recall
from tests.support.printed import figures, stated
from tests.support.samples import claims, patients, visits

NEW = claims(300, seed=1)


def quick(**settings):
    return TableClassifier(LogisticRegression(C=100), **settings)


def read(outcome):
    return pd.read_csv(io.StringIO(outcome.out))


@pytest.fixture(scope="module")
def plain():
    return TableClassifier().fit(claims(), "y")


@pytest.mark.parametrize("seed", range(20))
def test_the_threshold_is_the_highest_that_finds_the_recall(seed):
    rng = np.random.default_rng(seed)
    given = rng.random(rng.choice([1, 10, 25, 100])).round(rng.integers(1, 4))
    for recall in (0.01, 0.07, 0.28, 0.7, 0.9, 1):
        expected = max(p for p in given if np.mean(given >= p) >= recall)
        assert threshold_for_recall(given, recall) == expected


@pytest.mark.parametrize(
    ("choice", "positive", "threshold"),
    [
        ({"threshold": 0.2}, "fraud", 0.2),
        ({"miss_cost": 9}, "fraud", 0.1),
        ({"miss_cost": 0.25, "positive": "OK"}, "ok", 0.8),
    ],
)
def test_every_way_to_predict_uses_the_choice(cli, plain, choice, positive, threshold):
    fitted = TableClassifier(**choice).fit(claims(), "y")
    fitted.save("m")
    NEW.to_csv("new.csv", index=False)
    probabilities, other = plain.predict_proba(NEW), ({"fraud", "ok"} - {positive}).pop()
    expected = np.where(probabilities[:, int(positive == "ok")] >= threshold, positive, other)
    changed = np.flatnonzero(expected != plain.predict(NEW))[0]
    for model in (fitted, rogeo.load_model("m"), pickle.loads(pickle.dumps(fitted))):
        assert (model.positive_, model.threshold_) == (positive, threshold)
        np.testing.assert_array_equal(model.predict_proba(NEW), probabilities)
        np.testing.assert_array_equal(model.predict(NEW), expected)
        assert model.score(NEW) == np.mean(expected == NEW["y"])
        assert model.explain(NEW[changed : changed + 1])["prediction"][0] == expected[changed]
        np.testing.assert_array_equal(model.predict(NEW, threshold=0.5), plain.predict(NEW))
    assert list(read(cli("predict", "m", "new.csv"))["prediction"]) == list(expected)
    scores = figures(cli("score", "m", "new.csv", "--format", "csv"))["found"]
    assert scores["accuracy"] == pytest.approx(100 * np.mean(expected == NEW["y"]))
    assert scores["average_precision"] == pytest.approx(
        100
        * metrics.average_precision_score(
            NEW["y"] == positive, probabilities[:, int(positive == "ok")]
        )
    )
    explained = cli("explain", "m", "new.csv", "--row", changed + 1).out
    assert f"prediction is {expected[changed]}\n" in explained
    assert f"{positive!r} is predicted from a probability of {threshold} up" in cli("info", "m").out


def test_an_option_overrules_the_saved_choice(cli, refusal, plain):
    TableClassifier(threshold=0.1).fit(claims(), "y").save("m")
    NEW.to_csv("new.csv", index=False)
    fraud, ok = plain.predict_proba(NEW).T
    for options, is_fraud in (
        ("--threshold 0.3", fraud >= 0.3),
        ("--positive fraud", fraud >= 0.1),
        ("--threshold 0.97 --positive ok", ok < 0.97),
    ):
        outcome = cli("predict", "m", "new.csv", *options.split())
        assert list(read(outcome)["prediction"] == "fraud") == list(is_fraud)
        assert not outcome.err
        scores = figures(cli("score", "m", "new.csv", "--format", "csv", *options.split()))
        assert scores["found"]["accuracy"] == pytest.approx(
            100 * np.mean(is_fraud == (NEW["y"] == "fraud"))
        )
    assert "is for 'fraud'" in refusal("predict", "m", "new.csv", "--positive", "ok")


def test_with_no_choice_it_speaks_of_the_rarer_class(cli, plain):
    assert (plain.positive_, plain.threshold_, plain.out_of_fold_) == ("fraud", None, None)
    plain.save("m")
    NEW.to_csv("new.csv", index=False)
    shown = cli("score", "m", "new.csv").out
    assert "positive class is 'fraud'" in " ".join(shown.split())
    assert "probability of fraud" in shown
    row = np.flatnonzero(plain.predict(NEW) == "ok")[0] + 1
    assert "The probability of 'fraud' is" in cli("explain", "m", "new.csv", "--row", row).out


@pytest.mark.parametrize("labels", [[True, False], [0, 1], [2.5, 1.5], ["Yes", "no"], ["10", "9"]])
def test_the_positive_class_is_a_label_of_any_type(cli, labels):
    frame = claims(80)
    y = frame.pop("y").map({"fraud": labels[0], "ok": labels[1]})
    TableClassifier(positive=labels[0], threshold=0).fit(frame, y).save("m")
    model = rogeo.load_model("m")
    assert model.positive_ == labels[0]
    assert set(model.predict(frame)) == {labels[0]}
    frame.to_csv("new.csv", index=False)
    assert set(cli("predict", "m", "new.csv").out.split()[1:]) == {str(labels[0])}


@pytest.mark.parametrize("structure", [{}, {"group": "part"}, {"order": "part"}])
def test_a_recall_is_met_out_of_fold_and_the_estimate_follows(structure):
    frame = claims().assign(part=np.arange(400) // 5)
    frame.loc[[3, 17], "y"] = None
    with pytest.warns(rogeo.RogeoWarning):
        model = quick(recall=0.8, **structure).fit(frame, "y")
    lines, estimate = model.out_of_fold_, model.estimate_
    assert list(lines)[:5] == ["repeat", "fold", "row", "truth", "prediction"]
    assert list(frame["y"].iloc[lines["row"]]) == list(lines["truth"])
    assert lines["row"].is_unique
    parts = frame["part"].to_numpy()[lines["row"]]
    if "order" in structure:
        assert (np.diff(parts) >= 0).all()
    else:
        assert len(lines) == 398
        assert (lines.groupby(parts)["fold"].nunique().max() == 1) == bool(structure)
    is_fraud, p = lines["truth"] == "fraud", lines["probability_fraud"]
    is_flagged = p >= model.threshold_
    assert is_flagged[is_fraud].mean() >= 0.8 > (p > model.threshold_)[is_fraud].mean()
    assert list(lines["prediction"] == "fraud") == list(is_flagged)
    assert estimate.accuracy == np.mean(is_flagged == is_fraud)
    assert estimate.average_precision == pytest.approx(metrics.average_precision_score(is_fraud, p))
    hits = {
        "recall": is_flagged[is_fraud],
        "precision": is_fraud[is_flagged],
        "flagged": is_flagged,
    }
    for name, own in hits.items():
        share, *ends = estimate.intervals[name]
        wilson = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        assert share == own.mean()
        assert "group" in structure or ends == pytest.approx(list(wilson), abs=1e-4)


def test_the_intervals_allow_for_repeated_subjects():
    covered, widths = [], []
    new, truth, _ = visits([1] * 20_000, seed=99)
    for seed in range(30):
        X, y, groups = visits([8] * 50, seed)
        model = quick(positive=1, recall=0.8).fit(X[:, :1], y, groups=groups)
        _, low, high = model.estimate_.intervals["recall"]
        covered.append(low <= model.predict(new[:, :1].clip(-4, 4))[truth == 1].mean() <= high)
        widths.append((high - low) / (2 * 1.96 * np.sqrt(0.16 / y.sum())))
    assert np.mean(covered) >= 0.8
    assert np.mean(widths) > 1.1


def test_a_test_table_has_no_say_in_the_threshold():
    model = quick(recall=0.7).fit(claims(), "y", NEW)
    assert model.threshold_ == quick(recall=0.7).fit(claims(), "y").threshold_
    assert list(model.out_of_fold_["prediction"]) == list(model.predict(NEW))
    assert model.estimate_.accuracy == model.score(NEW)


def test_each_copy_has_a_line_as_a_new_row():
    frame = pd.concat([claims(100)] * 3, ignore_index=True)
    lines = quick(estimate=True).fit(frame, "y").out_of_fold_.sort_values("row")
    assert list(lines["row"]) == list(range(300))
    assert list(lines["truth"]) == list(frame["y"])
    by_set = lines.groupby(lines["row"] % 100)[["fold", "probability_ok"]]
    assert (by_set.nunique() == 1).all(axis=None)


def test_a_recall_tests_every_row_of_a_large_table():
    frame = claims(15_000)
    assert len(quick(estimate=True).fit(frame, "y").out_of_fold_) == 12_000
    assert len(quick(recall=0.5).fit(frame, "y").out_of_fold_) == 15_000


def test_fit_states_what_to_expect_and_writes_the_predictions(cli, refusal):
    claims(150).to_csv("t.csv", index=False)
    fit = ("fit", "t.csv", "--target", "y", "--out", "m", "--jobs", 1)
    for _ in range(2):  # its own file is replaced
        shown = cli(*fit, "--recall", 0.8, "--out-of-fold", "folds.csv").out
    lines = pd.read_csv("folds.csv")
    assert sorted(lines["row"]) == list(range(150))
    flagged = np.mean(lines["prediction"] == "fraud")
    assert stated(shown, "share flagged") == pytest.approx(100 * flagged, abs=0.051)
    assert shown.split("The model goes most by")[0] in cli("info", "m").out
    before = Path("t.csv").read_bytes()
    for options, cause in (
        ("--out-of-fold t.csv", "left alone"),
        ("--out-of-fold .", "left alone"),
        ("--out-of-fold ./m", "both name"),
        ("--recall 80", "such as 0.8"),
        ("--recall 0", "above 0"),
        ("--threshold nan", "from 0 to 1"),
        ("--miss-cost inf", "above 0"),
        ("--recall 0.8 --threshold 0.1", "only one"),
        ("--miss-cost 5 --balanced", "twice"),
        ("--positive froud", "'fraud', 'ok'"),
        ("--recall 0.8 --model oge", "no probabilities"),
    ):
        assert cause in refusal(*fit, *options.split())
    assert Path("t.csv").read_bytes() == before


def test_what_python_refuses():
    weighted = make_pipeline(LogisticRegression(class_weight="balanced"))
    with pytest.raises(rogeo.RogeoError, match="twice"):
        TableClassifier(weighted, miss_cost=3).fit(claims(), "y")
    with pytest.raises(rogeo.RogeoError, match="two classes"):
        quick(threshold=0.2).fit(patients(), "site")
    with pytest.raises(rogeo.RogeoError, match="from 0 to 1"):
        quick(threshold="0.2").fit(claims(), "y")
    late = claims(200).assign(day=range(200), y=["ok"] * 195 + ["fraud"] * 5)
    with pytest.raises(rogeo.RogeoError, match="no fold both trains and tests"):
        quick(recall=0.8, order="day").fit(late, "y")
