"""Table 3: time and space, and each method's ratios to OGE or to the reference."""

from typing import Any

import numpy as np

from rogeo.documents.document import DATASET, METHOD, Column, Table, number_column
from rogeo.errors import counted
from rogeo.experiment.report.paper.readings import is_reproduction
from rogeo.experiment.report.summary import Summary
from rogeo.models.pairs.choosers import is_distilled
from rogeo.models.registry import CONTROL

COSTS = {  # Each column of folds.csv has a heading, and the size of its unit.
    "fit_seconds": ("Fit with search", 1e-3),
    "refit_seconds": ("Refit", 1e-3),
    "listed_seconds": ("Refit, listed", 1e-3),
    "sampled_seconds": ("Refit, sampled", 1e-3),
    "predict_seconds": ("Predict", 1e-3),
    "nodes": ("Nodes", 1),
    "model_bytes": ("Model", 1024),
    "peak_bytes": ("Peak", 1024),
}
HARDER_OPPONENT = (
    "Our OGE solves the smaller of two systems, rows by rows or nodes by nodes, so it is a harder "
    "opponent than one that always solves the second."
)


def is_saving(ratio: Any) -> Any:
    """Whether a ratio, or each of several, is a saving. One of under a tenth is none."""
    return ratio <= 0.9


def saving_text(ratio: float, whole: str) -> str:
    """A ratio, as in "0.45 of OGE's time" or "0.97 times OGE's time (no saving)"."""
    if is_saving(ratio):
        return f"{ratio:.2f} of {whole}"
    return f"{ratio:.2f} times {whole} (no saving)"


def clock_note(summary: Summary) -> str:
    return (
        f"Each fit does its own CBP search on one thread, and times are {summary.manifest.clock} "
        "times. Where a quick fit is repeated, its least time counts."
    )


def cost_table(summary: Summary) -> Table:
    rows: list[dict[str, Any]] = [
        {"dataset": dataset, "method": method} | dict(summary.costs(dataset, method).median())
        for dataset in summary.datasets
        for method in summary.methods
    ]
    columns = [DATASET, METHOD]
    unshown = []
    worth_showing = _worth_showing(rows)
    for key, (heading, size) in COSTS.items():
        unit, shown = {1e-3: ("ms", ",.1f"), 1024: ("KiB", ",.1f"), 1: ("", ",.0f")}[size]
        name = key.replace("seconds", "ms").replace("bytes", "kib")
        for row in rows:
            row[name] = row[key] / size
        if key in worth_showing:
            columns.append(number_column(f"{heading} ({unit})" if unit else heading, name, shown))
        else:
            unshown.append(name)
    notes = [
        f"{clock_note(summary)} Fit with search includes choosing lambda, the size or a baseline's "
        "parameters. Refit is at the values that the config's search chose, and for OGE and ROGE "
        "at their chosen lambda and size, which is the paper's comparison. Model is the pickle's "
        "size. Peak is the most that Python and NumPy allocate in a separate refit; it misses what "
        "a baseline's C code allocates."
    ]
    if not is_reproduction(summary):
        notes.append(
            "Any other model that tunes itself inside its fit repeats that in its refit, unless "
            "its refits method gives the chosen values."
        )
    if summary.with_model("roge"):
        notes.append(
            "Up to 2,000 rows ROGE refits as the paper does: it lists all CBPs and then chooses. "
            "Sampled draws its nodes by rejection instead."
        )
    if summary.with_model(CONTROL):
        notes.append("The random pairs' times leave out the ROGE fit that gave their number.")
    pair_ensembles = [own.params for own in summary.methods.values() if own.model == "pairs"]
    if any(is_distilled(params.get("choose", "distilled")) for params in pair_ensembles):
        notes.append("The times of distilled nodes include the fit of their teacher.")
    if summary.folds["machine"].nunique() > 1:
        notes.append("These timings come from more than one machine, so compare them with care.")
    folds = "the timed folds" if summary.folds["refit_seconds"].notna().any() else "the folds"
    if summary.config.timed_folds:
        first = counted(summary.config.timed_folds, "fold")
        notes[0] += f" Every column is from the same folds: each set's first {first}."
    caption = f"Table 3. Time and space: medians over {folds}"
    return Table("table3", caption, columns, rows, notes, csv_keys=tuple(unshown))


def ratio_table(summary: Summary) -> Table | None:
    """Each method's costs over OGE's or, in a run without OGE, over those of its opponent."""
    oges = summary.with_model("oge")
    pairs = summary.pairs
    reference = summary.reference_text
    if oges:
        reference = oges[0]
        pairs = [(method, reference) for method in summary.methods if method != reference]
    rows: list[dict[str, Any]] = []
    for method, against in pairs:
        table = summary.cost_ratios(method, against).add_suffix("_ratio")
        lines = list(table.iterrows())
        if len(table) > 1:
            lines.append(("Median", table.median(skipna=False)))
        rows += [
            {"dataset": name, "method": method, "against": against, **line} for name, line in lines
        ]
    if not rows:
        return None
    columns = [DATASET, METHOD]
    if len({against for _, against in pairs}) > 1:
        columns.append(Column("Against", ("against",), is_key=True))
    shown = _worth_showing(rows, "_ratio")
    columns += [Column(COSTS[key][0], (f"{key}_ratio",), "{:.3f}") for key in shown]
    note = "Each is a median of the folds' own ratios, and below 1 the method is cheaper."
    notes = [f"{note} {HARDER_OPPONENT}" if oges else note]
    caption = f"Table 3, continued. Ratios to {reference}"
    keys = [f"{key}_ratio" for key in COSTS if key != "refit_seconds"]
    csv_keys = (*keys, "refit_seconds_ratio", "against")
    return Table("table3-ratios", caption, columns, rows, notes, csv_keys=csv_keys)


def _worth_showing(rows: list[dict[str, Any]], suffix: str = "") -> list[str]:
    """The costs that any row has. A listed refit counts only where it is not the refit itself."""
    listed = f"listed_seconds{suffix}"
    refit = f"refit_seconds{suffix}"
    shown = []
    for key in COSTS:
        telling = [row for row in rows if key != "listed_seconds" or row[listed] != row[refit]]
        if any(not np.isnan(row[key + suffix]) for row in telling):
            shown.append(key)
    return shown
