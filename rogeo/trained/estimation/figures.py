"""The figures of an estimate, and their uncertainty, from predictions for held-out rows."""

import numpy as np

from rogeo.evaluation.metrics import row_losses
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.estimation.held_out import HeldOut
from rogeo.trained.estimation.intervals import intervals_of, standard_error

_CLEAR_GAIN = 2  # A gain is clear at this many standard errors.


def estimate_of(held_out: HeldOut, positive: int | None, miss_cost: float | None) -> Estimate:
    """Pool the folds' predictions. Rows that repeat a training row get figures of their own."""
    is_new, is_scored, groups = held_out.is_new, held_out.is_scored, held_out.groups
    labels = held_out.data.labels.spellings
    found = held_out.pooled(is_new)
    truth = found.truth
    is_right = found.predicted == truth

    sizes, hits = np.bincount(truth), np.bincount(truth, is_right)
    recalls = {labels[code]: float(hits[code] / sizes[code]) for code in np.flatnonzero(sizes)}
    # Two hits and two misses are added, so that a test with no errors is not read as certainty.
    smoothed = (is_right.sum() + 2) / (len(truth) + 4)
    error = max(np.sqrt(smoothed * (1 - smoothed) / len(truth)), standard_error(is_right, groups))

    intervals = intervals_of(
        found, labels, groups, positive, miss_cost, is_scored=is_scored[is_new]
    )
    values = {name: figure[0] for name, figure in intervals.items()}
    shares_log_loss, is_better = None, None
    if "log_loss" in values:
        shares_log_loss, is_better = _against_class_shares(held_out)
    repeated_accuracy, repeated_log_loss = _on_repeated_rows(held_out)
    return Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(np.mean(list(recalls.values()))),
        majority=float(sizes.max() / len(truth)),
        standard_error=float(error),
        n_tested=len(truth),
        n_folds=held_out.n_folds,
        protocol=held_out.data.structure.protocol.value,
        n_unscored=int(np.sum(is_new & ~is_scored)) if found.scores is not None else 0,
        auc=values.get("auc"),
        log_loss=values.get("log_loss"),
        recalls=recalls,
        never_predicted=[labels[code] for code in np.setdiff1d(truth, found.predicted)],
        shares_log_loss=shares_log_loss,
        is_better=is_better,
        positive=None if positive is None else labels[positive],
        positive_share=None if positive is None else float(np.mean(truth == positive)),
        average_precision=values.get("average_precision"),
        n_repeated=int(np.sum(~is_new)),
        repeated_accuracy=repeated_accuracy,
        repeated_log_loss=repeated_log_loss,
        intervals=intervals,
    )


def _against_class_shares(held_out: HeldOut) -> tuple[float, bool]:
    """The log loss of predicting the classes' shares, and whether the model's is clearly lower."""
    is_new, is_scored, groups = held_out.is_new, held_out.is_scored, held_out.groups
    shares_of_truth = []
    for fold in held_out.folds:
        shares = fold.class_sizes / fold.class_sizes.sum()
        shares_of_truth.append(shares[held_out.data.classes[fold.sides.test]])
    is_used = is_new & is_scored
    baseline = -np.log(np.concatenate(shares_of_truth)[is_used])
    gains = baseline - row_losses(held_out.pooled(is_used))
    error = standard_error(gains, None if groups is None else groups[is_scored[is_new]])
    return float(baseline.mean()), bool(gains.mean() > _CLEAR_GAIN * error)


def _on_repeated_rows(held_out: HeldOut) -> tuple[float | None, float | None]:
    """The accuracy and the log loss on the test rows that repeat a training row, if any do."""
    is_repeat = ~held_out.is_new
    if not is_repeat.any():
        return None, None
    repeats = held_out.pooled(is_repeat)
    accuracy = float(np.mean(repeats.predicted == repeats.truth))
    scored = held_out.pooled(is_repeat & held_out.is_scored)
    has_losses = scored.probabilities is not None and len(scored.truth) > 0
    return accuracy, float(row_losses(scored).mean()) if has_losses else None
