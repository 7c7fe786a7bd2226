"""What a report says about the paper's claims, on the committed run and on rewritten ones."""

import re

import numpy as np
import pytest

import rogeo
from rogeo.documents.formats import text
from rogeo.experiment.finished_run import Run
from rogeo.experiment.notices import Notices
from rogeo.experiment.report.build import build_report
from rogeo.experiment.report.paper import claims
from rogeo.experiment.report.summary import ReportOptions
from rogeo.experiment.storage.results import Results
from rogeo.paper.claims import STATED_CBPS
from tests.support.processes import ROOT
from tests.support.runs import with_errors, words
from tests.support.samples import patients

ON_PAR = "ROGE's accuracy is on par with OGE's"
LESS_SPACE, FASTER = "ROGE needs less space", "ROGE trains faster once its size is known"
SMALL = {"datasets": ["hab", "liv"], "cv": {"folds": 3, "repeats": 1}, "timed_folds": 0}


@pytest.fixture(scope="module")
def kept():
    return rogeo.load_run(ROOT / "results/table2")


def with_losses(run, points):
    """The run, in which each method gets about so many per cent wrong, and the rest none."""
    rng = np.random.default_rng(0)
    return with_errors(
        run, lambda r: rng.binomial(len(r["truth"]), points.get(r["method"], 0) / 100)
    )


def verdicts(run):
    return run.table("claims").set_index("stated")["verdict"]


def with_costs(run, ratio):
    """The run, in which every cost of a ROGE is that share of OGE's."""
    records = run._results.table.to_pylist()
    for record in records:
        for key in ("nodes", "fit_seconds", "refit_seconds"):
            if record[key] is not None:
                record[key] = 1000 if record["method"] == "OGE" else round(1000 * ratio)
    return Run(Results.of(run._results.manifest, records), Notices(False))


@pytest.mark.parametrize(
    ("losses", "answer", "verdict"),
    [
        ({"ROGE-tuned": 9}, "ROGE matches OGE", "supported (equivalent)"),
        ({"OGE": 10}, "ROGE matches OGE", "supported (ROGE is better)"),
        ({"ROGE": 5}, "ROGE is not shown to match", "not supported (ROGE is worse)"),
    ],
)
def test_the_verdict_rests_on_the_roge_that_sizes_itself(kept, losses, answer, verdict):
    run = with_losses(kept, losses)
    assert answer in words(run)
    assert verdicts(run)[ON_PAR] == verdict


def test_the_screen_is_two_whole_tables_and_at_most_five_sentences(kept):
    _, _, sets, _, costs, *prose = repr(kept).split("\n\n")
    assert max(map(len, repr(kept).splitlines())) <= 80
    assert sets.split()[:3] == ["Data", "set", "OGE"]
    assert sets.splitlines()[0].split()[-3:] == ["Bytes", "Refit", "Fit"]
    assert costs.splitlines()[0].split() == ["Cost", "ROGE", "ROGE-tuned"]
    assert len(re.findall(r"\.(?:\s|$)", " ".join(prose))) <= 5


def test_the_tables_are_whole_in_80_columns(kept):
    tables = build_report(kept._results, ReportOptions()).tables
    assert {"comparison", "tuned", "table3", "table3-ratios"} < {table.name for table in tables}
    # That one has two intervals and a verdict on each line, and continues below itself.
    assert [table.name for table in tables if len(text.parts(table, 80)) > 1] == ["per-set"]


def test_the_report_is_short_and_each_caveat_stands_once(kept):
    report = kept.report("markdown")
    assert len(report.split()) <= 2500
    for caveat in ("in sight", "same rows", "inventors", "harder opponent", "stopped by"):
        assert report.count(caveat) == 1, caveat
    for name in ("across-sets", "per-set", "table3", "table3-ratios", "sources"):
        assert name in report
        assert len(kept.table(name)) > 1


