"""Reports of swept methods."""

import re
from pathlib import Path

import numpy as np
import pytest

import rogeo
from tests.support.runs import words

SIZES = ["n_nodes=4", "n_nodes=16"]


@pytest.fixture(scope="module")
def run():
    methods = {
        "OGE": "oge",
        "ROGE": {"model": "roge", "sweep": {"n_nodes": [4, 16]}},
        "Short": {
            "model": "pairs",
            "params": {"choose": "shortest"},
            "sweep": {"n_nodes": [16, 8, 4]},
        },
    }
    config = {"datasets": ["hab", "liv"], "cv": {"folds": 3, "repeats": 1}, "timed_folds": 1}
    return rogeo.run_experiment(config | {"methods": methods}, jobs=1)


def pairs(table):
    return set(zip(table["method"], table["against"], strict=True))


def test_every_method_is_in_the_main_tables_and_the_figure(run):
    names = set(run.folds["method"])
    assert {name.removesuffix(" mean") for name in run.table().filter(like=" mean")} == names
    assert set(run.table("table3")["method"]) == names
    assert len(names) == 6
    fragment = run.report(fragment=True, table="table2")
    assert all(re.sub(r"n_nodes=(\d+)", r"(\1)", name) in fragment for name in names)
    assert [len(line.get_xdata()) for line in run.figure("accuracy-time").axes[0].lines] == [
        1,
        2,
        3,
    ]
    assert "Not from the paper: Short." in run.report("markdown")


def test_a_swept_reference_meets_each_method_at_its_own_value(run):
    equal = {(f"Short {size}", f"ROGE {size}") for size in SIZES}
    for name in ("per-set", "across-sets"):
        assert pairs(run.table(name, reference="ROGE")) == equal | {("OGE", "ROGE n_nodes=16")}
    assert pairs(run.table("equal-values")) == equal
    assert pairs(run.select(["ROGE", "Short"]).table("across-sets")) == equal
    assert "Against ROGE at the same n_nodes" in " ".join(
        repr(run.select(["ROGE", "Short"])).split()
    )
    means = 100 * run.folds.groupby(["dataset", "method"])["accuracy"].mean()
    for row in run.table("per-set", reference="ROGE").itertuples():
        assert row.gain == pytest.approx(
            means[row.dataset, row.method] - means[row.dataset, row.against]
        )


def lines_of(figure, panel):
    labels = [text.get_text() for text in figure.legends[0].texts]
    return dict(zip(labels, figure.axes[panel].lines, strict=True))


def test_an_unswept_method_beside_two_sweeps_is_one_line(run):
    swept_first = run.select(["ROGE", "Short", "OGE"])
    said = words(swept_first)
    assert "OGE" not in re.search(r"at the same n_nodes: (.*?)\. Against", said)[1]
    assert "Against ROGE (16): OGE" in said
    assert list(lines_of(swept_first.figure("accuracy-sweep-1"), 1)) == ["ROGE", "Short"]
    for figure in (
        swept_first.figure("accuracy-nodes"),
        run.select(["ROGE", "OGE"]).figure("accuracy-sweep-1", reference="ROGE"),
    ):
        assert len(set(lines_of(figure, 1)["OGE"].get_ydata())) == 1


def test_a_sweep_of_nodes_gets_a_figure_of_the_accuracy_itself(run):
    means = 100 * run.folds.query("dataset == 'hab'").groupby("method")["accuracy"].mean()
    lines = lines_of(run.figure("accuracy-nodes"), 1)
    assert lines["Short"].get_xdata().tolist() == [4, 8, 16]
    expected = means[[f"Short n_nodes={size}" for size in (4, 8, 16)]]
    np.testing.assert_allclose(lines["Short"].get_ydata(), expected)
    np.testing.assert_allclose(lines["OGE"].get_ydata(), means["OGE"])


