"""The tables on the paper's argument: what nodes can learn, and which kind is best."""

from pathlib import Path

import pandas as pd

from result_tables.common import gain, markdown, mean_scores, times_over
from rogeo.experiment.finished_run import Run

SIZES = 16, 32, 64, 128, 256, 512, 1024
TIMED_SIZE, CHOOSERS_SIZE = 256, 64


def learnt_rows(path: Path) -> str:
    """From the file of scripts/learn_rows.py: the means over its draws."""
    fits = pd.read_csv(path)
    kinds, rows = list(fits["kind"].unique()), []
    for dataset, own in fits.groupby("dataset", sort=False):
        first, means = own.iloc[0], own.groupby("kind").mean(numeric_only=True)
        row = [dataset, first["rows"], first["distinct_rows"], first["forced_by_rows"]]
        row += [f"{means.loc[kind, 'errors']:g} ({means.loc[kind, 'rank']:.0f})" for kind in kinds]
        rows.append(row)
    return markdown(rows, ["Set", "Rows", "M", "Forced", *(kind.capitalize() for kind in kinds)])


def by_size(run: Run) -> str:
    """Each kind of node's mean accuracy at each size, and its time at one."""
    accuracy = mean_scores(run, "accuracy")
    times = times_over(run, f"ROGE n_nodes={TIMED_SIZE}")
    rows = []
    for family in dict.fromkeys(name.partition(" n_nodes=")[0] for name in accuracy.index):
        row = [family, *(f"{accuracy[f'{family} n_nodes={size}']:.1f}" for size in SIZES)]
        rows.append([*row, f"{times[f'{family} n_nodes={TIMED_SIZE}']:.2g}"])
    return markdown(rows, ["Nodes", *map(str, SIZES), f"Time at {TIMED_SIZE}"])


def gains_by_size(network: Run, with_smooth: Run) -> str:
    """The gains over ROGE from the report of `network`, and those between the two smooth kinds."""
    smooth = with_smooth.select(["Boundary tanh", "RVFL tanh"])
    over_roge = network.table("across-sets").set_index("method")
    over_smooth = smooth.table("across-sets").set_index("method")
    columns = {
        "Random pairs over ROGE": (over_roge, "Random pairs"),
        "RVFL sign over ROGE": (over_roge, "RVFL sign"),
        "RVFL tanh over ROGE": (over_roge, "RVFL tanh"),
        "RVFL tanh over boundary tanh": (over_smooth, "RVFL tanh"),
    }
    rows = []
    for size in SIZES:
        rows.append(row := [size])
        for table, family in columns.values():
            found = table.loc[f"{family} n_nodes={size}"]
            verdict = "" if found["verdict"] == "inconclusive" else f", {found['verdict']}"
            row.append(gain(found) + verdict)
    return markdown(rows, ["Nodes", *columns])


def choosers(twelve: Run, nine: Run) -> str:
    """Every chooser at one size against OGE, on the 12 sets and on the nine other tables."""
    names = [
        f"{one}{twin}" for one in ("Distilled", "Shortest", "Uniform") for twin in ("", " any")
    ]
    rows = [[name] for name in names]
    for run, suffix in ((twelve, f" n_nodes={CHOOSERS_SIZE}"), (nine, "")):
        across = run.table("across-sets", reference="OGE").set_index("method")
        times = times_over(run, "OGE")
        for name, row in zip(names, rows, strict=True):
            row += [gain(across.loc[name + suffix]), f"{times[name + suffix]:.2g}"]
    return markdown(rows, ["Chooser", "The 12 sets", "Time", "Nine other tables", "Time"])
