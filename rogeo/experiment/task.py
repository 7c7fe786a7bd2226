"""A task is one method on one fold. Running it gives a record of predictions and costs."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import cloudpickle
import numpy as np

from rogeo.evaluation import tuning
from rogeo.evaluation.arguments import with_class_codes
from rogeo.evaluation.costs import least_seconds, refit_costs
from rogeo.evaluation.fold import FoldData, fit_and_test
from rogeo.evaluation.scorers import metric_named
from rogeo.evaluation.splits import subsample
from rogeo.evaluation.trainer import FittedClassifier, Trainer, TrainingRows
from rogeo.experiment.methods import Method, build, last_step, parts_of
from rogeo.experiment.objects import Packed, as_plain
from rogeo.models.base import PairNetwork
from rogeo.models.rvfl import RVFLClassifier
from rogeo.models.textbook import TextbookEnsemble
from rogeo.runtime.clock import clock

Record = dict[str, Any]

# Any fitted model may fill each of these columns of the records, by the attribute that is named.
_FIGURES = {
    "lam": ("lam_", float),
    "cbps": ("n_cbps_", int),
    "nodes": ("n_nodes_", int),
    "disagreement": ("disagreement_", float),
    "sizing_seconds": ("sizing_seconds_", float),
}


@dataclass(frozen=True)
class Task:
    data: FoldData
    method: Method
    seed: int
    timed: bool  # A timed task repeats a quick fit, and measures the refit and peak allocation.


def prepare(task: Task) -> None:
    """Import and compile what the task needs, before any clock starts."""
    first = {name: values[0] for name, values in task.method.search.items()}
    for part in parts_of(build(task.method, first, task.seed)):
        if hasattr(part, "load_kernels"):
            part.load_kernels(*task.data.values.shape)


def run_task(task: Task, restart_clock: Callable[[], None] = lambda: None) -> Record:
    """Fit and test the fold. ``restart_clock`` is called before each fit that only measures."""
    method, labels, seed = task.method, task.data.labels, task.seed
    trainer = Trainer(
        lambda chosen: with_class_codes(build(method, chosen, seed), labels), len(labels)
    )
    random.seed(seed)  # A method may draw from the global generators.
    np.random.seed(seed)

    def search_and_fit(train: TrainingRows) -> FittedClassifier:
        return trainer.fit(_search(task, trainer, train), train)

    outcome = fit_and_test(task.data, search_and_fit)
    train, fitted, found = outcome.train, outcome.fitted, outcome.predictions
    model = last_step(fitted.classifier)
    figures = _figures(model)
    probabilities = found.probabilities
    is_ours = isinstance(model, PairNetwork | TextbookEnsemble | RVFLClassifier)
    bounds = model.bounds() if is_ours else {}
    if method.calibrate:
        restart_clock()
        probabilities = tuning.calibrated(fitted, trainer, train, seed).probabilities(
            outcome.X_test
        )
    record = {
        "accuracy": float(np.mean(found.predicted == found.truth)),
        "fit_seconds": outcome.fit_seconds - figures.get("sizing_seconds", 0),
        "predict_seconds": outcome.predict_seconds,
        "model_bytes": _size(fitted.classifier),
        "chosen": ", ".join(f"{name}={as_plain(v)}" for name, v in fitted.chosen.items()) or None,
        "at_edge": tuning.at_edge(method.search, fitted.chosen),
        "bounds": list(bounds),
        "at_bounds": [name for name, is_reached in bounds.items() if is_reached],
        "train_rows": len(train.y),
        "train_classes": len(fitted.present),
        "rows": task.data.split.test.tolist(),
        "truth": found.truth.tolist(),
        "predicted": found.predicted.tolist(),
        "scores": None if found.scores is None else found.scores.tolist(),
        "probabilities": None if probabilities is None else probabilities.tolist(),
    }
    if task.timed:

        def time_again() -> float:
            restart_clock()
            started = clock()
            again = last_step(search_and_fit(train).classifier)
            return clock() - started - _figures(again).get("sizing_seconds", 0)

        record["fit_seconds"] = least_seconds(time_again, [record["fit_seconds"]])
        unfitted = trainer.unfitted(fitted.chosen, fitted.present)
        coded = replace(train, y=np.searchsorted(fitted.present, train.y))
        record |= refit_costs(fitted.classifier, unfitted, coded, restart_clock)
    return record | figures


def _search(task: Task, trainer: Trainer, train: TrainingRows) -> dict[str, Any]:
    method = task.method
    if not method.search:
        return {}
    if len(train.y) > method.search_rows:
        train = train[subsample(train.y, method.search_rows, np.random.default_rng(task.seed))]
    name = method.search_metric
    name = name.unpack() if isinstance(name, Packed) else name
    metric = metric_named(name, task.data.labels.values(), task.data.positive)
    return tuning.search(
        trainer, train, method.search, metric, positive=task.data.positive, seed=task.seed
    )


def _figures(model: Any) -> Record:
    """The figures that a fitted model offers, such as its lambda, by the record's column."""
    figures = {}
    for column, (attribute, convert) in _FIGURES.items():
        value = getattr(model, attribute, None)
        if isinstance(value, Real):
            figures[column] = convert(value)
    return figures


def _size(classifier: Any) -> int | None:
    try:
        return len(cloudpickle.dumps(classifier))
    except Exception:  # A model that cannot be stored can still be tested.
        return None
