"""What a report says first about the paper: its answer, and the tables behind that."""

from collections.abc import Iterator
from dataclasses import replace

from rogeo.errors import in_words
from rogeo.paper.claims import CITATION
from rogeo.report.document import Block, Heading, Paragraph, Table
from rogeo.report.run import sizes
from rogeo.report.run.paper import across_readings, tuned
from rogeo.report.run.paper.claims import ceiling_clause, claims_table
from rogeo.report.run.paper.ladder import Ladder, auto_match
from rogeo.report.run.paper.matching import Match, is_match
from rogeo.report.run.paper.readings import (
    OURS,
    Reading,
    is_reproduction,
    main_reading,
    readings_of,
)
from rogeo.report.run.study import Study
from rogeo.report.run.summary import Summary
from rogeo.report.run.tables.nodes_needed import nodes_needed_table

CITED = Paragraph(f"This run tests the claims of {CITATION}.")
TERMS = Paragraph(
    "A characteristic boundary point (CBP) is the midpoint of two rows of opposite class that have "
    "no other row between them, and CN is their number. The hyperplane through one is a node. OGE, "
    "the optimized geometric ensemble, is a weighted vote of all the nodes. ROGE, the paper's "
    "random one, keeps a random subset of them."
)


def answers(summary: Summary) -> list[str]:
    """The run's answer to the paper's question of how many nodes are needed, as paragraphs."""
    readings = readings_of(summary)
    if len(readings) > 1:
        return [across_readings.answer(readings)]
    if readings and (match := tuned.tuned_match(readings[0])):
        which = "All this is for our reading of OGE, not its inventors' (config readings)."
        if readings[0].text != OURS:
            which = f"All this is for OGE with {readings[0].text}."
        first = f"{tuned.answer(match)} {tuned.caveat(match)}"
        return list(filter(None, [first, " ".join(_tests(readings[0])), which]))
    ladders = [ladder.answer() for ladder in map(Ladder.of, readings) if ladder]
    search = size_search(summary)
    return [search.answer()] if search and not ladders else ladders


def size_search(summary: Summary) -> sizes.SizeSearch | None:
    """The search for each set's number of nodes, if that is all that the run is about."""
    search = sizes.SizeSearch.of(summary) if is_reproduction(summary) else None
    return search if search and len(search.curves) == 1 and summary.is_plain_accuracy else None


def leading_table(studies: list[Study]) -> Table | None:
    """The table that one screen leads with, if the run is just one of the paper's experiments.

    With its answer, it takes the place of the general findings.
    """
    summary = studies[0].mildest
    if len(studies) > 1 or len(studies[0].summaries) > 1:
        return None
    readings = readings_of(summary) if is_reproduction(summary) else []
    if len(readings) > 1:
        table = across_readings.distance_table(readings)
        # That column is too wide for the screen.
        columns = [column for column in table.columns if column.keys != ("reading",)]
        return replace(table, columns=columns, notes=[])
    if readings and (match := tuned.tuned_match(readings[0])):
        table = tuned.comparison_table(match)
        columns = [column for column in table.columns if column.keys[0] not in tuned.ONLY_IN_REPORT]
        return replace(table, columns=columns, notes=[])
    if (search := size_search(summary)) and not any(map(Ladder.of, readings)):
        return replace(nodes_needed_table(search), notes=[])
    return None


def paper_blocks(summary: Summary) -> list[Block]:
    """The section that sets the run against the paper, or nothing if it tests no claim."""
    blocks: list[Block | None] = []
    if len(readings := readings_of(summary)) > 1:
        blocks += [across_readings.distance_table(readings), across_readings.claim_table(readings)]
    if reading := main_reading(summary):
        if match := tuned.tuned_match(reading):
            blocks.append(tuned.comparison_table(match))
        if ladder := Ladder.of(reading):
            blocks.append(ladder.table())
        blocks.append(claims_table(reading))
    found = list(filter(None, blocks))
    return [Heading("Against the paper"), *found] if found else []


def caveats(summary: Summary) -> list[str]:
    """What a reader of the general verdicts must know about a ROGE with a number for each set."""
    matches = filter(None, map(tuned.tuned_match, readings_of(summary)))
    return [tuned.caveat(match) for match in matches][:1]


def _tests(reading: Reading) -> Iterator[str]:
    """The tests that could fail, which choose nothing with test rows in sight."""
    summary = reading.summary
    if (match := auto_match(reading, list(summary.datasets))) and match.gain:
        yield (
            f"Choosing its size from training rows, {match.roge} "
            f"{'matches' if match.holds else 'is not shown to match'} {match.oge} within "
            f"{summary.margin_text}{_on_other_seeds(match)}{ceiling_clause(match)}."
        )
    if ladder := Ladder.of(reading):
        yield (
            f"With one share of the CBPs for all sets, the smallest that matches within "
            f"{summary.margin_text} is {ladder.smallest()}{ladder.exceptions()}. "
            f"{ladder.other_seeds_text()}"
        )


def _on_other_seeds(match: Match) -> str:
    """A clause that names any stored seed on which the verdict is another."""
    margin = match.summary.margin
    seeds = [str(s) for s, g in match.on_other_seeds.items() if is_match(g, margin) != match.holds]
    return f" (unlike our stored run on seed {in_words(seeds)})" if seeds else ""
