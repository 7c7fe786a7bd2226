"""A run's folds under one condition, scored by one metric and arranged by set and method."""

import numpy as np
import pandas as pd

from rogeo.evaluation.conditions import Condition
from rogeo.evaluation.metrics import METRICS, Predictions
from rogeo.experiment.storage.results import Results


class ScoredFolds:
    """A metric's value in each fold, by data set and method.

    A method run with several seeds counts once, as its mean over them in each fold. A method that
    lacks any fold of a data set has no figures for that set at all.
    """

    def __init__(self, results: Results, metric: str | None, condition: Condition) -> None:
        self.manifest, self.config = results.manifest, results.manifest.config
        self.condition, self.metric_name = condition, metric or self.config.metric
        self.metric = METRICS[self.metric_name]
        self.datasets = {data.name: data for data in self.manifest.datasets}
        self.methods = {m.group: m for m in self.manifest.methods}
        groups = {method.name: method.group for method in self.manifest.methods}
        self.failed = {
            (failure.dataset, groups[failure.method])
            for failure in self.manifest.failures
            if failure.is_under(condition)
        }
        self.folds = results.folds_under(condition)
        by_cell = self.folds.groupby(["dataset", self.folds["method"].map(groups)])
        self._cells = {key: cell for key, cell in by_cell if key not in self.failed}
        # All methods share the folds, so any complete one describes them.
        self._splits = {
            dataset: cell.drop_duplicates(["repeat", "fold"])
            for (dataset, _), cell in self._cells.items()
        }
        self._by_seed = {key: self._scored(key[0], cell) for key, cell in self._cells.items()}

    def cell(self, dataset: str, method: str) -> pd.DataFrame:
        """The records of one method on one data set."""
        return self._cells.get((dataset, method), self.folds.iloc[:0])

    def splits(self, dataset: str) -> pd.DataFrame:
        """One record for each fold of the data set, from any method that has them all."""
        return self._splits.get(dataset, self.folds.iloc[:0])

    def tested_sizes(self, dataset: str) -> np.ndarray:
        """How many distinct rows of each class were tested."""
        if dataset not in self._splits:
            return np.array(self.datasets[dataset].class_sizes)
        repeats, truths = (self._splits[dataset][name].to_numpy() for name in ("repeat", "truth"))
        sizes = np.bincount(np.concatenate(truths[repeats == 0]))
        return sizes[sizes > 0]

    def by_seed(self, dataset: str, method: str) -> np.ndarray:
        """The metric with shape (folds, seeds); NaN if a fold is missing."""
        return self._by_seed.get((dataset, method), np.full((1, 1), np.nan))

    def mean(self, dataset: str, method: str) -> float:
        return float(self.by_seed(dataset, method).mean())

    def median(self, dataset: str, method: str, column: str) -> float:
        measured = self.cell(dataset, method)[column].to_numpy(dtype=float, na_value=np.nan)
        measured = measured[~np.isnan(measured)]
        return float(np.median(measured)) if len(measured) else np.nan

    def means(self) -> pd.DataFrame:
        """The metric's means, with a row for each data set and a column for each method."""
        table = [[self.mean(d, m) for m in self.methods] for d in self.datasets]
        return pd.DataFrame(table, index=list(self.datasets), columns=list(self.methods))

    def with_model(self, model: str) -> list[str]:
        """The methods that use a model as it is: not swept, and with no step before it."""
        plain = [name for name in self.unswept() if not self.methods[name].before]
        return [name for name in plain if self.methods[name].model == model]

    def swept(self) -> list[str]:
        return [name for name, method in self.methods.items() if method.swept]

    def unswept(self) -> list[str]:
        return [name for name, method in self.methods.items() if not method.swept]

    def _predictions(self, dataset: str, cell: pd.DataFrame) -> list[Predictions]:
        columns = cell[["truth", "predicted", "scores", "probabilities"]]
        n_classes = len(self.datasets[dataset].labels)
        return [Predictions(n_classes, *fold) for fold in columns.itertuples(index=False)]

    def _scored(self, dataset: str, cell: pd.DataFrame) -> np.ndarray:
        """The metric by fold and seed, without the folds whose test rows leave it undefined."""
        folds = self._predictions(dataset, cell)
        values = [self.metric.of(f) for f in folds if self.metric.is_defined(f.truth, f.n_classes)]
        n_seeds = cell["method"].nunique()
        return np.reshape(values or [np.nan] * n_seeds, (-1, n_seeds))
