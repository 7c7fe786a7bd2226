"""The number of nodes that each set needs."""

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.experiment.report.build import build_report
from rogeo.experiment.report.summary import ReportOptions
from tests.support.pages import parsed
from tests.support.runs import with_errors, words
from tests.support.samples import noisy

SIZES = [8, 2, 16, 4, 10_000]  # in no order, and the last is more than OGE has
CV = {"cv": {"folds": 2, "repeats": 2}, "timed_folds": 0}


@pytest.fixture(scope="module")
def run():
    X, _ = noisy(800, 2)  # a fold tests 400 rows, so one wrong row costs a quarter of a point
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(y=np.arange(800) % 2)
    methods = {"OGE": "oge", "ROGE": {"model": "roge", "sweep": {"n_nodes": SIZES}}}
    datasets = [{"name": "flat", "frame": frame, "target": "y"}]
    return rogeo.run_experiment({"datasets": datasets, "methods": methods} | CV, debug=True)


def losing(run, first, last=None):
    """The run with these losses in points at 2, 4, 8 and 16 nodes, in its two repeats."""

    def n_wrong(record):
        losses = last if last and record["repeat"] else first
        return 10 + 4 * dict(zip((2, 4, 8, 16), losses, strict=True)).get(record["nodes"], 0)

    return with_errors(run, n_wrong)


@pytest.mark.parametrize(
    ("losses", "at_half", "at_whole"),
    [
        ((3, 1, 0.5, 0), 8, 4),  # a loss of exactly half the margin passes
        ((0, 0, 0.75, 0), 16, 2),  # every larger size must pass too
        ((-2, -2, -2, -2), 2, 2),
    ],
)
def test_the_number_is_the_smallest_from_which_every_size_passes(run, losses, at_half, at_whole):
    row = losing(run, losses).table("nodes-needed").iloc[0]
    assert (row["dataset"], row["method"]) == ("flat", "ROGE")
    assert (row["nodes"], row["whole_margin_nodes"]) == (at_half, at_whole)
    every = run.folds.query("method == 'OGE'")["nodes"].median()
    assert row["share"] == pytest.approx(at_half / every, rel=0.01)


@pytest.mark.parametrize("sizes", [SIZES, SIZES[:-1]], ids=["with all nodes", "without"])
def test_if_no_smaller_size_will_do_it_says_only_more_than_the_last_that_failed(run, sizes):
    changed = losing(run, (3, 3, 3, 1)).select(["OGE", *(f"ROGE n_nodes={n}" for n in sizes)])
    row = changed.table("nodes-needed").iloc[0]
    assert (row["more_than"], row["whole_margin_nodes"]) == (16, 16)
    assert row["share"] == (1 if sizes == SIZES else None)  # Only a size that was tried will do.
    every = run.folds.query("method == 'OGE'")["nodes"].median()
    assert f"needs more than {int(100 * 16 / every)}% of its nodes" in words(changed)
    assert "more than 16 on flat" in words(changed)
    assert "100" not in repr(changed)


def test_the_halves_of_the_repeats_are_answered_apart(run):
    changed = losing(run, first=(2, 0, 0, 0), last=(2, 2, 0.75, 0))
    row = changed.table("nodes-needed").iloc[0]
    assert row[["first_repeats_nodes", "nodes", "last_repeats_nodes"]].tolist() == [4, 8, 16]
    assert row["whole_margin_last_repeats_nodes"] == 8
    every = round(run.folds.query("method == 'OGE'")["nodes"].median())
    assert f"needs {4 / every:.0%} to {16 / every:.0%} of its nodes" in words(changed)
    assert "give different numbers on 1 of 1 set" in words(changed)
    assert "With only 2 repeats" in words(changed)


def test_a_half_that_no_size_will_do_for_differs_from_one_that_has_a_number(run):
    tried = ["OGE", *(f"ROGE n_nodes={size}" for size in SIZES[:-1])]
    changed = losing(run, first=(2, 2, 2, 2), last=(2, 0, 0, 0)).select(tried)
    assert "give different numbers on 1 of 1 set" in words(changed)


def test_the_range_of_the_median_allows_for_a_set_whose_number_is_not_known():
    methods = {"OGE": "oge", "ROGE": {"model": "roge", "sweep": {"n_nodes": [8, 64]}}}
    config = {"datasets": ["hab", "liv", "sph"], "methods": methods}
    run = rogeo.run_experiment(config | CV, debug=True)
    fails = {("sph", 8), ("sph", 64), ("hab", 8)}
    changed = with_errors(run, lambda r: 9 * ((r["dataset"], r["nodes"]) in fails))
    every = run.folds.query("method == 'OGE'").groupby("dataset")["nodes"].median().round()
    # sph may need any share above its last failure, so the median may be as high as hab's.
    least = np.median([64 / every["sph"], 8 / every["liv"], 64 / every["hab"]])
    assert f"needs {least:.0%} to {64 / every['hab']:.0%} of its nodes" in words(changed)


def test_the_margin_decides_the_number(run):
    assert losing(run, (3, 1, 0.5, 0)).table("nodes-needed", margin=6)["nodes"].item() == 2


def test_the_figure_draws_the_paired_losses(run):
    report = build_report(losing(run, (3, 1, 0.5, 0))._results, ReportOptions())
    figure = next(figure for figure in report.figures if figure.name == "accuracy-nodes-needed")
    curve = figure._drawing.axes[0].lines[0]
    assert list(curve.get_xdata()[:4]) == [2, 4, 8, 16]
    np.testing.assert_allclose(curve.get_ydata(), [3, 1, 0.5, 0, 0], atol=1e-9)


def test_it_needs_an_unswept_reference(run):
    assert len(run.select(["ROGE", "OGE"]).table("nodes-needed")) == 1
    with pytest.raises(rogeo.RogeoError, match="no table 'nodes-needed'"):
        run.select("ROGE").table("nodes-needed")


def test_any_sweep_of_nodes_has_it_under_any_metric_and_condition():
    sweep = {"choose": ["uniform", "shortest"], "n_nodes": [1, "auto", 32]}
    methods = {
        "Logistic": "sklearn.linear_model.LogisticRegression",
        "P": {"model": "pairs", "sweep": sweep},
    }
    config = {"datasets": ["bas"], "methods": methods, "conditions": {"label_noise": [0, 0.1]}}
    run = rogeo.run_experiment(config | CV, debug=True)
    table = run.table("nodes-needed", "auc", margin=40)
    assert table["method"].tolist() == ["P choose=uniform", "P choose=shortest"] * 2
    assert table["label_noise"].tolist() == [0, 0, 0.1, 0.1]
    assert table["nodes"][0] == 32
    assert table["share"].isna().all()  # the reference has no nodes
    assert "more than 32" in run.report("markdown", "auc", margin=1e-6, table="nodes-needed")
    assert run.table("nodes-needed", "log_loss")["nodes"].isna().all()  # they give no probabilities
    assert parsed(run.report("html", "log_loss")).find("img")
