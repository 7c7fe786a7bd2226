import json
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import rogeo
from tests.support.pages import parsed
from tests.support.processes import ROOT
from tests.support.samples import patients

TWO_FOLDS = {"cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
BAYES, DUMMY = "sklearn.naive_bayes.GaussianNB", "sklearn.dummy.DummyClassifier"


def make(out, datasets=("hab",), methods=None, **rest):
    config = TWO_FOLDS | {"datasets": list(datasets), "methods": methods or {"Bayes": BAYES}}
    return rogeo.run_experiment(config | rest, out, jobs=1)


@pytest.mark.system
def test_python_gives_what_the_folder_holds(refusal):
    forest = RandomForestClassifier(5)
    sets = [{"name": "<b>$x$", "frame": patients(), "target": "outcome"}]
    run = make("out", sets, {"Forest": {"model": forest}, "OGE": rogeo.OGEClassifier})
    assert not hasattr(forest, "classes_")
    assert forest.random_state is None
    stored = pd.read_csv("out/folds.csv")
    assert list(run.folds) == list(stored)
    assert run.folds["accuracy"].tolist() == pytest.approx(stored["accuracy"].tolist())
    pd.testing.assert_frame_equal(run.table("per-set"), pd.read_csv("out/tables/per-set.csv"))
    assert rogeo.load_run("out").report("html") == Path("out/report.html").read_text("utf-8")
    again = make(None, sets, {"Forest": forest})
    assert again.table(metric="auc")["Forest mean"].equals(run.table(metric="auc")["Forest mean"])
    page = parsed(run._repr_html_())
    assert page.find("table")
    assert "<b>$x$" in page.get_text()
    assert not page.find(["b", "style"])
    assert "rogeo.run_experiment" in refusal("run", "out/config.yaml")


def test_mistakes_in_python_are_named():
    run = rogeo.load_run(ROOT / "tests/stored/v1/run")
    unsendable = RandomForestClassifier(verbose=threading.Lock())
    for call, cause in (
        (lambda: run.table("table9"), "no table 'table9'"),
        (lambda: run.table(metric="roc"), "no metric 'roc'"),
        (lambda: run.report("pdf"), "no format 'pdf'"),
        (lambda: run.select("SVM"), "no method 'SVM'"),
        (lambda: rogeo.run_experiment("quick", jobs=0), "jobs must be"),
        (lambda: rogeo.run_experiment(["hab"]), "must be a path"),
        (lambda: make(None, methods={"A": unsendable}), "cannot be sent"),
    ):
        with pytest.raises(rogeo.RogeoError, match=cause):
            call()


def test_a_large_run_still_prints_one_screen(run_yaml):
    methods = ", ".join(f"A rather long name for method {n}: {DUMMY}" for n in range(45))
    config = f"datasets: [hab, liv]\ncv: {{folds: 2, repeats: 1}}\nmethods: {{{methods}}}"
    lines = run_yaml(config).out.splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    assert "out/report.html" in lines[-1]
    assert "Provenance" in run_yaml(config.replace(methods, f"A: {DUMMY}"), "--full").out


def test_runs_that_share_data_and_splits_are_joined(cli):
    make("a", ["hab", "liv", "son"], {"Bayes": BAYES, "Mine": DUMMY})
    make("b", ["liv", "hab"], {"Bayes": BAYES, "Mine": "oge"})
    whole = make(None, ["hab", "liv"], {"Bayes": BAYES, "Mine": DUMMY, "Mine (b)": "oge"})
    with pytest.warns(UserWarning, match="Left out.*son"):
        joined = rogeo.load_run("a", "b")
    pd.testing.assert_frame_equal(joined.table("per-set"), whole.table("per-set"))
    chosen = ("--method", "Mine (b)", "--method", "Bayes", "--dataset", "liv")
    printed = cli("report", "a", "b", *chosen, "--table", "per-set", "--format", "csv").out
    assert printed.splitlines()[1].startswith("liv,Bayes,Mine (b),")
    assert printed.count("\n") == 2


def test_runs_that_differ_are_not_joined(refusal):
    make("a")
    for change, reason in (
        ({"cv": {"folds": 2, "repeats": 1, "seed": 1}}, "splits of hab differ in seed"),
        ({"scaling": "none"}, "differ in scaling"),
        ({"conditions": {"label_noise": 0.1}}, "differ in conditions"),
        ({"datasets": [{"code": "liv", "name": "hab"}]}, "different data"),
        ({"datasets": ["liv"], "methods": {"Other": DUMMY}}, "no data set of the same name"),
    ):
        make("b", **change)
        assert reason in refusal("report", "a", "b")


def test_a_manifest_that_lacks_any_part_gets_one_line(refusal):
    shutil.copytree(ROOT / "tests/stored/v1/run", "run")
    whole = json.loads(Path("run/run.json").read_text())
    for key in whole:
        for damaged in ({k: v for k, v in whole.items() if k != key}, whole | {key: [7]}):
            Path("run/run.json").write_text(json.dumps(damaged))
            assert "damaged" in refusal("report", "run")


def test_version_2_folders_still_open():
    folder = ROOT / "tests/stored/v2/run"
    run, stored = rogeo.load_run(folder), pd.read_csv(folder / "folds.csv")
    noisy = (
        stored.query("method == 'OGE' and label_noise > 0").groupby("dataset")["accuracy"].mean()
    )
    assert run.table("conditions")["OGE mean"].iloc[1] == pytest.approx(100 * noisy.mean())
    assert "these folds failed" in parsed(run.report("html")).get_text()


def test_version_3_folders_open():
    folder = ROOT / "tests/stored/v3/run"
    run, stored = rogeo.load_run(folder), pd.read_csv(folder / "folds.csv")
    accuracy = stored.query("method == 'OGE'").groupby("dataset", sort=False)["accuracy"].mean()
    assert run.table(metric="accuracy")["OGE mean"][:2].tolist() == pytest.approx(
        list(100 * accuracy)
    )
    assert "'sick' in visits" in run.report("markdown")
    assert "one value of 'ward'" in run.report("markdown")


def test_an_earlier_run_keeps_its_threshold_and_its_clock_and_its_shares_are_like_any_methods():
    folder = ROOT / "tests/stored/v3/shares"
    run, stored = rogeo.load_run(folder), pd.read_csv(folder / "folds.csv")
    report = run.report("markdown")
    assert "(threshold 0)" in report
    assert "elapsed times" in report
    assert "rule with these sets" not in report  # Its ROGE sized itself in another way.
    means = 100 * stored.groupby("method")["accuracy"].mean()
    gains = run.table("across-sets").query("against == 'OGE'").set_index("method")["gain"]
    assert gains.to_dict() == pytest.approx((means.drop("OGE") - means["OGE"]).to_dict())
    assert run.folds["disagreement"].isna().all()


def test_version_4_folders_open():
    folder = ROOT / "tests/stored/v4/run"
    run, stored = rogeo.load_run(folder), pd.read_csv(folder / "folds.csv")
    pd.testing.assert_series_equal(run.folds["disagreement"], stored["disagreement"])
    assert stored["disagreement"].notna().tolist() == (stored["method"] == "ROGE").tolist()
    assert "(fitted threshold)" in run.report("markdown")
    assert "processor times" in run.report("markdown")


def test_joined_releases_keep_their_two_readings_of_oge_apart():
    run = rogeo.load_run(ROOT / "tests/stored/v3/shares", ROOT / "tests/stored/v4/run")
    assert run.table("readings")["reading"].tolist() == ["threshold 0", "fitted threshold"]
