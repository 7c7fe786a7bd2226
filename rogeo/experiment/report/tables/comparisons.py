"""Tables of paired comparisons."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

from rogeo.documents.document import DATASET, METHOD, NOT_MEASURED, Column, Table
from rogeo.errors import listing
from rogeo.evaluation.statistics import ALPHA, Comparison, Ranking, rank_methods
from rogeo.experiment.report.pairing import Pair, equal_pairs, sole_opponents
from rogeo.experiment.report.paper.readings import is_reproduction
from rogeo.experiment.report.study import condition_text
from rogeo.experiment.report.summary import Summary
from rogeo.tables.structure import Protocol

Row = dict[str, Any]

CSV_KEYS: tuple[str, ...] = (
    *("against", "gain", "low_90", "high_90", "low_95", "high_95"),
    *("p_difference", "p_equivalence", "verdict", "p_corrected"),
)
_MOST_NAMED = 6


class _DecidingP(Column):
    """Shows the one p that is behind a row's verdict."""

    def text(self, row: Row) -> str:
        p = row.get("p_equivalence" if row.get("verdict") == "equivalent" else "p_corrected")
        if p is None:
            return NOT_MEASURED
        return "<0.001" if p < 0.001 else self.template.format(p)


def comparison_columns(summary: Summary) -> list[Column]:
    number = f"{{:+z.{summary.decimals + 1}f}}"
    return [
        METHOD,
        Column("Against", ("against",), absent="", is_key=True),
        Column("Gain", ("gain",), number),
        Column("95% interval", ("low_95", "high_95"), f"{number} to {number}"),
        Column("Verdict", ("verdict",), absent=""),
        _DecidingP("p", ("p_corrected",), "{:.3f}"),
        Column("90% interval", ("low_90", "high_90"), f"{number} to {number}"),
    ]


def comparison_row(pair: Pair, family: dict[Pair, Comparison]) -> Row:
    row: Row = {"method": pair[0], "against": pair[1]}
    result = family.get(pair)
    if result is None:
        return row | {"verdict": "not measured"}
    row["low_90"], row["high_90"] = result.gain.interval(0.90)
    row["low_95"], row["high_95"] = result.gain.interval(0.95)
    return row | vars(result) | {"gain": result.gain.mean}


def verdict_rule(summary: Summary) -> str:
    metric = summary.metric
    return (
        f"Gain is a method's advantage in {metric.title}, where "
        f"{'higher' if metric.direction > 0 else 'lower'} is better. The verdict is equivalent if "
        f"the 90% interval lies within a margin of {summary.margin_text}; else better or worse if "
        "the test of a difference has p below 0.05 after Holm's correction for testing every "
        "method against the same one; else inconclusive. The p shown is that of equivalence "
        "beside that verdict, and the corrected one beside the others. No error is taken as less "
        "than one test row's worth. Another seed may change a verdict that is close."
    )


def surprises(summary: Summary, rows: Iterable[Row]) -> list[str]:
    """Say why, wherever a verdict is not the one that its interval or its gain suggests."""
    cases = dict[str, list[str]]()
    sole = sole_opponents(summary.pairs)
    for row in rows:
        reason = _surprise(row)
        if reason:
            name = row["method"]
            if sole.get(name) != row["against"]:
                name += f" against {row['against']}"
            if "dataset" in row:
                name += f" on {row['dataset']}"
            cases.setdefault(reason, []).append(name)
    return [
        f"{_opening(summary)}{reason.format(listing(names, _MOST_NAMED))}"
        for reason, names in cases.items()
    ]


def _surprise(row: Row) -> str | None:
    if row.get("verdict") == "inconclusive" and row["low_95"] * row["high_95"] > 0:
        if row["p_difference"] < ALPHA:
            return "The 95% interval excludes 0 for {}, but p does not pass Holm's correction."
        return (
            "The 95% interval excludes 0 for {}, but by their ranks the sets do not agree enough."
        )
    if row.get("verdict") in ("better", "worse"):
        if (row["gain"] > 0) != (row["verdict"] == "better"):
            return (
                "For {}, the verdict follows most of the sets, and the mean gain a few large ones."
            )
        if row["low_95"] * row["high_95"] < 0:
            return (
                "The 95% interval includes 0 for {}, as the gains vary in size, but the sets agree."
            )
    return None


def _opening(summary: Summary) -> str:
    return f"With {condition_text(summary.condition)}: " if summary.condition else ""


def per_set_table(summary: Summary) -> Table:
    families = {name: summary.against(summary.reference, [name]) for name in summary.datasets}
    rows = [
        {"dataset": dataset} | comparison_row(pair, family)
        for pair in summary.pairs
        for dataset, family in families.items()
    ]
    notes = [*_one_set_notes(summary), *surprises(summary, rows)]
    columns = [DATASET, *comparison_columns(summary)]
    caption = f"On each data set: gains in {summary.metric.title}"
    return Table("per-set", caption, columns, rows, notes, csv_keys=CSV_KEYS)


