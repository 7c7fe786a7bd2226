"""The table of the number of nodes that each data set needs."""

from typing import Any

import pandas as pd

from rogeo.documents.document import DATASET, METHOD, NOT_MEASURED, Column, Table
from rogeo.experiment.report.sizes import (
    FIRST_HALF,
    LAST_HALF,
    WHOLE_MARGIN,
    SizeSearch,
    share_text,
)


class _NeededColumn(Column):
    """Shows a number of nodes, or "more than" the last size that failed."""

    def text(self, row: dict[str, Any]) -> str:
        nodes, more_than = (row.get(key) for key in self.keys)
        if more_than is not None:
            return f"more than {more_than:,.0f}"
        return NOT_MEASURED if nodes is None else f"{nodes:,.0f}"


class ShareColumn(Column):
    """Shows a share, unless a search found only a size that the set needs more than."""

    def text(self, row: dict[str, Any]) -> str:
        is_known = not pd.isna(row.get("share")) and row.get("more_than") is None
        return share_text(row["share"]) if is_known else self.absent


def nodes_needed_table(search: SizeSearch) -> Table:
    half = search.summary.margin / 2
    margin = search.summary.margin

    def needed(header: str, prefix: str) -> Column:
        return _NeededColumn(header, (f"{prefix}nodes", f"{prefix}more_than"), "{:,}")

    columns = [DATASET, METHOD] if len(search.curves) > 1 else [DATASET]
    columns += [needed(f"Within {half:g}", ""), ShareColumn("Share", ("share",), "{:.0%}")]
    has_halves = any(
        row[f"{FIRST_HALF}nodes"] or row[f"{FIRST_HALF}more_than"] for row in search.rows
    )
    halves = {FIRST_HALF: "first half", LAST_HALF: "last half"} if has_halves else {}
    columns += [needed(f"Within {half:g}, {name}", prefix) for prefix, name in halves.items()]
    columns.append(needed(f"Within {margin:g}", WHOLE_MARGIN))
    columns += [
        needed(f"Within {margin:g}, {name}", WHOLE_MARGIN + prefix)
        for prefix, name in halves.items()
    ]
    note = (
        f"A set's number is the smallest size at which, and at every larger size, the mean "
        f"loss to {search.reference} is at most half the margin of {search.summary.margin_text}. "
        f"The share is of {search.reference}'s nodes. Where no smaller size that was tried will "
        "do, the table gives the last one that failed."
    )
    if halves:
        note += (
            " The halves of the repeats show the luck of the folds and the draws, but not that "
            "of the rows, which they share."
        )
    caption = f"The nodes that each set needs, by its loss in {search.summary.metric.title}"
    notes = [note, " ".join(search.cautions())]
    return Table("nodes-needed", caption, columns, search.rows, notes, csv_keys=(*search.rows[0],))
