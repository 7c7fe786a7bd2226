"""How a model did on a labelled table, as a document."""

from functools import partial
from typing import Any

import numpy as np

from rogeo.errors import counted
from rogeo.evaluation.metrics import METRICS, Predictions, reliability
from rogeo.report.document import Block, Column, Document, Figure, Paragraph, Table, number_column
from rogeo.trained.judging import Judgement

_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_FEWER_THRESHOLDS = (0.2, 0.5, 0.9)  # for each of more than two classes
_CLASS = Column("Class", ("class",), absent="", is_key=True)
_RATES = [
    number_column("Predicted", "predicted"),
    number_column("Recall (%)", "recall", ".1f"),
    number_column("Precision (%)", "precision", ".1f"),
]


def judgement_document(judgement: Judgement, with_figure: bool) -> Document:
    blocks: list[Block] = [_summary(judgement), _confusion(judgement), _by_class(judgement)]
    if judgement.known.probabilities is None:
        blocks.append(Paragraph("This model gives no probabilities, so it has no thresholds."))
    else:
        blocks += [_by_threshold(judgement), calibration := _calibration(judgement)]
        caption = "On the diagonal, the probabilities are right."
        curve = Figure("reliability", caption, (3.6, 3.4), partial(_curve, calibration))
        blocks += [curve] * with_figure
    return Document(f"Scores on {counted(len(judgement.everything.truth), 'row')}", blocks)


def _summary(judgement: Judgement) -> Table:
    everything, known = judgement.everything, judgement.known
    row = {name: METRICS[name].of(everything) for name in ("accuracy", "balanced_accuracy")}
    row |= {name: METRICS[name].of(known) for name in ("auc", "log_loss")}
    columns = [
        number_column("Accuracy (%)", "accuracy", ".1f"),
        number_column("Balanced accuracy (%)", "balanced_accuracy", ".1f"),
        number_column("AUC (%)", "auc", ".1f"),
        number_column("Log loss", "log_loss", ".3f"),
    ]
    commonest = np.bincount(everything.truth).max() / len(everything.truth)
    note = f"Always naming the commonest class would give an accuracy of {commonest:.1%}."
    return Table("scores", "Overall", columns, [row], [note])


def _confusion(judgement: Judgement) -> Table:
    found, named = judgement.everything, judgement.labels[: judgement.known.n_classes]
    counts = np.zeros((found.n_classes, len(named)), dtype=int)
    np.add.at(counts, (found.truth, found.predicted), 1)
    keys = [f"predicted_{label}" for label in named]
    rows = [
        {"class": label} | dict(zip(keys, own, strict=True))
        for label, own in zip(judgement.labels, counts.tolist(), strict=True)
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


def _by_class(judgement: Judgement) -> Table:
    found = judgement.everything
    rows = [
        {"class": label} | _rates(found.truth == code, found.predicted == code)
        for code, label in enumerate(judgement.labels)
    ]
    note = (
        "Recall is the share of a class's rows that are found. Precision is the share of the "
        "predictions of a class that are right."
    )
    columns = [_CLASS, number_column("Rows", "rows"), *_RATES]
    return Table("classes", "By class", columns, rows, [note])


def _by_threshold(judgement: Judgement) -> Table:
    known = judgement.known
    rows = [
        {"class": judgement.labels[code], "threshold": threshold}
        | _rates(known.truth == code, probabilities >= threshold)
        for code, probabilities in enumerate(_probabilities(known).T)
        for threshold in (_THRESHOLDS if known.n_classes == 2 else _FEWER_THRESHOLDS)
    ]
    columns = [_CLASS, number_column("Threshold", "threshold", ".2f"), *_RATES]
    caption = "By threshold: a class is predicted where its probability is at least that"
    return Table("thresholds", caption, columns, rows)


def _calibration(judgement: Judgement) -> Table:
    known = judgement.known
    about = judgement.labels[1] if known.n_classes == 2 else "the predicted class"
    groups = reliability(_probabilities(known), known.truth)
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


def _probabilities(known: Predictions) -> np.ndarray:
    assert known.probabilities is not None
    return known.probabilities.reshape(len(known.truth), -1)


def _curve(calibration: Table, drawing: Any) -> None:
    expected, seen = ([row[key] for row in calibration.rows] for key in ("probability", "seen"))
    ends = [min(expected + seen), max(expected + seen)]
    axes = drawing.subplots()
    axes.plot(ends, ends, color="0.7", linewidth=1)
    axes.plot(expected, seen, marker="o")
    axes.set(xlabel="Mean probability (%)", ylabel="Seen (%)")
