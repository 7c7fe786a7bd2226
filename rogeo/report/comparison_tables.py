"""Tables of paired comparisons."""

from itertools import combinations
from typing import Any

from rogeo.experiment.statistics import Comparison, Ranking, rank_methods
from rogeo.report.document import DATASET, METHOD, Column, Table, number_column, text_column
from rogeo.report.summary import Summary


def _columns(summary: Summary) -> list[Column]:
    number = f"{{:+z.{summary.decimals + 1}f}}"
    return [
        METHOD,
        text_column("Against"),
        Column("Gain", ("gain",), number),
        Column("90% interval", ("low_90", "high_90"), f"{number} to {number}"),
        Column("95% interval", ("low_95", "high_95"), f"{number} to {number}"),
        number_column("p, differ", "p_difference", ".3f"),
        number_column("p, equivalent", "p_equivalence", ".3f"),
        text_column("Verdict"),
    ]


def _row(method: str, against: str, result: Comparison | None) -> dict[str, Any]:
    row = {"method": method, "against": against}
    if result is None:
        return row | {"verdict": "not measured"}
    bounds = (*result.interval_90, *result.interval_95)
    return (
        row
        | dict(zip(("low_90", "high_90", "low_95", "high_95"), bounds, strict=True))
        | {"gain": result.mean, "verdict": result.verdict}
        | {"p_difference": result.p_difference, "p_equivalence": result.p_equivalence}
    )


def verdict_rule(summary: Summary) -> str:
    return (
        f"Gain is a method's advantage in {summary.metric.title}. The verdict is equivalent if the "
        f"90% interval lies within a margin of {summary.margin_text}; else better or worse if the "
        "95% interval excludes 0; else inconclusive."
    )


def per_set_table(summary: Summary) -> Table:
    reference = summary.reference
    rows = [
        {"dataset": dataset}
        | _row(method, reference, summary.on_one_set(dataset, method, reference))
        for method in summary.methods
        for dataset in summary.datasets
        if method != reference
    ]
    note = (
        "Intervals carry Nadeau and Bengio's correction for overlapping folds, and none for the "
        "number of comparisons."
    )
    return Table("per-set", "On each data set", [DATASET, *_columns(summary)], rows, [note])


def ranking_of(summary: Summary) -> Ranking | None:
    """Among the methods that have every data set."""
    means = summary.means()[summary.unswept()].dropna(axis=1)
    if len(means) < 3 or means.shape[1] < 3:
        return None
    return rank_methods(summary.metric.direction * means)


def across_sets_table(summary: Summary, ranking: Ranking | None) -> Table:
    pairs = list(combinations(summary.unswept(), 2))
    pairs += [(summary.reference, m) for group in summary.sweeps().values() for m in group]
    rows = [
        _row(method, against, summary.across(list(summary.datasets), method, against))
        | {"p_holm": ranking.p_holm.get((against, method)) if ranking else None}
        for against, method in pairs
        if method != against
    ]
    columns, notes = _columns(summary), ["Intervals are t intervals of the sets' mean differences."]
    if ranking:
        columns.append(number_column("p, Wilcoxon-Holm", "p_holm", ".3f"))
        ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in ranking.mean_ranks.items())
        notes.append(
            f"Friedman's test: p = {ranking.p_friedman:.2g}. Only the last column is corrected for "
            f"the number of comparisons. Mean ranks: {ranks}."
        )
    return Table(
        "across-sets", f"Across the {len(summary.datasets)} data sets", columns, rows, notes
    )
