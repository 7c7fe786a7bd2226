"""Tests of whether shares of rows differ between two tables by more than chance.

Each gives its evidence as a number x, which chance passes with a probability of about exp(-x).
"""

from typing import Any

import numpy as np
from scipy.special import gammaincc, rel_entr

_N_SHUFFLES = 100
_LEAST_EXPECTED = 3  # A category that should have this many rows in training seldom has none.


def evidence_of_change(old: Any, n_old: Any, new: Any, n_new: Any) -> Any:
    """The log likelihood ratio against two shares being equal, which is half the G statistic."""
    pooled = np.clip((n_old * old + n_new * new) / (n_old + n_new), 1e-15, 1 - 1e-15)
    return sum(
        size * (rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled))
        for share, size in ((old, n_old), (new, n_new))
    )


def evidence_over_categories(old: np.ndarray, new: np.ndarray, design_effect: float) -> float:
    """The evidence that two sets of counts differ, from all the categories together.

    With few rows in each category, the G statistic is not chi-squared. So it is compared with
    a gamma distribution, whose mean and variance come from shuffling the rows between the tables.
    """
    n_old, n_new = old.sum(), new.sum()
    # The categories that training lacks are counted as one. Those that it might have lacked by
    # chance must join them, or the two tables would not be treated alike.
    is_apart = (old > 0) & (old + new >= max(3, _LEAST_EXPECTED * (n_old + n_new) / n_old))
    old, new = (np.append(counts[is_apart], counts[~is_apart].sum()) for counts in (old, new))
    totals = old + new

    def statistic(counts: np.ndarray) -> float:
        return evidence_of_change((totals - counts) / n_old, n_old, counts / n_new, n_new).sum()

    rng = np.random.default_rng(0)
    shuffled = [
        statistic(rng.multivariate_hypergeometric(totals, n_new)) for _ in range(_N_SHUFFLES)
    ]
    mean, variance = np.mean(shuffled), np.var(shuffled)
    if variance < 1e-12:
        return 0.0
    # The design effect suits large counts. Small ones can need more, so its excess is doubled.
    found = statistic(new) / (2 * design_effect - 1)
    return -float(np.log(gammaincc(mean**2 / variance, found * mean / variance) + 1e-300))


def per_cent(share: float) -> str:
    """A share in per cent, with a decimal where whole numbers would hide much of it."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.1 else f"{share:.0%}"
