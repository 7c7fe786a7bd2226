"""One ROGE against its OGE: whether it matches, and what it saves."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rogeo.errors import in_words
from rogeo.evaluation.statistics import Measurement
from rogeo.experiment.report.paper.readings import Reading
from rogeo.experiment.report.summary import Summary

MOST_NAMED = 6


@dataclass(frozen=True)
class Match:
    """One ROGE against its OGE, on some of a run's data sets."""

    summary: Summary
    roge: str
    oge: str
    datasets: list[str]

    @cached_property
    def gain(self) -> Measurement | None:
        """ROGE's advantage in accuracy, or None if folds are missing."""
        return self.summary.gain((self.roge, self.oge), self.datasets)

    @cached_property
    def ratios(self) -> pd.DataFrame:
        """ROGE's costs over OGE's, with a row for each data set.

        A size varies with the fold and needs no timing, so the nodes are those of all the folds.
        """
        timed = self.summary.cost_ratios(self.roge, self.oge).loc[self.datasets]
        return timed.assign(nodes=self.nodes(self.roge) / self.nodes(self.oge))

    @property
    def holds(self) -> bool:
        """Whether the 90% interval lies above minus the margin. So a better method matches."""
        return self.gain is not None and self.gain.interval(0.9)[0] > -self.summary.margin

    def nodes(self, method: str) -> pd.Series:
        return pd.Series({d: self.summary.median(d, method, "nodes") for d in self.datasets})

    def gain_on(self, dataset: str) -> float:
        return self.summary.mean(dataset, self.roge) - self.summary.mean(dataset, self.oge)

    def losing_sets(self) -> list[str]:
        """The sets on which ROGE loses more than the margin. A match is about the mean alone."""
        return [d for d in self.datasets if round(self.gain_on(d), 10) < -self.summary.margin]

    def gain_text(self) -> str:
        if self.gain is None:
            return "folds are missing"
        low, high = self.gain.interval(0.9)
        return f"{self.gain.mean:+z.2f} points, 90% interval {low:+z.2f} to {high:+z.2f}"


def matches(reading: Reading, roges: list[str], datasets: list[str] | None = None) -> list[Match]:
    """These ROGEs against the reading's OGE, by default on all the data sets."""
    summary = reading.summary
    return [Match(summary, roge, reading.oge, datasets or [*summary.datasets]) for roge in roges]


def sets_text(datasets: list[str]) -> str:
    """A few data sets by name, or more by their number."""
    return in_words(datasets) if len(datasets) <= MOST_NAMED else f"{len(datasets)} sets"
