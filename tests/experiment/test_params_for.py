"""A method's parameters for each data set."""

from pathlib import Path

import pytest

import rogeo
from tests.support.samples import patients

START = "datasets: [hab, liv, {code: brc, name: 7}]\ncv: {folds: 2, repeats: 1}\ntimed_folds: 0\n"
TUNED = (
    START
    + """methods:
  R: {model: roge, params: {n_nodes: 4, lam: 3}, params_for: {hab: {n_nodes: 8}, 7: {lam: 1e1}}}
"""
)


def test_a_set_gets_its_entry_over_the_params_and_the_report_names_a_set_with_none(run_yaml):
    run_yaml(TUNED)
    run = rogeo.load_run("out")
    used = run.folds.groupby("dataset")[["nodes", "lam"]].first()
    assert used.T.to_dict("list") == {"hab": [8, 3], "liv": [4, 3], "7": [4, 10]}
    report = run.report("markdown")
    assert "params_for on liv," in report
    assert "test rows in sight" in report
    assert "Every parameter is chosen" not in report


def test_an_edit_to_one_entry_refits_that_set_alone(cli, run_yaml):
    run_yaml(TUNED)
    assert "0 folds to fit" in cli("run", "out/config.yaml", "--jobs", 1).err
    assert "2 folds to fit, 4 already" in run_yaml(TUNED.replace("n_nodes: 8", "n_nodes: 9")).err


def test_parts_join_only_if_their_entries_agree(run_yaml, refusal):
    run_yaml(TUNED, "--dataset", "hab", out="a")
    run_yaml(TUNED, "--dataset", "liv", out="b")
    assert len(rogeo.load_run("a", "b").folds) == 4
    run_yaml(TUNED.replace("n_nodes: 8", "n_nodes: 9"), "--dataset", "liv", out="c")
    assert "cannot join" in refusal("report", "a", "c")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("params_for: {ion: {n_nodes: 4}}", "names 'ion', which is no data set"),
        ("params_for: {liv: {n_nodes: 0}}", "method 'R' on liv: n_nodes must be"),
        ("params_for: {liv: {nodes: 4}}", "unknown parameter 'nodes'"),
        ("params_for: {liv: 4}", "params_for.liv"),
        ("params_for: {liv: {lam: 1}}, sweep: {lam: [1, 2]}", "lam is in params_for"),
        ("params_for: {liv: {random_state: 1}}, seeds: 2", "either seeds or a random_state"),
    ],
)
def test_a_mistake_is_named_before_any_fitting(refusal, settings, cause):
    Path("c.yaml").write_text(f"{START}methods: {{R: {{model: roge, {settings}}}}}")
    assert cause in refusal("run", "c.yaml")
    assert not Path("runs").exists()


@pytest.mark.system
def test_code_that_only_an_entry_names_runs_in_a_worker_and_is_not_needed_to_report(run_yaml, cli):
    Path("mine.py").write_text("def first(X, y, n, rng): return [[y.argmax(), y.argmin()]]\n")
    run_yaml(START + "methods: {P: {model: pairs, params_for: {hab: {choose: mine.first}}}}")
    assert "0 folds to fit" in cli("run", "out/config.yaml", "--jobs", 1).err
    Path("mine.py").write_text("raise SystemExit('a report must not import this')\n")
    assert rogeo.load_run("out").table()["P nodes"][:2].tolist() == [1, 64]


def test_an_entry_may_name_its_own_sets_labels_and_give_a_required_argument():
    sets = [{"name": "trial", "frame": patients(), "target": "outcome"}, "hab"]
    inner = {"model": "sklearn.linear_model.RidgeClassifier"}
    weighted = inner | {"params_for": {"trial": {"class_weight": {"sick": 2, "well": 1}}}}
    wrapped = {"model": "sklearn.multiclass.OneVsRestClassifier"}
    wrapped["params_for"] = {name: {"estimator": inner} for name in ("trial", "hab")}
    config = {"datasets": sets, "cv": {"folds": 2, "repeats": 1}}
    run = rogeo.run_experiment(config | {"methods": {"W": weighted, "O": wrapped}}, debug=True)
    assert len(run.folds) == 8
