"""The time and memory of a fit from nothing at the chosen values: the paper's comparison."""

import time
import tracemalloc
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from sklearn.pipeline import Pipeline

from rogeo.evaluation.trainer import TrainingRows


def refit_costs(
    fitted: Any, unfitted: Any, train: TrainingRows, restart_clock: Callable[[], None]
) -> dict[str, float]:
    """Time the refits, and measure one's peak allocation, as columns of a fold's record."""
    refits, seconds = _refits(fitted, unfitted, len(train.y)), {}
    for classifier in refits.values():
        if id(classifier) not in seconds:  # One refit may go by two names.
            restart_clock()
            seconds[id(classifier)] = _seconds(classifier, train)
    costs = {f"{name}_seconds": seconds[id(classifier)] for name, classifier in refits.items()}
    restart_clock()
    return costs | {"peak_bytes": _peak(refits["refit"], train)}


def _refits(fitted: Any, unfitted: Any, n_rows: int) -> dict[str, Any]:
    """The classifiers to refit, by name. A model that chooses values offers copies with them."""
    if isinstance(fitted, Pipeline):
        name, model = unfitted.steps[-1]
        lasts = _refits(fitted.steps[-1][1], model, n_rows)
        return {kind: Pipeline([*unfitted.steps[:-1], (name, m)]) for kind, m in lasts.items()}
    return fitted.refits(n_rows) if hasattr(fitted, "refits") else {"refit": unfitted}


def _seconds(classifier: Any, train: TrainingRows) -> float:
    timings: list[float] = []
    # One timing of a quick fit is mostly noise, so those get the best of three.
    while len(timings) < 3 and sum(timings) < 0.1:
        fresh = deepcopy(classifier)
        started = time.perf_counter()
        fresh.fit(train.X, train.y, **train.keywords_for(fresh))
        timings.append(time.perf_counter() - started)
    return min(timings)


def _peak(classifier: Any, train: TrainingRows) -> int:
    tracemalloc.start()
    try:
        classifier.fit(train.X, train.y, **train.keywords_for(classifier))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
