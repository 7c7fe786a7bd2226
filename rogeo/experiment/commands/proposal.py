"""Write the config for `rogeo compare`: the shipped baselines, cut to what a table can afford."""

from dataclasses import dataclass

import numpy as np

from rogeo.engine.search.rejection import estimate_pair_count
from rogeo.engine.sizing import default_ceiling
from rogeo.engine.solver.tikhonov import bytes_needed
from rogeo.errors import RogeoError, counted
from rogeo.evaluation.metrics import Predictions
from rogeo.evaluation.scorers import metric_named
from rogeo.evaluation.splits import inner_splits, most_folds, split
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.experiment.config.schema import (
    Config,
    CrossValidation,
    DatasetSpec,
    MethodSpec,
    MetricName,
)
from rogeo.experiment.inputs import InputData
from rogeo.runtime.address_space import GIB
from rogeo.runtime.limits import fits_in_memory
from rogeo.tables.dataset import Dataset
from rogeo.tables.structure import Protocol

LARGE_ROWS = 4000
MOST_ROWS_FOR_OGE = 10_000
# The full protocol, or one method under the light one, may take this long on one core.
BUDGET_SECONDS = 900
_ALWAYS_RUN = ("ROGE", "Geometric")
_RARE = 0.3  # A class is rare below this part of an equal share, which is 15% with two classes.
_FEWEST_IN_CLASS = 3  # A baseline's inner search needs two rows of each class to train on.


@dataclass(frozen=True)
class Proposal:
    config: Config
    seconds: dict[str, float]  # This is the estimated time of each method's folds.
    is_light: bool


def propose(
    spec: DatasetSpec, table: InputData, jobs: int, metric: MetricName | None = None
) -> Proposal:
    """Choose the protocol and the methods for a table, by their estimated cost."""
    data, is_test = table.dataset, table.dataset.structure.is_test
    sizes = np.bincount(data.classes if is_test is None else data.classes[~is_test])
    if sizes.min() < _FEWEST_IN_CLASS:
        raise RogeoError(
            f"the class {data.labels.spellings[sizes.argmin()]!r} has "
            f"{counted(sizes.min(), 'row')}, too few to cross-validate (at least "
            f"{_FEWEST_IN_CLASS}); correct, merge or remove it"
        )
    X = data.encoded()
    if not np.ptp(X, axis=0).any():
        raise RogeoError(
            f"all rows of {table.name} are identical, so nothing separates the classes"
        )
    n_rows = 0.8 * len(X) if is_test is None else sizes.sum()
    n_nodes = 0.8 * estimate_pair_count(X, data.classes) if len(X) <= MOST_ROWS_FOR_OGE else np.inf
    per_fit = _seconds_per_fit(n_rows, X.shape[1], n_nodes)
    n_usual = len(table.splits) if table.splits else 30
    is_light = len(X) > LARGE_ROWS or n_usual * sum(per_fit.values()) > BUDGET_SECONDS
    cv = _folds(table, wanted=5, repeats=1) if is_light else _folds(table, wanted=10, repeats=3)
    splits = table.splits or split(data.classes, data.structure, cv.folds, cv.repeats, cv.seed)
    seconds = {name: len(splits) * cost for name, cost in per_fit.items()}

    skipped = {
        name: f"it would take about {cost / 60:,.0f} minutes of one core"
        for name, cost in seconds.items()
        if cost > BUDGET_SECONDS and name not in _ALWAYS_RUN
    }
    if len(X) > MOST_ROWS_FOR_OGE:
        skipped["OGE"] = f"its cost grows with the cube of the rows, and there are {len(X):,}"
    else:
        n_bytes = bytes_needed(int(n_rows), n_nodes, len(sizes))
        if not fits_in_memory(jobs * n_bytes):
            skipped["OGE"] = f"each fit needs about {n_bytes / GIB:.1f} GiB of memory"

    methods = load_config(shipped_configs()["baselines"]).methods
    # A report compares the others with its first method, which is the model that `fit` trains.
    methods = {name: methods[name] for name in ("Geometric", *seconds) if name not in skipped}
    # Every method ties on accuracy where a class is rare, and a search by it chooses nothing.
    is_rare = metric is None and sizes.min() < _RARE * sizes.mean()
    for method in methods.values():
        if method.search:
            method.search_metric = _search_metric(method, "auc" if is_rare else metric)
    if "SVM" in methods and is_light:
        # Calibrating takes three more fits.
        methods["SVM"].calibrate = _needs_probabilities(metric)
        # The greatest C takes half of the search's time.
        methods["SVM"].search["C"].remove(max(methods["SVM"].search["C"]))
    _fit_to_few_rows(methods, data, min((s.train for s in splits), key=len))
    config = Config(
        title=f"Methods compared on {table.name}",
        datasets=[spec],
        cv=cv,
        methods=methods,
        timed_folds=0 if is_light else 1,
        skipped=skipped,
        metric=metric or "accuracy",
        lead_with=["auc", "balanced_accuracy"] if is_rare else [],
    )
    return Proposal(config, {name: seconds[name] for name in methods}, is_light)


