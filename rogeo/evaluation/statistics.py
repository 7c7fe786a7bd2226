"""Paired comparisons of methods, on one data set and across several."""

from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import special, stats

Key = TypeVar("Key")

ALPHA = 0.05
_MOST_FOR_EXACT_RANKS = 100  # Beyond this many sets, the normal approximation is close.


@dataclass(frozen=True)
class Measurement:
    """A mean and its standard error. Each function below keeps the error above a floor."""

    mean: float
    error: float
    freedom: float  # These are the t distribution's degrees of freedom, or infinity for the normal.
    by_set: tuple[float, ...] = ()  # Across sets, these are the values that were averaged.

    def interval(self, level: float = 1 - ALPHA) -> tuple[float, float]:
        half = float(self.error * special.stdtrit(self.freedom, (1 + level) / 2))
        return self.mean - half, self.mean + half

    def chance_beyond(self, distance: float) -> float:
        return float(special.stdtr(self.freedom, -distance / self.error))

    def p_equivalence(self, margin: float) -> float:
        """The p of two one-sided tests that the mean lies within the margin of 0."""
        return self.chance_beyond(margin - abs(self.mean))

    def is_within(self, margin: float) -> bool:
        """Whether the 90% interval lies within the margin, which is what equivalent means."""
        return self.p_equivalence(margin) <= ALPHA


def over_folds(values: np.ndarray, test_share: float, floor: float) -> Measurement:
    """The mean over folds, with Nadeau and Bengio's correction for overlapping training rows.

    ``test_share`` is test rows over training rows.
    """
    error = np.sqrt((1 / len(values) + test_share) * np.var(values, ddof=1))
    return Measurement(float(np.mean(values)), max(float(error), floor), len(values) - 1)


def over_resamples(value: float, resampled: np.ndarray, floor: float) -> Measurement:
    """One split's value, with its bootstrap error. A resample that lacks a class may be NaN."""
    return Measurement(value, max(float(np.nanstd(resampled, ddof=1)), floor), np.inf)


def over_sets(values: np.ndarray, floors: np.ndarray) -> Measurement:
    """The mean over two or more sets, with a t interval that speaks of sets like them."""
    error = max(np.std(values, ddof=1) / np.sqrt(len(values)), np.linalg.norm(floors) / len(values))
    return Measurement(float(np.mean(values)), float(error), len(values) - 1, tuple(values))


def pooled(parts: list[Measurement]) -> Measurement:
    """The mean of these very sets, with Welch and Satterthwaite's degrees of freedom."""
    means, errors, freedoms = np.array([(p.mean, p.error, p.freedom) for p in parts]).T
    spread = np.sum(errors**4 / freedoms)
    freedom = np.sum(errors**2) ** 2 / spread if spread else np.inf
    return Measurement(float(means.mean()), float(np.linalg.norm(errors) / len(parts)), freedom)


@dataclass(frozen=True)
class Comparison:
    gain: Measurement  # a method's advantage over the reference
    p_difference: float
    p_corrected: float  # Holm's method corrects it over the comparison's family.
    p_equivalence: float  # This is from two one-sided tests against the margin.
    verdict: str  # equivalent, better, worse or inconclusive
    is_by_ranks: bool  # If so, the difference was tested by Wilcoxon's test and not by a t test.


def compare_family(gains: dict[Key, Measurement], margin: float) -> dict[Key, Comparison]:
    """Judge several methods against one reference, with Holm's correction over all of them."""
    tests = [_test_of_difference(gain, len(gains)) for gain in gains.values()]
    corrected = holm(np.array([p for p, _, _ in tests])).tolist()
    family = {}
    for (key, gain), (p_value, is_ahead, is_by_ranks), p_corrected in zip(
        gains.items(), tests, corrected, strict=True
    ):
        if gain.is_within(margin):
            verdict = "equivalent"
        elif p_corrected < ALPHA:
            verdict = "better" if is_ahead else "worse"
        else:
            verdict = "inconclusive"
        p_equivalence = gain.p_equivalence(margin)
        family[key] = Comparison(gain, p_value, p_corrected, p_equivalence, verdict, is_by_ranks)
    return family


