"""The reliability of probabilities: their mean beside the rate seen, in groups of rows."""

from collections.abc import Sequence
from typing import Any

from rogeo.documents.document import ONE_COLUMN, Column, Figure, Table, number_column
from rogeo.errors import counted

# Each group has its number of rows, its mean probability and the rate seen.
Groups = Sequence[Sequence[float]]


def reliability_table(groups: Groups, about: str) -> Table:
    rows = [
        {"class": about, "rows": size, "probability": 100 * expected, "seen": 100 * seen}
        for size, expected, seen in groups
    ]
    columns = [
        Column("Probability of", ("class",)),
        number_column("Rows", "rows"),
        number_column("Mean probability (%)", "probability", ".1f"),
        number_column("Seen (%)", "seen", ".1f"),
    ]
    return Table("reliability", "Reliability, in groups of rising probability", columns, rows)


def reliability_figure(groups: Groups, about: str, threshold: float | None = None) -> Figure:
    def draw(drawing: Any) -> None:
        expected, seen = ([100 * group[part] for group in groups] for part in (1, 2))
        ends = [min(expected + seen), max(expected + seen)]
        axes = drawing.subplots()
        axes.plot(ends, ends, color="0.7", linewidth=1)
        axes.plot(expected, seen, marker="o")
        if threshold is not None:
            axes.axvline(100 * threshold, color="0.4", linestyle=":", linewidth=1)
        axes.set(xlabel="Mean probability (%)", ylabel="Seen (%)")

    fewest = counted(min(group[0] for group in groups), "test row")
    caption = (
        f"The probability of {about}, in groups of at least {fewest}. On the diagonal, the "
        "probabilities are right."
    )
    if threshold is not None:
        caption += " The dotted line is the threshold."
    return Figure("reliability", caption, (ONE_COLUMN, 2.9), draw)
