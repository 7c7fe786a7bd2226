"""The committed results, against the configs and against new runs."""

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.report.run.paper.matching import STORED_GAINS
from tests.support.markdown import Table
from tests.support.processes import ROOT

NEEDED = ROOT / "results/sizes/tables/nodes-needed.csv"


def config(name):
    return load_config(shipped_configs()[name]).resolved() | {"timed_folds": 0}


def assert_gains_are_stored(run, seed, reading="neither step", suffix="", within=0.001):
    """The run's gains over OGE are those that reports on other seeds quote."""
    stored = pd.read_csv(STORED_GAINS, dtype={"n_nodes": str})
    stored = stored[(stored["seed"] == seed) & (stored["reading"] == reading)]
    means = 100 * run.folds.groupby(["method", "dataset"])["accuracy"].mean()
    assert len(stored) == 5 * 12
    for size, rows in stored.groupby("n_nodes"):
        method = "ROGE" if size == "auto" else f"ROGE-{float(size):.0%}"
        gains = means[method + suffix] - means["OGE" + suffix]
        np.testing.assert_allclose(
            gains, rows.set_index("dataset")["gain"][gains.index], atol=within
        )


def test_the_tuned_numbers_are_those_that_the_search_found():
    found = {
        row.dataset: {"n_nodes": 1.0 if row.share == 1 else row.nodes}
        for row in pd.read_csv(NEEDED).itertuples()
    }
    given = [m["params_for"] for m in config("readings")["methods"].values() if "params_for" in m]
    given.append(config("table2")["methods"]["ROGE-tuned"]["params_for"])
    given.append(load_config(ROOT / "results/table2/config.yaml").methods["ROGE-tuned"].params_for)
    assert [repr(numbers) for numbers in given] == [repr(found)] * 8  # 1.0 is all, and 1 is one


def test_the_repeat_is_table2_on_another_seed_without_the_tuned_method():
    first, second = config("table2"), config("table2-seed1")
    del first["methods"]["ROGE-tuned"]
    assert second == first | {"title": second["title"], "cv": first["cv"] | {"seed": 1}}


def test_the_stored_gains_are_those_of_the_committed_run():
    assert_gains_are_stored(rogeo.load_run(ROOT / "results/table2"), seed=0)


# Another BLAS may break a near tie the other way, in a fold or two. On the smallest set, one row
# of one fold is 0.16 points of the mean.
ONE_ROW = 0.2


@pytest.mark.system
def test_a_new_run_gives_the_committed_answers_accuracies_and_bounds():
    run = rogeo.run_experiment(config("table2"), source="bundled")
    kept = rogeo.load_run(ROOT / "results/table2")
    assert run.table("ladder")["within_1"].tolist() == ["yes", "yes", "no", "not tested"]
    tuned = run.table("tuned").set_index("dataset")
    assert tuned.loc["Median", "share"] == pytest.approx(0.059, abs=0.0005)
    assert tuned.index[tuned["share"] == 1].tolist() == ["ion"]
    assert tuned["gain"].min() > -1
    assert (run.folds["accuracy"] != kept.folds["accuracy"]).sum() <= 4
    np.testing.assert_allclose(
        run.table("bounds")["at_bound"], kept.table("bounds")["at_bound"], atol=2
    )


@pytest.mark.system
def test_a_new_run_on_seed_1_gives_its_stored_answer():
    run = rogeo.run_experiment(config("table2-seed1"), source="bundled")
    assert run.table("ladder")["within_1"].tolist() == ["yes", "no", "not tested", "not tested"]
    assert_gains_are_stored(run, seed=1, within=ONE_ROW)


@pytest.mark.system
def test_a_new_search_gives_the_committed_numbers():
    sets = ["brc", "ion", "liv", "hab"]  # the quickest, as all 12 would take most of CI's time
    run = rogeo.run_experiment(config("sizes"), source="bundled", datasets=sets)
    found, kept = (t.set_index("dataset") for t in (run.table("nodes-needed"), pd.read_csv(NEEDED)))
    assert found["nodes"].to_dict() == kept.loc[sets, "nodes"].to_dict()


@pytest.mark.system
def test_a_new_run_of_the_readings_gives_the_committed_results():
    settings = config("readings")
    oges = [name for name, method in settings["methods"].items() if method["model"] == "oge"]
    means = rogeo.run_experiment(settings, source="bundled", methods=oges).table().iloc[12]
    published = Table("results/README.md", "<!-- distances -->")
    for name in oges:
        assert means[f"{name} mean"] == pytest.approx(
            published.number("Accuracy, seed 0", name), abs=0.1
        )
    both = [name for name in settings["methods"] if name.endswith(" both")]
    run = rogeo.run_experiment(settings, source="bundled", methods=both, datasets=["ion", "hab"])
    assert_gains_are_stored(run, 0, "clipped weights, midpoint threshold", " both", ONE_ROW)