def _test_of_difference(gain: Measurement, n_comparisons: int) -> tuple[float, bool, bool]:
    """The two-sided p, whether the method is ahead, and whether the test was by ranks.

    Across sets a difference is tested by ranks, since one large loss inflates a t test's error.
    Where too few sets differ for the ranks' smallest p to pass the correction, it is the t test.
    """
    differences = _without_ties(np.array(gain.by_set))
    smallest_p = 2.0 ** (1 - len(differences))
    if n_comparisons * smallest_p < ALPHA:
        return *signed_rank_test(differences), True
    return 2 * gain.chance_beyond(abs(gain.mean)), gain.mean > 0, False


def _without_ties(differences: np.ndarray) -> np.ndarray:
    """The differences that Wilcoxon's test keeps, which are those that are not 0."""
    # Rounding lets equal means tie, whatever the order of their sums.
    differences = differences.round(10)
    return differences[differences != 0]


def signed_rank_test(differences: np.ndarray) -> tuple[float, bool]:
    """Wilcoxon's two-sided p, and whether the positive differences hold most of the ranks.

    Zeros are dropped, and ties share their mean rank. The p is exact for those ranks: with ties,
    SciPy's is exact or not by its version and the number of sets.
    """
    differences = _without_ties(differences)
    # Doubling makes tied ranks whole numbers.
    ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    above, total = int(ranks[differences > 0].sum()), int(ranks.sum())
    if len(ranks) > _MOST_FOR_EXACT_RANKS:
        return float(stats.wilcoxon(differences).pvalue), 2 * above > total
    # This will hold the chance of each sum of ranks, if every sign is a coin's toss.
    chances = np.eye(1, total + 1)[0]
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return min(1.0, 2 * float(chances[: min(above, total - above) + 1].sum())), 2 * above > total


@dataclass(frozen=True)
class Ranking:
    mean_ranks: pd.Series  # The best method comes first, and the best rank is 1.
    p_friedman: float
    p_holm: dict[tuple[str, str], float]

    def p_between(self, one: str, other: str) -> float | None:
        return self.p_holm.get((one, other), self.p_holm.get((other, one)))

    def differ(self, one: str, other: str) -> bool:
        p_value = self.p_between(one, other)
        return self.p_friedman < ALPHA and p_value is not None and p_value < ALPHA

    def cliques(self) -> list[list[str]]:
        """The longest runs of neighbours in rank among which no two differ."""
        names = list(self.mean_ranks.index)
        found = []
        reached = 0
        for start in range(len(names)):
            stop = start + 1
            while stop < len(names) and not any(
                self.differ(n, names[stop]) for n in names[start:stop]
            ):
                stop += 1
            if stop > max(reached, start + 1):
                found.append(names[start:stop])
            reached = max(reached, stop)
        return found


def rank_methods(scores: pd.DataFrame) -> Ranking:
    """Friedman's test, then Wilcoxon's with Holm's correction, on sets (rows) by 3+ methods."""
    scores = scores.round(10)  # Rounding lets equal means tie, whatever the order of their sums.
    all_tied = bool((scores.nunique(axis=1) == 1).all())
    p_friedman = 1.0 if all_tied else float(stats.friedmanchisquare(*scores.to_numpy().T).pvalue)
    pairs = list(combinations(scores.columns, 2))
    p_values = np.array([signed_rank_test((scores[a] - scores[b]).to_numpy())[0] for a, b in pairs])
    mean_ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    return Ranking(mean_ranks, p_friedman, dict(zip(pairs, holm(p_values).tolist(), strict=True)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p-values after Holm's correction."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, adjusted)[np.argsort(order)]
