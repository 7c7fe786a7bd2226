"""How often a model's own choice ended on a bound of ours."""

import pandas as pd

import rogeo
from tests.support.processes import ROOT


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
    at_ceiling = (
        (folds["disagreement"] > 0.025).groupby("method").sum()[["Name", "Object", "Piped"]]
    )
    assert table.loc["max_nodes", "at_bound"].to_dict() == at_ceiling.to_dict()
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
