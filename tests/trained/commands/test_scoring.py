"""`explain`, `score`, `predict --threshold`, and what `fit` and `predict` warn of."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import rogeo
from rogeo.tables.options import ReadOptions
from rogeo.trained.report.scores import scores_document
from rogeo.trained.scoring import score_table
from tests.support.pages import parsed
from tests.support.printed import figures, on_one_line, stated
from tests.support.processes import ROOT
from tests.support.samples import claims, patients

OLDER = ROOT / "tests/stored/v1"


@pytest.fixture(scope="module")
def fitted():
    return rogeo.TableClassifier().fit(patients(120), "outcome")


@pytest.fixture
def model(fitted):
    fitted.save("m")
    patients(200, seed=1).to_csv("new.csv", index=False)
    return fitted


def read(outcome, **options):
    return pd.read_csv(io.StringIO(outcome.out), **options)


def test_explain_gives_the_probability_then_the_columns_then_similar_rows(cli, model, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    Path("one.csv").write_text("age,dose,site\n30,8.25,York\n")
    shown = cli("explain", "m", "one.csv", "--row", 1).out
    parts = ["is sick, with probability", "dose ", "8.25", "age ", "of 'sick', and of 'well'\n"]
    places = list(map(shown.index, parts))
    assert places == sorted(places)
    assert "Pair 1" not in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "Pair 2" in cli("explain", "m", "one.csv", "--row", 1, "--top", 2).out
    page = parsed(cli("explain", "m", "one.csv", "--row", 1, "--format", "html").out)
    assert len(page(class_="bars")) == 3


@pytest.mark.parametrize("row", [1, 2, 3])
def test_explains_effects_are_the_attributions_toward_the_prediction(cli, model, row):
    command = "explain", "m", "new.csv", "--row", row, "--format", "csv"
    found = read(cli(*command), index_col="column", keep_default_na=False)
    assert list(found) == [
        "value",
        "typical",
        "effect",
        "base",
        "prediction",
        "probability",
        "caution",
    ]
    expected, cells = model.attributions("new.csv").loc[row - 1], patients(200, 1).loc[row - 1]
    sign = 1 if model.predict("new.csv")[row - 1] == "well" else -1
    for name, effect in (found["effect"].to_dict() | {"base": found["base"].iloc[0]}).items():
        assert effect == float(f"{sign * expected[name]:.4g}")
    assert found["value"].to_dict() == cells.drop("outcome").astype(str).to_dict()
    assert found["effect"].abs().is_monotonic_decreasing
    assert found["probability"].iloc[0] == pytest.approx(1 / (1 + np.exp(-sign * expected.sum())))
    terms = read(cli(*command, "--top", 2))
    assert list(terms["term"]) == ["pair", "pair", "other pairs", "intercept"]
    assert terms["contribution"].sum() == pytest.approx(expected.sum(), abs=0.02)


def test_a_training_row_has_the_number_that_row_takes(cli):
    frame = patients()
    frame.loc[[0, 5], "outcome"] = None
    Path("t.csv").write_text(frame.to_csv(index=False).replace("\n", "\n\n", 3), "utf-8")
    rogeo.TableClassifier(verbose=True).fit("t.csv", "outcome").save("m")
    assert (
        f"training row 31 ({frame['outcome'][30]})"
        in cli("explain", "m", "t.csv", "--row", 31, "--format", "markdown").out
    )
    older = cli("explain", OLDER / "oge.rogeo", "t.csv", "--row", 31).out
    assert "training line" in older
    assert "Standard error" in older
    assert "probability" not in older


def test_predict_names_a_column_that_is_far_outside_the_training_range(cli, model):
    Path("far.csv").write_text("age,dose,site\n30,8.5,York\n999,8.5,York\n60,8.5,York\n")
    outcome = cli("predict", "m", "far.csv", "--proba")
    assert "'age' (1 row; training had 20 to 49)" in outcome.err
    assert "dose" not in outcome.err
    usual, far, near = pd.read_csv(io.StringIO(outcome.out))["probability_sick"]
    assert min(usual, near) > 0.95
    assert far == near
    assert "range: 'age'" in cli("explain", "m", "far.csv", "--row", 2).out
    with pytest.warns(UserWarning, match="'age'"):
        model.predict("far.csv")
    assert cli("predict", "m", "new.csv").err == ""


def test_score_agrees_with_scikit_learn(cli, model):
    found, truth = (
        figures(cli("score", "m", "new.csv", "--format", "csv")),
        patients(200, 1)["outcome"],
    )
    predicted, well = model.predict("new.csv"), model.predict_proba("new.csv")[:, 1]
    expected = {
        "accuracy": 100 * metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": 100 * metrics.balanced_accuracy_score(truth, predicted),
        "auc": 100 * metrics.roc_auc_score(truth, well),
        "log_loss": metrics.log_loss(truth, well),
    }
    assert found["found"][list(expected)].to_dict() == pytest.approx(expected)
    scored = score_table(rogeo.load_model("m"), "new.csv", ReadOptions(), print)
    tables = {
        table.name: pd.DataFrame(table.rows)
        for table in scores_document(scored, "text", is_whole=True).tables
    }
    confusion = tables["confusion"][["predicted_sick", "predicted_well"]]
    np.testing.assert_array_equal(confusion, metrics.confusion_matrix(truth, predicted))
    rates = metrics.precision_recall_fscore_support(truth, predicted)[:2]
    np.testing.assert_allclose(tables["classes"][["precision", "recall"]].T / 100, rates)
    at = tables["thresholds"].set_index(["class", "threshold"]).loc[model.positive_, 0.2]
    chances = well if model.positive_ == "well" else 1 - well
    rates = metrics.precision_recall_fscore_support(
        truth == model.positive_, chances >= 0.2, average="binary"
    )
    np.testing.assert_allclose([at["precision"] / 100, at["recall"] / 100], rates[:2])
    groups = tables["reliability"]
    assert set(groups["class"]) == {model.positive_}
    assert np.average(groups["seen"], weights=groups["rows"]) == pytest.approx(
        100 * np.mean(truth == model.positive_)
    )
    assert parsed(cli("score", "m", "new.csv", "--format", "html").out).find("img")


def test_score_on_missing_new_and_misspelt_labels(cli, refusal, model):
    frame = patients(200, seed=1).rename(columns={"outcome": "truth"})
    frame.loc[:3, "truth"] = [None, None, "dead", "dead"]
    frame.to_csv("t.csv", index=False)
    assert "no column 'outcome'" in refusal("score", "m", "t.csv")
    outcome = cli("score", "m", "t.csv", "--target", "truth", "--format", "csv")
    assert "left out 2 rows" in outcome.err
    assert "'dead'" in outcome.err
    expected = 100 * np.mean(model.predict(frame[2:]) == frame["truth"][2:])
    found, labelled = figures(outcome)["found"], frame[2:]
    assert found["accuracy"] == pytest.approx(expected)
    # As the note says, such rows count against the precision, and are not in the log loss.
    flagged = labelled[model.predict(labelled) == model.positive_]
    assert found["precision"] == pytest.approx(100 * np.mean(flagged["truth"] == model.positive_))
    loss = metrics.log_loss(frame["truth"][4:], model.predict_proba(frame[4:]))
    assert found["log_loss"] == pytest.approx(loss)
    frame.assign(outcome=["yes", "no"] * 100).to_csv("t.csv", index=False)
    assert "spell the labels as training does" in refusal("score", "m", "t.csv")
    frame.assign(outcome=None).to_csv("t.csv", index=False)
    assert "no row with a label" in refusal("score", "m", "t.csv")
    assert "no probabilities" in cli("score", OLDER / "oge.rogeo", "new.csv").out


def test_a_threshold_is_for_the_positive_class_as_in_python(cli, refusal, model):
    rogeo.TableClassifier().fit(claims(), "y").save("claims")
    claims(300, seed=1).to_csv("claims.csv", index=False)
    loaded, outcome = (
        rogeo.load_model("claims"),
        cli("predict", "claims", "claims.csv", "--threshold", 0.2),
    )
    expected = np.where(loaded.predict_proba("claims.csv")[:, 0] >= 0.2, "fraud", "ok").tolist()
    assert outcome.out.split()[1:] == list(loaded.predict("claims.csv", threshold=0.2)) == expected
    assert outcome.err == ""
    sick, well = model.predict_proba("new.csv").T
    for label, other, chances in (("sick", "well", sick), ("well", "sick", well)):
        outcome = cli("predict", "m", "new.csv", "--threshold", 0.1, "--positive", label)
        assert outcome.out.split()[1:] == np.where(chances >= 0.1, label, other).tolist()
    assert "absent.csv" in refusal("predict", "m", "absent.csv", "--threshold", 0.1)
    patients().assign(outcome=list("abc") * 20).pipe(rogeo.TableClassifier().fit, "outcome").save(
        "3"
    )
    for file, options, cause in (
        ("m", "--threshold 30", "from 0 to 1"),
        ("m", "--threshold nan", "from 0 to 1"),
        ("m", "--positive sick", "--threshold"),
        ("m", "--threshold 0.2 --positive ill", "'sick', 'well'"),
        ("3", "--threshold 0.2", "two classes"),
        (OLDER / "oge.rogeo", "--threshold 0.2", "no probabilities"),
    ):
        assert cause in refusal("predict", file, "new.csv", *options.split())


def test_fit_says_when_it_would_never_predict_a_class(cli):
    patients(150).assign(outcome=["at risk", *["fine"] * 14] * 10).to_csv("t.csv", index=False)
    shown = cli("fit", "t.csv", "--target", "outcome", "--out", "m").out
    assert stated(shown, "recall") == 0
    assert "never predicted 'at risk'" in shown
    assert "--recall 0.8 --positive 'at risk'" in on_one_line(shown)
    assert "AUC" in cli("info", "m").out
    assert "Importance" in cli("info", "m").out
    patients().to_csv("t.csv", index=False)
    assert "--recall" not in cli("fit", "t.csv", "--target", "outcome", "--out", "m").out


def test_the_estimate_on_a_test_table_agrees_with_scikit_learn():
    test = patients(200, seed=1)
    model = rogeo.TableClassifier().fit(patients(), "outcome", test)
    truth, well, found = test["outcome"], model.predict_proba(test)[:, 1], model.estimate_
    assert found.auc == pytest.approx(metrics.roc_auc_score(truth, well))
    assert found.log_loss == pytest.approx(metrics.log_loss(truth, well))
    recalls = metrics.recall_score(truth, model.predict(test), average=None)
    assert found.recalls == pytest.approx({"sick": recalls[0], "well": recalls[1]})


@pytest.mark.filterwarnings("ignore:Note")
def test_a_tables_weights_stay_with_their_rows_when_some_have_no_label():
    frame, weights = patients(), np.arange(60) % 4 + 0.5
    frame.loc[:9, "outcome"] = None
    whole = rogeo.TableClassifier(estimate=True).fit(frame, "outcome", sample_weight=weights)
    part = rogeo.TableClassifier().fit(frame[10:], "outcome", sample_weight=weights[10:])
    plain = rogeo.TableClassifier().fit(frame, "outcome")
    np.testing.assert_array_equal(whole.decision_function(frame), part.decision_function(frame))
    assert not np.allclose(whole.decision_function(frame), plain.decision_function(frame))
    with pytest.raises(ValueError, match="OGEClassifier takes no sample_weight"):
        rogeo.TableClassifier(rogeo.OGEClassifier()).fit(frame, "outcome", sample_weight=weights)
