import io
import json
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.models.registry import MODELS
from rogeo.tables import cells
from tests.support.printed import stated
from tests.support.processes import ROOT
from tests.support.samples import patients

STORED = ROOT / "tests/stored/v1"
MODEL = STORED / "geometric.rogeo"
NEW = patients(20, seed=1)


def trained(frame, name="geometric", target="outcome", **params):
    return rogeo.TableClassifier(MODELS[name](**params)).fit(frame, target)


def predicted(cli, text, *arguments, model=MODEL):
    Path("new.csv").write_text(text, "utf-8")
    return cli("predict", model, "new.csv", *arguments)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("target", ["outcome", "site"])
def test_a_loaded_model_scores_identically_and_its_contributions_add_up(name, target):
    model = trained(patients(), name, target)
    model.save("m")
    loaded = rogeo.load_model("m")
    scores = loaded.decision_function(NEW)
    np.testing.assert_array_equal(scores, model.decision_function(NEW))
    for top in (2, None):
        sums = loaded.explain(NEW, top).groupby("row")["contribution"].sum()
        np.testing.assert_allclose(
            sums, scores if scores.ndim == 1 else scores.max(axis=1), atol=1e-9
        )


def test_fit_then_predict_on_the_command_line(cli):
    patients(400).to_csv("train.csv", index=False)
    said = cli("fit", "train.csv", "--target", "outcome", "--out", "m").out
    test = patients(500, seed=2)
    table = pd.read_csv(
        io.StringIO(predicted(cli, test.to_csv(index=False), "--proba", model="m").out)
    )
    accuracy = np.mean(table["prediction"] == test["outcome"])
    assert accuracy > 0.85
    assert stated(said, "accuracy") == pytest.approx(100 * accuracy, abs=6)
    np.testing.assert_allclose(
        table[["probability_sick", "probability_well"]], rogeo.load_model("m").predict_proba(test)
    )


def test_the_estimate_is_not_flattered_by_noise(cli):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.random((200, 30))).add_prefix("x").assign(y=rng.integers(0, 2, 200)).to_csv(
        "t.csv", index=False
    )
    said = cli("fit", "t.csv", "--target", "y", "--out", "m", "--model", "oge").out
    assert stated(said, "accuracy") < 62


def test_columns_match_by_name_in_any_form(cli):
    clean = predicted(cli, NEW.to_csv(index=False), "--proba").out
    other = NEW[["site", "dose", "age"]].assign(extra="x").rename(columns=str.upper)
    assert predicted(cli, other.to_csv(index=False, sep=";", decimal=","), "--proba").out == clean
    assert (
        predicted(cli, NEW.to_csv(index=False, header=False), "--proba", "--no-header").out == clean
    )
    assert predicted(cli, NEW[:1].to_csv(index=False), "--proba").out.split() == clean.split()[:2]


def test_unseen_categories_and_empty_cells_get_a_notice_and_a_row(cli):
    outcome = predicted(cli, "age,dose,site\n30,8.5,Oslo\n,,\n,0.5,York\n")
    assert outcome.out.split()[1::2] == ["sick", "well"]
    assert len(outcome.out.split()) == 4
    assert "match no category: 'site' (1)" in outcome.err
    assert "'age' (2)" in outcome.err


def test_a_column_keeps_its_training_type():
    frame = patients().assign(
        site=lambda f: f["site"].map({"Köln": "A", "Nîmes": "B", "York": "7"})
    )
    model, new = trained(frame), pd.DataFrame({"age": ["30"], "dose": [4], "site": [7.0]})
    np.testing.assert_array_equal(
        model.predict_proba(new), model.predict_proba(new.assign(site="7"))
    )


