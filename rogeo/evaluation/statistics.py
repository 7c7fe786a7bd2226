"""Paired comparisons of methods, on one data set and across several."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special, stats

ALPHA = 0.05


@dataclass(frozen=True)
class Measurement:
    """A mean and its standard error. Each function below keeps the error above a floor."""

    mean: float
    error: float
    freedom: float  # of the t distribution; infinite for the normal

    def interval(self, level: float = 1 - ALPHA) -> tuple[float, float]:
        half = float(self.error * special.stdtrit(self.freedom, (1 + level) / 2))
        return self.mean - half, self.mean + half

    def chance_beyond(self, distance: float) -> float:
        return float(special.stdtr(self.freedom, -distance / self.error))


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
    return Measurement(float(np.mean(values)), float(error), len(values) - 1)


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
    p_corrected: float  # by Holm's method, over the comparison's family
    p_equivalence: float  # of two one-sided tests against the margin
    verdict: str  # equivalent, better, worse or inconclusive


def compare_family(gains: dict[str, Measurement], margin: float) -> dict[str, Comparison]:
    """Judge several methods against one reference, with Holm's correction over all of them."""
    p_values = [2 * gain.chance_beyond(abs(gain.mean)) for gain in gains.values()]
    corrected, family = holm(np.array(p_values)).tolist(), {}
    for (name, gain), p_value, p_corrected in zip(gains.items(), p_values, corrected, strict=True):
        p_equivalence = gain.chance_beyond(margin - abs(gain.mean))
        if p_equivalence <= ALPHA:  # the 90% interval lies within the margin
            verdict = "equivalent"
        elif p_corrected < ALPHA:
            verdict = "better" if gain.mean > 0 else "worse"
        else:
            verdict = "inconclusive"
        family[name] = Comparison(gain, p_value, p_corrected, p_equivalence, verdict)
    return family


@dataclass(frozen=True)
class Ranking:
    mean_ranks: pd.Series  # by method, the best first; 1 is best
    p_friedman: float
    p_holm: dict[tuple[str, str], float]

    def p_between(self, one: str, other: str) -> float | None:
        return self.p_holm.get((one, other), self.p_holm.get((other, one)))

    def differ(self, one: str, other: str) -> bool:
        p_value = self.p_between(one, other)
        return self.p_friedman < ALPHA and p_value is not None and p_value < ALPHA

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
    """The p-values after Holm's correction."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, adjusted)[np.argsort(order)]
