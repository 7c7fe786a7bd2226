"""The tables on the paper's claims: ROGE against OGE, under each reading, and label noise."""

from pathlib import Path

import numpy as np
import pandas as pd

from result_tables.common import gain, markdown, mean_scores
from rogeo.experiment.finished_run import Run

MARGIN = 1  # in points, as in these runs' configs


def against_oge(run: Run) -> Run:
    return run.select(["OGE", "ROGE"])


def self_sized(*runs: Run) -> str:
    """The ROGE that finds its own size, on each seed of the 12 sets and on the nine tables."""
    labels = [*(f"The 12 sets, seed {seed}" for seed in range(len(runs) - 1)), "Nine other tables"]
    rows = []
    for label, run in zip(labels, map(against_oge, runs), strict=True):
        across, table = run.table("across-sets").iloc[0], run.table("comparison")
        median, gains = table.iloc[-1], table.iloc[:-2].set_index("dataset")["gain"]
        rows.append(
            [
                label,
                gain(across, 90),
                "yes" if across["low_90"] > -MARGIN else "not shown",
                f"{gains.min():+.1f} ({gains.idxmin()})",
                f"{median['share']:.0%}",
                "-" if np.isnan(median["refit_ratio"]) else f"{median['refit_ratio']:.2f}",
                f"{median['fit_ratio']:.2f}",
            ]
        )
    headers = ["On", "Gain (90% interval)", "Matches", "Worst set", "Nodes", "Refit", "Fit"]
    return markdown(rows, headers)


def disagreements(run: Run) -> pd.DataFrame:
    """For each set, ROGE's mean estimate, and the share of test rows where it differs from OGE."""
    rows = {}
    for name, folds in run.folds.query("method == 'ROGE'").groupby("dataset", sort=False):
        oge, roge = (run.predictions(name, method)["prediction"] for method in ("OGE", "ROGE"))
        real = np.mean(oge.to_numpy() != roge.to_numpy())
        rows[name] = {"estimate": folds["disagreement"].mean(), "real": real}
    return pd.DataFrame(rows).T


def estimates(*runs: Run) -> str:
    """How the real disagreement compares with the estimate. The 12 sets' seeds are pooled."""
    *seeds, nine = map(disagreements, runs)
    rows = []
    for label, found in (("The 12 sets", sum(seeds) / len(seeds)), ("Nine other tables", nine)):
        ratios = (found["real"] / found["estimate"]).dropna()
        outside = ratios[~ratios.between(0.6, 1.7)]
        rows.append(
            [
                label,
                *(f"{found[kind].mean():.1%}" for kind in ("estimate", "real")),
                f"{ratios.median():.2f}",
                f"{len(ratios) - len(outside)} of {len(ratios)}",
                ", ".join(f"{name} {ratio:.2f}" for name, ratio in outside.items()),
            ]
        )
    headers = ["On", "Estimated", "Real", "Median ratio", "From 0.6 to 1.7", "The others"]
    return markdown(rows, headers)


def wider_grid(run: Run, folder: Path) -> str:
    """Each method with the usual grid for lambda, and with that of scripts/widen_lambda.py."""
    names = "across-sets", "bounds", "per-set"
    usual = {name: run.table(name) for name in names}
    wide = {name: pd.read_csv(folder / "tables" / f"{name}.csv") for name in names}
    rows = []
    for method in dict.fromkeys(run.folds["method"]):
        rows.append(row := [method])
        for tables in (usual, wide):
            ends = tables["bounds"].query("method == @method and bound.str.contains('lambda')")
            found = tables["across-sets"].query("method == @method and against == 'OGE'")
            row.append(" / ".join(map(str, ends["at_bound"])))
            row += [f"{one.gain:+.2f}, {one.verdict}" for one in found.itertuples()] or [""]
    n_changed = {
        name: (usual[name]["verdict"] != wide[name]["verdict"]).sum()
        for name in ("across-sets", "per-set")
    }
    headers = [
        "Method",
        "At floor / ceiling",
        "Against OGE",
        "Wider: at floor / ceiling",
        "Wider: against OGE",
    ]
    return (
        f"{markdown(rows, headers)}\n\nThe wider grid changes {n_changed['across-sets']} of the "
        f"{len(usual['across-sets'])} verdicts across the sets, and {n_changed['per-set']} of the "
        f"{len(usual['per-set'])} on single sets."
    )


def distances(*seeds: Run) -> str:
    """Each OGE of the config `readings` against ours, on each seed."""
    rows = []
    for name in (name for name in dict.fromkeys(seeds[0].folds["method"]) if name[:3] == "OGE"):
        rows.append(row := [name])
        for run in seeds:
            pair = run.select(dict.fromkeys(["OGE", name]))
            row.append(f"{mean_scores(pair, 'accuracy')[name]:.1f}")
            row.append("" if name == "OGE" else gain(pair.table("across-sets").iloc[0]))
    headers = [f"{kind}, seed {seed}" for seed in (0, 1) for kind in ("Accuracy", "Gain over OGE")]
    return markdown(rows, ["Method", *headers])


def claims(*seeds: Run) -> str:
    """Under each reading and seed, the ROGE that finds its own size against that reading's OGE."""
    tables = [run.table("readings-claim").set_index("against") for run in seeds]
    rows = [
        [oge, *(f"{gain(own.loc[oge], 90)}: {own.loc[oge, 'matches']}" for own in tables)]
        for oge in tables[0].index
    ]
    return markdown(rows, ["Against", *(f"Matches, seed {seed}" for seed in range(len(seeds)))])


def noise(run: Run) -> str:
    accuracy = run.table("conditions").set_index("label_noise")
    changes = run.table("changes").query("label_noise == label_noise.max()").set_index("method")
    rows = [
        [method, *(f"{value:.1f}" for value in accuracy[f"{method} mean"]), f"{row['change']:+.1f}"]
        + (["", ""] if np.isnan(row["gain"]) else [gain(row), row["verdict"]])
        for method, row in changes.iterrows()
    ]
    levels = [f"{level:.0%} wrong" for level in accuracy.index]
    lams = run.folds.query("method == 'OGE'").groupby("label_noise")["lam"].median()
    return (
        markdown(rows, ["Method", *levels, "Change", "Change less OGE's", "Verdict"])
        + f"\n\nOGE's median lambda goes from {lams.iloc[0]:.0f} to {lams.iloc[-1]:.0f}."
    )
