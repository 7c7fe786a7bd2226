"""What `rogeo predict`, `score`, `explain`, `drift` and `info` do with a model file.

Documents need pandas, so they are imported only where one is made, to keep `predict` quick.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from rogeo.errors import RogeoError, counted
from rogeo.tables.options import ReadOptions
from rogeo.trained.explanation.pair_terms import pair_terms
from rogeo.trained.explanation.prediction import explain_row
from rogeo.trained.model import TrainedModel, load_model
from rogeo.trained.predicting import predict_batches
from rogeo.trained.report.predictions import write_predictions

Notify = Callable[[str], None]


def overruled_model(path: Path, threshold: float | None, positive: str | None) -> TrainedModel:
    """The model with a command's own decision."""
    return load_model(path).overruled(threshold, positive)


def predict_table(
    model: TrainedModel,
    table: Path,
    reading: ReadOptions,
    keep: Sequence[str],
    with_probabilities: bool,
    n_reasons: int,
    with_cautions: bool,
    out: IO[str],
    notify: Notify,
) -> None:
    """Write CSV with one prediction for each row of the table."""
    n_columns = len(model.schema.columns)
    batches = model.preparation.rows(table, reading, keep, notify)
    predicted = predict_batches(
        model, batches, with_probabilities, min(n_reasons, n_columns), with_cautions
    )
    if not write_predictions(predicted, model.labels, out, notify):
        raise RogeoError(f"{table} is empty: it has a header but no rows")
    if n_reasons > n_columns:
        notify(
            f"Note: the model uses {counted(n_columns, 'column')}, so there are no more reasons."
        )


def score_table(
    model: TrainedModel,
    table: Path,
    reading: ReadOptions,
    target: str | None,
    form: str,
    is_full: bool,
    has_other_threshold: bool,
    needs_verdict: bool,
    notify: Notify,
) -> tuple[str, bool]:
    """The account of the model on a labelled table, and whether it falls short of its estimate."""
    from rogeo.documents.formats import render
    from rogeo.documents.formats.csv import render_records
    from rogeo.trained.judging import judge
    from rogeo.trained.report.judgement import judgement_document
    from rogeo.trained.report.verdict import comparison_records

    notes: list[str] = []  # They wait, so that a refusal is one line.
    judgement = judge(model, table, target, reading, has_other_threshold, notes.append)
    if needs_verdict and not judgement.verdict.judged:
        raise RogeoError(f"--check has nothing to go by, as {judgement.why_no_verdict}")
    for note in notes:
        notify(note)
    if form == "csv":
        account = render_records(comparison_records(judgement))
    else:
        account = render(judgement_document(judgement, form, is_full or form != "text"), form)
    return account, bool(judgement.verdict.shortfalls)


def explain_table_row(
    model: TrainedModel,
    table: Path,
    reading: ReadOptions,
    row: int,
    top: int | None,
    form: str,
    is_full: bool,
    notify: Notify,
) -> str:
    """Explain the prediction for ``row``, counted from 1, with its ``top`` pairs."""
    from rogeo.documents.formats import render
    from rogeo.documents.formats.csv import render_records
    from rogeo.trained.report.explanation import effect_records, row_document
    from rogeo.trained.report.pair_terms import pair_records

    n_rows, found = 0, None
    # The table is read to its end, because its notes come last.
    for rows in model.preparation.rows(table, reading, (), notify):
        if n_rows < row <= n_rows + len(rows.values):
            found = rows.part(slice(row - 1 - n_rows, row - n_rows))
        n_rows += len(rows.values)
    if found is None:
        raise RogeoError(f"{table} has {counted(n_rows, 'row')}, so there is no row {row}")
    pairs = pair_terms(model, found.values[0], top) if top else None
    if form != "csv":
        return render(row_document(explain_row(model, found), pairs, row, is_full), form)
    return render_records(
        pair_records(pairs) if pairs else effect_records(explain_row(model, found))
    )


def check_drift(
    path: Path, table: Path, reading: ReadOptions, form: str, is_full: bool, notify: Notify
) -> tuple[str, bool]:
    """The account of the table's drift, and whether there is any."""
    from rogeo.documents.formats import render
    from rogeo.trained.report.drift import drift_document

    found = load_model(path).drift_of(table, reading, notify)
    return render(drift_document(found, is_full or form == "csv"), form), found["drifted"].any()


def describe_saved_model(path: Path, form: str, is_full: bool) -> str:
    from rogeo.documents.formats import render
    from rogeo.trained.report.info import describe_model
    from rogeo.trained.report.page import model_page

    model = load_model(path)
    if form == "text":
        return describe_model(model, model.importances, is_full)
    return render(model_page(model), form)
