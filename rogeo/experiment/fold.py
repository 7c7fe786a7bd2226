"""Fit and test one method on one fold. Local and cluster runs both call `run_fold`."""

import pickle
import time
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from threadpoolctl import ThreadpoolController

from rogeo.errors import RogeoError, one_line
from rogeo.experiment.methods import CONTROL, Method, build, search_grid
from rogeo.experiment.provenance import code_fingerprint, machine
from rogeo.models.inputs import is_auto
from rogeo.models.network import PairNetwork
from rogeo.models.paper import (
    MOST_ROWS_TO_LIST,
    RandomPairsClassifier,
    ROGEClassifier,
    SignNetwork,
)
from rogeo.runtime.progress import silenced
from rogeo.tables.encoding import Encoder
from rogeo.tables.schema import Kind

Record = dict[str, Any]

# Thread limits and allocation tracing are process-wide, so a process fits one fold at a time.
_one_fold_at_a_time = Lock()


@dataclass(frozen=True)
class Task:
    values: np.ndarray  # the whole set, before encoding
    kinds: list[Kind]
    classes: np.ndarray
    test_rows: np.ndarray
    scaling: str
    method: Method
    seed: int
    timed: bool  # also measure the refit and the peak allocation
    code: str  # the fingerprint of the code that is meant to run it


def run_fold(task: Task) -> Record:
    """The fold's record, or ``{"error": cause}``."""
    try:
        if task.code != code_fingerprint(task.method.model):
            raise RogeoError("this worker has other versions of rogeo or its libraries; match them")
        with (
            _one_fold_at_a_time,
            _thread_pools(task.method.model).limit(limits=1),
            parallel_config(backend="sequential"),
            silenced(),
            warnings.catch_warnings(record=True) as caught,
        ):
            warnings.simplefilter("default")
            record = _measure(task)
    except Exception as error:  # any classifier may raise anything, and the others must go on
        return {"error": f"{type(error).__name__}: {one_line(error)[:500]}"}
    warning = one_line(caught[0].message)[:200] if caught else None
    return record | {"machine": machine(), "warning": warning}


def _measure(task: Task) -> Record:
    is_test = np.zeros(len(task.classes), dtype=bool)
    is_test[task.test_rows] = True
    train, y = task.values[~is_test], task.classes[~is_test]
    encoder = Encoder.fit(train, task.kinds)
    if task.scaling != "none":
        encoder = encoder.scaled_to(task.values if task.scaling == "dataset" else train)
    X, X_test = encoder.transform(train), encoder.transform(task.values[task.test_rows])

    classifier = build(task.method.model, task.method.params, task.seed)
    if isinstance(classifier, PairNetwork):
        _load_kernels(type(classifier))
    if task.method.model == CONTROL:  # outside the clock, as this fit is ROGE's
        roge = classifier.fit(X, y)
        classifier = RandomPairsClassifier(
            roge.n_nodes_, roge.lam, roge.fit_intercept, roge.random_state
        )
    started = time.perf_counter()
    chosen = _search(classifier, X, y, task)
    classifier.set_params(**chosen).fit(X, y)
    fitted = time.perf_counter()
    predicted = classifier.predict(X_test)
    record = {
        "accuracy": float(np.mean(predicted == task.classes[task.test_rows])),
        "fit_seconds": fitted - started,
        "predict_seconds": time.perf_counter() - fitted,
        "lam": getattr(classifier, "lam_", None),
        "cbps": getattr(classifier, "n_cbps_", None),
        "nodes": getattr(classifier, "n_nodes_", None),
        "model_bytes": len(pickle.dumps(classifier)),
        "chosen": ", ".join(f"{name}={value}" for name, value in chosen.items()) or None,
        "rows": task.test_rows.tolist(),
        "truth": task.classes[task.test_rows].tolist(),
        "predicted": np.asarray(predicted, dtype=int).tolist(),
    }
    record |= _scores(classifier, X, y, X_test, task)
    return record | (_refit_costs(classifier, X, y) if task.timed else {})


def _inner_folds(y: np.ndarray, seed: int) -> StratifiedKFold:
    n_folds = 3 if np.bincount(y).min() >= 3 else 2
    return StratifiedKFold(n_folds, shuffle=True, random_state=seed)


def _search(classifier: Any, X: np.ndarray, y: np.ndarray, task: Task) -> dict[str, Any]:
    """The best parameters by 3-fold cross-validation inside the training rows."""
    if not task.method.search:
        return {}
    if len(X) >= task.method.search_rows + len(np.unique(y)):
        X, _, y, _ = train_test_split(
            X, y, train_size=task.method.search_rows, stratify=y, random_state=task.seed
        )
    grid, folds = search_grid(task.method, task.seed), _inner_folds(y, task.seed)
    search = GridSearchCV(classifier, grid, cv=folds, refit=False, error_score="raise")
    return search.fit(X, y).best_params_


def _scores(
    classifier: Any, X: np.ndarray, y: np.ndarray, X_test: np.ndarray, task: Task
) -> Record:
    """Flat lists, row by row. Two classes have one score a row, for the greater."""
    probabilities = scores = None
    if hasattr(classifier, "predict_proba"):
        probabilities = classifier.predict_proba(X_test)
        scores = probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
    if hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X_test)
    if task.method.calibrate:
        platt = CalibratedClassifierCV(classifier, cv=_inner_folds(y, task.seed), ensemble=False)
        probabilities = platt.fit(X, y).predict_proba(X_test)
    return {
        name: None if array is None else np.asarray(array, dtype=float).ravel().tolist()
        for name, array in (("scores", scores), ("probabilities", probabilities))
    }


def _refit_costs(fitted: Any, X: np.ndarray, y: np.ndarray) -> Record:
    """Costs of a fit from nothing at the chosen values, which is the paper's comparison."""
    settled = clone(fitted)
    if isinstance(fitted, SignNetwork):
        settled.set_params(lam=fitted.lam_)
    if isinstance(fitted, ROGEClassifier) and is_auto(fitted.n_nodes):
        settled.set_params(n_nodes=fitted.n_nodes_)

    def refit(**changes: Any) -> float:
        timings: list[float] = []
        # One timing of a quick fit is mostly noise, so those get the best of three.
        while len(timings) < 3 and sum(timings) < 0.1:
            fresh = clone(settled).set_params(**changes)
            started = time.perf_counter()
            fresh.fit(X, y)
            timings.append(time.perf_counter() - started)
        return min(timings)

    costs: Record = {
        "refit_seconds": refit(),
        "peak_bytes": _peak(lambda: clone(settled).fit(X, y)),
    }
    if isinstance(fitted, ROGEClassifier):
        if fitted.n_cbps_ is not None:
            sampled = refit(selection="sample", n_nodes=fitted.n_nodes_)
            costs |= {"listed_seconds": costs["refit_seconds"], "sampled_seconds": sampled}
        else:
            is_affordable = len(X) <= 10 * MOST_ROWS_TO_LIST
            listed = refit(selection="list") if is_affordable else None
            costs |= {"listed_seconds": listed, "sampled_seconds": costs["refit_seconds"]}
    return costs


def _peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@cache
def _thread_pools(model: str) -> ThreadpoolController:
    """Finding them is slow, so it is done once for each model, which may have loaded its own."""
    return ThreadpoolController()


@cache
def _load_kernels(cls: type[PairNetwork]) -> None:
    """Compile or load every kernel before any clock starts."""
    X = np.random.default_rng(0).random((40, 8))  # enough features for more nodes than rows
    for classifier in (cls(), ROGEClassifier(selection="sample")):
        classifier.fit(X, X[:, 0] > 0.5).predict(X)