def test_labels_come_back_as_the_user_gave_them(cli):
    frame = patients()
    for labels in ((0, 1), (False, True), ("+", "-"), ("007", "1.50")):
        labelled = frame.assign(
            outcome=frame["outcome"].map(dict(zip(("sick", "well"), labels, strict=True)))
        )
        trained(labelled).save("m")
        assert set(rogeo.load_model("m").predict(NEW)) == set(labels)
        assert set(predicted(cli, NEW.to_csv(), model="m").out.split()[1:]) == set(map(str, labels))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,place\n30,York\n", "lacks 'dose', 'site'"),
        ("age,dose,site\n30,high,York\n", "'high' in row 2"),
        ("age,dose,site\n", "no rows"),
    ],
)
def test_a_bad_table_is_named(refusal, text, cause):
    Path("new.csv").write_text(text)
    assert cause in refusal("predict", MODEL, "new.csv")


def rewritten(member, change):
    with zipfile.ZipFile(MODEL) as old, zipfile.ZipFile("m", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Path("m").write_bytes(MODEL.read_bytes()[:-40]), "truncated"),
        (lambda: Path("m").write_text("a,b\n"), "not a rogeo model"),
        (
            lambda: rewritten("model.json", lambda t: json.dumps(json.loads(t) | {"version": 7})),
            "upgrade",
        ),
        (
            lambda: rewritten("pairs.npy", lambda b: as_npy(np.load(io.BytesIO(b)) + 10**6)),
            "damaged",
        ),
        (
            lambda: rewritten("weights.npy", lambda _: as_npy(np.array([print], dtype=object))),
            "damaged",
        ),
    ],
)
def test_a_bad_model_file_is_named_and_never_replaced(refusal, make, cause):
    make()
    NEW.to_csv("new.csv", index=False)
    before = Path("m").read_bytes()
    assert cause in refusal("predict", "m", "new.csv")
    assert "left alone" in refusal("fit", "new.csv", "--target", "outcome", "--out", "m")
    assert Path("m").read_bytes() == before


@pytest.mark.parametrize("setting", ["8G", "inf", "nan", "1e305", "0"])
def test_a_bad_memory_setting_is_named_and_no_model_is_blamed(refusal, monkeypatch, setting):
    Path("m").write_bytes(MODEL.read_bytes())
    NEW.to_csv("t.csv", index=False)
    monkeypatch.setenv("ROGEO_MAX_MEMORY_GB", setting)
    for command in (
        "fit t.csv --target outcome --out m",
        "fit t.csv --target outcome --out n",
        "info m",
    ):
        assert "ROGEO_MAX_MEMORY_GB must be" in refusal(*command.split())


def test_size_follows_the_nodes_and_a_few_bytes_a_row():
    sizes = []
    for n_rows in (400, 4000):
        trained(patients(n_rows), max_nodes=30).save("m")
        sizes.append(Path("m").stat().st_size)
    assert sizes[1] - sizes[0] < 10 * 3600


def test_memory_stays_flat_at_ten_times_the_rows(monkeypatch):
    from rogeo.cli import invoke

    monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", 2000)
    peaks = []
    with Path("out.csv").open("w") as sink:
        monkeypatch.setattr("sys.stdout", sink)
        for n_rows in (10, 8000, 80_000):
            patients(n_rows).replace({"Köln": "York", "Nîmes": "York"}).to_csv(
                "new.csv", index=False
            )
            tracemalloc.start()
            assert invoke(["predict", str(MODEL), "new.csv", "--proba"]) == 0
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_explain_shows_real_training_rows(cli, refusal):
    frame = patients()
    for term in trained(frame).explain(NEW[:2]).query("term == 'pair'").itertuples():
        for end in ("first", "second"):
            row = frame.iloc[int(getattr(term, f"{end}_row")) - 1].to_dict()
            assert row == getattr(term, f"{end}_values") | {
                "outcome": getattr(term, f"{end}_label")
            }
    NEW.to_csv("new.csv", index=False)
    shown = cli("explain", MODEL, "new.csv", "--row", 20).out
    assert f"the prediction is {rogeo.load_model(MODEL).predict(NEW)[19]}" in shown
    assert str(NEW["dose"][19]) in shown
    assert "no row 21" in refusal("explain", MODEL, "new.csv", "--row", 21)
    assert "no probabilities" in refusal("predict", STORED / "oge.rogeo", "new.csv", "--proba")
