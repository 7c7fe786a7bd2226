"""Table 2, and the tables of a sweep."""

import re
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from rogeo.documents.document import DATASET, METHOD, NOT_MEASURED, Column, Table, number_column
from rogeo.errors import listing
from rogeo.experiment.report.pairing import sole_opponents
from rogeo.experiment.report.summary import Summary
from rogeo.tables.structure import Protocol

_MOST_METHODS_BESIDE_NODES = 2
# These are our own models, by their names in a config or in Python.
_NOT_FROM_PAPER = re.compile(r"^(geometric|pairs|random-pairs)$|(Geometric|Pair)EnsembleClassifier")


@dataclass(frozen=True)
class _ScoreColumn(Column):
    """Shows "mean ± deviation", the mean alone on a summary row, or that folds failed."""

    def text(self, row: dict[str, Any]) -> str:
        values = [row.get(key, np.nan) for key in self.keys]
        if np.isnan(values[0]):
            return "incomplete" if self.header in row["failed"] else NOT_MEASURED
        return " ± ".join(self.template.format(v) for v in values if not np.isnan(v))


def score_columns(
    summary: Summary, methods: list[str], with_deviation: bool = True
) -> list[Column]:
    parts = ("mean", "sd") if with_deviation else ("mean",)
    template = f"{{:.{summary.decimals}f}}"
    return [_ScoreColumn(m, tuple(f"{m} {part}" for part in parts), template) for m in methods]


def best_and_verdicts(
    summary: Summary, row: dict[str, Any], methods: list[str], datasets: list[str]
) -> dict[str, Any]:
    """A row's verdicts and best methods, for a paper's table. Rounded equals are all best."""
    shown = {key: round(row[key], summary.decimals) for key in (f"{m} mean" for m in methods)}
    merits = {key: summary.metric.direction * v for key, v in shown.items() if not np.isnan(v)}
    family = summary.against(summary.reference, datasets)
    sole = sole_opponents(summary.pairs)
    return {
        "best": {key for key, merit in merits.items() if merit == max(merits.values())},
        "verdicts": {f"{m} mean": result.verdict for (m, _), result in family.items() if m in sole},
    }


def _deviation(values: np.ndarray) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan


def score_tables(summary: Summary) -> list[Table]:
    methods = list(summary.methods)
    reference = summary.reference_text
    rows = [_row(summary, dataset, methods) for dataset in summary.datasets]
    with_nodes = [m for m in methods if any(not np.isnan(row[f"{m} nodes"]) for row in rows)]
    columns = [DATASET, *score_columns(summary, methods)]
    if summary.metric_name == "accuracy":
        columns.append(number_column("Majority class", "majority", ".1f"))
    node_columns = [number_column(f"{m} nodes", f"{m} nodes") for m in with_nodes]
    caption = f"Table 2. Test {summary.metric.title_with_unit}"
    if any(data.protocol != Protocol.FIXED for data in summary.datasets.values()):
        caption += ": mean ± standard deviation over folds"
    scores = [*rows, *_mean_rows(summary, rows, methods)]
    is_beside = len(methods) <= _MOST_METHODS_BESIDE_NODES and bool(with_nodes)
    notes = _notes(summary)
    if is_beside:
        columns += node_columns
        notes.append("Nodes are medians over the folds.")
    csv_keys = tuple(f"{method} nodes" for method in with_nodes)
    table2 = Table(
        "table2", caption, columns, scores, notes, reference=reference, csv_keys=csv_keys
    )
    if not with_nodes:
        return [table2]
    nodes = Table("nodes", "Nodes: medians over the folds", [DATASET, *node_columns], rows)
    return [table2, replace(nodes, is_shown=not is_beside)]


