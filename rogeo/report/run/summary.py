"""The intervals and verdicts of a run's folds, for one metric and condition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.evaluation import statistics
from rogeo.evaluation.conditions import Condition
from rogeo.evaluation.metrics import METRICS
from rogeo.evaluation.statistics import Comparison, Measurement
from rogeo.experiment.storage.results import Results
from rogeo.report.run.scored_folds import ScoredFolds
from rogeo.tables.structure import Protocol

NOT_FROM_PAPER = ("geometric", "random-pairs")
_RESAMPLES, _FEWEST_RESAMPLES, _RESAMPLED_ROWS = 1000, 200, 20_000_000


@dataclass(frozen=True)
class ReportOptions:
    """The reader's choices for a report. None stands for what the config says."""

    metric: str | None = None
    margin: float | None = None
    reference: str | None = None

    def __post_init__(self) -> None:
        if self.metric is not None and self.metric not in METRICS:
            raise RogeoError(f"no metric {self.metric!r}; choose from {listing(METRICS)}")
        if self.margin is not None and not 0 < self.margin <= 100:
            raise RogeoError(f"margin must be above 0 and at most 100, not {self.margin}")


class Summary(ScoredFolds):
    """Scored folds, with the comparisons between their methods."""

    def __init__(self, results: Results, options: ReportOptions, condition: Condition) -> None:
        super().__init__(results, options.metric, condition)
        if options.reference not in (None, *self.methods):
            raise RogeoError(
                f"no method {options.reference!r} in this run; it has {listing(self.methods)}"
            )
        self.reference = options.reference or self._first_with_the_metric()
        self.has_chosen_reference = options.reference is not None
        self.margin = options.margin or (self.config.margin if self.metric.unit == "%" else 0.01)
        self._resampled: dict[tuple[str, str], np.ndarray] = {}

    @property
    def decimals(self) -> int:
        return 1 if self.metric.unit == "%" else 3

    @property
    def margin_text(self) -> str:
        return counted(self.margin, "point" if self.metric.unit == "%" else "nat")

    def series(self, dataset: str, method: str) -> np.ndarray:
        """A method's values on one set, which pair up with any other method's or condition's.

        They are the folds' values, or a fixed split's one value and then its resamples'.
        """
        values = self.by_seed(dataset, method).mean(axis=1)
        if self.datasets[dataset].protocol != Protocol.FIXED or np.isnan(values).any():
            return values
        if (dataset, method) not in self._resampled:
            self._resampled[dataset, method] = self._resample(dataset, method)
        return np.concatenate([values, self._resampled[dataset, method]])

    def measure(
        self, datasets: list[str], series_of: Callable[[str], np.ndarray]
    ) -> Measurement | None:
        """A series' mean and error on one set or across several, or None if values are lacking."""
        if len(datasets) == 1:
            return self._on_one_set(datasets[0], series_of(datasets[0]))
        means = np.array([self._mean_of(dataset, series_of(dataset)) for dataset in datasets])
        if np.isnan(means).any():
            return None
        return statistics.over_sets(means, np.array([self._floors[d] for d in datasets]))

    def level(self, datasets: list[str], method: str) -> Measurement | None:
        """A method's mean and error on these very sets."""
        parts = [self._on_one_set(dataset, self.series(dataset, method)) for dataset in datasets]
        return statistics.pooled(list(filter(None, parts))) if all(parts) else None

    def against(
        self,
        reference: str,
        datasets: list[str],
        series_of: Callable[[str, str], np.ndarray] | None = None,
    ) -> dict[str, Comparison]:
        """Compare every method with the reference. A positive gain always favours the method."""
        series, sign = series_of or self.series, self.metric.direction

        def gain(method: str) -> Measurement | None:
            return self.measure(
                datasets, lambda d: sign * (series(d, method) - series(d, reference))
            )

        gains = {m: found for m in self.methods if m != reference and (found := gain(m))}
        return statistics.compare_family(gains, self.margin)

    @cached_property
    def verdicts(self) -> dict[str, Comparison]:
        """The headline: each method against the reference, over all the run's sets."""
        return self.against(self.reference, list(self.datasets))

    def _first_with_the_metric(self) -> str:
        """The first method that gives the metric. OGE, for example, has no log loss."""
        scored = {method for (_, method), v in self._by_seed.items() if not np.isnan(v).all()}
        capable = scored | {method for _, method in self.failed}
        return next((m for m in self.methods if m in capable), next(iter(self.methods)))

    def _resample(self, dataset: str, method: str) -> np.ndarray:
        seeds = self._predictions(dataset, self.cell(dataset, method))
        measures = list(filter(None, map(self.metric.weighted, seeds)))
        rng, n_rows = np.random.default_rng(0), len(seeds[0].truth)  # the same for every method
        count = int(np.clip(_RESAMPLED_ROWS // n_rows, _FEWEST_RESAMPLES, _RESAMPLES))
        draws = (np.bincount(rng.integers(n_rows, size=n_rows), None, n_rows) for _ in range(count))
        return np.array([np.mean([measure(weights) for measure in measures]) for weights in draws])

    def _mean_of(self, dataset: str, series: np.ndarray) -> float:
        is_fixed = self.datasets[dataset].protocol == Protocol.FIXED
        return float(series[0] if is_fixed else series.mean())

    def _on_one_set(self, dataset: str, series: np.ndarray) -> Measurement | None:
        if len(series) < 2 or np.isnan(self._mean_of(dataset, series)):
            return None
        if self.datasets[dataset].protocol == Protocol.FIXED:
            return statistics.over_resamples(series[0], series[1:], self._floors[dataset])
        splits = self._splits[dataset]
        test_share = sum(map(len, splits["rows"])) / splits["train_rows"].sum()
        return statistics.over_folds(series, test_share, self._floors[dataset])

    @cached_property
    def _floors(self) -> dict[str, float]:
        """Each set's least standard error: one test row's worth, as ties show no certainty."""
        return {
            dataset: self.metric.one_row(self.tested_sizes(dataset)) for dataset in self._splits
        }
