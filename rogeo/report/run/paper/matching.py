"""Whether a ROGE matches its OGE, on this run's seed and on the others that we have run.

It matches if it is not worse by more than the margin. That verdict can change with the seed, so a
run that repeats one of ours is shown our stored results on the other seeds. `make results` writes
those into `stored_gains.csv`, from the config `readings`.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rogeo.errors import in_words
from rogeo.evaluation import statistics
from rogeo.evaluation.statistics import Measurement
from rogeo.report.run.paper.readings import READING_PARAMETERS, reading_text
from rogeo.report.run.summary import Summary
from rogeo.report.run.tables.costs import ratios
from rogeo.tables.structure import Protocol

STORED_GAINS = Path(__file__).with_name("stored_gains.csv")
_STORED_FOLDS, _STORED_REPEATS = 10, 3
_MOST_NAMED = 6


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
        """ROGE's costs over OGE's, with a row for each data set."""
        return ratios(self.summary, self.roge, self.oge).loc[self.datasets]

    @property
    def size(self) -> Any:
        return self.summary.methods[self.roge].params.get("n_nodes", "auto")

    @property
    def holds(self) -> bool:
        return is_match(self.gain, self.summary.margin)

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

    def savings_text(self) -> str:
        medians = self.ratios.median(skipna=False)
        job = "fit" if np.isnan(medians["refit_seconds"]) else "refit"
        return (
            f"in {medians['model_bytes']:.2f} of {self.oge}'s space and "
            f"{medians[f'{job}_seconds']:.2f} of its time to {job}"
            + " (medians)"
            * (len(self.datasets) > 1)
        )

    @cached_property
    def on_other_seeds(self) -> dict[int, Measurement]:
        """Our stored gains for this very comparison, by each seed but the run's own."""
        if not self.is_as_stored():
            return {}
        stored, entries = _stored_gains(), [self.summary.datasets[d] for d in self.datasets]
        reading = reading_text(self.summary.methods[self.oge])
        own = stored[(stored["reading"] == reading) & (stored["n_nodes"] == str(self.size))]
        gains = {}
        for seed, rows in own[own["seed"] != entries[0].cv.seed].groupby("seed"):
            found = rows.set_index("dataset").reindex([data.code for data in entries])
            if found["gain"].isna().any():
                continue
            if len(found) == 1:
                freedom = _STORED_FOLDS * _STORED_REPEATS - 1
                gains[seed] = Measurement(found["gain"].item(), found["error"].item(), freedom)
            else:
                floors = np.array([100 / data.rows for data in entries])
                gains[seed] = statistics.over_sets(found["gain"].to_numpy(), floors)
        return gains

    def is_as_stored(self) -> bool:
        """Whether the settings and the protocol are those of our stored runs, but for the seed."""
        methods = [self.summary.methods[name] for name in (self.oge, self.roge)]
        entries = [self.summary.datasets[name] for name in self.datasets]
        protocols = {(d.protocol, d.cv.folds, d.cv.repeats) for d in entries}
        return (
            self.summary.config.scaling == "dataset"
            and protocols == {(Protocol.STRATIFIED, _STORED_FOLDS, _STORED_REPEATS)}
            and len({data.cv.seed for data in entries}) == 1
            and len(set(map(reading_text, methods))) == 1
            and all(m.params.keys() <= {"n_nodes", *READING_PARAMETERS} for m in methods)
            and not any(m.search or m.params_for or m.name != m.group for m in methods)
        )


def is_match(gain: Measurement | None, margin: float) -> bool:
    """Whether the 90% interval lies above minus the margin. So a better method matches."""
    return gain is not None and gain.interval(0.9)[0] > -margin


def sets_text(datasets: list[str]) -> str:
    """A few data sets by name, or more by their number."""
    return in_words(datasets) if len(datasets) <= _MOST_NAMED else f"{len(datasets)} sets"


@cache
def _stored_gains() -> pd.DataFrame:
    return pd.read_csv(STORED_GAINS, dtype={"n_nodes": str})
