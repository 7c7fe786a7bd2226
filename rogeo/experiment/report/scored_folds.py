"""A run's folds under one condition, scored by one metric and arranged by set and method."""

from functools import cached_property

import numpy as np
import pandas as pd

from rogeo.evaluation.conditions import Condition
from rogeo.evaluation.metrics import Metric, Predictions
from rogeo.evaluation.scorers import metric_named, require_applicable
from rogeo.experiment.storage.results import Results
from rogeo.tables.labels import Labels

_COSTS = [f"{job}_seconds" for job in ("fit", "refit", "listed", "sampled", "predict")]
_COSTS += ["nodes", "model_bytes", "peak_bytes"]


class ScoredFolds:
    """A metric's value in each fold, by data set and method.

    A method run with several seeds counts once, as its mean over them in each fold. A method that
    lacks any fold of a data set has no figures for that set at all.
    """

    def __init__(self, results: Results, metric: str | None, condition: Condition) -> None:
        self.manifest, self.config = results.manifest, results.manifest.config
        self.condition = condition
        self.metric_name = metric or self.config.metric
        self.metric = metric_named(self.metric_name)
        self.datasets = {data.name: data for data in self.manifest.datasets}
        for name, data in self.datasets.items():
            require_applicable(self.metric_name, len(data.labels), name)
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
        # A report asks for each of these often.
        self._costs: dict[tuple[str, str], pd.DataFrame] = {}
        self._cost_ratios: dict[tuple[str, str], pd.DataFrame] = {}

    def metric_on(self, dataset: str) -> Metric:
        """The metric for one set's folds, whose labels a user's own scorer needs."""
        data = self.datasets[dataset]
        labels = Labels(data.labels, data.labels_are_text).values()
        return metric_named(self.metric_name, labels, data.positive)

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
        return _median(self.cell(dataset, method)[column])

    def costs(self, dataset: str, method: str) -> pd.DataFrame:
        """The costs by repeat and fold, in the same folds for all methods: any timed ones."""
        if (dataset, method) not in self._costs:
            cell = self.cell(dataset, method)
            timed = self._timed.get(dataset)
            if timed:
                cell = cell[np.array([place in timed for place in _places(cell)], dtype=bool)]
            values = cell[_COSTS].to_numpy(dtype=float, na_value=np.nan)
            places = pd.MultiIndex.from_frame(cell[["repeat", "fold"]])
            self._costs[dataset, method] = pd.DataFrame(values, places, _COSTS)
        return self._costs[dataset, method]

    def cost_ratios(self, method: str, against: str) -> pd.DataFrame:
        """The costs of ``method`` over those of ``against``, with a row for each data set.

        Each is the median of the folds' own ratios. A fold's two fits run close together, so a slow
        spell of the machine tends to cancel. ROGE's listed and sampled refits are both divided by
        the other's plain refit.
        """
        if (method, against) not in self._cost_ratios:
            table = {}
            for dataset in self.datasets:
                ours = self.costs(dataset, method)
                theirs = self.costs(dataset, against).groupby(["repeat", "fold"]).median()
                theirs["listed_seconds"] = theirs["sampled_seconds"] = theirs["refit_seconds"]
                table[dataset] = (ours / theirs.reindex(ours.index)).median()
            self._cost_ratios[method, against] = pd.DataFrame(table).T
        return self._cost_ratios[method, against]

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

    @cached_property
    def _timed(self) -> dict[str, set[tuple[int, int]]]:
        """Each set's folds that have a timed refit, from every method that has any."""
        timed: dict[str, set[tuple[int, int]]] = {}
        for (dataset, _), cell in self._cells.items():
            own = set(_places(cell[cell["refit_seconds"].notna()]))
            if own:
                timed[dataset] = timed.get(dataset, own) & own
        return timed

    def _predictions(self, dataset: str, cell: pd.DataFrame) -> list[Predictions]:
        columns = cell[["truth", "predicted", "scores", "probabilities"]]
        data = self.datasets[dataset]
        folds = columns.itertuples(index=False)
        return [Predictions(len(data.labels), *fold).with_positive(data.positive) for fold in folds]

    def _scored(self, dataset: str, cell: pd.DataFrame) -> np.ndarray:
        """The metric by fold and seed, without the folds whose test rows leave it undefined."""
        folds = self._predictions(dataset, cell)
        metric = self.metric_on(dataset)
        values = [metric.of(f) for f in folds if metric.is_defined(f.truth, f.n_classes)]
        n_seeds = cell["method"].nunique()
        return np.reshape(values or [np.nan] * n_seeds, (-1, n_seeds))


def _places(folds: pd.DataFrame) -> list[tuple[int, int]]:
    return list(zip(folds["repeat"], folds["fold"], strict=True))


def _median(column: pd.Series) -> float:
    measured = column.to_numpy(dtype=float, na_value=np.nan)
    measured = measured[~np.isnan(measured)]
    return float(np.median(measured)) if len(measured) else np.nan