def test_the_nodes_need_not_be_swept_first_and_other_sweeps_get_no_such_figure():
    methods = {
        "A": {"model": "rvfl", "sweep": {"lam": [1, 9], "n_nodes": [2, 4, 8]}},
        "B": {"model": "oge", "sweep": {"lam": [1, 9]}},
    }
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
    run = rogeo.run_experiment(config | {"methods": methods}, debug=True)
    lines = lines_of(run.figure("accuracy-nodes"), 0)
    assert {name: line.get_xdata().tolist() for name, line in lines.items()} == {
        "A (lam=1)": [2, 4, 8],
        "A (lam=9)": [2, 4, 8],
    }
    with pytest.raises(rogeo.RogeoError, match="no figure"):
        run.select("B").figure("accuracy-nodes")


def test_sweeps_too_long_for_one_screen_get_a_line_each():
    sizes = list(range(1, 9))
    methods = {name: {"model": "rvfl", "sweep": {"n_nodes": sizes}} for name in "ABCD"}
    config = {"datasets": ["liv"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
    run = rogeo.run_experiment(config | {"methods": methods | {"OGE": "oge"}}, debug=True)
    means = 100 * run.folds.groupby("method")["accuracy"].mean()
    lines = [line.split() for line in str(run).splitlines()]
    assert ["D", *(f"{means[f'D n_nodes={size}']:.1f}" for size in sizes)] in lines
    assert ["OGE", f"{means['OGE']:.1f}"] in lines


def test_costs_are_over_oges_or_else_over_the_equal_points(run):
    assert set(run.table("table3-ratios")["against"]) == {"OGE"}
    ratios = run.select(["ROGE", "Short"]).table("table3-ratios")
    assert pairs(ratios) == {(f"Short {size}", f"ROGE {size}") for size in SIZES}
    timed = run.folds.query("fold == 0").set_index(["dataset", "method"])["refit_seconds"]
    for row in ratios.query("dataset != 'Median'").itertuples():
        expected = timed[row.dataset, row.method] / timed[row.dataset, row.against]
        assert (row.refit_seconds_ratio, row.nodes_ratio) == pytest.approx((expected, 1))


def test_one_point_of_a_sweep_is_still_a_reference(run):
    assert set(run.table("per-set", reference="ROGE n_nodes=16")["against"]) == {"ROGE n_nodes=16"}
    assert set(run.select(["ROGE", "OGE"]).table("per-set")["against"]) == {"ROGE n_nodes=4"}


def test_fragments_of_different_choices_have_different_labels(run):
    fragments = [
        run.report(fragment=True, table="table2"),
        run.report(fragment=True, table="table2", metric="auc"),
        run.report(fragment=True, table="table2", reference="ROGE"),
        run.select(datasets="hab").report(fragment=True, table="table2"),
        run.select(datasets="liv").report(fragment=True, table="table2"),
    ]
    labels = re.findall(r"\\label\{(.*?)\}", "".join(fragments))
    assert len(set(labels)) == len(labels) == 5
    assert labels[:2] == ["tab:table2", "tab:table2-auc"]


def test_a_report_of_the_papers_methods_leaves_a_huge_table_to_its_csv():
    sweep = {"model": "roge", "sweep": {"n_nodes": list(range(1, 16))}}
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
    run = rogeo.run_experiment(config | {"methods": {"OGE": "oge", "R": sweep}}, debug=True)
    report = run.report("markdown", out="out")
    assert "**Table 2" not in report
    assert "--table table2" in report
    assert "**Table 2" in run.report("markdown", table="table2")
    assert Path("out/tables/table2.csv").is_file()


def test_table_3_takes_every_column_from_the_timed_folds(run):
    timed = run.folds.query("fold == 0").set_index(["dataset", "method"])
    table = run.table("table3").set_index(["dataset", "method"]).loc[timed.index]
    for name in ("fit", "refit", "predict"):
        np.testing.assert_allclose(table[f"{name}_ms"], 1000 * timed[f"{name}_seconds"])
    np.testing.assert_allclose(table["nodes"], timed["nodes"])
