"""A model of a rare outcome says which rows not to trust, and when its predictions have moved."""

import io
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import rogeo
from tests.support.processes import ROOT
from tests.support.samples import accounts, claims

pytestmark = pytest.mark.filterwarnings("ignore:Note")

TRAIN, NEW = accounts(2500), accounts(3000, seed=1)


@pytest.fixture(scope="module")
def fitted():
    small = rogeo.GeometricEnsembleClassifier(max_nodes=200, random_state=0)
    return rogeo.TableClassifier(small, recall=0.8).fit(TRAIN, "default")


@pytest.fixture
def model(fitted):
    fitted.save("m")
    return rogeo.load_model("m")


def named(model, frame):
    found = model.drift(frame)
    return found.loc[found["drifted"], "evidence"].to_dict()


def test_one_odd_value_does_not_approve_the_riskiest_customer(model):
    greatest = TRAIN[["balance", "income"]].max()
    rows = [
        {"balance": greatest["balance"], "income": greatest["income"], "student": "no"},
        {"balance": greatest["balance"], "income": 14 * greatest["income"], "student": "no"},
        {"balance": 10 * greatest["balance"], "income": greatest["income"], "student": "no"},
    ]
    assert list(model.predict(rows)) == ["yes"] * 3
    assert len(set(model.decision_function(rows))) == 1
    assert list(model.cautions(rows)) == [
        "",
        "far outside the training range: 'income'",
        "far outside the training range: 'balance'",
    ]


def test_a_caution_names_each_cause_and_depends_on_its_row_alone(cli, fitted, model):
    Path("odd.csv").write_text(
        "balance,income,student\n900,30000,no\n,-900000,=evening\n-9000,900000,\n"
    )
    expected = [
        "",
        "far outside the training range: 'income'; unseen category: 'student' ('=evening'); a "
        "gap where training had none: 'balance'",
        "far outside the training range: 'balance', 'income'; a gap where training had none: "
        "'student'",
    ]
    outcome = cli("predict", "m", "odd.csv", "--caution", "--reasons", 3)
    printed = pd.read_csv(io.StringIO(outcome.out), keep_default_na=False)
    assert list(printed["caution"]) == expected
    assert list(printed)[-2:] == ["effect_3", "caution"]
    assert "as in training" not in outcome.err
    assert "empty cells where training had none" in outcome.err
    frame = pd.read_csv("odd.csv").set_axis(list("abc"))
    assert fitted.cautions(frame).to_dict() == dict(zip("abc", expected, strict=True))
    assert [model.cautions(row).item() for _, row in frame.iterrows()] == expected
    explained = " ".join(cli("explain", "m", "odd.csv", "--row", 2).out.split())
    assert expected[1] in explained
    assert "student =evening" in explained


def test_what_training_had_gets_no_caution_and_a_far_date_does():
    towns = [f"t{number}" for number in range(300)] + ["York", None] * 200
    frame = pd.DataFrame({"town": towns, "dose": [1.5, 2.5, None, 4, 5] * 140})
    frame["day"] = pd.date_range("2020-01-01", periods=700)
    model = rogeo.TableClassifier(LogisticRegression(), date=["day"]).fit(
        frame, np.arange(700) // 3 % 2
    )
    assert set(model.cautions(frame)) == {""}
    later = frame[:2].assign(day=pd.to_datetime(["2022-01-01", "2030-01-01"]))
    assert list(model.cautions(later)) == ["", "far outside the training range: 'day'"]
    with pytest.warns(rogeo.RogeoWarning, match="training had 2020-01-01 to 2021-11-30"):
        model.predict(later)


def test_a_reasons_value_stays_text_and_no_kept_column_passes_for_ours(cli, refusal):
    frame = pd.DataFrame({"code": ["=a", "b"] * 10, "y": [0, 1] * 10})
    rogeo.TableClassifier().fit(frame, "y").save("m")
    Path("new.csv").write_text("value_1,caution,prediction,code\n7,8,9,=a\n")
    predict = "predict", "m", "new.csv", "--reasons", 1, "--caution"
    assert ",code,'=a," in cli(*predict).out
    for name in ("value_1", "caution", "prediction"):
        assert f"its own {name!r}" in refusal(*predict, "--keep", name)


