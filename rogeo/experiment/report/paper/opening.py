"""What a report says first about the paper: its answer, and the tables behind that."""

from dataclasses import replace

from rogeo.documents.document import Block, Heading, Paragraph, Table
from rogeo.experiment.report import sizes
from rogeo.experiment.report.paper import across_readings
from rogeo.experiment.report.paper.claims import claims_table
from rogeo.experiment.report.paper.comparison import PaperComparison
from rogeo.experiment.report.paper.readings import (
    is_reproduction,
    main_reading,
    readings_of,
    which_oge,
)
from rogeo.experiment.report.study import Study
from rogeo.experiment.report.summary import Summary
from rogeo.experiment.report.tables.nodes_needed import nodes_needed_table
from rogeo.paper.claims import CITATION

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
    comparison = sole_comparison(summary)
    if comparison:
        cautions = [comparison.caveat(), *which_oge(summary)]
        return [comparison.answer(), " ".join(filter(None, cautions))]
    search = size_search(summary)
    paragraphs = [search.answer()] if search else []
    if cautioned(summary):
        paragraphs.append(PaperComparison.of(readings[0]).caveat())
    return paragraphs


def cautioned(summary: Summary) -> list[str]:
    """The ROGE with a number for each set, if any, of which `answers` says that it is no test."""
    reading = main_reading(summary)
    return reading.sized_by_set()[:1] if reading else []


def sole_comparison(summary: Summary) -> PaperComparison | None:
    """The paper's comparison, if the run has no other method."""
    reading = main_reading(summary)
    if reading is None:
        return None
    comparison = PaperComparison.of(reading)
    compared = {reading.oge, *(match.roge for match in comparison.matches)}
    return comparison if compared == summary.methods.keys() else None


def size_search(summary: Summary) -> sizes.SizeSearch | None:
    """The search for each set's number of nodes, if that is all that the run is about."""
    search = sizes.SizeSearch.of(summary) if is_reproduction(summary) else None
    return search if search and len(search.curves) == 1 and summary.is_plain_accuracy else None


def leading_tables(studies: list[Study]) -> list[Table]:
    """The tables that one screen leads with, if the run is just one of the paper's experiments.

    With their answer, they take the place of the general findings.
    """
    summary = studies[0].mildest
    if len(studies) > 1 or len(studies[0].summaries) > 1:
        return []
    readings = readings_of(summary) if is_reproduction(summary) else []
    comparison = sole_comparison(summary)
    search = size_search(summary)
    tables = []
    if len(readings) > 1:
        apart = across_readings.distance_table(readings)
        tables = [_without(apart, ("reading",)), across_readings.claim_table(readings)]
    elif comparison:
        first, *_, savings = comparison.tables()
        tables = [first, savings]
    elif search:
        needed = nodes_needed_table(search)
        halves = tuple(sizes.WHOLE_MARGIN + half for half in (sizes.FIRST_HALF, sizes.LAST_HALF))
        tables = [_without(needed, halves)]
    return [replace(table, notes=[]) for table in tables if table.rows]


def _without(table: Table, prefixes: tuple[str, ...]) -> Table:
    """The table less the columns that would not fit on the screen, by the start of their keys."""
    columns = [column for column in table.columns if not column.keys[0].startswith(prefixes)]
    return replace(table, columns=columns)


def paper_blocks(summary: Summary) -> list[Block]:
    """The section that sets the run against the paper, or nothing if it tests no claim."""
    blocks: list[Block | None] = []
    readings = readings_of(summary)
    if len(readings) > 1:
        blocks += [across_readings.distance_table(readings), across_readings.claim_table(readings)]
    reading = main_reading(summary)
    if reading:
        comparison = PaperComparison.of(reading)
        if sole_comparison(summary) or comparison.tuned:
            blocks += comparison.tables()
        blocks.append(claims_table(reading))
    found = list(filter(None, blocks))
    return [Heading("Against the paper"), *found] if found else []
