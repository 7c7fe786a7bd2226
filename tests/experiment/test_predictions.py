import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import rogeo
from tests.support.processes import ROOT
from tests.support.samples import patients

pytestmark = pytest.mark.filterwarnings("ignore:.*Note")

BAYES = "sklearn.naive_bayes.GaussianNB"


def run(source, methods=None, out=None, **rest):
    config = {"cv": {"folds": 3, "repeats": 1}, "timed_folds": 0, "scaling": "none"} | rest
    datasets = [{"name": "t", "target": "outcome"} | source]
    return rogeo.run_experiment(
        config | {"datasets": datasets, "methods": methods or {"B": BAYES}}, out, jobs=1
    )


def with_gaps():
    frame = patients(70).drop(columns="site")
    frame.loc[[*range(10), 33], "outcome"] = None
    return frame


def test_each_line_is_its_records_prediction():
    frame = with_gaps().set_axis(np.arange(70)[::-1])
    lines = run({"frame": frame}).predictions("t")
    columns = ["method", "repeat", "fold", "row", "truth", "prediction"]
    assert list(lines) == [*columns, "probability_sick", "probability_well", "score"]
    assert sorted(lines["row"]) == [row for row in range(10, 70) if row != 33]
    for fold, own in lines.groupby("fold"):
        train, test = frame.iloc[lines.loc[lines["fold"] != fold, "row"]], frame.iloc[own["row"]]
        model = GaussianNB().fit(train[["age", "dose"]], train["outcome"])
        assert own["truth"].tolist() == test["outcome"].tolist()
        assert own["prediction"].tolist() == model.predict(test[["age", "dose"]]).tolist()
        np.testing.assert_allclose(
            own.filter(like="probability_"), model.predict_proba(test[["age", "dose"]])
        )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_rows_are_those_that_pandas_reads(suffix):
    frame = with_gaps()
    frame.loc[[20, 41]] = None  # empty in every column
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(f"t.{suffix}", index=False)
    if suffix == "csv":  # a blank line is no record
        Path("t.csv").write_text(Path("t.csv").read_text().replace("\n", "\n\n", 30))
    lines = run({"path": f"t.{suffix}"}).predictions("t")
    assert sorted(lines["row"]) == np.flatnonzero(frame["outcome"].notna()).tolist()
    assert lines["truth"].tolist() == frame["outcome"].iloc[lines["row"]].tolist()


def test_the_rows_of_a_fixed_split_are_the_test_tables():
    test = with_gaps()
    lines = run({"frame": patients(50, seed=1).drop(columns="site"), "test": test}).predictions("t")
    assert lines["row"].tolist() == np.flatnonzero(test["outcome"].notna()).tolist()
    assert lines["truth"].tolist() == test["outcome"].dropna().tolist()


@pytest.mark.parametrize("labels", [(2, 10), (False, True), ("1", "2"), (0.5, 1.5)])
def test_labels_keep_their_type_in_a_stored_run(labels):
    frame = patients()
    frame["outcome"] = frame["outcome"].map(dict(zip(("sick", "well"), labels, strict=True)))
    run({"frame": frame}, out="out")
    lines = rogeo.load_run("out").predictions("t")
    assert list(map(repr, lines["truth"])) == list(map(repr, frame["outcome"].iloc[lines["row"]]))


def test_seeds_and_conditions_have_columns_and_the_command_prints_the_same(cli, refusal):
    frame = patients().replace({"sick": "=1+1"})
    methods = {"B": BAYES, "R": {"model": "roge", "sweep": {"n_nodes": [4, 8]}, "seeds": 2}}
    finished = run({"frame": frame}, methods, "out", conditions={"label_noise": [0, 0.2]})
    lines = finished.predictions("t")
    assert list(lines)[-3:] == ["seed", "label_noise", "score"]
    assert len(lines) == 60 * 5 * 2
    assert not lines.duplicated(["method", "seed", "label_noise", "row"]).any()
    assert lines.groupby("method")["probability_well"].count().tolist() == [120, 0, 0]
    one = finished.predictions("t", "R n_nodes=8").query("seed == 1 and label_noise > 0")
    stored = finished.folds.query("method == 'R n_nodes=8 seed=1' and label_noise > 0")
    accuracy = (one["truth"] == one["prediction"]).groupby(one["fold"]).mean()
    assert accuracy.tolist() == pytest.approx(stored["accuracy"].tolist())
    printed = pd.read_csv(io.StringIO(cli("report", "out", "--predictions", "t").out))
    pd.testing.assert_frame_equal(printed, lines.replace({"=1+1": "'=1+1"}), check_dtype=False)
    assert "no data set 'u'" in refusal("report", "out", "--predictions", "u")
    assert "CSV alone" in refusal("report", "out", "--predictions", "t", "--fragment")


@pytest.mark.parametrize(
    ("version", "code"), [("v1", "hab"), ("v2", "sph-diagnosis"), ("v3", "hab")]
)
def test_stored_runs_of_every_version_give_predictions(version, code):
    lines = rogeo.load_run(ROOT / "tests/stored" / version / "run").predictions(code, "OGE")
    if version == "v2":  # with the collectors' split
        assert lines["row"].nunique() == 187
    assert len(lines) > 100
    assert (lines["truth"] == rogeo.load_dataset(code).y[lines["row"]]).all()


def test_an_earlier_run_that_dropped_rows_gives_no_wrong_numbers():
    shutil.copytree(ROOT / "tests/stored/v2/run", "run")
    assert sorted(set(rogeo.load_run("run").predictions("visits")["row"])) == list(range(60))
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["datasets"][1]["summary"].append("Note: dropped 2 rows with no label: 2, 3.")
    Path("run/run.json").write_text(json.dumps(manifest))
    with pytest.raises(rogeo.RogeoError, match="repeat the run"):
        rogeo.load_run("run").predictions("visits")
