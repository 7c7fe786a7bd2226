"""A saved model's predictions for a labelled table, beside the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.evaluation.metrics import Predictions
from rogeo.tables.cells import join
from rogeo.tables.fixed_split import classes_in_test
from rogeo.tables.labels import NO_LABEL
from rogeo.tables.options import ReadOptions
from rogeo.trained.decision import Decision
from rogeo.trained.model import TrainedModel


@dataclass(frozen=True)
class Judgement:
    labels: list[str]  # The model's labels come first, and then any that only the table has.
    everything: Predictions
    # These are for the rows of the model's classes, with scores and any probabilities.
    known: Predictions
    positive: int | None  # the class to speak of, if there are two
    decision: Decision


def judge(
    model: TrainedModel,
    table: Any,
    target: str | None,
    options: ReadOptions,
    notify: Callable[[str], None],
) -> Judgement:
    """Predict a labelled table, and set the predictions beside its true classes."""
    scorer, parts, kept = model.scorer, [], []
    for rows in model.preparation.rows(table, options, [target or model.schema.target], notify):
        parts.append(model.preparation.on_values(scorer.scores, rows.values))
        kept.append(rows.kept)
    if not parts:
        raise RogeoError(f"{table} is empty: it has a header but no rows")
    batch = join(kept)
    order = model.command_order
    listed = model.target_labels.reordered(order.classes)
    labels, truth = classes_in_test(listed, batch[next(iter(batch.columns))])
    is_labelled, n_known = truth != NO_LABEL, len(model.labels)
    if not (is_labelled & (truth < n_known)).any():
        raise RogeoError(f"{table} has no row with a label to score against")
    if n_left_out := int((~is_labelled).sum()):
        notify(f"Note: left out {counted(n_left_out, 'row')} with no label.")
    if new := labels.spellings[n_known:]:
        notify(
            f"Note: the model lacks the class {listing(map(repr, new))}, so those rows count as "
            "errors, and only the accuracies and the tables by class include them."
        )
    truth, outputs = truth[is_labelled], model.outputs_from(np.concatenate(parts)[is_labelled])
    predicted, is_known = order.positions(model.classes_of(outputs)), truth < n_known
    scores, probabilities = order.scores(outputs.scores[is_known]), None
    if model.has_probabilities:
        probabilities = outputs.probabilities[is_known][:, order.classes]
        scores = scores if n_known == 2 else probabilities
    known = Predictions(n_known, truth[is_known], predicted[is_known], scores, probabilities)
    positive = None if model.positive_class is None else int(order.positions(model.positive_class))
    everything = Predictions(len(labels), truth, predicted)
    return Judgement(labels.spellings, everything, known, positive, model.decision)
