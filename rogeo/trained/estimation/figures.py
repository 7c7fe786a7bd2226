"""The figures of an estimate, and their uncertainty, from predictions for held-out rows."""

from dataclasses import replace

import numpy as np

from rogeo.evaluation.metrics import row_losses
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.estimation.held_out import HeldOut
from rogeo.trained.estimation.intervals import intervals_of, standard_error

_CLEAR_GAIN = 2  # A gain is clear at this many standard errors.


def estimate_of(held_out: HeldOut, positive: int | None, miss_cost: float | None) -> Estimate:
    """Pool the folds' predictions. Rows that repeat a training row get figures of their own."""
    data, folds, is_new = held_out.data, held_out.folds, held_out.is_new
    found, repeats, groups = held_out.pooled(is_new), held_out.pooled(~is_new), held_out.groups
    truth, labels = found.truth, data.labels.spellings
    is_right, sizes = found.predicted == truth, np.bincount(truth)
    hits = np.bincount(truth, is_right)
    recalls = {labels[code]: float(hits[code] / sizes[code]) for code in np.flatnonzero(sizes)}
    # Two hits and two misses are added, so that a test with no errors is not read as certainty.
    smoothed = (is_right.sum() + 2) / (len(truth) + 4)
    error = max(np.sqrt(smoothed * (1 - smoothed) / len(truth)), standard_error(is_right, groups))
    is_scored = held_out.is_scored
    intervals = intervals_of(found, labels, groups, positive, miss_cost, is_scored[is_new])
    values = {name: figure[0] for name, figure in intervals.items()}
    estimate = Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(np.mean(list(recalls.values()))),
        majority=float(sizes.max() / len(truth)),
        standard_error=float(error),
        n_tested=len(truth),
        n_folds=held_out.n_folds,
        protocol=data.structure.protocol.value,
        n_unscored=int(np.sum(is_new & ~is_scored)) if found.scores is not None else 0,
        auc=values.get("auc"),
        log_loss=values.get("log_loss"),
        recalls=recalls,
        never_predicted=[labels[code] for code in np.setdiff1d(truth, found.predicted)],
        intervals=intervals,
    )
    if estimate.log_loss is not None:
        is_used = is_new & is_scored
        shares = [(f.class_sizes / f.class_sizes.sum())[data.classes[f.sides.test]] for f in folds]
        baseline = -np.log(np.concatenate(shares)[is_used])
        gains = baseline - row_losses(held_out.pooled(is_used))
        error = standard_error(gains, None if groups is None else groups[is_scored[is_new]])
        is_better = bool(gains.mean() > _CLEAR_GAIN * error)
        estimate = replace(estimate, shares_log_loss=float(baseline.mean()), is_better=is_better)
    if positive is not None:
        estimate = replace(
            estimate,
            positive=labels[positive],
            positive_share=float(np.mean(truth == positive)),
            average_precision=values.get("average_precision"),
        )
    if is_new.all():
        return estimate
    scored = held_out.pooled(~is_new & is_scored)
    has_losses = scored.probabilities is not None and len(scored.truth) > 0
    return replace(
        estimate,
        n_repeated=len(repeats.truth),
        repeated_accuracy=float(np.mean(repeats.predicted == repeats.truth)),
        repeated_log_loss=float(row_losses(scored).mean()) if has_losses else None,
    )
