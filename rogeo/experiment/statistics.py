"""Paired comparisons of methods, on one data set and across several."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05


@dataclass(frozen=True)
class Comparison:
    """Differences are a method's values less the reference's."""

    mean: float
    interval_90: tuple[float, float]
    interval_95: tuple[float, float]
    p_difference: float
    p_equivalence: float  # of two one-sided tests against the margin
    verdict: str  # equivalent, better, worse or inconclusive


def compare_folds(differences: np.ndarray, n_folds: int, margin: float) -> Comparison:
    """Nadeau and Bengio's correction allows for the overlap of the folds' training rows."""
    return _compare(differences, 1 / len(differences) + 1 / (n_folds - 1), margin)


def compare_sets(differences: np.ndarray, margin: float) -> Comparison:
    """A plain t interval of at least two sets' mean differences."""
    return _compare(differences, 1 / len(differences), margin)


def _compare(differences: np.ndarray, variance_share: float, margin: float) -> Comparison:
    mean, freedom = float(np.mean(differences)), len(differences) - 1
    # The floor lets identical results through the same formulas, as a point interval.
    error = max(float(np.sqrt(variance_share * np.var(differences, ddof=1))), 1e-12)
    half_90, half_95 = (error * stats.t.ppf([1 - ALPHA, 1 - ALPHA / 2], freedom)).tolist()
    if abs(mean) + half_90 <= margin:
        verdict = "equivalent"
    elif abs(mean) > half_95:
        verdict = "better" if mean > 0 else "worse"
    else:
        verdict = "inconclusive"
    return Comparison(
        mean,
        (mean - half_90, mean + half_90),
        (mean - half_95, mean + half_95),
        p_difference=float(2 * stats.t.sf(abs(mean) / error, freedom)),
        p_equivalence=float(stats.t.sf((margin - abs(mean)) / error, freedom)),
        verdict=verdict,
    )


@dataclass(frozen=True)
class Ranking:
    mean_ranks: pd.Series  # by method, the best first; 1 is best
    p_friedman: float
    p_holm: dict[tuple[str, str], float]

    def differ(self, one: str, other: str) -> bool:
        p_value = self.p_holm.get((one, other), self.p_holm.get((other, one), 1.0))
        return self.p_friedman < ALPHA and p_value < ALPHA

    def cliques(self) -> list[list[str]]:
        """The longest runs of neighbours in rank among which no two differ."""
        names, found, reached = list(self.mean_ranks.index), [], 0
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
    scores = scores.round(10)  # so that equal means tie, whatever the order of their sums
    all_tied = bool((scores.nunique(axis=1) == 1).all())
    p_friedman = 1.0 if all_tied else float(stats.friedmanchisquare(*scores.to_numpy().T).pvalue)
    pairs = list(combinations(scores.columns, 2))
    p_values = np.array([_wilcoxon((scores[a] - scores[b]).round(10).to_numpy()) for a, b in pairs])
    mean_ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    return Ranking(mean_ranks, p_friedman, dict(zip(pairs, holm(p_values).tolist(), strict=True)))


def _wilcoxon(differences: np.ndarray) -> float:
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) > 1 else 1.0


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, adjusted)[np.argsort(order)]
