"""A study that is cut into parts, and joined again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import rogeo
from tests.support.processes import ROOT

STUDY = """
title: A study
datasets: [liv, hab]
cv: {folds: 2, repeats: 1}
timed_folds: 0
conditions: {label_noise: [0.1, 0]}
methods:
  ROGE: {model: roge, sweep: {n_nodes: [16, 4]}, seeds: 2}
  Mine: mine.Bayes
"""
MINE = "from sklearn.naive_bayes import GaussianNB\nclass Bayes(GaussianNB): pass\n"
TIMED = ["fit_seconds", "predict_seconds"]


@pytest.fixture(autouse=True)
def study(isolated):
    Path("study.yaml").write_text(STUDY)
    Path("mine.py").write_text(MINE)


def part(out, methods=(), datasets=()):
    return rogeo.run_experiment("study.yaml", out, jobs=1, methods=methods, datasets=datasets)


def untimed(run):
    return run.report("markdown").partition("## Time and space")[0]


@pytest.mark.system
def test_parts_in_any_order_join_into_the_report_of_one_run():
    whole = part(None)
    part("a", "Mine")
    part("b", "ROGE n_nodes=4", "hab")
    part("c", "ROGE", "liv")
    part("d", ["Mine", "ROGE n_nodes=16"], "hab")  # which overlaps the first
    joined = rogeo.load_run("b", "a", "d", "c")
    assert untimed(joined) == untimed(whole)
    assert untimed(whole).startswith("# A study")
    pd.testing.assert_frame_equal(joined.folds.drop(columns=TIMED), whole.folds.drop(columns=TIMED))
    pd.testing.assert_frame_equal(joined.predictions("hab"), whole.predictions("hab"))
    assert joined.report(fragment=True, table="table2") == whole.report(
        fragment=True, table="table2"
    )
    with pytest.warns(UserWarning, match="Left out.*liv"):
        assert "part of a study, without liv." in repr(rogeo.load_run("a", "b", "d"))
    assert "part of a study" not in repr(whole.select("Mine", "hab"))


def test_each_part_gets_its_own_folder_and_says_that_it_is_one(cli, refusal):
    for name in ("hab", "liv"):
        printed = cli("run", "study.yaml", "--dataset", name, "--method", "ROGE", "--jobs", 1).out
        assert "This is a part of a study, without" in printed
    parts = sorted(Path("runs/study-parts").iterdir())
    assert [path.name[:8] for path in parts] == ["hab-ROGE", "liv-ROGE"]
    assert "Mean of 2" in cli("report", *parts, "--table", "table2").out
    assert "no method 'X' in this config" in refusal("run", "study.yaml", "--method", "X")
    assert "no data set 'X' in this config" in refusal("run", "study.yaml", "--dataset", "X")


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("mine.py", MINE + "# edited\n", "the code of Mine differs between a and b"),
        (
            "study.yaml",
            STUDY.replace("mine.Bayes", "{model: mine.Bayes, params: {var_smoothing: 1}}"),
            "lacks Mine (b)",
        ),
    ],
)
@pytest.mark.system
def test_a_method_that_changed_between_parts_is_not_taken_for_one(refusal, file, text, cause):
    part("a", "Mine", "hab")
    Path(file).write_text(text)
    part("b", "Mine", "liv")
    assert cause in refusal("report", "a", "b")


SMALL = (
    "{datasets: [liv, hab], cv: {folds: 2, repeats: 1}, timed_folds: 0, methods: {A: oge, B: roge}}"
)


def test_a_part_or_a_selection_never_replaces_a_run_that_has_more(cli, refusal, run_yaml):
    run_yaml(SMALL)
    stored = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    for command in (
        "run config.yaml --out out --method A --dataset hab",
        "run config.yaml --out out --dataset hab --refit all",
        "report out --method A --out out",
    ):
        assert "out also holds the results of" in refusal(*command.split())
    assert {path: path.read_bytes() for path in stored} == stored
    cli("report", "out", "--metric", "auc", "--out", "out")
    # A part may be resumed, and may grow.
    for more in ("--dataset hab --method A", "--dataset hab --method A", "--dataset hab"):
        run_yaml(SMALL, *more.split(), out="part")


def test_a_report_never_goes_into_the_folder_of_another_run(cli, refusal, run_yaml):
    run_yaml(SMALL, out="a")
    run_yaml(SMALL.replace("repeats: 1", "repeats: 1, seed: 1"), out="b")
    stored = {path: path.read_bytes() for path in Path("a").rglob("*") if path.is_file()}
    assert "a holds another run" in refusal("report", "b", "--out", "a")
    assert {path: path.read_bytes() for path in stored} == stored
    # A folder that has only a report is no run, and a run's own report may be renewed.
    for folder, out in (("a", "page"), ("b", "page"), ("a", "a")):
        cli("report", folder, "--out", out)


@pytest.mark.parametrize("labels", [[], ["1"], ["-1", "1", "2"]])
def test_a_manifest_with_the_wrong_labels_is_damaged(refusal, labels):
    manifest = shutil.copytree(ROOT / "tests/stored/v3/run", Path("run")) / "run.json"
    stored = json.loads(manifest.read_text("utf-8"))
    stored["datasets"][0] |= {"labels": labels, "class_sizes": [5, 5]}
    manifest.write_text(json.dumps(stored))
    assert "is damaged" in refusal("report", "run")