@pytest.mark.parametrize(("name", "method"), [("comparison", "ROGE"), ("tuned", "ROGE-tuned")])
def test_the_comparisons_figures_come_from_the_folds(kept, name, method):
    table = kept.table(name).set_index("dataset")
    by_set = kept.folds.groupby(["method", "dataset"])
    nodes, accuracy = by_set["nodes"].median(), 100 * by_set["accuracy"].mean()
    timed = kept.folds.query("repeat == 0").set_index(["method", "dataset", "fold"]).sort_index()

    def paired(column):
        return (timed.loc[method, column] / timed.loc["OGE", column]).groupby("dataset").median()

    expected = {
        "nodes": nodes[method],
        "share": nodes[method] / nodes["OGE"],
        "oge_accuracy": accuracy["OGE"],
        "roge_accuracy": accuracy[method],
        "space_ratio": paired("model_bytes"),
        "refit_ratio": paired("refit_seconds"),
        "fit_ratio": paired("fit_seconds"),
    }
    for column, values in expected.items():
        np.testing.assert_allclose(table.loc[values.index, column], values)
    assert table.loc[list(STATED_CBPS), "cbps"].to_dict() == STATED_CBPS
    in_brief = [expected["share"], expected["space_ratio"], paired("peak_bytes")]
    in_brief += [expected["refit_ratio"], expected["fit_ratio"]]
    np.testing.assert_allclose(
        kept.table("savings")[[f"{method} {part}" for part in ("median", "least", "greatest")]],
        [[ratios.median(), ratios.min(), ratios.max()] for ratios in in_brief],
    )


def test_the_answer_names_the_sets_that_save_nothing_or_lose_more_than_the_margin(kept):
    run = with_errors(kept, lambda r: 3 * (r["method"] == "ROGE" and r["dataset"] == "pim"))
    assert "nearly all on ion, son and liv" in words(run)
    assert "loses more than 1 point on pim." in words(run)


def test_nothing_is_claimed_of_a_size_that_the_search_did_not_try(kept):
    assert "ion needs more than 512" in kept.report("markdown", table="tuned")
    assert not re.search(r"\d\.\d%", kept.report("markdown", table="tuned"))


@pytest.mark.parametrize(
    ("ratio", "verdict"), [(0.99, "no saving"), (0.91, "no saving"), (0.89, "supported")]
)
def test_a_saving_of_under_a_tenth_is_no_saving(kept, ratio, verdict):
    run = with_costs(kept, ratio)
    assert verdicts(run)[[LESS_SPACE, FASTER]].tolist() == [verdict, verdict]
    assert ("no saving" in words(run)) == (verdict == "no saving")


def test_a_set_that_keeps_all_its_nodes_saves_no_time(kept):
    measured = kept.table("claims").set_index("stated")["measured"]
    n_smaller = (kept.table("comparison")["share"][:12] <= 0.9).sum()
    assert f"a saving on {n_smaller} of 12" in measured[LESS_SPACE]
    assert int(re.search(r"a saving on (\d+)", measured[FASTER])[1]) <= n_smaller < 12


def test_roge_with_99_per_cent_of_the_nodes_saves_no_space():
    methods = {"OGE": "oge", "ROGE": {"model": "roge", "params": {"n_nodes": 0.99}}}
    run = rogeo.run_experiment(SMALL | {"methods": methods, "timed_folds": 1}, debug=True)
    assert verdicts(run)[LESS_SPACE] == "no saving"
    assert "0.99 times OGE's nodes (no saving)" in words(run)


def test_only_our_own_numbers_are_said_to_come_from_the_same_rows():
    def screen(size):
        tuned = {"model": "roge", "params_for": {"hab": {"n_nodes": size}, "liv": {"n_nodes": 512}}}
        run = rogeo.run_experiment(SMALL | {"methods": {"OGE": "oge", "R": tuned}}, debug=True)
        assert verdicts(run)[ON_PAR] == "no independent test"
        return words(run)

    assert "(config sizes)" in screen(64)
    others = screen(10)
    assert "if R's sizes" in others
    assert "(config sizes)" not in others


def test_only_the_sets_of_its_design_get_the_caution_on_the_sizing_rule():
    own = [{"name": "own", "frame": patients(), "target": "outcome"}]
    for datasets, is_cautioned in ((["hab"], True), (own, False)):
        config = SMALL | {"datasets": datasets, "methods": {"OGE": "oge", "ROGE": "roge"}}
        assert ("in sight" in words(rogeo.run_experiment(config, debug=True))) == is_cautioned


