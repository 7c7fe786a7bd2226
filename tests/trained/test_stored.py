"""Model files as each format version wrote them, with the scores that they gave then."""

import io
import json
import pickle
import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.experiment.storage.results import Results
from tests.support.pages import parsed
from tests.support.processes import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:Note")

STORED = ROOT / "tests/stored"
SAMPLES = [
    *((STORED / "v1", name, "scores.csv") for name in ("geometric", "oge", "roge")),
    (STORED / "v1/commas", "geometric", "new.csv"),
    *((STORED / "v2", name, "new.csv") for name in ("geometric", "oge", "roge")),
    (STORED / "v2/pairs", "pairs", "new.csv"),
    *((STORED / "v3", name, "new.csv") for name in ("geometric", "oge")),
    *((STORED / "v4", name, "new.csv") for name in ("geometric", "roge")),
]
# Those releases pulled a far row's score toward the classes' shares, which was wrong. Each such row
# now scores as it would with a value just beyond the training range.
CORRECTED = {"v3": (1, "age", 51), "v4": (8, "x", 5.0)}


@pytest.mark.parametrize(("folder", "name", "rows"), SAMPLES)
def test_a_stored_model_scores_the_same_also_when_saved_again(folder, name, rows):
    model = rogeo.load_model(folder / f"{name}.rogeo")
    model.save("again.rogeo")
    expected = pd.read_csv(folder / "scores.csv")[name]
    if name == "geometric" and folder.name in CORRECTED:
        row, column, just_beyond = CORRECTED[folder.name]
        nearer = pd.read_csv(folder / rows).loc[[row]].assign(**{column: just_beyond})
        expected[row] = model.decision_function(nearer)[0]
    for opened in (model, rogeo.load_model("again.rogeo")):
        np.testing.assert_allclose(opened.decision_function(folder / rows), expected, atol=1e-9)


def test_version_1_stored_no_decimal_mark_so_an_ambiguous_cell_needs_one(cli, refusal):
    predict = ("predict", STORED / "v1/commas/geometric.rogeo", "new.csv", "--proba")
    Path("new.csv").write_text("weight\tpay\ttown\n70\t6100\tYork\n")
    expected = cli(*predict).out
    Path("new.csv").write_text("weight\tpay\ttown\n70\t6.100\tYork\n")
    assert "--decimal" in refusal(*predict)
    assert cli(*predict, "--decimal", ",").out == expected


def test_a_stored_decision_and_profile_still_hold():
    model, rows = (
        rogeo.load_model(STORED / "v4/decision/geometric.rogeo"),
        pd.read_csv(STORED / "v4/decision/new.csv"),
    )
    assert model.positive_ == "fraud"
    assert list(model.predict(rows)) == list(rows["prediction"])
    np.testing.assert_allclose(model.decision_function(rows), rows["score"], atol=1e-9)
    found = model.drift(rows.assign(amount=rows["amount"] * 100))
    assert list(found["drifted"]) == [True, False, False]
    assert found.attrs["is_whole_check"]


def test_version_4_says_that_it_cannot_check_the_categories_that_it_forgot():
    model, shops = rogeo.load_model(STORED / "v4/shops/roge.rogeo"), np.arange(3000) % 300
    with pytest.warns(rogeo.RogeoWarning, match="does not count each category of 'shop'"):
        found = model.drift(
            pd.DataFrame({"x": np.linspace(0, 1, 3000), "shop": [f"s{n}" for n in shops]})
        )
    assert not found["drifted"].any()


def test_version_5_keeps_what_its_alarms_need_also_when_saved_again(cli):
    rogeo.load_model(stored := STORED / "v5/geometric.rogeo").save("again.rogeo")
    rows = pd.read_csv(STORED / "v5/new.csv")
    rows.assign(amount=rows["amount"] / 9).to_csv("changed.csv", index=False)
    for path in (stored, "again.rogeo"):
        model, shown = rogeo.load_model(path), cli("info", path).out
        np.testing.assert_allclose(model.decision_function(rows), rows["score"], atol=1e-9)
        assert set(model.cautions(rows)) == {""}
        for part in (
            "  cost per row ",
            "Caution: 'customer'",
            "Training file: 'claims.csv'",
            "SHA-256",
        ):
            assert part in shown
        assert cli("drift", path, STORED / "v5/new.csv").err == ""
        assert "moved them most" in " ".join(
            cli("drift", path, "changed.csv", status=1).out.split()
        )
        cli("score", path, "changed.csv", "--check", status=1)


