"""What a report says about the paper's claims, on the committed run and on rewritten ones."""

import numpy as np
import pytest

import rogeo
from rogeo.paper.claims import STATED_CBPS
from rogeo.report.run.paper import claims
from tests.support.processes import ROOT
from tests.support.runs import with_errors, words

SHARES = ["ROGE-50%", "ROGE-25%", "ROGE-10%", "ROGE-5%"]
LADDER = ["OGE", *SHARES]
ON_PAR = "ROGE's accuracy is on par with OGE's"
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


@pytest.mark.parametrize(
    ("losses", "answer", "at_each_margin"),
    [
        ((0, 0.6, 1.4, 5), "ROGE matches OGE with 25% of", (1, 2, 3)),
        ((0, 5, 0, 0), "ROGE matches OGE with 50% of", (1, 1, 1)),
        ((5, 0, 0, 0), "No share of the CBPs is shown", (0, 0, 0)),
    ],
)
def test_the_ladder_stops_at_the_first_share_that_fails(kept, losses, answer, at_each_margin):
    run = with_losses(kept.select(LADDER), dict(zip(SHARES, losses, strict=True)))
    assert run.report("markdown").split("\n\n")[2].startswith(answer)
    assert tuple((run.table("ladder").filter(like="within_") == "yes").sum()) == at_each_margin


def test_a_better_method_matches(kept):
    run = with_losses(kept.select([*LADDER, "ROGE"]), {"OGE": 10})
    assert "ROGE matches OGE with 5% of the CBPs" in words(run)
    assert verdicts(run.select(["OGE", "ROGE"]))[ON_PAR] == "supported (ROGE is better)"


def test_the_screen_leads_with_the_papers_comparison(kept):
    lines, text = repr(kept).splitlines(), words(kept)
    assert len(lines) <= 38
    assert max(map(len, lines)) <= 80
    assert lines[2].startswith("The paper's comparison")
    order = ["ROGE-tuned keeps", "no independent test", "Choosing its size", "With one share"]
    assert sorted(order, key=text.index) == order
    assert "inventors" in text


def test_the_comparisons_figures_come_from_the_folds(kept):
    table = kept.table("tuned").set_index("dataset")
    by_set = kept.folds.groupby(["method", "dataset"])
    timed = kept.folds.query("repeat == 0 and fold < 3").groupby(["method", "dataset"])
    nodes, accuracy = by_set["nodes"].median(), 100 * by_set["accuracy"].mean()
    size, time = timed["model_bytes"].median(), timed["refit_seconds"].median()
    expected = {
        "nodes": nodes["ROGE-tuned"],
        "share": nodes["ROGE-tuned"] / nodes["OGE"],
        "oge_accuracy": accuracy["OGE"],
        "roge_accuracy": accuracy["ROGE-tuned"],
        "space_ratio": size["ROGE-tuned"] / size["OGE"],
        "refit_ratio": time["ROGE-tuned"] / time["OGE"],
        "oge_system_mib": 8 * nodes["OGE"] ** 2 / 2**20,
    }
    for column, values in expected.items():
        np.testing.assert_allclose(table.loc[values.index, column], values)
    assert table.loc[list(STATED_CBPS), "cbps"].to_dict() == STATED_CBPS
    share, size, time = (expected[key].median() for key in ("share", "space_ratio", "refit_ratio"))
    said = f"{share:.1%} of OGE's nodes, in {size:.2f} of OGE's space and {time:.2f} of its time"
    assert said in words(kept)


def test_the_answer_names_the_sets_that_save_nothing_or_lose_more_than_the_margin(kept):
    run = with_errors(kept, lambda r: 3 * (r["method"] == "ROGE-tuned" and r["dataset"] == "pim"))
    assert "needs every node on ion, saving nothing" in words(run)
    assert "loses more than 1 point on pim in this run." in words(run)


def test_only_our_own_numbers_are_said_to_come_from_the_same_rows():
    def screen(size):
        tuned = {"model": "roge", "params_for": {"hab": {"n_nodes": size}, "liv": {"n_nodes": 512}}}
        run = rogeo.run_experiment(SMALL | {"methods": {"OGE": "oge", "R": tuned}}, debug=True)
        assert verdicts(run)[ON_PAR] == "no independent test"
        return words(run)

    assert "We chose R's numbers on the same rows" in screen(64)
    assert "If R's numbers of nodes were chosen on these rows" in screen(10)


def test_the_other_seeds_answer_stands_wherever_the_ladders_does(kept):
    for run in (kept, kept.select(LADDER)):
        assert "That is on seed 0; our stored answer is 50% on seed 1." in words(run)
    assert "25% of the CBPs (50% on seed 1)" in verdicts(kept)[ON_PAR]
    notes = "50% (none on seed 1) at 0.5 points, 25% (50% on seed 1) at 1 point"
    assert notes in kept.report("markdown", table="ladder")


def test_a_run_with_other_settings_is_shown_no_stored_answer():
    methods = {f"R{n}": {"model": "roge", "params": {"n_nodes": n}} for n in (0.5, 0.25)}
    shipped = SMALL | {"cv": {"folds": 10, "repeats": 3, "seed": 5}, "scaling": "dataset"}
    shipped |= {"datasets": ["hab"], "methods": {"OGE": "oge", **methods}}

    def screen(**changes):
        return words(rogeo.run_experiment(shipped | changes, debug=True))

    assert "That is on seed 5; our stored answer is" in screen()
    other_oge = {"OGE": {"model": "oge", "params": {"lam": 1}}, **methods}
    for changes in ({"scaling": "fold"}, {"cv": SMALL["cv"]}, {"methods": other_oge}):
        assert "Another seed may give another answer." in screen(**changes)


def test_people_are_not_shown_one_roge_against_another(kept):
    assert len(kept.table("across-sets")) == 7 * 6 // 2
    report = kept.report("markdown")
    shown = kept.report("markdown", table="across-sets").splitlines()
    assert [line.split("|")[2].strip() for line in shown if line.startswith("| ROGE")] == [
        "OGE"
    ] * 6
    assert "against ROGE-" not in report
    assert "accuracy-ranks" not in report


def test_each_claim_has_one_row(kept):
    assert verdicts(kept).index.is_unique
    assert len(verdicts(kept)) == 10


def test_a_selection_is_named_in_the_title_and_in_the_answer(kept):
    title, _, answer, *_ = kept.select(datasets="ttt").report("markdown").split("\n\n")
    assert title.endswith("(only ttt)")
    assert answer.startswith("On ttt, ROGE-tuned keeps")
    twice = kept.select(datasets=["ion", "son"]).select(LADDER[:3])
    assert "(only ion and son; OGE, ROGE-50% and ROGE-25%)" in words(twice)
    assert "on ion and son" in words(twice)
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
    assert "ROGE both" not in run.report("markdown", table="claims")


def test_a_table_shows_one_p_and_says_why_an_interval_and_a_verdict_differ():
    run = rogeo.load_run(ROOT / "results/table2")
    printed, rows = run.report("markdown", table="per-set"), run.table("per-set")
    cells = [line.split("|")[7].strip() for line in printed.splitlines() if line.startswith("|")]
    deciding = rows["p_corrected"].where(rows["verdict"] != "equivalent", rows["p_equivalence"])
    assert cells[0] == "p"
    assert cells[2:] == [f"{p:.3f}" if p >= 0.001 else "<0.001" for p in deciding]
    odd = rows.query("verdict == 'inconclusive' and high_95 < 0").iloc[0]
    assert f"excludes 0 for {odd['method']} on {odd['dataset']}" in printed
    assert "Holm's" in printed