def ranking_of(summary: Summary) -> Ranking | None:
    """Rank the methods that have every data set, if there are at least three of each."""
    means = summary.means()[summary.unswept()].dropna(axis=1)
    if len(means) < 3 or means.shape[1] < 3:
        return None
    return rank_methods(summary.metric.direction * means)


def across_sets_table(summary: Summary) -> Table:
    """Compare every pair of methods across the sets, or each with the reference that was named."""
    ranking, rows = ranking_of(summary), dict[Pair, Row]()
    plain = [] if summary.has_chosen_reference else list(combinations(summary.unswept(), 2))
    families = {name: summary.against(name, list(summary.datasets)) for name in dict(plain)}
    for against, method in plain:
        rows[method, against] = comparison_row((method, against), families[against])
    rows |= {pair: comparison_row(pair, summary.verdicts) for pair in summary.pairs}
    found = list(rows.values())
    keys = CSV_KEYS
    shown = [row for pair, row in rows.items() if _is_shown(summary, pair)]
    notes = [_across_sets_note(shown), *surprises(summary, shown)]
    if ranking:
        for pair, row in rows.items():
            row["p_holm"] = ranking.p_between(*pair)
        keys = (*CSV_KEYS[:-1], "p_holm", CSV_KEYS[-1])
        if shows_every_pair(summary):
            notes += _ranking_notes(summary, ranking, found)
    caption = f"Across the {len(summary.datasets)} data sets: gains in {summary.metric.title}"
    columns = comparison_columns(summary)
    return Table("across-sets", caption, columns, shown, notes, csv_keys=keys, csv_rows=found)


def shows_every_pair(summary: Summary) -> bool:
    """Whether people are shown all comparisons, as a rank diagram would show them."""
    pairs = combinations(summary.unswept(), 2)
    return all(_is_shown(summary, pair) for pair in pairs)


def _is_shown(summary: Summary, pair: Pair) -> bool:
    """Whether people are shown a comparison, which CSV has in any case.

    The paper's question is how a ROGE stands against OGE. So one ROGE is not set against another,
    and among several OGEs only the reference is an opponent.
    """
    if pair in summary.pairs or pair[::-1] in summary.pairs:
        return True
    return not is_reproduction(summary) and any(summary.methods[m].model != "roge" for m in pair)


def equal_values_table(summary: Summary) -> Table | None:
    """Compare the other methods with the first sweep at equal values, if that is no reference."""
    sweeps = dict.fromkeys(summary.methods[name].family for name in summary.swept())
    first = next((name for name in sweeps if equal_pairs(summary.methods, name)), None)
    if first is None or summary.reference in sweeps:
        return None
    family = summary.against(first, list(summary.datasets))
    rows = [comparison_row(pair, family) for pair in equal_pairs(summary.methods, first)]
    notes = [_across_sets_note(rows)] if len(summary.datasets) > 1 else _one_set_notes(summary)
    notes += surprises(summary, rows)
    caption = f"Against {first} at equal values: gains in {summary.metric.title}"
    return Table(
        "equal-values", caption, comparison_columns(summary), rows, notes, csv_keys=CSV_KEYS
    )


def _across_sets_note(rows: list[Row]) -> str:
    """Say how the intervals and tests of these rows were made."""
    tests = {
        True: "Wilcoxon's signed-rank test",
        False: "a t test where too few sets differ for Wilcoxon's to pass the correction",
    }
    used = [
        text for key, text in tests.items() if any(row.get("is_by_ranks") is key for row in rows)
    ]
    tested = f" A difference is tested by {', or by '.join(used)}." if used else ""
    return f"Intervals are t intervals of the sets' mean differences, not corrected.{tested}"


def _one_set_notes(summary: Summary) -> list[str]:
    """Say how the intervals on a single set were made, once for each kind of split."""
    notes = (
        "On a fixed split, intervals come from a paired bootstrap of the test rows, so they leave "
        "out the luck of the training rows."
        if data.protocol == Protocol.FIXED
        else "Intervals carry Nadeau and Bengio's correction for overlapping folds."
        for data in summary.datasets.values()
    )
    return list(dict.fromkeys(notes))


def _ranking_notes(summary: Summary, ranking: Ranking, rows: list[Row]) -> list[str]:
    opening = _opening(summary)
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
            f"{opening}The verdict and the rank diagram differ for {listing(at_odds, 8)}. A "
            "verdict heeds the margin, and corrects only for the comparisons with one method. The "
            "diagram starts from Friedman's test, and corrects for all pairs."
        )
    return notes
