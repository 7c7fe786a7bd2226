"""The paper's central claim: how small a share of the CBPs matches OGE, and what bounds decide."""

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.api.finished_run import Run
from rogeo.api.notices import Notices
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.experiment.storage.results import Results
from tests.support.processes import ROOT

SHARES = ["ROGE-50%", "ROGE-25%", "ROGE-10%", "ROGE-5%"]


def with_losses(points):
    """The committed run, in which OGE is always right and each share loses about so many points."""
    run, rng = Results.load(ROOT / "results/table2"), np.random.default_rng(0)
    records, losses = run.table.to_pylist(), dict(zip(SHARES, points, strict=True))
    for record in records:
        is_wrong = rng.random(len(record["truth"])) < losses.get(record["method"], 0) / 100
        record["predicted"] = (record["truth"] ^ is_wrong).tolist()
    return Run(Results.of(run.manifest, records), Notices(False))


@pytest.mark.parametrize(
    ("losses", "answer", "at_each_margin"),
    [
        (
            (0, 0.6, 1.4, 5),
            "ROGE matches OGE with 25% of",
            "50% at 0.5 points, 25% at 1 point and 10% at 2 points",
        ),
        (
            (0, 5, 0, 0),
            "ROGE matches OGE with 50% of",
            "50% at 0.5 points, 50% at 1 point and 50% at 2 points",
        ),
        (
            (5, 0, 0, 0),
            "No share of the CBPs is shown",
            "none at 0.5 points, none at 1 point and none at 2 points",
        ),
    ],
)
def test_the_answer_stops_at_the_first_share_that_is_not_equivalent(losses, answer, at_each_margin):
    printed = with_losses(losses).report("markdown")
    assert printed.split("\n\n")[2].startswith(answer) and at_each_margin in printed


def test_the_papers_report_opens_with_the_citation_the_answer_the_terms_and_the_claims():
    run = rogeo.load_run(ROOT / "results/table2")
    _, cited, answer, terms, _, caption, *rest = run.report("markdown").split("\n\n")
    assert "Li, Meng and Gui" in cited and "claims" in caption
    assert all(word in terms for word in ("(CBP)", "OGE", "ROGE"))
    timed = run.folds.query("repeat == 0 and fold < 3").groupby(["method", "dataset"])
    size, time = (timed[name].median().unstack() for name in ("model_bytes", "refit_seconds"))
    size, time = ((cost.loc["ROGE-25%"] / cost.loc["OGE"]).median() for cost in (size, time))
    assert f"in {size:.2f} of OGE's space and {time:.2f} of its time" in answer.replace("\\", "")
    assert any("after seeing the results on seed 0" in block for block in rest)


@pytest.mark.system
def test_a_new_run_gives_the_committed_answer_accuracies_and_bounds():
    config = load_config(shipped_configs()["table2"]).resolved() | {"timed_folds": 0}
    run = rogeo.run_experiment(config, source="bundled")
    assert run.table("ladder")["within_1"].tolist() == ["yes", "yes", "no", "not tested"]
    kept = rogeo.load_run(ROOT / "results/table2")
    # Another BLAS may break a near tie the other way, in a fold or two.
    assert (run.folds["accuracy"] != kept.folds["accuracy"]).sum() <= 4
    np.testing.assert_allclose(
        run.table("bounds")["at_bound"], kept.table("bounds")["at_bound"], atol=2
    )


def test_bounds_are_counted_for_names_objects_and_pipelines():
    small = {"max_nodes": 32}
    methods = {
        "Name": {"model": "roge", "params": small},
        "Object": rogeo.ROGEClassifier(**small),
        "Piped": {
            "model": "roge",
            "params": small,
            "before": "sklearn.preprocessing.StandardScaler",
        },
        "Fixed": {"model": "roge", "params": {"n_nodes": 32, "lam": 0.1}},
        "OGE": "oge",
    }
    config = {"datasets": ["hab", "ttt"], "cv": {"folds": 3, "repeats": 1}, "timed_folds": 0}
    run = rogeo.run_experiment(config | {"methods": methods}, jobs=1)
    table, folds = run.table("bounds").set_index(["bound", "method"]), run.folds.set_index("method")
    at_ceiling = (folds["nodes"] == 32).groupby("method").sum()[["Name", "Object", "Piped"]]
    assert table.loc["max_nodes (32)", "at_bound"].to_dict() == at_ceiling.to_dict()
    at_floor = (folds.loc["OGE", "lam"] == 0.1).sum()
    assert table.loc[("the floor of lambda (0.1)", "OGE"), "at_bound"] == at_floor
    assert "Fixed" not in table.index.get_level_values("method")
    assert f"in {at_ceiling.max()} of 6 folds" in " ".join(repr(run).split())


def test_an_earlier_releases_run_has_its_bounds_counted():
    folder = ROOT / "tests/stored/v1/run"
    folds, table = pd.read_csv(folder / "folds.csv"), rogeo.load_run(folder).table("bounds")
    roge = folds.query("method == 'ROGE'")
    counts = [sum(roge["nodes"] == 512), sum(roge["lam"] == 0.1), sum(roge["lam"] == 1000)]
    assert table.query("method == 'ROGE'")["at_bound"].tolist() == counts


def test_a_table_shows_one_p_and_says_why_an_interval_and_a_verdict_differ():
    run = rogeo.load_run(ROOT / "results/table2")
    printed, rows = run.report("markdown", table="per-set"), run.table("per-set")
    cells = [line.split("|")[7].strip() for line in printed.splitlines() if line.startswith("|")]
    deciding = rows["p_corrected"].where(rows["verdict"] != "equivalent", rows["p_equivalence"])
    assert cells[0] == "p" and cells[2:] == [
        f"{p:.3f}" if p >= 0.001 else "<0.001" for p in deciding
    ]
    odd = rows.query("verdict == 'inconclusive' and high_95 < 0").iloc[0]
    assert f"excludes 0 for {odd['method']} on {odd['dataset']}" in printed and "Holm's" in printed
