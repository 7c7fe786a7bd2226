"""The figures of an estimate, and their uncertainty, from predictions for held-out rows."""

from dataclasses import replace

import numpy as np

from rogeo.evaluation.metrics import METRICS, Predictions, reliability, row_losses
from rogeo.tables.structure import Protocol
from rogeo.trained.estimation.estimate import RATES, Estimate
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
    n_lacking = sum(not fold.class_sizes.all() for fold in folds)
    auc = _figure("auc", found)
    intervals = intervals_of(found, labels, groups, positive, miss_cost)
    estimate = Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(np.mean(list(recalls.values()))),
        majority=float(sizes.max() / len(truth)),
        standard_error=float(error),
        n_tested=len(truth),
        n_folds=held_out.n_folds,
        protocol=data.structure.protocol.value,
        n_folds_lacking_a_class=0 if data.structure.protocol == Protocol.FIXED else n_lacking,
        auc=auc and auc / 100,
        log_loss=_figure("log_loss", found),
        recalls=recalls,
        never_predicted=[labels[code] for code in np.setdiff1d(truth, found.predicted)],
        intervals=intervals,
    )
    if found.probabilities is not None:
        shares = [(f.class_sizes / f.class_sizes.sum())[data.classes[f.sides.test]] for f in folds]
        baseline = -np.log(np.concatenate(shares)[is_new])
        gains = baseline - row_losses(found)
        is_better = bool(gains.mean() > _CLEAR_GAIN * standard_error(gains, groups))
        estimate = replace(estimate, shares_log_loss=float(baseline.mean()), is_better=is_better)
        named = found.with_positive(1 if positive is None else positive)
        curve = [list(map(float, point)) for point in reliability(named.by_class(), named.truth)]
        estimate = replace(estimate, reliability=curve)
    if positive is not None:
        estimate = replace(
            estimate,
            positive=labels[positive],
            positive_share=float(np.mean(truth == positive)),
            average_precision=intervals.get("average_precision", [None])[0],
            rates={name: intervals[name] for name in RATES if name in intervals},
        )
    if is_new.all():
        return estimate
    return replace(
        estimate,
        n_repeated=len(repeats.truth),
        repeated_accuracy=float(np.mean(repeats.predicted == repeats.truth)),
        repeated_log_loss=_figure("log_loss", repeats),
    )


def _figure(metric: str, found: Predictions) -> float | None:
    return None if np.isnan(value := METRICS[metric].of(found)) else value
