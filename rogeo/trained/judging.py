"""A saved model's predictions for a labelled table, beside the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.evaluation.metrics import Predictions
from rogeo.tables.cells import join
from rogeo.tables.dataset import GROUP
from rogeo.tables.fixed_split import classes_in_test
from rogeo.tables.labels import NO_LABEL
from rogeo.tables.options import ReadOptions
from rogeo.tables.structure import Protocol
from rogeo.trained.decision import Decision
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.estimation.intervals import intervals_of
from rogeo.trained.model import TrainedModel
from rogeo.trained.verdict import Verdict, stated_figures


@dataclass(frozen=True)
class Judgement:
    labels: list[str]  # The model's labels come first, and then any that only the table has.
    everything: Predictions
    # These are for the rows of the model's classes, with scores and any probabilities.
    known: Predictions
    positive: int | None  # the class to speak of, if there are two
    decision: Decision
    estimate: Estimate | None
    verdict: Verdict

    @property
    def why_no_verdict(self) -> str:
        if self.estimate is None:
            return "the model was saved with no estimate, which `rogeo fit` makes"
        return "`fit` stated no interval for a figure that these rows and options give"


def judge(
    model: TrainedModel,
    table: Any,
    target: str | None,
    options: ReadOptions,
    has_other_threshold: bool,
    notify: Callable[[str], None],
) -> Judgement:
    """Predict a labelled table, and set the predictions beside its true classes."""
    group = [name for name, why in model.schema.dropped.items() if why == GROUP]
    scorer, parts, kept = model.scorer, [], []
    for rows in model.preparation.rows(
        table, options, [target or model.schema.target], notify, group
    ):
        parts.append(model.preparation.on_values(scorer.scores, rows.values))
        kept.append(rows.kept)
    if not parts:
        raise RogeoError(f"{table} is empty: it has a header but no rows")
    batch = join(kept)
    order = model.command_order
    listed = model.target_labels.reordered(order.classes)
    label_column, *group_column = (batch[name] for name in batch.columns)
    labels, truth = classes_in_test(listed, label_column)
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
    groups = group_column[0].words().codes[is_labelled] if group_column else None
    names, estimate = labels.spellings, model.estimate_
    # Only the rows of the model's classes have scores, which some figures need.
    found = intervals_of(everything, names, groups, positive, model.decision.miss_cost)
    known_groups = None if groups is None else groups[is_known]
    for name, figure in intervals_of(known, names, known_groups, positive, None).items():
        found.setdefault(name, figure)
    label = None if positive is None else names[positive]
    verdict = Verdict(stated_figures(estimate, label, has_other_threshold), found)
    if estimate:
        lacks_groups = groups is None and bool(group or estimate.protocol == Protocol.GROUPED)
        verdict = _allowing_for_what_is_unknown(verdict, estimate, lacks_groups, len(truth), notify)
    return Judgement(names, everything, known, positive, model.decision, estimate, verdict)


def _allowing_for_what_is_unknown(
    verdict: Verdict,
    estimate: Estimate,
    lacks_groups: bool,
    n_rows: int,
    notify: Callable[[str], None],
) -> Verdict:
    if not estimate.intervals:
        notify(
            "Note: this model file has intervals for only some figures, so the others are not "
            "judged; fit it again for those."
        )
    if not lacks_groups:
        return verdict
    notify(
        "Note: the model was tested by group, and no column here gives the groups, so these rows "
        "are taken to be as alike as those were."
    )
    return verdict.with_unknown_groups(n_rows / estimate.n_tested)
