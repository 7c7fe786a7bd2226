"""A saved model's predictions for a labelled table, beside the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.evaluation.metrics import Predictions
from rogeo.rows.overlap import SeenRows, row_hashes
from rogeo.tables.cells import join
from rogeo.tables.dataset import GROUP
from rogeo.tables.fixed_split import classes_in_test
from rogeo.tables.labels import NO_LABEL
from rogeo.tables.options import ReadOptions
from rogeo.tables.structure import Protocol
from rogeo.trained.decision import Decision
from rogeo.trained.estimate_check import EstimateCheck, stated_figures
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.estimation.intervals import intervals_of, intervals_of_scores
from rogeo.trained.model import TrainedModel


@dataclass(frozen=True)
class ScoredTable:
    """What `rogeo score` reports."""

    labels: list[str]  # The model's labels come first, and then any that only the table has.
    everything: Predictions
    # These are for the rows of the model's classes, with scores and any probabilities.
    known: Predictions
    positive: int | None  # the class to speak of, if there are two
    decision: Decision
    estimate: Estimate | None
    check: EstimateCheck

    @property
    def why_no_verdict(self) -> str:
        if self.estimate is None:
            return "the model was saved with no estimate, which `rogeo fit` makes"
        return "`fit` stated no interval for a figure that these rows and options give"


def score_table(
    model: TrainedModel,
    table: Any,
    options: ReadOptions,
    notify: Callable[[str], None],
    *,
    target: str | None = None,
    has_other_threshold: bool = False,
) -> ScoredTable:
    """Predict a labelled table, and set the predictions beside its true classes.

    Rows that the model was trained on are left out.
    """
    group = [name for name, why in model.schema.dropped.items() if why == GROUP]
    scores = []
    hashes = []
    kept = []
    for rows in model.preparation.rows(
        table, options, [target or model.schema.target], notify, group
    ):
        scores.append(model.preparation.on_values(model.scorer.scores, rows.values))
        hashes.append(row_hashes(rows.values))
        kept.append(rows.kept)
    if not kept:
        raise RogeoError(f"{table} is empty: it has a header but no rows")
    batch = join(kept)
    label_column, *group_column = (batch[name] for name in batch.columns)
    missing = model.schema.missing_labels(options)
    labels, truth = classes_in_test(model.target_labels, label_column, missing)
    n_known = len(model.labels)
    is_judged = truth != NO_LABEL
    n_left_out = int((~is_judged).sum())
    if n_left_out:
        notify(f"Note: left out {counted(n_left_out, 'row')} with no label.")
    if is_judged.any():
        is_judged[is_judged] = _is_new(
            model.seen_rows, np.concatenate(hashes)[is_judged], truth[is_judged], table, notify
        )
    if not (is_judged & (truth < n_known)).any():
        raise RogeoError(f"{table} has no row with a label to score against")
    new = labels.spellings[n_known:]
    if new:
        notify(
            f"Note: the model lacks the class {listing(map(repr, new))}, so those rows count as "
            "errors. The AUC, average precision, log loss, reliability and table of thresholds "
            "leave them out."
        )
    truth = truth[is_judged]
    outputs = model.outputs_from(np.concatenate(scores)[is_judged])
    predicted = model.classes_of(outputs)
    is_known = truth < n_known
    probabilities = outputs.probabilities if model.has_probabilities else None
    ranked_by = outputs.scores if probabilities is None or n_known == 2 else probabilities
    known = Predictions(n_known, truth, predicted, ranked_by, probabilities).where(is_known)
    everything = Predictions(len(labels), truth, predicted)
    groups = group_column[0].words().codes[is_judged] if group_column else None
    names, estimate, positive = labels.spellings, model.estimate_, model.positive_class
    found = intervals_of(everything, names, groups, positive, model.decision.miss_cost)
    found |= intervals_of_scores(known, None if groups is None else groups[is_known], positive)
    label = None if positive is None else names[positive]
    check = EstimateCheck(stated_figures(estimate, label, has_other_threshold), found)
    if estimate:
        lacks_groups = groups is None and bool(group or estimate.protocol == Protocol.GROUPED)
        check = _allowing_for_what_is_unknown(check, estimate, lacks_groups, len(truth), notify)
    return ScoredTable(
        labels=names,
        everything=everything,
        known=known,
        positive=positive,
        decision=model.decision,
        estimate=estimate,
        check=check,
    )


def _is_new(
    seen: SeenRows, hashes: np.ndarray, truth: np.ndarray, table: Any, notify: Callable[[str], None]
) -> np.ndarray:
    """Mark the rows that are no training rows, or refuse a table in which that is unclear."""
    overlap = seen.overlap_with(hashes, truth)
    if overlap is None:
        if not seen.is_whole:
            notify(
                "Note: this model file knows only some of its training rows, so a few of them "
                "here could go unseen; fit it again for the whole check."
            )
        return np.ones(len(truth), bool)
    n_seen = int(overlap.is_seen.sum())
    if n_seen == len(truth):
        raise RogeoError(
            f"{table} has only training rows ({n_seen:,}); score the model on new rows"
        )
    if not overlap.is_exact:
        raise RogeoError(
            f"{n_seen:,} of the {len(truth):,} rows of {table} equal training rows, far more than "
            "chance explains, and the new rows cannot be told apart; give only those"
        )
    notify(f"Note: left out {counted(n_seen, 'row')} that the model was trained on.")
    return ~overlap.is_seen


def _allowing_for_what_is_unknown(
    check: EstimateCheck,
    estimate: Estimate,
    lacks_groups: bool,
    n_rows: int,
    notify: Callable[[str], None],
) -> EstimateCheck:
    if estimate.figures.keys() - estimate.intervals.keys():
        notify(
            "Note: this model file has intervals for only some figures, so the others are not "
            "judged; fit it again for those."
        )
    if not lacks_groups:
        return check
    notify(
        "Note: the model was tested by group, and no column here gives the groups, so these rows "
        "are taken to be as alike as those were."
    )
    return check.with_unknown_groups(n_rows / estimate.n_tested)