def _folds(table: InputData, wanted: int, repeats: int) -> CrossValidation:
    structure = table.dataset.structure
    if structure.protocol == Protocol.FIXED or table.splits:
        return CrossValidation()
    most = most_folds(table.dataset.classes, structure)
    if most < 2:
        raise RogeoError(
            f"too few rows differ in their {structure.role} for two folds; choose another column"
        )
    # With more folds, the first would train on very few rows.
    if structure.protocol == Protocol.ORDERED:
        wanted, repeats = 5, 1
    return CrossValidation(folds=min(wanted, most), repeats=repeats)


def _search_metric(method: MethodSpec, metric: MetricName | None) -> MetricName:
    has_no_probabilities = _needs_probabilities(metric) and method.model == "rbf-svm"
    return "auc" if has_no_probabilities else metric or "accuracy"


def _needs_probabilities(metric: MetricName | None) -> bool:
    classes = np.arange(2)
    without_any = Predictions(n_classes=2, truth=classes, predicted=classes, scores=classes)
    return bool(np.isnan(metric_named(metric or "accuracy").of(without_any)))


def _fit_to_few_rows(methods: dict[str, MethodSpec], data: Dataset, rows: np.ndarray) -> None:
    """Narrow the searches to what the smallest fold's training ``rows`` allow."""
    if "k-NN" in methods:  # k-NN cannot have more neighbours than an inner fold has rows.
        inner = inner_splits(data.classes[rows], data.structure.within(rows), seed=0)
        most = max(1, 0.7 * min((len(s.train) for s in inner), default=len(rows)))
        grid = methods["k-NN"].search
        grid["n_neighbors"] = [k for k in grid["n_neighbors"] if k <= most]


def _seconds_to_solve(rows: float, nodes: float) -> float:
    side = min(rows, nodes)
    return 2e-10 * side**3 + 3e-11 * side * rows * nodes


def _seconds_per_fit(rows: float, features: int, nodes: float) -> dict[str, float]:
    """Each method's rough cost on one core, from the shape alone, so the protocol is repeatable."""
    searched = min(rows, LARGE_ROWS)
    svm_per_pair = 2e-9 * (features + 25)  # This is the time for each pair of rows.
    working = min(rows, 20_000)
    learning = (2e-6 + 3e-8 * features) * min(rows, 704) ** 2 * max(1, working / 704) ** 0.4
    return {
        "OGE": 0.02 + _seconds_to_solve(rows, nodes),
        "ROGE": 0.06
        + 1e-6 * rows * features
        + _seconds_to_solve(rows, min(nodes, default_ceiling(int(rows)))),
        "Geometric": 0.1
        + learning
        + 2e-7 * working * min(rows, 2000)
        + rows * (6e-5 + 1e-6 * features),
        "SVM": 0.9 + 0.015 * features + svm_per_pair * (45 * searched**2 + rows**2),
        "Forest": 0.3 + 1.2e-5 * rows * np.log2(rows) * np.sqrt(features),
        "Boosting": 0.1 + 1e-6 * rows * features,
        "k-NN": 0.1 + 2e-10 * (features + 25) * (4 * searched**2 + rows**2 / 2),
        "Logistic": 0.1 + 2e-7 * features * (10 * searched + rows),
    }
