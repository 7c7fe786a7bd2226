"""The paper's own comparison: OGE against ROGE at a number of nodes found for each data set."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from rogeo.errors import in_words
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.report.document import DATASET, Column, Table
from rogeo.report.run.paper.matching import Match, sets_text
from rogeo.report.run.paper.readings import OURS, Reading, reading_text
from rogeo.report.run.sizes import share_text

_BYTES_PER_ENTRY, _MIB = 8, 2**20
_MEANS = ("oge_accuracy", "roge_accuracy", "gain")
_MEDIANS = ("share", "space_ratio", "refit_ratio", "fit_ratio")
ONLY_IN_REPORT = ("gain", "oge_system_mib", "roge_system_mib")  # These do not fit on one screen.


def tuned_match(reading: Reading, datasets: list[str] | None = None) -> Match | None:
    """The reading's first ROGE that has a number of nodes for each set, against its OGE."""
    summary = reading.summary
    names = reading.sized_by_set()
    return Match(summary, names[0], reading.oge, datasets or [*summary.datasets]) if names else None


def answer(match: Match) -> str:
    """One sentence: how many nodes are kept, what that saves, and where it fails."""
    if match.gain is None:
        return f"{match.roge} cannot be compared with {match.oge}, as folds are missing."
    shares, margin = _rows(match).set_index("dataset")["share"], match.summary.margin_text
    kept = share_text(shares.median())
    if len(shares) > 1:
        kept = f"a median {kept}"
    losing, whole = match.losing_sets(), list(shares.index[shares >= 1])
    exceptions = [f"needs every node on {in_words(whole, 6)}, saving nothing"] * bool(whole)
    if slower := [name for name in _not_cheaper(match) if name not in whole]:
        exceptions.append(f"saves no space or no time on {in_words(slower, 6)}")
    each = " on each set" * (len(shares) > 1)
    lost = f"more than {margin} on {in_words(losing, 6)}" if losing else f"at most {margin}{each}"
    exceptions.append(f"loses {lost} in this run")
    return (
        f"On {sets_text(match.datasets)}, {match.roge} keeps {kept} of {match.oge}'s nodes, "
        f"{match.savings_text()}; it {', and '.join(exceptions)}."
    )


def caveat(match: Match) -> str:
    if not has_our_numbers(match):
        return (
            f"If {match.roge}'s numbers of nodes were chosen on these rows, its accuracy is no "
            "independent test."
        )
    is_ours = reading_text(match.summary.methods[match.roge]) == OURS
    return (
        f"We chose {match.roge}'s numbers on the same rows, to lose at most half a point"
        f"{'' if is_ours else ' under our own reading'} (config sizes), so its accuracy is no "
        "independent test."
    )


def has_our_numbers(match: Match) -> bool:
    """Whether every set has the number of nodes that the shipped comparison gives it."""
    given, datasets = match.summary.methods[match.roge].params_for, match.summary.datasets
    return all(
        name in given and given[name] == _our_numbers().get(datasets[name].code or "")
        for name in match.datasets
    )


def comparison_table(match: Match) -> Table:
    frame = _rows(match)
    rows = frame.to_dict("records")
    if len(frame) > 1:
        rows.append({"dataset": "Mean", **frame[list(_MEANS)].mean(skipna=False)})
        rows.append({"dataset": "Median", **frame[list(_MEDIANS)].median(skipna=False)})
    job = "refit" if frame["refit_ratio"].notna().any() else "fit"

    def column(header: str, key: str, spec: str) -> Column:
        return Column(header, (key,), f"{{:{spec}}}", absent="")

    columns = [
        DATASET,
        column("CN", "cbps", ",.0f"),
        column(f"{match.oge} nodes", "oge_nodes", ",.0f"),
        column("Nodes kept", "nodes", ",.0f"),
        column("Share", "share", ".1%"),
        column(match.oge, "oge_accuracy", ".1f"),
        column(match.roge, "roge_accuracy", ".1f"),
        column("Gain", "gain", "+z.2f"),
        column("Space", "space_ratio", ".2f"),
        column("Time", f"{job}_ratio", ".2f"),
        column(f"{match.oge} system (MiB)", "oge_system_mib", ",.2f"),
        column(f"{match.roge} system (MiB)", "roge_system_mib", ",.2f"),
    ]
    notes = [
        "CN is counted on the whole set. Nodes are medians over the folds, whose training rows "
        f"have fewer CBPs. Space is the stored model and time is a {job}, both over {match.oge}'s "
        "and as in Table 3.",
        "The last two columns are calculated, not measured: a nodes-by-nodes system at 8 bytes an "
        "entry. Our OGE avoids that matrix by solving the smaller of two systems, rows by rows or "
        "nodes by nodes. An OGE that always solved the second would leave ROGE more to save.",
    ]
    notes.append(caveat(match))
    if has_our_numbers(match):
        notes[-1] += (
            " Another seed of that search may move a set's number far, as its report shows."
        )
    caption = f"The paper's comparison: test accuracy (%), and space and time over {match.oge}'s"
    return Table("tuned", caption, columns, rows, notes, csv_keys=tuple(frame.columns))


def _rows(match: Match) -> pd.DataFrame:
    summary, rows = match.summary, list[dict[str, Any]]()
    for name, costs in match.ratios.iterrows():
        every, kept = (summary.median(name, method, "nodes") for method in (match.oge, match.roge))
        rows.append(
            {
                "dataset": name,
                "cbps": summary.datasets[name].cbps,
                "oge_nodes": every,
                "nodes": kept,
                "share": kept / every,
                "oge_accuracy": summary.mean(name, match.oge),
                "roge_accuracy": summary.mean(name, match.roge),
                "gain": match.gain_on(name),
                "space_ratio": costs["model_bytes"],
                "refit_ratio": costs["refit_seconds"],
                "fit_ratio": costs["fit_seconds"],
                "oge_system_mib": _BYTES_PER_ENTRY * every**2 / _MIB,
                "roge_system_mib": _BYTES_PER_ENTRY * kept**2 / _MIB,
            }
        )
    return pd.DataFrame(rows)


def _not_cheaper(match: Match) -> list[str]:
    costs = match.ratios
    seconds = costs["refit_seconds"].fillna(costs["fit_seconds"])
    return list(costs.index[np.maximum(costs["model_bytes"], seconds) >= 1])


@cache
def _our_numbers() -> dict[str, dict[str, Any]]:
    return load_config(shipped_configs()["table2"]).methods["ROGE-tuned"].params_for
