"""Table 2, and the tables of a sweep."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import listing
from rogeo.report.document import DATASET, METHOD, NOT_MEASURED, Column, Table, number_column
from rogeo.report.summary import NOT_FROM_PAPER, Summary

_MOST_METHODS_BESIDE_NODES = 3


@dataclass(frozen=True)
class _ScoreColumn(Column):
    """Shows "mean ± deviation", the mean alone on a summary row, or that folds failed."""

    def text(self, row: dict[str, Any]) -> str:
        mean, deviation = (row.get(key, np.nan) for key in self.keys)
        if np.isnan(mean):
            return "incomplete" if self.header in row["failed"] else NOT_MEASURED
        return " ± ".join(self.template.format(v) for v in (mean, deviation) if not np.isnan(v))


def score_tables(summary: Summary) -> list[Table]:
    methods, metric = summary.unswept(), summary.metric
    if not methods:
        return []
    rows = [_row(summary, dataset, methods) for dataset in summary.datasets]
    with_nodes = [m for m in methods if any(not np.isnan(row[f"{m} nodes"]) for row in rows)]
    template = f"{{:.{summary.decimals}f}}"
    columns = [DATASET, *(_ScoreColumn(m, (f"{m} mean", f"{m} sd"), template) for m in methods)]
    if summary.metric_name == "accuracy":
        columns.append(number_column("Majority class", "majority", ".1f"))
    node_columns = [number_column(f"{m} nodes", f"{m} nodes") for m in with_nodes]
    caption = f"Table 2. Test {metric.title} ({metric.unit}): mean ± standard deviation over folds"
    scores = [*rows, *_mean_rows(summary, rows, methods)]
    if len(methods) <= _MOST_METHODS_BESIDE_NODES or not with_nodes:
        notes = _notes(summary) + ["Nodes are medians over the folds."] * bool(with_nodes)
        return [Table("table2", caption, columns + node_columns, scores, notes)]
    return [
        Table("table2", caption, columns, scores, _notes(summary)),
        Table("nodes", "Nodes: medians over the folds", [DATASET, *node_columns], rows),
    ]


def _row(summary: Summary, dataset: str, methods: list[str]) -> dict[str, Any]:
    sizes = summary.datasets[dataset]["class_sizes"]
    row = {"dataset": dataset, "majority": 100 * max(sizes) / sum(sizes)}
    row["failed"] = {method for name, method in summary.failed if name == dataset}
    for method in methods:
        values = summary.values(dataset, method)
        row[f"{method} mean"], row[f"{method} sd"] = values.mean(), values.std(ddof=1)
        row[f"{method} nodes"] = summary.median(dataset, method, "nodes")
    return row


def _mean_rows(summary: Summary, rows: list[dict], methods: list[str]) -> list[dict[str, Any]]:
    named = [row for row in rows if summary.datasets[row["dataset"]]["named_in_paper"]]
    groups = {f"Mean of {len(rows)}": rows}
    if len(named) < len(rows):
        groups[f"Mean of {len(named)} named"] = named
    keys = ["majority", *(f"{method} mean" for method in methods)]
    return [
        {"dataset": label, "failed": set().union(*(row["failed"] for row in group))}
        | {key: np.mean([row[key] for row in group]) for key in keys}
        for label, group in groups.items()
        if len(group) > 1
    ]


def _notes(summary: Summary) -> list[str]:
    notes = []
    if ours := [name for name, m in summary.methods.items() if m["model"] in NOT_FROM_PAPER]:
        notes.append(f"Not from the paper: {listing(ours)}.")
    if (
        1
        < sum(data["named_in_paper"] for data in summary.datasets.values())
        < len(summary.datasets)
    ):
        notes.append('"Named" sets are those that the paper\'s text names.')
    if summary.metric_name in ("f1", "auc"):
        notes.append("The greater of two labels is positive; more classes are averaged equally.")
    if summary.metric_name in ("auc", "log_loss"):
        notes.append("A dash marks a method that gives no such scores.")
    return notes


def sweep_rows(summary: Summary, dataset: str, methods: list[str]) -> list[dict[str, Any]]:
    rows = []
    for method in methods:
        values = summary.by_seed(dataset, method)
        seed_sd = values.mean(axis=0).std(ddof=1) if values.shape[1] > 1 else np.nan
        rows.append(
            {
                "dataset": dataset,
                "method": method,
                "nodes": summary.median(dataset, method, "nodes"),
                "mean": values.mean(),
                "fold_sd": values.mean(axis=1).std(ddof=1),
                "seed_sd": seed_sd,
            }
        )
    return rows


def sweep_table(summary: Summary) -> Table:
    methods = [method for group in summary.sweeps().values() for method in group]
    spec = f".{summary.decimals + 1}f"
    columns = [
        DATASET,
        METHOD,
        number_column("Nodes used", "nodes"),
        number_column("Mean", "mean", spec),
        number_column("Deviation across folds", "fold_sd", spec),
        number_column("Deviation across seeds", "seed_sd", spec),
    ]
    rows = [row for dataset in summary.datasets for row in sweep_rows(summary, dataset, methods)]
    note = (
        "Across folds is the deviation of the folds' means over the seeds. Across seeds is the "
        "deviation of the seeds' means over the folds."
    )
    caption = f"The sweep: test {summary.metric.title} ({summary.metric.unit})"
    return Table("sweep", caption, columns, rows, [note])
