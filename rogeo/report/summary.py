"""A run's folds, arranged for the tables: by data set and method, under one metric."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rogeo.errors import RogeoError, counted, listing
from rogeo.experiment.metrics import METRICS
from rogeo.experiment.results import Run
from rogeo.experiment.statistics import Comparison, compare_folds, compare_sets

NOT_FROM_PAPER = ("geometric", "random-pairs")


@dataclass(frozen=True)
class ReportOptions:
    metric: str = "accuracy"
    margin: float | None = None
    reference: str | None = None


class Summary:
    """A method run with several seeds counts once, as its mean over them in each fold.

    A method that lacks any fold of a data set has no figures for that set at all.
    """

    def __init__(self, run: Run, options: ReportOptions) -> None:
        self.manifest, self.config = run.manifest, run.manifest["config"]
        self.metric_name, self.metric = options.metric, METRICS[options.metric]
        is_percent = self.metric.unit == "%"
        self.margin = options.margin or (self.config["margin"] if is_percent else 0.01)
        self.datasets: dict[str, Any] = {data["name"]: data for data in run.manifest["datasets"]}
        self.methods: dict[str, Any] = {
            method["group"]: method for method in run.manifest["methods"]
        }
        self.reference = options.reference or next(iter(self.methods))
        if self.reference not in self.methods:
            raise RogeoError(
                f"no method {self.reference!r} in this run; it has {listing(self.methods)}"
            )
        self.folds = run.folds()
        self.folds["value"] = [self.metric.of_fold(fold) for fold in self.folds.itertuples()]
        groups = {method["name"]: method["group"] for method in run.manifest["methods"]}
        self.failed = {(f["dataset"], groups[f["method"]]) for f in run.manifest["failures"]}
        self._cells = {
            key: cell
            for key, cell in self.folds.groupby(["dataset", self.folds["method"].map(groups)])
            if key not in self.failed
        }
        self._values = {
            key: cell["value"].to_numpy(dtype=float).reshape(-1, cell["method"].nunique())
            for key, cell in self._cells.items()
        }

    @property
    def decimals(self) -> int:
        return 1 if self.metric.unit == "%" else 3

    @property
    def margin_text(self) -> str:
        return counted(self.margin, "point" if self.metric.unit == "%" else "nat")

    def by_seed(self, dataset: str, method: str) -> np.ndarray:
        """The metric with shape (folds, seeds); NaN if a fold is missing."""
        return self._values.get((dataset, method), np.full((2, 1), np.nan))

    def values(self, dataset: str, method: str) -> np.ndarray:
        return self.by_seed(dataset, method).mean(axis=1)

    def median(self, dataset: str, method: str, column: str) -> float:
        cell = self._cells.get((dataset, method))
        measured = np.array([]) if cell is None else cell[column].dropna().to_numpy(dtype=float)
        return float(np.median(measured)) if len(measured) else np.nan

    def means(self) -> pd.DataFrame:
        """Data sets by methods."""
        table = [[self.values(d, m).mean() for m in self.methods] for d in self.datasets]
        return pd.DataFrame(table, index=list(self.datasets), columns=list(self.methods))

    def on_one_set(self, dataset: str, method: str, reference: str) -> Comparison | None:
        """Positive differences favour ``method``, whichever way the metric runs."""
        ours, theirs = self.values(dataset, method), self.values(dataset, reference)
        if np.isnan(ours).any() or np.isnan(theirs).any():
            return None
        n_folds = self.datasets[dataset]["cv"]["folds"]
        return compare_folds(self.metric.direction * (ours - theirs), n_folds, self.margin)

    def across(self, datasets: list[str], method: str, reference: str) -> Comparison | None:
        gaps = np.array(
            [self.values(d, method).mean() - self.values(d, reference).mean() for d in datasets]
        )
        if len(gaps) < 2 or np.isnan(gaps).any():
            return None
        return compare_sets(self.metric.direction * gaps, self.margin)

    def with_model(self, model: str) -> list[str]:
        """The methods that use a model, other than the points of a sweep."""
        return [n for n, m in self.methods.items() if m["model"] == model and not m["swept"]]

    def sweeps(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, method in self.methods.items():
            if method["swept"]:
                found.setdefault(method["family"], []).append(name)
        return found

    def unswept(self) -> list[str]:
        return [name for name, method in self.methods.items() if not method["swept"]]
