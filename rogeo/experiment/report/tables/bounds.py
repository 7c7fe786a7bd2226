"""How often a choice ended on a bound, so that a setting of ours decided it and not the data."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from rogeo.documents.document import METHOD, Column, Table, text_column
from rogeo.evaluation.tuning import is_range
from rogeo.experiment.report.summary import Summary

_OF_FOLDS = "{:,} of {:,} folds"
REACHED = Column("Reached in", ("at_bound", "folds"), _OF_FOLDS)


def bound_counts(summary: Summary, datasets: Iterable[str]) -> list[dict[str, Any]]:
    """For each bound on a model's own choices: the folds that ended on it, and all that had it."""
    rows = []
    for method in summary.methods:
        had, reached = (
            Counter(name for names in _lists(summary, datasets, method, column) for name in names)
            for column in ("bounds", "at_bounds")
        )
        rows += [
            {"method": method, "bound": name, "at_bound": reached[name], "folds": count}
            for name, count in had.items()
        ]
    return rows


def bound_table(summary: Summary) -> Table | None:
    columns = [METHOD, text_column("Bound"), REACHED]
    note = (
        "A model chooses its lambda and its size within bounds that are ours. Where one is often "
        "reached, that bound decides the result, and a wider one may change it."
    )
    caption = "How often a model's own choice ended on a bound"
    rows = bound_counts(summary, summary.datasets)
    return Table("bounds", caption, columns, rows, [note]) if rows else None


def edge_table(summary: Summary) -> Table | None:
    rows = []
    for method, settings in summary.methods.items():
        edges = _lists(summary, summary.datasets, method, "at_edge")
        rows += [
            {"method": method, "parameter": name, "least": min(values), "greatest": max(values)}
            | {"at_edge": sum(name in edge for edge in edges), "folds": len(edges)}
            for name, values in settings.search.items()
            if edges and is_range(values)
        ]
    columns = [
        METHOD,
        text_column("Parameter"),
        Column("Range", ("least", "greatest"), "{:g} to {:g}"),
        Column("At an end in", ("at_edge", "folds"), _OF_FOLDS),
    ]
    note = "An end that is often chosen suggests a wider range, unless nothing lies beyond it."
    caption = "How often a search chose an end of its range"
    return Table("search-edges", caption, columns, rows, [note]) if rows else None


def _lists(summary: Summary, datasets: Iterable[str], method: str, column: str) -> list[Any]:
    return [own for d in datasets for own in summary.cell(d, method)[column].dropna()]
