"""The intervals and verdicts of a run's folds, for one metric and condition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.evaluation import statistics
from rogeo.evaluation.conditions import Condition, effective
from rogeo.evaluation.scorers import metric_name
from rogeo.evaluation.statistics import Comparison, Measurement
from rogeo.experiment.report.names import shortener
from rogeo.experiment.report.pairing import Pair, equal_pairs, members, pairs_with
from rogeo.experiment.report.scored_folds import ScoredFolds
from rogeo.experiment.storage.results import Results
from rogeo.tables.structure import Protocol

SeriesOf = Callable[[str, str], np.ndarray]  # It takes the names of a data set and a method.

_RESAMPLES, _FEWEST_RESAMPLES, _RESAMPLED_ROWS = 1000, 200, 20_000_000


@dataclass(frozen=True)
class ReportOptions:
    """The reader's choices for a report. None stands for what the config says."""

    metric: Any = None  # This is a name, or a scorer, which is given a name.
    margin: float | None = None
    reference: str | None = None

    def __post_init__(self) -> None:
        if self.metric is not None:
            object.__setattr__(self, "metric", metric_name(self.metric))
        if self.margin is not None and not 0 < self.margin <= 100:
            raise RogeoError(f"margin must be above 0 and at most 100, not {self.margin}")


class Summary(ScoredFolds):
    """Scored folds, with the comparisons between their methods."""

    def __init__(self, results: Results, options: ReportOptions, condition: Condition) -> None:
        super().__init__(results, options.metric, condition)
        if options.reference is not None and not members(self.methods, options.reference):
            raise RogeoError(
                f"no method {options.reference!r} in this run; it has {listing(self.methods)}"
            )
        self.reference = options.reference or self._default_reference()
        self.has_chosen_reference = options.reference is not None
        self.margin = options.margin or self.config.margin_for(self.metric_name)
        self._resampled: dict[tuple[str, str], np.ndarray] = {}

    @property
    def is_plain_accuracy(self) -> bool:
        """Whether it measures what the paper does: accuracy, with the training rows untouched."""
        return self.metric_name == "accuracy" and not effective(self.condition)

    @cached_property
    def short(self) -> Callable[[str], str]:
        """A function that gives the points of a sweep their short names, in any text."""
        return shortener(self.methods.values())

    @property
    def decimals(self) -> int:
        return 1 if self.metric.unit == "%" else 3

    @property
    def margin_text(self) -> str:
        noun = {"%": "point", "nats": "nat"}.get(self.metric.unit)
        return counted(self.margin, noun) if noun else f"{self.margin:g}"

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

    def band(self, datasets: list[str], method: str) -> tuple[float, float]:
        """The 95% interval of a method's mean on these very sets, within the metric's range."""
        parts = [self._on_one_set(dataset, self.series(dataset, method)) for dataset in datasets]
        if not all(parts):
            return np.nan, np.nan
        low, high = statistics.pooled(list(filter(None, parts))).interval()
        return max(low, self.metric.bounds[0]), min(high, self.metric.bounds[1])

    def gain(
        self, pair: Pair, datasets: list[str], series_of: SeriesOf | None = None
    ) -> Measurement | None:
        """The first method's advantage over the second, whichever way the metric runs."""
        series = series_of or self.series
        sign = self.metric.direction
        return self.measure(datasets, lambda d: sign * (series(d, pair[0]) - series(d, pair[1])))

    def against(
        self, reference: str, datasets: list[str], series_of: SeriesOf | None = None
    ) -> dict[Pair, Comparison]:
        """Compare every other method with the reference, which may be a whole sweep."""
        pairs = pairs_with(self.methods, reference)
        gains = {pair: self.gain(pair, datasets, series_of) for pair in pairs}
        measured = {pair: gain for pair, gain in gains.items() if gain is not None}
        return statistics.compare_family(measured, self.margin)

    @cached_property
    def pairs(self) -> list[Pair]:
        return pairs_with(self.methods, self.reference)

    @cached_property
    def verdicts(self) -> dict[Pair, Comparison]:
        """The headline: each method against the reference, over all the run's sets."""
        return self.against(self.reference, list(self.datasets))

    @cached_property
    def equal_pairs(self) -> list[Pair]:
        """Those of the `pairs` that meet at equal values of a swept reference."""
        return equal_pairs(self.methods, self.reference)

    def opponent_text(self, pair: Pair) -> str:
        """What a method is compared with: one method by its name, or a sweep at equal values."""
        if pair not in self.equal_pairs:
            return pair[1]
        method, point = (self.methods[name] for name in pair)
        shared = [name for name in point.swept if name in method.params]
        return f"{self.reference} at the same {listing(shared)}"

    @cached_property
    def reference_text(self) -> str:
        """What all the methods are compared with."""
        opponents = dict.fromkeys(map(self.opponent_text, [*self.equal_pairs, *self.pairs]))
        return ", or else ".join(opponents) or self.reference

    def _default_reference(self) -> str:
        """The first method that gives the metric. OGE, for example, has no log loss.

        If it is swept and another method has one of its values, it is the whole sweep.
        """
        scored = {method for (_, method), v in self._by_seed.items() if not np.isnan(v).all()}
        capable = scored | {method for _, method in self.failed}
        first = next((m for m in self.methods if m in capable), next(iter(self.methods)))
        family = self.methods[first].family
        return family if equal_pairs(self.methods, family) else first

    def _resample(self, dataset: str, method: str) -> np.ndarray:
        seeds = self._predictions(dataset, self.cell(dataset, method))
        measures = list(filter(None, map(self.metric_on(dataset).weighted, seeds)))
        # Every method gets the same resamples.
        rng, n_rows = np.random.default_rng(0), len(seeds[0].truth)
        # A scorer of scikit-learn's is slow to call.
        most = _RESAMPLES if self.metric.unit else _FEWEST_RESAMPLES
        count = int(np.clip(_RESAMPLED_ROWS // n_rows, _FEWEST_RESAMPLES, most))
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
        test_share = self.datasets[dataset].test_share
        return statistics.over_folds(series, test_share, self._floors[dataset])

    @cached_property
    def _floors(self) -> dict[str, float]:
        """Each set's least standard error, which is what one test row can change.

        Without this floor, two methods that tie in every fold would seem certainly equal.
        """
        return {
            dataset: self.metric.one_row(self.tested_sizes(dataset)) for dataset in self._splits
        }
