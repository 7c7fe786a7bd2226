"""Write the config for `rogeo compare`: the shipped baselines, cut to what a table can afford."""

from dataclasses import dataclass

import numpy as np

from rogeo.errors import RogeoError, counted
from rogeo.experiment.config import (
    Config,
    CrossValidation,
    DatasetSpec,
    load_config,
    shipped_configs,
)
from rogeo.experiment.inputs import InputData
from rogeo.geometry.rejection import estimate_pair_count
from rogeo.models.tikhonov import bytes_needed
from rogeo.runtime.limits import GIB, fits_in_memory

LARGE_ROWS = 4000
MOST_ROWS_FOR_OGE = 10_000
BUDGET_SECONDS = 600  # on one core: for the full protocol, and for one method under the light one
_ALWAYS_RUN = ("ROGE", "Geometric")
_FEWEST_IN_CLASS = 3  # a baseline's inner search needs two of each class to train on


@dataclass(frozen=True)
class Proposal:
    config: Config
    seconds: dict[str, float]  # estimated, for all the folds of each method that will run
    is_light: bool


def propose(spec: DatasetSpec, table: InputData, jobs: int) -> Proposal:
    data = table.dataset
    sizes = np.bincount(data.classes)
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
    n_rows = 0.8 * len(X)
    n_nodes = 0.8 * estimate_pair_count(X, data.classes) if len(X) <= MOST_ROWS_FOR_OGE else np.inf
    per_fit = _seconds_per_fit(n_rows, X.shape[1], n_nodes)
    is_light = len(X) > LARGE_ROWS or 30 * sum(per_fit.values()) > BUDGET_SECONDS
    folds, repeats = (5, 1) if is_light else (10, 3)
    cv = CrossValidation(folds=min(folds, int(sizes.min())), repeats=repeats)
    seconds = {name: cv.folds * cv.repeats * cost for name, cost in per_fit.items()}

    skipped = {
        name: f"it would take about {cost / 60:,.0f} minutes of one core"
        for name, cost in seconds.items()
        if cost > BUDGET_SECONDS and name not in _ALWAYS_RUN
    }
    if len(X) > MOST_ROWS_FOR_OGE:
        skipped["OGE"] = f"its cost grows with the cube of the rows, and there are {len(X):,}"
    elif not fits_in_memory(jobs * (n_bytes := bytes_needed(int(n_rows), n_nodes, len(sizes)))):
        skipped["OGE"] = f"each fit needs about {n_bytes / GIB:.1f} GiB of memory"

    methods = load_config(shipped_configs()["baselines"]).methods
    methods = {name: methods[name] for name in seconds if name not in skipped}
    # Calibrating takes four more fits, and three rows of each class to train on.
    if "SVM" in methods and (is_light or sizes.min() == _FEWEST_IN_CLASS):
        methods["SVM"].calibrate = False
    if "k-NN" in methods:  # no more neighbours than an inner fold has rows
        grid = methods["k-NN"].search
        grid["n_neighbors"] = [k for k in grid["n_neighbors"] if k <= len(X) / 3]
    config = Config(
        title=f"Methods compared on {table.name}",
        datasets=[spec],
        cv=cv,
        methods=methods,
        timed_folds=0 if is_light else 1,
        skipped=skipped,
    )
    return Proposal(config, {name: seconds[name] for name in methods}, is_light)


def _seconds_per_fit(rows: float, features: int, nodes: float) -> dict[str, float]:
    """Rough costs on one core, from the shape alone, so that a table always gets one protocol."""
    side, searched = min(rows, nodes), min(rows, LARGE_ROWS)
    kernel = 2e-9 * (features + 25)  # for an SVM, for each pair of rows
    return {
        "OGE": 0.02 + 2e-10 * side**3 + 3e-11 * side * rows * nodes,
        "ROGE": 0.06 + rows * (4e-5 + 1e-6 * features),
        "Geometric": 0.05 + min(rows, 4000) * 3e-4 + rows * (1e-4 + 2e-6 * features),
        "SVM": 0.2 + kernel * (22 * searched**2 + rows**2),
        "Forest": 0.3 + 1.2e-5 * rows * np.log2(rows) * np.sqrt(features),
        "k-NN": 0.1 + 2e-10 * (features + 25) * (4 * searched**2 + rows**2 / 2),
        "Logistic": 0.1 + 2e-7 * features * (10 * searched + rows),
    }
