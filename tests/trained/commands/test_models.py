"""The options of `fit`, `predict` and `info`."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.tables import cells
from tests.support.printed import stated
from tests.support.processes import ROOT
from tests.support.samples import patients

MODEL = ROOT / "tests/stored/v1/geometric.rogeo"
ROWS = 'id,age,dose,site\n007,30,8.50,York\n"a,b",41,0.5,Köln\n,22,1,York\n'


def command(*arguments, given=None):
    line = [sys.executable, "-m", "rogeo", *map(str, arguments)]
    return subprocess.run(line, input=given, check=True, capture_output=True).stdout.decode()


def test_keep_copies_cells_as_they_were_typed(cli, refusal):
    Path("new.csv").write_text(ROWS, "utf-8")
    kept = cli("predict", MODEL, "new.csv", "--keep", "ID", "--keep", "dose").out
    assert kept == 'id,dose,prediction\n007,8.50,sick\n"a,b",0.5,well\n,1,well\n'
    assert "no column 'name'" in refusal("predict", MODEL, "new.csv", "--keep", "name")


def test_a_kept_integer_keeps_its_digits_and_a_kept_formula_stays_text(cli):
    frame = patients(2).assign(id=pd.array([2**60 + 1, None], "Int64"), note=["=1+1", "-5"])
    frame.to_parquet("new.parquet")
    outcome = cli("predict", MODEL, "new.parquet", "--keep", "id", "--keep", "note")
    kept = [line.split(",")[:2] for line in outcome.out.splitlines()[1:]]
    assert kept == [[str(2**60 + 1), "'=1+1"], ["", "-5"]]
    assert "apostrophe" in outcome.err


def test_a_fault_in_a_late_row_leaves_no_partial_output(refusal, monkeypatch):
    monkeypatch.setattr(cells, "MOST_ROWS_PER_BATCH", 5)
    Path("new.csv").write_text(patients(300).to_csv(index=False) + "30,high,York,well\n", "utf-8")
    assert "'high' in row 302" in refusal("predict", MODEL, "new.csv")


@pytest.mark.system
def test_standard_input(cli):
    text = patients().to_csv(index=False).encode()
    command("fit", "-", "--target", "outcome", "--out", "m", given=text)
    Path("t.csv").write_bytes(text)
    expected = cli("predict", "m", "t.csv", "--proba").out
    assert command("predict", "m", "/dev/stdin", "--proba", given=text) == expected


@pytest.mark.system
def test_predicting_imports_no_scikit_learn():
    Path("new.csv").write_text(ROWS, "utf-8")
    code = "import sys, rogeo.cli as m; m.invoke(sys.argv[1:]); print(*sys.modules)"
    line = [sys.executable, "-c", code, "predict", MODEL, "new.csv", "--proba"]
    words = subprocess.check_output(line, text=True).split()
    assert words[0].startswith("prediction,")
    assert "sklearn" not in words


def test_a_date_is_used_when_asked_for(cli):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(300) * 3, "D")
    frame = patients(300).assign(seen=days.strftime("%d/%m/%Y"), outcome=days.day_of_week > 4)
    frame.to_csv("t.csv", index=False)
    fit = ("fit", "t.csv", "--target", "outcome", "--out", "m")
    advice = " ".join(cli(*fit).err.split())
    assert "pass --date seen" in advice
    assert "pass --order seen" in advice
    assert "Dates: 'seen'." in cli(*fit, "--date", "seen").err
    Path("new.csv").write_text("age,dose,site,seen\n30,1,York,01/06/2030\n30,1,York,03/06/2030\n")
    assert cli("predict", "m", "new.csv").out.split()[1:] == ["True", "False"]


def test_an_output_that_cannot_be_written_is_refused_before_the_table_is_read(refusal):
    Path("file").touch()  # no folder can be made there, even by root
    assert "file" in refusal("fit", "absent.csv", "--target", "y", "--out", "file/m")
    assert "absent.csv" not in refusal("fit", "absent.csv", "--target", "y", "--out", "file/m")


@pytest.mark.parametrize("model", ["geometric", "oge", "roge", "pairs"])
def test_a_lone_feature_that_is_constant_in_one_fold(cli, model):
    Path("t.csv").write_text("x,y\n1,a\n" + "0,a\n0,b\n" * 10)
    assert "Saved" in cli("fit", "t.csv", "--target", "y", "--out", "m", "--model", model).out


@pytest.mark.parametrize(
    ("options", "n_nodes"),
    [
        ("--model pairs", 64),
        ("--model pairs --nodes 5", 5),
        ("--model roge --nodes 7", 7),
        ("--nodes 9", 9),
    ],
)
def test_a_model_is_saved_at_the_size_asked_for(cli, options, n_nodes):
    patients(150).to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--target", "outcome", "--out", "m", *options.split())
    assert f"with {n_nodes} nodes" in cli("info", "m").out
    assert cli("predict", "m", "t.csv").out.count("\n") == 151


@pytest.mark.parametrize(
    "options",
    [
        "--nodes 0",
        "--nodes 1.5",
        "--nodes few",
        "--model oge --nodes 5",
        "--model pairs --balanced",
    ],
)
def test_an_option_that_the_model_cannot_take_is_named(refusal, options):
    named = "--balanced" if "--balanced" in options else "--nodes"
    assert named in refusal("fit", "t.csv", "--target", "y", "--out", "m", *options.split())


def test_info_shows_what_the_file_holds(cli):
    frame = patients().assign(id=range(60), dose=lambda f: f["dose"].astype(str) + " mg")
    text = frame.to_csv(index=False, sep=";").replace(".", ",")
    Path("t.csv").write_text(text, "utf-8")
    estimate = cli("fit", "t.csv", "--target", "outcome", "--out", "m").out
    estimate = f"{stated(estimate, 'accuracy')}%"
    shown = cli("info", "m").out
    sizes = frame["outcome"].value_counts()
    facts = [
        estimate,
        "'outcome'",
        f"sick ({sizes['sick']})",
        "Training rows: 60",
        "version 6",
        "in mg",
    ]
    facts += ["decimal comma", "Köln", "an identifier"]
    assert [fact for fact in facts if fact not in " ".join(shown.split())] == []
    assert max(map(len, shown.splitlines())) <= 80
    assert "version 1" in cli("info", MODEL).out


def test_a_word_for_a_gap_is_no_class_in_any_command(cli):
    for name, seed in (("t.csv", 0), ("new.csv", 1)):
        frame = patients(90, seed)
        frame.loc[:5, "outcome"] = ["NA", "-99"] * 3
        frame.to_csv(name, index=False)
    fit = "fit", "t.csv", "--target", "outcome", "--out", "m", "--missing", -99
    cli(*fit, "--no-default-missing")
    assert rogeo.load_model("m").labels == ["NA", "sick", "well"]
    assert "dropped 6 test rows" in cli(*fit, "--test", "new.csv").err
    assert rogeo.load_model("m").labels == ["sick", "well"]
    assert "Scores on 84 rows" in cli("score", "m", "new.csv").out


def test_every_reading_option_reaches_fit_and_predict(cli):
    frame = patients().replace({"Köln": "Łódź", "Nîmes": None})
    Path("t.csv").write_bytes(frame.to_csv(index=False, na_rep="none").encode("cp1250"))
    reading = ("--encoding", "cp1250", "--missing", "none")
    cli("fit", "t.csv", "--target", "outcome", "--out", "m", *reading)
    assert "Łódź" in cli("info", "m").out
    outcome = cli("predict", "m", "t.csv", "--keep", "site", *reading)
    assert "Łódź" in outcome.out
    assert "match no category" not in outcome.err
    assert len(pd.read_csv(io.StringIO(outcome.out))) == 60
