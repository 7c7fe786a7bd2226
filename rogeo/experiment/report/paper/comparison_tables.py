"""The tables of the paper's comparison: each set's figures, and the costs in brief."""

from typing import Any

import numpy as np
import pandas as pd

from rogeo.documents.document import DATASET, Column, Table
from rogeo.experiment.report.paper.matching import Match
from rogeo.experiment.report.tables.costs import HARDER_OPPONENT, clock_note
from rogeo.experiment.report.tables.nodes_needed import ShareColumn

_MEANS = ["oge_accuracy", "roge_accuracy", "gain"]
_MEDIANS = ["share", "space_ratio", "refit_ratio", "fit_ratio"]
_COSTS = {
    "nodes": "Nodes",
    "model_bytes": "Stored bytes",
    "peak_bytes": "Peak allocation",
    "refit_seconds": "Refit, at the chosen values",
    "fit_seconds": "Fit, with the searches",
}


class _RangeColumn(Column):
    """Shows a median, and the least and the greatest if those differ."""

    def text(self, row: dict[str, Any]) -> str:
        median, least, greatest = (row[key] for key in self.keys)
        if np.isnan(median):
            return self.absent
        if least == greatest:
            return _ratio_text(median)
        return f"{_ratio_text(median)} ({_ratio_text(least)} to {_ratio_text(greatest)})"


def _ratio_text(ratio: float) -> str:
    return "<0.01" if ratio < 0.01 else f"{ratio:.2f}"


def table_of_sets(name: str, match: Match, notes: list[str]) -> Table:
    summary, costs = match.summary, match.ratios
    frame = pd.DataFrame(
        {
            "dataset": match.datasets,
            "cbps": [summary.datasets[d].cbps for d in match.datasets],
            "oge_nodes": match.nodes(match.oge),
            "nodes": match.nodes(match.roge),
            "share": costs["nodes"],
            "oge_accuracy": [summary.mean(d, match.oge) for d in match.datasets],
            "roge_accuracy": [summary.mean(d, match.roge) for d in match.datasets],
            "gain": [match.gain_on(d) for d in match.datasets],
            "space_ratio": costs["model_bytes"],
            "refit_ratio": costs["refit_seconds"],
            "fit_ratio": costs["fit_seconds"],
        }
    )
    rows = frame.to_dict("records")
    if len(frame) > 1:
        rows.append({"dataset": "Mean", **frame[_MEANS].mean(skipna=False)})
        rows.append({"dataset": "Median", **frame[_MEDIANS].median(skipna=False)})

    def column(header: str, key: str, spec: str) -> Column:
        return Column(header, (key,), f"{{:{spec}}}", absent="")

    columns = [
        DATASET,
        column(f"{match.oge} nodes", "oge_nodes", ",.0f"),
        column("Kept", "nodes", ",.0f"),
        ShareColumn("Share", ("share",), "{:.0%}", absent=""),
        column(match.oge, "oge_accuracy", ".1f"),
        column(match.roge, "roge_accuracy", ".1f"),
        column("Gain", "gain", "+z.2f"),
        column("Bytes", "space_ratio", ".2f"),
    ]
    if frame["refit_ratio"].notna().any():
        columns.append(column("Refit", "refit_ratio", ".2f"))
    columns.append(column("Fit", "fit_ratio", ".2f"))
    caption = (
        f"{match.roge}: median nodes, test accuracy (%), and bytes and times over {match.oge}'s"
    )
    return Table(name, caption, columns, rows, notes, csv_keys=tuple(frame.columns))


def savings_table(matches: list[Match]) -> Table:
    """Each cost of each ROGE over OGE's, as the median of the sets and their range."""
    first = matches[0]
    measured = [key for key in _COSTS if first.ratios[key].notna().any()]
    rows: list[dict[str, Any]] = [{"cost": _COSTS[key]} for key in measured]
    columns = [Column("Cost", ("cost",), is_key=True)]
    for match in matches:
        keys = f"{match.roge} median", f"{match.roge} least", f"{match.roge} greatest"
        columns.append(_RangeColumn(match.roge, keys, "{:.2f}"))
        for row, key in zip(rows, measured, strict=True):
            ratios = match.ratios[key].to_numpy()
            row |= zip(keys, (np.median(ratios), ratios.min(), ratios.max()), strict=True)
    caption = f"Space and time over {first.oge}'s"
    if len(first.datasets) > 1:
        caption += ": the median of the sets, and their range"
    note = (
        "We read the paper's space as the network's nodes. The stored bytes are a pickle's, which "
        "also holds the training rows that the nodes name. A fit includes the searches for lambda "
        f"and the size, and a refit does not. {clock_note(first.summary)} {HARDER_OPPONENT}"
    )
    return Table("savings", caption, columns, rows, [note])
