"""Tables of paired comparisons."""

from itertools import combinations
from typing import Any

from rogeo.errors import listing
from rogeo.evaluation.statistics import Comparison, Ranking, rank_methods
from rogeo.evaluation.tuning import is_range
from rogeo.report.document import DATASET, METHOD, Column, Table, number_column, text_column
from rogeo.report.run.study import condition_text
from rogeo.report.run.summary import Summary
from rogeo.tables.structure import Protocol


def comparison_columns(summary: Summary) -> list[Column]:
    number = f"{{:+z.{summary.decimals + 1}f}}"
    return [
        METHOD,
        Column("Against", ("against",), absent="", is_key=True),
        Column("Gain", ("gain",), number),
        Column("95% interval", ("low_95", "high_95"), f"{number} to {number}", csv_place=1),
        Column("Verdict", ("verdict",), absent="", csv_place=3),
        Column("90% interval", ("low_90", "high_90"), f"{number} to {number}"),
        Column("p, differ", ("p_difference",), "{:.3f}", csv_place=2),
        Column("p, corrected", ("p_corrected",), "{:.3f}", csv_place=5),
        Column("p, equivalent", ("p_equivalence",), "{:.3f}", csv_place=2),
    ]


def comparison_row(method: str, against: str, result: Comparison | None) -> dict[str, Any]:
    row: dict[str, Any] = {"method": method, "against": against}
    if result is None:
        return row | {"verdict": "not measured"}
    row["low_90"], row["high_90"] = result.gain.interval(0.90)
    row["low_95"], row["high_95"] = result.gain.interval(0.95)
    return row | vars(result) | {"gain": result.gain.mean}


def verdict_rule(summary: Summary) -> str:
    return (
        f"Gain is a method's advantage in {summary.metric.title}. The verdict is equivalent if the "
        f"90% interval lies within a margin of {summary.margin_text}; else better or worse if p is "
        "below 0.05 after Holm's correction for testing every method against the same one; else "
        "inconclusive. Intervals are not corrected, so one may exclude 0 beside an inconclusive "
        "verdict. No error is taken as less than one test row's worth."
    )


def per_set_table(summary: Summary) -> Table:
    reference = summary.reference
    families = {dataset: summary.against(reference, [dataset]) for dataset in summary.datasets}
    rows = [
        {"dataset": dataset} | comparison_row(method, reference, family.get(method))
        for method in summary.methods
        for dataset, family in families.items()
        if method != reference
    ]
    notes = dict.fromkeys(
        "On a fixed split, intervals come from a paired bootstrap of the test rows, so they leave "
        "out the luck of the training rows."
        if data.protocol == Protocol.FIXED
        else "Intervals carry Nadeau and Bengio's correction for overlapping folds."
        for data in summary.datasets.values()
    )
    columns = [DATASET, *comparison_columns(summary)]
    return Table("per-set", "On each data set", columns, rows, list(notes))


def ranking_of(summary: Summary) -> Ranking | None:
    """Rank the methods that have every data set, if there are at least three of each."""
    means = summary.means()[summary.unswept()].dropna(axis=1)
    if len(means) < 3 or means.shape[1] < 3:
        return None
    return rank_methods(summary.metric.direction * means)


def across_sets_table(summary: Summary) -> Table:
    """Compare every pair of methods across the sets, or each with the reference that was named."""
    reference, ranking = summary.reference, ranking_of(summary)
    pairs = [] if summary.has_chosen_reference else list(combinations(summary.unswept(), 2))
    pairs += [(reference, m) for m in summary.methods if (reference, m) not in pairs]
    families = {name: summary.against(name, list(summary.datasets)) for name in dict(pairs)}
    rows = [
        comparison_row(method, against, families[against].get(method))
        | {"p_holm": ranking.p_between(against, method) if ranking else None}
        for against, method in pairs
        if method != against
    ]
    columns = comparison_columns(summary)
    notes = ["Intervals are t intervals of the sets' mean differences."]
    if ranking:
        columns.append(Column("p, Wilcoxon-Holm", ("p_holm",), "{:.3f}", csv_place=4))
        notes += _ranking_notes(summary, ranking, rows)
    caption = f"Across the {len(summary.datasets)} data sets"
    return Table("across-sets", caption, columns, rows, notes)


def _ranking_notes(summary: Summary, ranking: Ranking, rows: list[dict[str, Any]]) -> list[str]:
    opening = f"With {condition_text(summary.condition)}: " if summary.condition else ""
    ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in ranking.mean_ranks.items())
    notes = [f"{opening}Friedman's test: p = {ranking.p_friedman:.2g}. Mean ranks: {ranks}."]
    at_odds = [
        f"{row['method']} against {row['against']}"
        for row in rows
        if row["p_holm"] is not None
        and ranking.differ(row["method"], row["against"]) != (row["verdict"] in ("better", "worse"))
    ]
    if at_odds:
        notes.append(
            f"{opening}The verdict and the rank tests differ for {listing(at_odds, 8)}. A verdict "
            "weighs the gains' sizes, heeds the margin and corrects only for the comparisons with "
            "one method. The rank tests see only the gains' order and correct for all pairs."
        )
    return notes


def edge_table(summary: Summary) -> Table | None:
    rows = []
    for method, settings in summary.methods.items():
        edges = [e for d in summary.datasets for e in summary.cell(d, method)["at_edge"].dropna()]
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
        number_column("Folds at an end", "at_edge"),
        number_column("Of", "folds"),
    ]
    note = "An end that is often chosen suggests a wider range, unless nothing lies beyond it."
    caption = "How often a search chose an end of its range"
    return Table("search-edges", caption, columns, rows, [note]) if rows else None
