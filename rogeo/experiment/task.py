"""Fit and test one method on one fold. The runner knows no model here: each offers what it has."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import cloudpickle
import numpy as np

from rogeo.evaluation import tuning
from rogeo.evaluation.conditions import Condition, training_rows
from rogeo.evaluation.costs import refit_costs
from rogeo.evaluation.splits import Split
from rogeo.experiment.methods import Method, build, last_step, parts_of
from rogeo.experiment.objects import as_plain
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import Labels
from rogeo.tables.schema import Kind
from rogeo.tables.structure import Structure

Record = dict[str, Any]

# A column of the records, and the attribute by which any fitted model may fill it.
_FIGURES = {
    "lam": ("lam_", float),
    "cbps": ("n_cbps_", int),
    "nodes": ("n_nodes_", int),
    "sizing_seconds": ("sizing_seconds_", float),
}


@dataclass(frozen=True)
class FoldData:
    """What all methods share in one fold."""

    values: np.ndarray  # the whole set, before encoding
    kinds: list[Kind]
    classes: np.ndarray
    labels: Labels
    structure: Structure
    split: Split
    scaling: str
    condition: Condition
    condition_seed: int


@dataclass(frozen=True)
class Task:
    data: FoldData
    method: Method
    seed: int
    timed: bool  # also measure the refit and the peak allocation


def prepare(task: Task) -> None:
    """Import and compile before any clock starts."""
    first = {name: values[0] for name, values in task.method.search.items()}
    for part in parts_of(build(task.method, first, task.seed)):
        if hasattr(part, "load_kernels"):
            part.load_kernels(*task.data.values.shape)


def run_fold(task: Task, restart_clock: Callable[[], None] = lambda: None) -> Record:
    """``restart_clock`` is called before each fit that only serves to measure."""
    data, test = task.data, task.data.split.test
    rows, y = training_rows(data.condition, data.split.train, data.classes, data.condition_seed)
    encoder = Encoder.fit(train := data.values[rows], data.kinds)
    if data.scaling != "none":
        encoder = encoder.scaled_to(data.values if data.scaling == "dataset" else train)
    X, X_test = encoder.transform(train), encoder.transform(data.values[test])
    structure = data.structure.within(rows)
    trainer = tuning.Trainer(task.method, data.labels, task.seed)
    random.seed(task.seed)  # for a method that draws from the global generators
    np.random.seed(task.seed)

    started = time.perf_counter()
    chosen = tuning.search(trainer, X, y, structure)
    fitted = trainer.fit(chosen, X, y)
    trained = time.perf_counter()
    predicted = fitted.predict(X_test)
    predict_seconds = time.perf_counter() - trained

    figures = _figures(last_step(fitted.classifier))
    probabilities = fitted.probabilities(X_test)
    scores = fitted.scores(X_test, probabilities)
    unfitted = partial(trainer.unfitted, chosen, fitted.present)
    if task.method.calibrate:
        restart_clock()
        platt = tuning.calibrated(fitted, unfitted, X, y, structure, task.seed)
        probabilities = platt.probabilities(X_test)
    record = {
        "accuracy": float(np.mean(predicted == data.classes[test])),
        "fit_seconds": trained - started - figures.get("sizing_seconds", 0),
        "predict_seconds": predict_seconds,
        "model_bytes": _size(fitted.classifier),
        "chosen": ", ".join(f"{name}={as_plain(v)}" for name, v in chosen.items()) or None,
        "at_edge": tuning.at_edge(task.method.search, chosen),
        "train_rows": len(rows),
        "train_classes": len(fitted.present),
        "rows": test.tolist(),
        "truth": data.classes[test].tolist(),
        "predicted": predicted.tolist(),
        "scores": None if scores is None else scores.tolist(),
        "probabilities": None if probabilities is None else probabilities.tolist(),
    }
    if task.timed:
        codes = np.searchsorted(fitted.present, y)
        record |= refit_costs(fitted.classifier, unfitted(), X, codes, restart_clock)
    return record | figures


def _figures(model: Any) -> Record:
    return {
        column: convert(value)
        for column, (attribute, convert) in _FIGURES.items()
        if isinstance(value := getattr(model, attribute, None), Real)
    }


def _size(classifier: Any) -> int | None:
    try:
        return len(cloudpickle.dumps(classifier))
    except Exception:  # a model that cannot be stored can still be tested
        return None