def test_people_are_not_shown_one_roge_against_another(kept):
    assert len(kept.table("across-sets")) == 3
    report = kept.report("markdown")
    shown = kept.report("markdown", table="across-sets").splitlines()
    assert [line.split("|")[2].strip() for line in shown if line.startswith("| ROGE")] == [
        "OGE"
    ] * 2
    assert "against ROGE-" not in report
    assert "accuracy-ranks" not in report


def test_each_claim_has_one_row(kept):
    assert verdicts(kept).index.is_unique
    assert len(verdicts(kept)) == 10


def test_a_selection_is_named_in_the_title_and_in_the_answer(kept):
    title, _, answer, *_ = kept.select(datasets="ttt").report("markdown").split("\n\n")
    assert title.endswith("(only ttt)")
    assert answer.startswith("On ttt, ROGE ")
    twice = kept.select(datasets=["ion", "son"]).select(["OGE", "ROGE"])
    assert "(only ion and son; OGE and ROGE)" in words(twice)
    assert "On ion and son" in words(twice)
    assert "(only" not in words(kept.select(datasets=sorted(set(kept.folds["dataset"]))))


def test_the_rounded_count_also_gives_the_papers_three_counts():
    # Their values are exact in binary, so these do not depend on the processor.
    assert {code: claims.count_with_rounding(code) for code in STATED_CBPS} == STATED_CBPS


def test_brc_gets_both_counts(kept):
    row = kept.table("claims").set_index("stated").loc["brc has no more CBPs than rows"]
    assert tuple(row) == claims.against_rows(683, 695, claims.count_with_rounding("brc"), 695)


@pytest.mark.parametrize(
    ("counts", "measured", "verdict"),
    [
        ((695, 668, 695), "695 CBPs for 683 rows; 668 if rounding settles the ties", "turns on"),
        ((695, 690, 695), "695 CBPs for 683 rows; 690 if rounding settles the ties", "not repro"),
        ((695, 695, 100), "695 CBPs for 683 rows; 100 unscaled", "holds only unscaled"),
        ((683, 683, 683), "683 CBPs for 683 rows", "reproduced"),
    ],
)
def test_a_verdict_that_rounding_would_overturn_says_so(counts, measured, verdict):
    assert claims.against_rows(683, *counts)[0] == measured
    assert claims.against_rows(683, *counts)[1].startswith(verdict)


def test_each_roge_is_measured_against_the_oge_of_its_own_reading():
    steps = {"clip_weights": True, "fit_intercept": "midpoint"}
    readings = {"": {}, " both": {"params": steps}}
    readings[" scaled"] = {"before": "sklearn.preprocessing.StandardScaler"}
    methods = {
        f"{model.upper()}{name}": {"model": model, **settings}
        for model in ("oge", "roge")
        for name, settings in readings.items()
    }
    run = rogeo.run_experiment(SMALL | {"methods": methods}, debug=True)
    run = with_errors(run, lambda r: 20 * r["method"].endswith(("both", "ROGE scaled")))
    table = run.table("readings-claim")
    assert table["against"].tolist() == ["OGE", "OGE both", "OGE scaled"]
    assert table["matches"].tolist()[2] == "not shown"
    assert table["gain"].tolist()[:2] == [0, 0]
    apart = run.table("readings").set_index("method").loc["OGE both"]
    assert (apart["reading"], apart["sets_behind"]) == ("clipped weights, midpoint threshold", 2)
    assert "3 readings of OGE range from" in words(run)
    assert f"under {sum(table['matches'] == 'yes')} of 3 readings" in words(run)
    assert "ROGE both" not in run.report("markdown", table="claims")


def test_a_table_shows_one_p_and_says_why_an_interval_and_a_verdict_differ():
    run = with_losses(rogeo.load_run(ROOT / "results/table2"), {"ROGE": 2, "ROGE-tuned": 1})
    printed, rows = run.report("markdown", table="per-set"), run.table("per-set")
    cells = [line.split("|")[7].strip() for line in printed.splitlines() if line.startswith("|")]
    deciding = rows["p_corrected"].where(rows["verdict"] != "equivalent", rows["p_equivalence"])
    assert cells[0] == "p"
    assert cells[2:] == [f"{p:.3f}" if p >= 0.001 else "<0.001" for p in deciding]
    odd = rows.query("verdict == 'inconclusive' and high_95 < 0").iloc[0]
    assert f"excludes 0 for {odd['method']} on {odd['dataset']}" in printed
    assert "Holm's" in printed
