"""The figures of an estimate, and their uncertainty, from predictions for held-out rows."""

from dataclasses import replace

import numpy as np

from rogeo.evaluation.metrics import METRICS, Predictions, average_precision, reliability
from rogeo.tables.structure import Protocol
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.estimation.held_out import HeldOut

_CLEAR_GAIN = 2  # A gain is clear at this many standard errors.
_Z = 1.96  # This gives a 95% interval.


def estimate_of(held_out: HeldOut, positive: int | None) -> Estimate:
    """Pool the folds' predictions. Rows that repeat a training row get figures of their own."""
    data, folds, is_new = held_out.data, held_out.folds, held_out.is_new
    rows = np.concatenate([fold.sides.test for fold in folds])[is_new]
    found, repeats = held_out.pooled(is_new), held_out.pooled(~is_new)
    groups = None if data.structure.groups is None else data.structure.groups[rows]
    truth, labels = found.truth, data.labels.spellings
    is_right, sizes = found.predicted == truth, np.bincount(truth)
    hits = np.bincount(truth, is_right)
    recalls = {labels[code]: float(hits[code] / sizes[code]) for code in np.flatnonzero(sizes)}
    # Two hits and two misses are added, so that a test with no errors is not read as certainty.
    smoothed = (is_right.sum() + 2) / (len(rows) + 4)
    error = max(np.sqrt(smoothed * (1 - smoothed) / len(rows)), _standard_error(is_right, groups))
    n_lacking = sum(not fold.class_sizes.all() for fold in folds)
    auc = _figure("auc", found)
    estimate = Estimate(
        accuracy=float(is_right.mean()),
        balanced_accuracy=float(np.mean(list(recalls.values()))),
        majority=float(sizes.max() / len(rows)),
        standard_error=float(error),
        n_tested=len(rows),
        n_folds=held_out.n_folds,
        protocol=data.structure.protocol.value,
        n_folds_lacking_a_class=0 if data.structure.protocol == Protocol.FIXED else n_lacking,
        auc=auc and auc / 100,
        log_loss=_figure("log_loss", found),
        recalls=recalls,
        never_predicted=[labels[code] for code in np.setdiff1d(truth, found.predicted)],
    )
    if found.probabilities is not None:
        shares = [(f.class_sizes / f.class_sizes.sum())[data.classes[f.sides.test]] for f in folds]
        baseline = -np.log(np.concatenate(shares)[is_new])
        own = found.by_class()[np.arange(len(rows)), truth]
        gains = baseline + np.log(np.maximum(own, np.finfo(float).eps))
        is_better = bool(gains.mean() > _CLEAR_GAIN * _standard_error(gains, groups))
        estimate = replace(estimate, shares_log_loss=float(baseline.mean()), is_better=is_better)
        named = found.with_positive(1 if positive is None else positive)
        curve = [list(map(float, point)) for point in reliability(named.by_class(), named.truth)]
        estimate = replace(estimate, reliability=curve)
    if positive is not None:
        is_positive, is_flagged = truth == positive, found.predicted == positive
        rates = {
            "recall": _share(is_flagged, is_positive, groups),
            "precision": _share(is_positive, is_flagged, groups),
            "flagged": _share(is_flagged, np.ones(len(rows), bool), groups),
        }
        estimate = replace(
            estimate,
            positive=labels[positive],
            positive_share=float(is_positive.mean()),
            average_precision=average_precision(found.with_positive(positive)),
            rates={name: rate for name, rate in rates.items() if rate},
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


def _standard_error(values: np.ndarray, groups: np.ndarray | None) -> float:
    """The standard error of the mean, allowing for a group's rows being alike."""
    spread = values - values.mean()
    by_group = 0 if groups is None else np.linalg.norm(np.bincount(groups, spread))
    return float(max(np.linalg.norm(spread), by_group) / len(values))


def _share(is_hit: np.ndarray, among: np.ndarray, groups: np.ndarray | None) -> list[float] | None:
    """The share of hits among some rows, and the ends of Wilson's interval for it.

    Grouped rows count as the number of independent rows that would be as precise.
    """
    if not among.any():
        return None
    hits, size = is_hit[among], float(among.sum())
    share = float(hits.mean())
    if groups is not None:
        error = _standard_error(hits, groups[among])
        size = share * (1 - share) / error**2 if error else len(np.unique(groups[among]))
    reach = _Z * np.sqrt(size * share * (1 - share) + _Z**2 / 4)
    ends = (size * share + _Z**2 / 2 + np.array([-reach, reach])) / (size + _Z**2)
    return [share, *np.clip(ends, 0, 1).tolist()]
