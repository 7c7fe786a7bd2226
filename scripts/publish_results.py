"""Copy the finished runs in a folder into results/, and write their figures in its README."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from tabulate import tabulate

import rogeo
from rogeo.api.finished_run import Run
from rogeo.runtime.files import write_atomically

RESULTS = Path(__file__).parents[1] / "results"
KEPT_WHOLE, KEPT_IN_PART = (
    ["table2"],
    ["sizes", "readings", "choosers", "choosers-elsewhere", "noise", "baselines"],
)
SEEDS = ["table2", "table2-seed1", "table2-seed2"]
READINGS = ["readings", "readings-seed1"]
MARGIN = 1  # in points, as in these runs' configs
N_COLOURS = 128  # in a kept figure, which then takes a third of the space


def copy_runs(runs: Path, names: list[str]) -> None:
    for name in names:
        source, target = runs / name, RESULTS / name
        shutil.rmtree(target, ignore_errors=True)
        if name in KEPT_WHOLE:
            unwanted = shutil.ignore_patterns("records", ".lock", "version-*")
            shutil.copytree(source, target, ignore=unwanted)
            continue
        report = (source / "report.md").read_text("utf-8")
        kept = ["report.md", "run.json", *["tables/nodes-needed.csv"] * (name == "sizes")]
        for path in [*kept, *re.findall(r"figures/[\w-]+\.png", report)]:
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            if path in kept:
                shutil.copy(source / path, target / path)
            else:
                figure = Image.open(source / path).convert("RGB").quantize(N_COLOURS)
                figure.save(target / path, optimize=True)


def markdown(rows: list[list[object]], headers: list[str]) -> str:
    return tabulate(rows, headers, "pipe", disable_numparse=True)


def gain(row: pd.Series, level: int = 95) -> str:
    return f"{row['gain']:+.2f} ({row[f'low_{level}']:+.2f} to {row[f'high_{level}']:+.2f})"


def sets_with(verdict: str, method: str, per_set: pd.DataFrame) -> str:
    chosen = per_set[(per_set["method"] == method) & (per_set["verdict"] == verdict)]
    return ", ".join(chosen["dataset"])


def mean_scores(run: Run, metric: str) -> pd.Series:
    """By method, over all the sets."""
    table = run.table("table2", metric).set_index("dataset")
    row = table.loc[f"Mean of {run.folds['dataset'].nunique()}"].filter(like=" mean")
    return row.rename(lambda column: column.removesuffix(" mean"))


def standings(run: Run, reference: str) -> str:
    accuracy, log_loss = mean_scores(run, "accuracy"), mean_scores(run, "log_loss")
    across = run.table("across-sets", reference=reference).set_index("method")
    per_set = run.table("per-set", reference=reference)
    times, rows = times_over(run, reference), []
    for method in accuracy.sort_values(ascending=False).index:
        row = [method, f"{accuracy[method]:.1f}"]
        row.append("-" if np.isnan(log_loss[method]) else f"{log_loss[method]:.3f}")
        row.append(f"{times[method]:.2g}")
        if method != reference:
            row += [gain(across.loc[method]), across.loc[method, "verdict"]]
            row += [sets_with(verdict, method, per_set) for verdict in ("better", "worse")]
        rows.append(row + [""] * (8 - len(row)))
    headers = ["Method", "Accuracy", "Log loss", "Time", f"Gain over {reference}", "Verdict"]
    return markdown(rows, [*headers, "Better on", "Worse on"])


def against_oge(run: Run) -> Run:
    return run.select(["OGE", "ROGE"])


def self_sized(*runs: Run) -> str:
    """The ROGE that finds its own size, on each seed of the 12 sets and on the nine tables."""
    labels = [*(f"The 12 sets, seed {seed}" for seed in range(len(SEEDS))), "Nine other tables"]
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


def times_over(run: Run, reference: str) -> pd.Series:
    """By method, the median across the sets of a fit's time over the reference's."""
    seconds = run.folds.groupby(["method", "dataset"])["fit_seconds"].median().unstack()
    return (seconds / seconds.loc[reference]).median(axis=1)


def choosers(run: Run) -> str:
    """Every chooser at 64 nodes, and distilled ones at the sizes on either side."""
    by_set = run.folds.groupby(["method", "dataset"])
    accuracy = 100 * by_set["accuracy"].mean().groupby("method").mean()
    nodes = by_set["nodes"].median().groupby("method").median()
    across = run.table("across-sets", reference="OGE").set_index("method")
    times = times_over(run, "OGE")
    rows = []
    for method in dict.fromkeys(run.folds["method"]):
        family, _, size = method.partition(" n_nodes=")
        if size == "64" or not size or (family == "Distilled" and size in ("32", "128")):
            row = [
                family,
                f"{nodes[method]:,.0f}",
                f"{accuracy[method]:.1f}",
                f"{times[method]:.2g}",
            ]
            against = across.loc[method] if method != "OGE" else None
            rows.append(
                row + (["", ""] if against is None else [gain(against), against["verdict"]])
            )
    return markdown(rows, ["Method", "Nodes", "Accuracy", "Time", "Gain over OGE", "Verdict"])


def gabriel_rule(twelve: Run, nine: Run) -> str:
    cases = [("The 12 sets", size, twelve, f" n_nodes={size}") for size in (16, 32, 64, 128, 256)]
    rows, names = [], ("Uniform", "Shortest", "Distilled")
    for sets, size, run, suffix in [*cases, ("Nine other tables", 64, nine, "")]:
        rows.append(row := [sets, size])
        for chooser in names:
            twins = [f"{chooser} any{suffix}", f"{chooser}{suffix}"]
            found = run.select(twins).table("across-sets", reference=twins[0]).iloc[0]
            row.append(f"{gain(found)}, {found['verdict']}")
    return markdown(rows, ["On", "Nodes", *names])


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


def pairs(run: Run) -> str:
    wanted = [("OGE", "SVM"), ("OGE", "Forest"), ("OGE", "Boosting"), ("Random pairs", "ROGE")]
    rows = []
    for method, against in wanted:
        row = run.table("across-sets", reference=against).set_index("method").loc[method]
        rows.append([method, against, gain(row), row["verdict"]])
    return markdown(rows, ["Method", "Against", "Gain", "Verdict"])


def edges(run: Run) -> str:
    rows = [
        [row["method"], row["parameter"], f"{row['at_edge']} of {row['folds']}"]
        for _, row in run.table("search-edges").iterrows()
    ]
    return markdown(rows, ["Method", "Parameter", "Folds at an end"])


# Each table of the README: what writes it, and from which runs.
FIGURES = {
    "self-sized": (self_sized, [*SEEDS, "choosers-elsewhere"]),
    "estimates": (estimates, [*SEEDS, "choosers-elsewhere"]),
    "distances": (distances, READINGS),
    "claims": (claims, READINGS),
    "choosers": (choosers, ["choosers"]),
    "choosers-elsewhere": (choosers, ["choosers-elsewhere"]),
    "rule": (gabriel_rule, ["choosers", "choosers-elsewhere"]),
    "noise": (noise, ["noise"]),
    "baselines": (partial(standings, reference="Geometric"), ["baselines"]),
    "pairs": (pairs, ["baselines"]),
    "edges": (edges, ["baselines"]),
}


def main(folder: Path) -> None:
    names = [name for name in [*KEPT_WHOLE, *KEPT_IN_PART] if (folder / name).is_dir()]
    present = [name for name in {*names, *SEEDS, *READINGS} if (folder / name).is_dir()]
    runs = {name: rogeo.load_run(folder / name) for name in present}
    if failed := [name for name, run in runs.items() if len(run.failures)]:
        sys.exit(f"folds failed in {', '.join(failed)}; finish those runs first")
    for name in names:  # again, in case the report's code is newer than the run
        runs[name].report(out=folder / name)
    page = (RESULTS / "README.md").read_text("utf-8")
    figures = dict(FIGURES)
    if (wide := folder / "wide-lambda").is_dir():
        figures["grid"] = partial(wider_grid, folder=wide), ["table2"]
    for name, (write, needed) in figures.items():
        if set(needed) <= set(runs):
            text = write(*(runs[run] for run in needed))
            before, _, after = re.split(f"<!-- /?{name} -->", page)
            page = f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}"
    copy_runs(folder, names)
    write_atomically(RESULTS / "README.md", page)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
