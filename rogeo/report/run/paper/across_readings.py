"""How far apart several readings of the method are, and whether the claim holds under each."""

from typing import Any

from rogeo.errors import counted, in_words
from rogeo.report.document import METHOD, Column, Table, number_column, text_column
from rogeo.report.run.paper.ladder import Ladder, off_the_ladder
from rogeo.report.run.paper.matching import Match, sets_text
from rogeo.report.run.paper.readings import Reading
from rogeo.report.run.paper.tuned import caveat, tuned_match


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
    if ladders := list(filter(None, map(Ladder.of, readings))):
        found = [f"{sum(ladder.smallest() != 'none' for ladder in ladders)} of {len(ladders)}"]
        others = [ladder.smallest_on_other_seeds() for ladder in ladders]
        for seed in sorted(set.intersection(*map(set, others))):
            found.append(f"{sum(own[seed] != 'none' for own in others)} on seed {seed}")
        beside = f" (our stored answer is {in_words(found[1:])})" if found[1:] else " on this seed"
        sentences.append(
            f"With some share of the CBPs, ROGE matches its own OGE within {summary.margin_text} "
            f"under {found[0]} readings{beside}."
        )
    if tuned := list(filter(None, map(tuned_match, readings))):
        sentences.append(
            f"With a number of nodes for each set, it matches under {sum(m.holds for m in tuned)} "
            f"of {len(tuned)} on this seed. {caveat(tuned[0])}"
        )
    return " ".join(sentences)


def distance_table(readings: list[Reading]) -> Table:
    summary, first = readings[0].summary, readings[0].oge
    means, rows = summary.means(), []
    for reading in readings:
        row: dict[str, Any] = {"method": reading.oge, "reading": reading.text}
        row["mean"] = means[reading.oge].mean(skipna=False)
        if reading.oge != first and (gain := summary.gain((reading.oge, first), [*means.index])):
            row["gain"], (row["low_95"], row["high_95"]) = gain.mean, gain.interval()
            by_set = (means[reading.oge] - means[first]).round(10)
            row["sets_behind"] = int((by_set < 0).sum())
            row["worst_set"], row["worst_gain"] = by_set.idxmin(), by_set.min()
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
    summary, rows = readings[0].summary, []
    datasets = list(summary.datasets)
    for reading in readings:
        rows += [_row(Match(summary, n, reading.oge, datasets)) for n in reading.sized_by_set()]
        rows += map(_row, off_the_ladder(reading, datasets))
        if ladder := Ladder.of(reading):
            smallest = ladder.smallest() + ladder.other_seeds_clause()
            rows.append(_row(ladder.deciding_rung()) | {"smallest_share": smallest})
    columns = [
        METHOD,
        Column("Against", ("against",), absent="", is_key=True),
        number_column("Gain", "gain", "+z.2f"),
        Column("90% interval", ("low_90", "high_90"), "{:+z.2f} to {:+z.2f}"),
        text_column("Matches"),
        text_column("Smallest share that matches", "smallest_share"),
        text_column("Loses more on", "losing_sets"),
    ]
    notes = [
        f"A ROGE matches its own OGE if the 90% interval lies above minus {summary.margin_text}. "
        "Of a ladder of shares, the row is the smallest that matches, or else the largest. The "
        "last column names the sets that lose more than that margin. Answers on other seeds are "
        "from our stored runs on the same rows, and every other entry may change with the seed."
    ]
    if tuned := tuned_match(readings[0]):
        notes.append(caveat(tuned))
    return Table("readings-claim", "ROGE against OGE under each reading", columns, rows, notes)


def _row(match: Match) -> dict[str, Any]:
    row: dict[str, Any] = {"method": match.roge, "against": match.oge, "matches": "not measured"}
    if match.gain:
        row["gain"], (row["low_90"], row["high_90"]) = match.gain.mean, match.gain.interval(0.9)
        row["matches"] = "yes" if match.holds else "not shown"
        row["losing_sets"] = ", ".join(match.losing_sets())
    return row