@pytest.mark.parametrize(
    ("name", "classes", "positive"),
    [
        ("tie.rogeo", ["Malignant", "benign"], "Malignant"),
        ("tie.joblib", ["Malignant", "benign"], "Malignant"),
        ("two.rogeo", ["(10, 20]", "(5, 10]"], "(5, 10]"),
        ("two.joblib", ["(10, 20]", "(5, 10]"], "(5, 10]"),
        ("three.rogeo", ["(10, 20]", "(20, 30]", "(5, 10]"], None),
    ],
)
def test_a_model_with_two_orders_keeps_pythons_and_its_positive_class(cli, name, classes, positive):
    folder, stem = STORED / "v5/order", Path(name).stem
    stored = (joblib.load if name.endswith("joblib") else rogeo.load_model)(folder / name)
    stored.save("again")
    expected, new = pd.read_csv(folder / "scores.csv"), folder / "new.csv"
    chances = expected[[f"{stem} {label}" for label in classes]]
    for model in (stored, pickle.loads(pickle.dumps(stored)), rogeo.load_model("again")):
        assert (list(model.classes_), model.positive_) == (classes, positive)
        np.testing.assert_allclose(model.predict_proba(new), chances, atol=1e-9)
        np.testing.assert_allclose(model.attributions(new)["x"], expected[f"{stem} x"], atol=1e-9)
        assert not hasattr(model.estimate_, "rates")
    printed = pd.read_csv(io.StringIO(cli("predict", "again", new, "--proba").out))
    np.testing.assert_allclose(printed.iloc[:, 1:], chances, atol=1e-9)


def test_a_stored_model_keeps_its_own_words_for_a_gap():
    folder = STORED / "v5/order"
    Path("new.csv").write_text("x,z\n1,NA\n")
    with pytest.raises(rogeo.RogeoError, match="'NA'"):
        rogeo.load_model(folder / "tie.rogeo").predict("new.csv")
    assert joblib.load(folder / "tie.joblib").default_missing is False


def test_an_older_file_knows_its_training_rows(refusal):
    folder = STORED / "v5/order"
    pd.read_csv(folder / "train.csv").sample(frac=1).to_parquet("t.parquet")
    assert "only training rows (60)" in refusal("score", folder / "tie.rogeo", "t.parquet")


def test_the_rates_of_version_4_become_intervals():
    intervals = rogeo.load_model(STORED / "v4/decision/geometric.rogeo").estimate_.intervals
    assert set(intervals) == {"recall", "precision", "flagged", "accuracy"}
    assert all(low < value < high for value, low, high in intervals.values())


def test_an_old_runs_margin_of_1_is_no_nat():
    shutil.copytree(STORED / "v3/run", "run")
    stored = json.loads(Path("run/run.json").read_text("utf-8"))
    for margin, meant in ((1, 0.01), (0.5, 0.5)):
        stored["config"] |= {"metric": "log_loss", "margin": margin}
        Path("run/run.json").write_text(json.dumps(stored))
        assert Results.load(Path("run")).manifest.config.margin_for("log_loss") == meant


def test_version_6_keeps_its_rows_its_page_its_header_and_its_encoding(cli, refusal):
    folder = STORED / "v6"
    rogeo.load_model(folder / "geometric.rogeo").save("again.rogeo")
    expected = pd.read_csv(folder / "scores.csv")["score"]
    for path in (folder / "geometric.rogeo", "again.rogeo"):
        model = rogeo.load_model(path)
        np.testing.assert_allclose(model.decision_function(folder / "new.csv"), expected, atol=1e-9)
        assert "only training rows (120)" in refusal("score", path, folder / "train.csv")
        page = parsed(cli("info", path, "--format", "html").out).get_text()
        assert "Łódź" in page
        assert "Toruń" not in page