def test_a_healthy_table_gets_no_note_and_a_renamed_category_does(cli):
    def table(seed):
        rng, frame = np.random.default_rng(seed), claims(1500, seed)
        towns = [f"t{number}" for number in rng.zipf(1.5, 1500)]
        return frame.assign(town=towns, height=frame["height"].mask(rng.random(1500) < 0.2))

    rogeo.TableClassifier(rogeo.ROGEClassifier(n_nodes=8)).fit(table(0), "y").save("m")
    table(1).to_csv("new.csv", index=False)
    outcome = cli("predict", "m", "new.csv", "--caution")
    assert "unseen category: 'town'" in outcome.out
    assert outcome.err == ""
    table(1).replace({"t1": "T-1"}).to_csv("new.csv", index=False)
    assert "'town'" in cli("predict", "m", "new.csv").err


def test_a_list_of_dicts_is_a_table(model):
    rows = NEW[:5].to_dict("records")
    del rows[2]["income"]
    expected = model.predict_proba(NEW[:5].assign(income=NEW["income"][:5].drop(2)))
    np.testing.assert_array_equal(model.predict_proba(rows), expected)
    linear = rogeo.TableClassifier(LogisticRegression())
    expected = linear.fit(TRAIN, "default").predict_proba(NEW)
    np.testing.assert_array_equal(
        linear.fit(TRAIN.to_dict("records"), "default").predict_proba(NEW), expected
    )


@pytest.mark.system
@pytest.mark.skipif(sys.platform == "win32", reason="This needs a POSIX shell.")
def test_notes_stay_out_of_the_csv_when_standard_error_is_closed(cli, model):
    Path("gap.csv").write_text("balance,income,student\n,30000,no\n")
    command = ["sh", "-c", '"$0" -m rogeo predict m gap.csv 2>&-', sys.executable]
    assert subprocess.check_output(command, text=True) == "prediction\nno\n"


def test_fresh_rows_and_the_training_rows_are_no_drift(model):
    trials = [named(model, accounts(n, seed)) for n in (30, 1000, 10_000) for seed in range(2, 9)]
    assert sum(map(bool, trials)) <= 1
    assert named(model, TRAIN) == named(model, TRAIN[:1000]) == {}
    assert "no clear move" in model.drift(NEW).attrs["predictions"]


@pytest.mark.parametrize(
    "change",
    [
        lambda balance: balance * 1.15,
        lambda balance: balance - 110,
        lambda balance: balance.clip(upper=balance.quantile(0.92)),
        lambda balance: balance.mask(balance > balance.quantile(0.95)),
    ],
)
def test_the_column_that_moved_the_predictions_is_named(cli, model, change):
    # The income changes beyond chance too, but too little to matter in itself.
    changed = NEW.assign(balance=change(NEW["balance"]), income=NEW["income"].clip(upper=67_000))
    found = named(model, changed)
    assert list(found) == ["balance"]
    assert "it moved the predictions most" in found["balance"]
    changed.to_csv("t.csv", index=False)
    shown = " ".join(cli("drift", "m", "t.csv", status=1).out.split())
    assert "'balance' moved them most" in shown
    # The two shares that decided are given once, and they differ by as much as counts.
    ((new, undone),) = re.findall(r"([\d.]+)% of the rows [^:]*against ([\d.]+)% without", shown)
    lesser, greater = sorted([float(new), float(undone)])
    assert greater > 1.1 * lesser


def test_a_small_change_that_moves_no_prediction_is_no_drift(model):
    assert named(model, NEW.assign(income=NEW["income"].clip(upper=67_000))) == {}


def test_a_change_in_how_columns_relate_is_an_alarm_that_blames_no_one():
    def table(seed, correlation):
        X = np.random.default_rng(seed).multivariate_normal(
            [0, 0], [[1, correlation], [correlation, 1]], 2000
        )
        return pd.DataFrame(X, columns=["a", "b"])

    train = table(0, 0.9)
    model = rogeo.TableClassifier(LogisticRegression(C=1e4), estimate=True)
    model.fit(train, train["a"] - train["b"] > 0.6)
    assert named(model, table(1, 0.9)) == {}
    (evidence,) = named(model, table(1, 0)).values()
    assert evidence.startswith("no one column explains")


def test_a_model_with_no_estimate_says_that_its_predictions_are_unchecked():
    model = rogeo.TableClassifier(LogisticRegression()).fit(TRAIN, "default")
    with pytest.warns(rogeo.RogeoWarning, match="predictions could not be checked"):
        assert model.drift(NEW).attrs["predictions"] == ""


def test_a_file_of_version_4_is_checked_by_its_share_flagged():
    model = rogeo.load_model(ROOT / "tests/stored/v4/decision/geometric.rogeo")
    with warnings.catch_warnings(record=True, action="always") as notes:
        found = model.drift((new := claims(3000, seed=1)).assign(amount=3 * new["amount"]))
    assert "it moved the predictions most" in found.loc["amount", "evidence"]
    assert any("holds only the share flagged" in str(note.message) for note in notes)
