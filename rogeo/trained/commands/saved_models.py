"""The bodies of `rogeo predict` and `rogeo explain`.

Documents need pandas, so they are imported only where one is made, to keep `predict` quick.
"""

from dataclasses import replace
from pathlib import Path
from typing import IO

from rogeo.command_options import notify, notify_wrapped
from rogeo.errors import RogeoError, counted
from rogeo.tables.apply import ParsedRows
from rogeo.tables.options import ReadOptions
from rogeo.trained.explanation.prediction import explain_row
from rogeo.trained.model import TrainedModel
from rogeo.trained.predicting import OutputColumns, predict_batches
from rogeo.trained.report.predictions import write_predictions


def predict_table(
    model: TrainedModel, table: Path, reading: ReadOptions, asked: OutputColumns, out: IO[str]
) -> None:
    """Write CSV with one prediction for each row of the table."""
    n_columns = len(model.schema.columns)
    columns = replace(asked, n_reasons=min(asked.n_reasons, n_columns))
    batches = model.preparation.rows(table, reading, columns.kept, notify)
    n_rows = write_predictions(predict_batches(model, batches, columns), model.labels, out, notify)
    if not n_rows:
        raise RogeoError(f"{table} is empty: it has a header but no rows")
    if asked.n_reasons > n_columns:
        notify(
            f"Note: the model uses {counted(n_columns, 'column')}, so there are no more reasons."
        )


def read_row(model: TrainedModel, table: Path, reading: ReadOptions, number: int) -> ParsedRows:
    """One row of the table, counted from 1."""
    n_rows, found = 0, None
    # The table is read to its end, because its notes come last.
    for rows in model.preparation.rows(table, reading, notify=notify_wrapped):
        if n_rows < number <= n_rows + len(rows.values):
            found = rows.part(slice(number - 1 - n_rows, number - n_rows))
        n_rows += len(rows.values)
    if found is None:
        raise RogeoError(f"{table} has {counted(n_rows, 'row')}, so there is no row {number}")
    return found


def explain_one(
    model: TrainedModel, row: ParsedRows, *, number: int, top: int | None, form: str, is_full: bool
) -> str:
    """Explain a row's prediction, with any ``top`` pairs, in the format ``form``."""
    from rogeo.documents.formats import render
    from rogeo.documents.formats.csv import render_records
    from rogeo.trained.report.explanation import effect_records, row_document
    from rogeo.trained.report.pair_terms import pair_records

    pairs = model.pair_terms(row.values[0], top) if top else None
    if form != "csv":
        return render(row_document(explain_row(model, row), pairs, number, is_full), form)
    if pairs:
        return render_records(pair_records(pairs))
    return render_records(effect_records(explain_row(model, row)))
