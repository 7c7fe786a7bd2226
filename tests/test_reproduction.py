"""The committed results, against the configs and against new runs."""

import numpy as np
import pandas as pd
import pytest

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs
from tests.support.markdown import Table
from tests.support.processes import ROOT

NEEDED = ROOT / "results/sizes/tables/nodes-needed.csv"


def config(name):
    return load_config(shipped_configs()[name]).resolved() | {"timed_folds": 0}


def test_the_tuned_numbers_are_those_that_the_search_found():
    found = {
        row.dataset: {"n_nodes": 1.0 if row.share == 1 else row.nodes}
        for row in pd.read_csv(NEEDED).itertuples()
    }
    given = [config("table2")["methods"]["ROGE-tuned"]["params_for"]]
    given.append(load_config(ROOT / "results/table2/config.yaml").methods["ROGE-tuned"].params_for)
    assert [repr(numbers) for numbers in given] == [repr(found)] * 2  # 1.0 is all, and 1 is one


def test_the_papers_configs_ask_for_a_threshold_of_0():
    for name in ("table2", "sizes"):
        for method in config(name)["methods"].values():
            assert method["params"]["fit_intercept"] is False


# Another BLAS may break a near tie the other way, in a fold or two. On the smallest set, one row
# of one fold is 0.16 points of the mean.
ONE_ROW = 0.2


def assert_roge_matches_as_published(run, seed):
    published, row = Table("results/README.md", "<!-- self-sized -->"), f"The 12 sets, seed {seed}"
    found = run.table("across-sets").query("method == 'ROGE' and against == 'OGE'").iloc[0]
    gain = float(published.cell("Gain (90% interval)", row).split()[0])
    assert found["gain"] == pytest.approx(gain, abs=ONE_ROW / 4)
    assert found["low_90"] > -1
    assert published.cell("Matches", row) == "yes"
    assert f"{run.table('comparison')['share'].iloc[-1]:.0%}" == published.cell("Nodes", row)


@pytest.mark.system
def test_a_new_run_gives_the_committed_answers_accuracies_and_bounds():
    run = rogeo.run_experiment(config("table2"), source="bundled")
    kept = rogeo.load_run(ROOT / "results/table2")
    assert_roge_matches_as_published(run, seed=0)
    tuned = run.table("tuned").set_index("dataset")
    assert tuned.loc["Median", "share"] == pytest.approx(0.059, abs=0.0005)
    assert tuned.index[tuned["share"] == 1].tolist() == ["ion"]
    assert tuned["gain"].min() > -1
    assert (run.folds["nodes"] != kept.folds["nodes"]).sum() <= 4
    assert (run.folds["accuracy"] != kept.folds["accuracy"]).sum() <= 4
    np.testing.assert_allclose(
        run.table("bounds")["at_bound"], kept.table("bounds")["at_bound"], atol=2
    )


@pytest.mark.system
def test_a_new_run_on_seed_1_gives_the_same_answer():
    settings = config("table2")
    settings["cv"]["seed"] = 1
    run = rogeo.run_experiment(settings, source="bundled", methods=["OGE", "ROGE"])
    assert_roge_matches_as_published(run, seed=1)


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
    run = rogeo.run_experiment(settings, source="bundled", methods=[*oges, "ROGE both"])
    means, published = run.table().iloc[12], Table("results/README.md", "<!-- distances -->")
    for name in oges:
        assert means[f"{name} mean"] == pytest.approx(
            published.number("Accuracy, seed 0", name), abs=0.1
        )
    stated = Table("results/README.md", "<!-- claims -->").cell("Matches, seed 0", "OGE both")
    gain = means["ROGE both mean"] - means["OGE both mean"]
    assert gain == pytest.approx(float(stated.split()[0]), abs=ONE_ROW / 4)
