"""Predict a table a batch at a time, with any probabilities, reasons and cautions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rogeo.runtime.threads import spans
from rogeo.tables.apply import ParsedRows
from rogeo.tables.cells import Batch
from rogeo.trained.explanation.attributions import toward
from rogeo.trained.model import TrainedModel

_ROWS_PER_BLOCK = 256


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
    model: TrainedModel,
    batches: Iterable[ParsedRows],
    with_probabilities: bool,
    n_reasons: int,
    with_cautions: bool,
) -> Iterator[PredictedRows]:
    """Yield the predictions. Reasons take far longer, so they come in smaller batches."""
    if with_probabilities:
        model.require_probabilities()
    for batch in batches:
        for block in spans(len(batch.values), _ROWS_PER_BLOCK) if n_reasons else [None]:
            rows = batch if block is None else batch.part(block)
            scores = model.preparation.on_values(model.scorer.scores, rows.values)
            outputs = model.outputs_from(scores)
            classes = model.classes_of(outputs)
            yield PredictedRows(
                rows.kept,
                classes,
                outputs.probabilities if with_probabilities else None,
                _reasons(model, rows, classes, n_reasons) if n_reasons else None,
                model.preparation.cautions(rows) if with_cautions else None,
            )


def _reasons(model: TrainedModel, rows: ParsedRows, classes: np.ndarray, count: int) -> Reasons:
    effects = toward(model, classes)[:, None] * model.attributor.shapley_values(rows.values).values
    leading = np.argsort(-effects, axis=1, kind="stable")[:, :count]
    names = np.array([column.name for column in model.schema.columns], dtype=object)
    cells = np.empty(effects.shape, dtype=object)
    for column in np.unique(leading).tolist():
        cells[:, column] = rows.cells[column].spelled()
    return Reasons(names[leading], *(np.take_along_axis(a, leading, 1) for a in (effects, cells)))
