"""The figures of some predictions, each with a 95% interval. `fit` and `score` both use these.

The rows of a group may be alike. So errors come from the jackknife, which leaves out a group at a
time, and are multiplied by Student's t on one degree of freedom fewer than there are groups.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from rogeo.evaluation.metrics import (
    METRICS,
    Predictions,
    Weighted,
    row_losses,
    weighted_average_precision,
)
from rogeo.trained.estimation.estimate import RECALL_OF

Interval = list[float]  # This is a figure, and then the low and high ends of its interval.

Z = 1.96  # This many standard errors give a 95% interval.
# A figure that is no mean must be computed again for each group, so groups are dealt into blocks.
_MOST_BLOCKS = 40


def intervals_of(
    found: Predictions,
    labels: Sequence[str],
    groups: np.ndarray | None,
    positive: int | None,
    miss_cost: float | None,
    *,
    is_scored: np.ndarray | None = None,
) -> dict[str, Interval]:
    """Each figure that these predictions allow, by name. Shares and the AUC lie from 0 to 1.

    Figures that need scores or probabilities are over the rows that ``is_scored`` marks.
    """
    truth = found.truth
    is_right = found.predicted == found.truth
    every = np.ones(len(truth), bool)
    figures: dict[str, Interval | None] = {}
    if positive is not None:
        is_positive = truth == positive
        is_flagged = found.predicted == positive
        figures["recall"] = _share(is_flagged, is_positive, groups)
        figures["precision"] = _share(is_positive, is_flagged, groups)
        figures["flagged"] = _share(is_flagged, every, groups)
        if miss_cost is not None:
            costs = miss_cost * (is_positive & ~is_flagged) + (is_flagged & ~is_positive)
            figures["cost"] = _mean(costs, max(1, miss_cost), groups)
    figures["accuracy"] = _share(is_right, every, groups)
    recalls = {
        RECALL_OF + labels[code]: _share(is_right, truth == code, groups)
        for code in np.unique(truth).tolist()
    }
    if len(recalls) > 1:
        figures["balanced_accuracy"] = _mean_of_shares(np.array(list(recalls.values())))
    is_scored = every if is_scored is None else is_scored
    if is_scored.any():
        scored_groups = None if groups is None else groups[is_scored]
        figures |= intervals_of_scores(found.where(is_scored), scored_groups, positive)
    return {name: figure for name, figure in (figures | recalls).items() if figure}


def intervals_of_scores(
    found: Predictions, groups: np.ndarray | None, positive: int | None
) -> dict[str, Interval]:
    """The figures that need scores or probabilities, as far as the predictions have those."""
    truth = found.truth
    figures = {}
    if np.ptp(truth):
        measures = {"auc": METRICS["auc"].weighted(found)}
        if positive is not None and found.n_classes == 2:
            measures["average_precision"] = weighted_average_precision(
                found.with_positive(positive)
            )
        figures = {name: _per_cent(own, found, groups) for name, own in measures.items() if own}
    if found.probabilities is not None:
        figures["log_loss"] = _mean(row_losses(found), np.log(len(truth) + 1), groups)
    return figures


def standard_error(values: np.ndarray, groups: np.ndarray | None) -> float:
    """The standard error of the mean. It is never less than that of independent rows."""
    spread = values - values.mean()
    error = np.linalg.norm(spread) / len(values)
    if groups is not None and _count(groups) > 1:
        shifts = np.bincount(groups, spread) / (len(values) - np.bincount(groups))
        error = max(error, np.linalg.norm(shifts))
    return float(error)


def _share(is_hit: np.ndarray, among: np.ndarray, groups: np.ndarray | None) -> Interval | None:
    """The share of hits among some rows, or None if there are no such rows."""
    if not among.any():
        return None
    share = float(is_hit[among].mean())
    if groups is None:
        return _wilson(share, among.sum(), Z)
    error = standard_error(is_hit[among], groups[among])
    n_groups = _count(groups[among])
    size = share * (1 - share) / error**2 if error and n_groups > 1 else n_groups
    return _wilson(share, size, _student(n_groups))


def _mean_of_shares(shares: np.ndarray) -> Interval:
    """The mean of some shares, whose intervals are combined on each side by Newcombe's rule."""
    below, above = np.linalg.norm(shares[:, 1:] - shares[:, :1], axis=0) / len(shares)
    return (shares[:, 0].mean() + np.array([0, -below, above])).tolist()


def _mean(losses: np.ndarray, large_loss: float, groups: np.ndarray | None) -> Interval:
    """The mean of losses. Large ones are rare, so the high end allows for some unseen ones."""
    mean = losses.mean()
    factor = _student(len(losses) if groups is None else _count(groups))
    reach = factor * standard_error(losses, groups)
    unseen = factor * large_loss / len(losses)
    return [float(end) for end in (mean, max(0, mean - reach), mean + np.hypot(reach, unseen))]


def _per_cent(measure: Weighted, found: Predictions, groups: np.ndarray | None) -> Interval:
    """A metric in per cent, as a share with the interval of one that is as precise."""
    truth = found.truth
    if groups is None:  # Rows are numbered by their scores, so that their order changes nothing.
        units = np.lexsort([truth, *np.asarray(found.scores).reshape(len(truth), -1).T]).argsort()
    else:
        units = np.unique(groups, return_inverse=True)[1]
    blocks = np.random.default_rng(0).permutation(units.max() + 1)[units] % _MOST_BLOCKS
    share = measure(np.ones(len(truth))) / 100
    n_blocks = blocks.max() + 1
    left_out = np.array([measure(1.0 * (blocks != block)) / 100 for block in range(n_blocks)])
    # Few groups also bias such a figure, since it compares rows within a group too.
    bias = (n_blocks - 1) * (left_out.mean() - share)
    variance = np.square(left_out - share).sum() + (Z * bias) ** 2
    if variance > 1e-20:
        size = share * (1 - share) / variance
    else:  # The figure is perfect, or cannot be computed without some block.
        size = min(_count(units[truth == code]) for code in np.unique(truth))
    return _wilson(share, size, _student(n_blocks))


def _wilson(share: float, size: float, factor: float) -> Interval:
    """A share of ``size`` independent rows, with Wilson's interval."""
    reach = factor * np.sqrt(max(0, size * share * (1 - share)) + factor**2 / 4)
    ends = (size * share + factor**2 / 2 + np.array([-reach, reach])) / (size + factor**2)
    return [share, *np.clip(ends, 0, 1).tolist()]


def _student(n_groups: int) -> float:
    return float(stdtrit(max(1, n_groups - 1), 0.975))


def _count(groups: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(groups)))
