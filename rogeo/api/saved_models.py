"""What `rogeo predict`, `score`, `explain` and `info` do with a model file.

Documents need pandas, so they are imported only where one is made, to keep `predict` quick.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from rogeo.errors import RogeoError, counted
from rogeo.report.model.predictions import write_predictions
from rogeo.tables.options import ReadOptions
from rogeo.trained.explanation.pair_terms import pair_terms
from rogeo.trained.explanation.prediction import explain_row
from rogeo.trained.model import TrainedModel, load_model
from rogeo.trained.predicting import Threshold, predict_batches

Notify = Callable[[str], None]

_PAIRS_IN_CSV = 3


def _open(path: Path) -> TrainedModel:
    """The model with its classes as the commands list them, in which case does not count."""
    model = load_model(path)
    return model.with_classes_in(np.array(model.target_labels.listed))


def predict_table(
    path: Path,
    table: Path,
    reading: ReadOptions,
    keep: Sequence[str],
    with_probabilities: bool,
    threshold: float | None,
    positive: str | None,
    out: IO[str],
    notify: Notify,
) -> None:
    """Write CSV with one prediction for each row of the table."""
    model = _open(path)
    rule = Threshold.of(model, threshold, positive)
    batches = model.preparation.rows(table, reading, keep, notify)
    predicted = predict_batches(model, batches, with_probabilities, rule)
    if not write_predictions(predicted, model.labels, out, notify):
        raise RogeoError(f"{table} is empty: it has a header but no rows")
    if rule and positive is None:
        notify(f"Note: the threshold is for {model.labels[1]!r}; --positive names the other class.")


def score_table(
    path: Path, table: Path, reading: ReadOptions, target: str | None, form: str, notify: Notify
) -> str:
    """Judge the model on a labelled table, in the format ``form``."""
    from rogeo.report.formats import render
    from rogeo.report.model.judgement import judgement_document
    from rogeo.trained.judging import judge

    judgement = judge(_open(path), table, target, reading, notify)
    return render(judgement_document(judgement, with_figure=form == "html"), form)


def explain_table_row(
    path: Path,
    table: Path,
    reading: ReadOptions,
    row: int,
    top: int | None,
    form: str,
    notify: Notify,
) -> str:
    """Explain the prediction for ``row``, counted from 1, with its ``top`` pairs."""
    from rogeo.report.formats import render
    from rogeo.report.model.explanation import row_document

    model, n_rows, values = _open(path), 0, None
    for rows in model.preparation.rows(table, reading, (), notify):  # to the end, for its notes
        if n_rows < row <= n_rows + len(rows.values):
            values = rows.values[row - 1 - n_rows].copy()
        n_rows += len(rows.values)
    if values is None:
        raise RogeoError(f"{table} has {counted(n_rows, 'row')}, so there is no row {row}")
    is_whole = form == "csv"
    pairs = pair_terms(model, values, top or _PAIRS_IN_CSV) if top or is_whole else None
    return render(row_document(explain_row(model, values), pairs, row, is_whole), form)


def describe_saved_model(path: Path) -> str:
    from rogeo.report.model.info import describe_model

    model = _open(path)
    return describe_model(model, model.importances)
