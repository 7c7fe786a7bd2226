"""The columns of every CSV table are those in tests/public_columns.yaml."""

import io
import re

import pandas as pd
import pytest
import yaml

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.experiment.plan import variants_of
from rogeo.report.run.build import build_report
from rogeo.report.run.summary import ReportOptions
from tests.support.processes import ROOT
from tests.support.samples import patients

LISTED = yaml.safe_load((ROOT / "tests/public_columns.yaml").read_text("utf-8"))
SMALL = {"datasets": ["hab", "liv"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 1}
NEAR = {"model": "sklearn.neighbors.KNeighborsClassifier", "search": {"n_neighbors": [1, 5, 9]}}
STUDY = SMALL | {
    "conditions": {"label_noise": [0, 0.1]},
    "methods": {
        "OGE": "oge",
        "R": {"model": "roge", "sweep": {"n_nodes": [4, 8]}},
        "P": {"model": "pairs", "params": {"choose": "uniform"}, "sweep": {"n_nodes": [4]}},
        "Near": NEAR,
        "Fails": {"model": NEAR["model"], "params": {"n_neighbors": 1000}},
    },
}
READINGS = SMALL | {
    "methods": {
        f"{model}{clip}": {"model": model, "params": {"clip_weights": clip}}
        for model in ("oge", "roge")
        for clip in (False, True)
    }
}
COMMANDS = {
    "cbp": "hab --format csv",
    "score": "m t.csv --format csv",
    "explain": "m t.csv --row 1 --format csv",
    "drift": "m t.csv --format csv",
    "predict": "m t.csv --keep age --proba --reasons 1 --caution",
}


def run_of(name):
    if name == "table2":
        return rogeo.load_run(ROOT / "results/table2")
    return rogeo.run_experiment({"study": STUDY, "readings": READINGS}[name], jobs=1)


def columns_of(run):
    tables = build_report(run._results, ReportOptions()).tables
    return {"folds": list(run.folds)} | {table.name: list(table.records()[0]) for table in tables}


@pytest.mark.filterwarnings("ignore::rogeo.RogeoWarning")
@pytest.mark.parametrize("name", LISTED["runs"])
def test_a_runs_tables_have_the_listed_columns(name):
    found = columns_of(run_of(name))
    assert {table: found[table] for table in LISTED["runs"][name]} == LISTED["runs"][name]


def test_every_table_that_a_report_can_have_is_listed():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "rogeo/report/run").rglob("*.py"))
    made = set(re.findall(r'\b(?:Table|table_of_sets)\(\s*"([\w-]+)"', source))
    made.remove("methods")  # only on the screen
    assert made | {"folds"} == {table for tables in LISTED["runs"].values() for table in tables}


@pytest.mark.parametrize("methods", [["OGE", "ROGE"], ["OGE", "ROGE", "ROGE-tuned"]])
def test_the_number_of_methods_changes_no_kind_of_column(methods):
    found = columns_of(run_of("table2").select(methods))
    for table in ("table2", "nodes", "table3"):
        listed = LISTED["runs"]["table2"][table]
        assert found[table] == [c for c in listed if " " not in c or c.split()[0] in methods]


def test_the_commands_write_the_listed_columns(cli):
    patients().to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--target", "outcome", "--out", "m", "--jobs", 1)
    found = {
        name: list(pd.read_csv(io.StringIO(cli(name, *arguments.split()).out)))
        for name, arguments in COMMANDS.items()
    }
    assert found == LISTED["commands"]


def test_the_shipped_configs_have_the_listed_methods():
    found = {
        name: list(dict.fromkeys(variant.family for variant in variants_of(load_config(path))))
        for name, path in shipped_configs().items()
    }
    assert found == LISTED["methods"]
