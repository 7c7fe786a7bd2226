"""The opening of a report that reproduces the paper."""

from collections.abc import Iterator

from rogeo.data.catalogue import TWELVE_SETS
from rogeo.paper.claims import CITATION
from rogeo.report.document import Paragraph
from rogeo.report.run.ladder import Ladder
from rogeo.report.run.summary import Summary

_SHIPPED_SHARES = (0.5, 0.25, 0.1, 0.05)

CITED = Paragraph(f"This run tests the claims of {CITATION}.")
TERMS = Paragraph(
    "A characteristic boundary point (CBP) is the midpoint of two rows of opposite class that have "
    "no other row between them, and the hyperplane through it is a node. OGE, the optimized "
    "geometric ensemble, is a weighted vote of all the nodes. ROGE, the paper's random one, keeps "
    "a random subset of them."
)


def is_reproduction(summary: Summary) -> bool:
    """Whether the run has only the paper's methods."""
    return all(method.model in ("oge", "roge") for method in summary.methods.values())


def ladder_notes(ladder: Ladder) -> Iterator[str]:
    """Say how the ladder was chosen, if it is that of the shipped comparison."""
    codes = {data.code for data in ladder.summary.datasets.values()}
    if codes == set(TWELVE_SETS) and tuple(rung.share for rung in ladder.rungs) == _SHIPPED_SHARES:
        yield (
            "We chose these shares after seeing the results on seed 0, and another seed may give "
            "another answer. The config table2-seed1 has the same rows, so it tests stability and "
            "is no independent confirmation."
        )
