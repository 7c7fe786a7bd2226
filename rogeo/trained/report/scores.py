"""How a model did on a labelled table, as a document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rogeo.documents.document import (
    Block,
    Column,
    Document,
    Paragraph,
    Table,
    number_column,
    text_column,
)
from rogeo.documents.formats import render
from rogeo.documents.formats.csv import render_records
from rogeo.errors import counted
from rogeo.evaluation.metrics import reliability
from rogeo.trained.report.estimate_check import (
    comparison_records,
    comparison_table,
    verdict_in_words,
)
from rogeo.trained.report.reliability import reliability_figure, reliability_table
from rogeo.trained.scoring import ScoredTable

_MOST_IN_MATRIX, _MOST_CLASSES = 4, 10  # One screen has room for this many classes.
_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_FEWER_THRESHOLDS = (0.2, 0.5, 0.9)  # With more than two classes, each gets these.
_CLASS = Column("Class", ("class",), absent="", is_key=True)
_RATES = [
    number_column("Predicted", "predicted"),
    number_column("Recall (%)", "recall", ".1f"),
    number_column("Precision (%)", "precision", ".1f"),
]


def render_scores(scored: ScoredTable, form: str, is_full: bool) -> str:
    if form == "csv":
        return render_records(comparison_records(scored))
    return render(scores_document(scored, form, is_whole=is_full or form != "text"), form)


def scores_document(scored: ScoredTable, form: str, is_whole: bool) -> Document:
    """The scores for the format ``form``: all of them if ``is_whole``, and else one screen."""
    opening: list[Block] = [Paragraph(" ".join(verdict_in_words(scored)))]
    if scored.decision.threshold is not None:
        opening.append(Paragraph(str(scored.decision)))
    blocks = [*opening, comparison_table(scored, is_whole), *_details(scored, form, is_whole)]
    return Document(f"Scores on {counted(len(scored.everything.truth), 'row')}", blocks)


def _details(scored: ScoredTable, form: str, is_whole: bool) -> list[Block]:
    known, positive, labels = scored.known, scored.positive, scored.labels
    blocks: list[Block] = (
        [_confusion(scored), _by_class(scored)] if is_whole else [_in_brief(scored)]
    )
    if known.probabilities is None:
        return [*blocks, Paragraph("This model gives no probabilities, so it has no thresholds.")]
    named = known.with_positive(1 if positive is None else positive)
    groups = reliability(named.by_class(), named.truth)
    about = "the predicted class" if positive is None else labels[positive]
    if is_whole:
        classes = range(known.n_classes) if positive is None else [positive]
        thresholds = _FEWER_THRESHOLDS if positive is None else _THRESHOLDS
        blocks += [_by_threshold(scored, classes, thresholds), reliability_table(groups, about)]
        if form == "html":
            blocks.append(reliability_figure(groups, about))
    else:
        sizes, expected, seen = np.transpose(groups)
        means = np.average([expected, seen], axis=1, weights=sizes)
        blocks.append(
            Paragraph(
                f"Reliability: the mean probability of {about} is {means[0]:.1%}, and "
                f"{means[1]:.1%} are seen. --full has this by group, and other thresholds."
            )
        )
    return blocks


def _confusion(scored: ScoredTable) -> Table:
    found = scored.everything
    named = scored.labels[: scored.known.n_classes]
    counts = np.zeros((found.n_classes, len(named)), dtype=int)
    np.add.at(counts, (found.truth, found.predicted), 1)
    keys = [f"predicted_{label}" for label in named]
    rows = [
        {"class": label} | dict(zip(keys, own, strict=True))
        for label, own in zip(scored.labels, counts.tolist(), strict=True)
    ]
    columns = [Column("True class", ("class",), is_key=True), *map(number_column, named, keys)]
    return Table("confusion", "Confusion matrix: a column for each prediction", columns, rows)


def _rates(is_true: np.ndarray, is_named: np.ndarray) -> dict[str, Any]:
    n_true, n_named, n_right = (int(rows.sum()) for rows in (is_true, is_named, is_true & is_named))
    return {
        "rows": n_true,
        "predicted": n_named,
        "recall": 100 * n_right / n_true if n_true else None,
        "precision": 100 * n_right / n_named if n_named else None,
    }


def _by_class(scored: ScoredTable) -> Table:
    found = scored.everything
    rows = [
        {"class": label} | _rates(found.truth == code, found.predicted == code)
        for code, label in enumerate(scored.labels)
    ]
    note = (
        "Recall is the share of a class's rows that are found. Precision is the share of the "
        "predictions of a class that are right."
    )
    columns = [_CLASS, number_column("Rows", "rows"), *_RATES]
    return Table("classes", "By class", columns, rows, [note])


def _in_brief(scored: ScoredTable) -> Table:
    """The classes' rates, with the confusion matrix or, for many classes, the commonest mistake."""
    confusion, by_class = _confusion(scored), _by_class(scored)
    rows = [counts | rates for counts, rates in zip(confusion.rows, by_class.rows, strict=True)]
    if len(rows) <= _MOST_IN_MATRIX:
        return replace(confusion, columns=confusion.columns + _RATES[1:], rows=rows)
    for row in rows:
        wrong = {
            c.header: row[c.keys[0]] for c in confusion.columns[1:] if c.header != row["class"]
        }
        label = max(wrong, key=wrong.__getitem__)
        row["taken_for"] = f"{label} ({wrong[label]:,})" if wrong[label] else ""
    caption = by_class.caption
    if len(rows) > _MOST_CLASSES:
        rows = sorted((row for row in rows if row["rows"]), key=lambda row: row["recall"])
        caption = f"The classes with the lowest recall, of {len(rows)}"
    columns = [*by_class.columns, text_column("Most often taken for", "taken_for")]
    return replace(by_class, caption=caption, columns=columns, rows=rows[:_MOST_CLASSES])


def _by_threshold(
    scored: ScoredTable, classes: Sequence[int], thresholds: Sequence[float]
) -> Table:
    known = scored.known
    rows = [
        {"class": scored.labels[code], "threshold": threshold}
        | _rates(known.truth == code, known.by_class()[:, code] >= threshold)
        for code in classes
        for threshold in thresholds
    ]
    columns = [_CLASS, number_column("Threshold", "threshold", ".2f"), *_RATES]
    caption = "By threshold: a class is predicted where its probability is at least that"
    return Table("thresholds", caption, columns, rows)
