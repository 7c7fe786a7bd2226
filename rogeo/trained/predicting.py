"""Predict a table a batch at a time, with any probabilities, reasons and cautions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rogeo.runtime.threads import spans
from rogeo.tables.apply import ParsedRows
from rogeo.tables.cells import Batch
from rogeo.trained.explanation.attributions import toward
from rogeo.trained.model import TrainedModel

_ROWS_PER_BLOCK = 256


@dataclass(frozen=True, kw_only=True)
class OutputColumns:
    """What is wanted beside each prediction."""

    kept: Sequence[str] = ()  # the table's own columns to copy
    probabilities: bool = False
    n_reasons: int = 0
    cautions: bool = False


@dataclass(frozen=True)
class Reasons:
    """The columns that most favour each row's prediction. Each has the shape (rows, reasons)."""

    columns: np.ndarray  # the columns' names
    effects: np.ndarray  # Shapley values toward the prediction; only one above 0 is a reason
    values: np.ndarray  # the row's own cells in those columns, as text


@dataclass(frozen=True)
class PredictedRows:
    kept: Batch  # the cells to copy beside the predictions
    classes: np.ndarray
    probabilities: np.ndarray | None
    reasons: Reasons | None
    cautions: list[str] | None


def predict_batches(
    model: TrainedModel, batches: Iterable[ParsedRows], columns: OutputColumns
) -> Iterator[PredictedRows]:
    if columns.probabilities:
        model.require_probabilities()
    for batch in batches:
        if columns.n_reasons:  # Reasons take far longer, so they come in smaller batches.
            for block in spans(len(batch.values), _ROWS_PER_BLOCK):
                yield _predicted(model, batch.part(block), columns)
        else:
            yield _predicted(model, batch, columns)


def _predicted(model: TrainedModel, rows: ParsedRows, columns: OutputColumns) -> PredictedRows:
    outputs = model.outputs_from(model.preparation.on_values(model.scorer.scores, rows.values))
    classes = model.classes_of(outputs)
    return PredictedRows(
        kept=rows.kept,
        classes=classes,
        probabilities=outputs.probabilities if columns.probabilities else None,
        reasons=_reasons(model, rows, classes, columns.n_reasons) if columns.n_reasons else None,
        cautions=model.preparation.cautions(rows) if columns.cautions else None,
    )


def _reasons(model: TrainedModel, rows: ParsedRows, classes: np.ndarray, count: int) -> Reasons:
    effects = toward(model, classes)[:, None] * model.attributor.shapley_values(rows.values).values
    leading = np.argsort(-effects, axis=1, kind="stable")[:, :count]
    names = np.array([column.name for column in model.schema.columns], dtype=object)
    cells = np.empty(effects.shape, dtype=object)
    for column in np.unique(leading).tolist():
        cells[:, column] = rows.cells[column].spelled()
    return Reasons(names[leading], *(np.take_along_axis(a, leading, 1) for a in (effects, cells)))
