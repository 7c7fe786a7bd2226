"""How far apart several readings of the method are, and whether the claim holds under each."""

from typing import Any

from rogeo.documents.document import METHOD, Column, Table, number_column, text_column
from rogeo.errors import counted
from rogeo.experiment.report.paper.comparison import PaperComparison
from rogeo.experiment.report.paper.matching import Match, matches, sets_text
from rogeo.experiment.report.paper.readings import Reading


def answer(readings: list[Reading]) -> str:
    """The range of the OGEs' accuracies, and for how many of them a ROGE matches."""
    summary = readings[0].summary
    means = summary.means()[[reading.oge for reading in readings]].mean(skipna=False)
    if means.isna().any():
        return "The readings cannot be compared, as folds are missing."
    sentences = [
        f"On {sets_text([*summary.datasets])}, {len(readings)} readings of OGE range from "
        f"{means.min():.1f}% ({means.idxmin()}) to {means.max():.1f}% ({means.idxmax()})."
    ]
    comparisons = list(map(PaperComparison.of, readings))
    self_sized = [own.self_sized for own in comparisons if own.self_sized]
    if self_sized:
        sentences.append(
            f"A ROGE that finds its own size matches its own OGE within {summary.margin_text} "
            f"under {sum(match.holds for match in self_sized)} of {len(self_sized)} readings."
        )
    caveat = comparisons[0].caveat()
    if caveat:
        sentences.append(caveat)
    return " ".join(sentences)


def distance_table(readings: list[Reading]) -> Table:
    summary, first = readings[0].summary, readings[0].oge
    means = summary.means()
    rows = []
    for reading in readings:
        row: dict[str, Any] = {"method": reading.oge, "reading": reading.text}
        row["mean"] = means[reading.oge].mean(skipna=False)
        is_first = reading.oge == first
        gain = None if is_first else summary.gain((reading.oge, first), list(means.index))
        if gain:
            row["gain"] = gain.mean
            row["low_95"], row["high_95"] = gain.interval()
            by_set = (means[reading.oge] - means[first]).round(10)
            row["sets_behind"] = int((by_set < 0).sum())
            row["worst_set"] = by_set.idxmin()
            row["worst_gain"] = by_set.min()
        rows.append(row)
    columns = [
        METHOD,
        text_column("Reading"),
        number_column("Accuracy (%)", "mean", ".1f"),
        Column("Gain", ("gain",), "{:+z.2f}", absent=""),
        Column("95% interval", ("low_95", "high_95"), "{:+z.2f} to {:+z.2f}", absent=""),
        Column("Sets behind", ("sets_behind",), "{:,}", absent=""),
        text_column("Worst set", "worst_set"),
        Column("Gain there", ("worst_gain",), "{:+z.1f}", absent=""),
    ]
    note = (
        f"Gains are over {first}, on the mean of {counted(len(means), 'set')}, and the intervals "
        'are not corrected. With lam="auto", lambda is chosen before any clipping. That rule is '
        "ours, and may favour the unclipped readings."
    )
    return Table("readings", "How far apart the readings are", columns, rows, [note])


def claim_table(readings: list[Reading]) -> Table:
    summary = readings[0].summary
    rows = list[dict[str, Any]]()
    for reading in readings:
        rows += map(_row, matches(reading, [*reading.sized_by_rule(), *reading.sized_by_set()]))
    columns = [
        METHOD,
        Column("Against", ("against",), absent="", is_key=True),
        number_column("Gain", "gain", "+z.2f"),
        Column("90% interval", ("low_90", "high_90"), "{:+z.2f} to {:+z.2f}"),
        text_column("Matches"),
        text_column("Loses more on", "losing_sets"),
    ]
    notes = [
        f"A ROGE matches its own OGE if the 90% interval lies above minus {summary.margin_text}. "
        "The last column names the sets that lose more than that margin."
    ]
    return Table("readings-claim", "ROGE against OGE under each reading", columns, rows, notes)


def _row(match: Match) -> dict[str, Any]:
    row: dict[str, Any] = {"method": match.roge, "against": match.oge, "matches": "not measured"}
    if match.gain:
        row["gain"] = match.gain.mean
        row["low_90"], row["high_90"] = match.gain.interval(0.9)
        row["matches"] = "yes" if match.holds else "not shown"
        row["losing_sets"] = ", ".join(match.losing_sets())
    return row
