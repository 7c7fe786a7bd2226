"""The figures that `fit` stated beside those that `score` finds, and the verdict on them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rogeo.documents.document import Column, Table, text_column
from rogeo.errors import counted, in_words
from rogeo.trained.estimation.estimate import (
    FIGURES,
    LOSSES,
    RECALL_OF,
    figure_in_words,
    figure_title,
    interval_in_words,
)
from rogeo.trained.scoring import ScoredTable

_ENDS = "", "_low", "_high"


def verdict_in_words(scored: ScoredTable) -> Iterator[str]:
    """Yield the verdict, and then any sentences that help to read it."""
    check, estimate = scored.check, scored.estimate
    stated, found = check.stated, check.found
    short = check.shortfalls
    if short:
        first = short[0]
        others = [figure_title(name) for name in short[1:]]
        text = (
            f"The model falls short of what `fit` stated: its {figure_title(first)} is "
            f"{figure_in_words(first, found[first][0])}, against "
            f"{figure_in_words(first, stated[first][0])}."
        )
        yield f"{text} It is also clearly worse in {in_words(others)}." if others else text
    elif check.judged:
        yield (
            "The model is not clearly worse than `fit` stated. The wider the intervals below, the "
            "larger a change that could go unseen."
        )
    else:
        yield f"There is no verdict, as {scored.why_no_verdict}."
    positive = scored.positive
    if estimate is None or positive is None:
        return
    old = estimate.positive_share
    new = float((scored.everything.truth == positive).mean())
    precision = check.precision_at(old, new) if old else None
    if precision is not None:
        yield (
            f"The share of {scored.labels[positive]!r} has gone from {old:.1%} to {new:.1%}, "
            f"which explains the change in precision: at the old share it would be {precision:.1%}."
        )


def comparison_table(scored: ScoredTable, is_whole: bool) -> Table:
    """A line for each figure. One screen leaves out the recall of each class."""
    check = scored.check
    rows = []
    shortfalls = check.shortfalls
    names = [name for name in FIGURES if name in check.found]
    if is_whole:
        names += [name for name in check.found if name.startswith(RECALL_OF)]
    for name in names:
        title = figure_title(name)
        row: dict[str, Any] = {"figure": name, "verdict": "worse" if name in shortfalls else ""}
        row["title"] = title[0].upper() + title[1:]
        scale = 1 if name in LOSSES else 100
        for side, figures in (("stated", check.stated), ("found", check.found)):
            figure = figures.get(name)
            if figure:
                row |= {side + end: scale * at for end, at in zip(_ENDS, figure, strict=False)}
                row[f"{side}_text"] = interval_in_words(name, figure)
        rows.append(row)
    caption = "Stated by `fit`, and found here, with 95% intervals"
    columns = [
        Column("Figure", ("title",), is_key=True),
        Column("Stated", ("stated_text",), "{!s}"),
        Column("Found", ("found_text",), "{!s}"),
    ]
    if shortfalls:
        columns.append(text_column("Verdict"))
    return Table("verdict", caption, columns, rows, [" ".join(_notes(scored))])


def comparison_records(scored: ScoredTable) -> list[dict[str, Any]]:
    """The whole comparison as numbers, for CSV."""
    numbers = [side + end for side in ("stated", "found") for end in _ENDS]
    rows = comparison_table(scored, is_whole=True).rows
    return [{key: row.get(key) for key in ("figure", *numbers, "verdict")} for row in rows]


def _notes(scored: ScoredTable) -> Iterator[str]:
    truth, found = scored.everything.truth, scored.check.found
    positive = scored.positive
    if positive is not None:
        share = np.mean(truth == positive)
        yield f"The positive class is {scored.labels[positive]!r}, with {share:.1%} of the rows."
    commonest = np.bincount(truth).max() / len(truth)
    yield f"Always naming the commonest class would give an accuracy of {commonest:.1%}."
    if "cost" in found:
        total = counted(round(found["cost"][0] * len(truth), 1), "false alarm")
        yield f"In all, the misses and false alarms cost as much as {total}."