def _row(summary: Summary, dataset: str, methods: list[str]) -> dict[str, Any]:
    sizes = summary.tested_sizes(dataset)
    row: dict[str, Any] = {"dataset": dataset, "majority": 100 * max(sizes) / sum(sizes)}
    row["failed"] = {method for name, method in summary.failed if name == dataset}
    for method in methods:
        values = summary.by_seed(dataset, method).mean(axis=1)
        row[f"{method} mean"] = values.mean()
        row[f"{method} sd"] = _deviation(values)
        row[f"{method} nodes"] = summary.median(dataset, method, "nodes")
    return row | best_and_verdicts(summary, row, methods, [dataset])


def _mean_rows(summary: Summary, rows: list[dict], methods: list[str]) -> list[dict[str, Any]]:
    named = [row for row in rows if summary.datasets[row["dataset"]].named_in_paper]
    groups = {f"Mean of {len(rows)}": rows}
    if len(named) < len(rows):
        groups[f"Mean of {len(named)} named"] = named
    keys = ["majority", *(f"{method} mean" for method in methods)]
    means = []
    for label, group in groups.items():
        if len(group) > 1:
            mean: dict[str, Any] = {key: np.mean([row[key] for row in group]) for key in keys}
            mean |= best_and_verdicts(summary, mean, methods, [row["dataset"] for row in group])
            failed = set().union(*(row["failed"] for row in group))
            means.append(mean | {"dataset": label, "failed": failed, "is_mean": True})
    return means


def _notes(summary: Summary) -> list[str]:
    notes = []
    ours = {m.family: None for m in summary.methods.values() if _NOT_FROM_PAPER.search(m.model)}
    if ours:
        notes.append(f"Not from the paper: {listing(ours)}.")
    if 1 < sum(data.named_in_paper for data in summary.datasets.values()) < len(summary.datasets):
        notes.append('"Named" sets are those that the paper\'s text names.')
    notes += positive_classes(summary)
    has_several = any(len(data.labels) > 2 for data in summary.datasets.values())
    if has_several and summary.metric_name in ("f1", "auc", "average_precision"):
        notes.append("More than two classes are averaged equally.")
    if not summary.metric.unit:
        notes.append(f"{summary.metric.title} is a scikit-learn scorer, so higher is better.")
    if any(
        np.isnan(summary.mean(*key))
        for key in set(product(summary.datasets, summary.methods)) - summary.failed
    ):
        notes.append("A dash marks a method that gives no such scores.")
    return notes


def positive_classes(summary: Summary) -> list[str]:
    """Name each set's positive class, for a metric that depends on it."""
    sets: dict[str, list[str]] = {}
    for name, data in summary.datasets.items():
        if len(data.labels) == 2 and summary.metric.counts_positives:
            sets.setdefault(data.labels[data.positive], []).append(name)
    named = [f"{label!r} in {listing(names, 12)}" for label, names in sets.items()]
    return [f"The positive class is {'; '.join(named)}."] if named else []


def _sweep_row(summary: Summary, dataset: str, method: str) -> dict[str, Any]:
    values = summary.by_seed(dataset, method)
    return {
        "dataset": dataset,
        "method": method,
        "nodes": summary.median(dataset, method, "nodes"),
        "mean": values.mean(),
        "fold_sd": _deviation(values.mean(axis=1)),
        "seed_sd": _deviation(values.mean(axis=0)),
    }


def sweep_table(summary: Summary) -> Table:
    spec = f".{summary.decimals + 1}f"
    columns = [
        DATASET,
        METHOD,
        number_column("Nodes used", "nodes"),
        number_column("Mean", "mean", spec),
        number_column("Deviation across folds", "fold_sd", spec),
        number_column("Deviation across seeds", "seed_sd", spec),
    ]
    rows = [_sweep_row(summary, d, method) for d in summary.datasets for method in summary.swept()]
    note = (
        "Across folds is the deviation of the folds' means over the seeds. Across seeds is the "
        "deviation of the seeds' means over the folds."
    )
    caption = f"The sweep: test {summary.metric.title_with_unit}"
    return Table("sweep", caption, columns, rows, [note])
