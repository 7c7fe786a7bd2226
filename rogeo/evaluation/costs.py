"""The costs of a timed fold: a fit's least time, and a refit at the chosen values."""

import tracemalloc
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

from sklearn.pipeline import Pipeline

from rogeo.errors import RogeoError
from rogeo.evaluation.trainer import TrainingRows
from rogeo.runtime.clock import clock

# Whatever else the machine does can only slow a fit down, so the least of several timings repeats
# best. A fit is repeated this often, or until it has had this long.
_MOST_TIMINGS, _ENOUGH_SECONDS = 5, 0.1
_REFITS = "refit", "listed", "sampled"  # The last two are ROGE's ways of drawing its nodes.


def least_seconds(time_once: Callable[[], float], earlier: Iterable[float] = ()) -> float:
    """The least of the ``earlier`` timings and of any further ones that are worth taking."""
    timings = list(earlier)
    while len(timings) < _MOST_TIMINGS and sum(timings) < _ENOUGH_SECONDS:
        timings.append(time_once())
    return min(timings)


def refit_costs(
    fitted: Any, unfitted: Any, train: TrainingRows, restart_clock: Callable[[], None]
) -> dict[str, float]:
    """Time the refits, and measure one's peak allocation, as columns of a fold's record."""
    refits = _refits(fitted, unfitted, len(train.y))
    seconds = {}
    for classifier in refits.values():
        if id(classifier) not in seconds:  # One refit may go by two names.
            seconds[id(classifier)] = _seconds(classifier, train, restart_clock)
    costs = {f"{name}_seconds": seconds[id(classifier)] for name, classifier in refits.items()}
    restart_clock()
    return costs | {"peak_bytes": _peak(refits["refit"], train)}


def _refits(fitted: Any, unfitted: Any, n_rows: int) -> dict[str, Any]:
    """The classifiers to refit, by name. A model that chooses values offers copies with them."""
    if isinstance(fitted, Pipeline):
        name, model = unfitted.steps[-1]
        lasts = _refits(fitted.steps[-1][1], model, n_rows)
        return {kind: Pipeline([*unfitted.steps[:-1], (name, m)]) for kind, m in lasts.items()}
    if not hasattr(fitted, "refits"):
        return {"refit": unfitted}
    refits = fitted.refits(n_rows)
    if not isinstance(refits, dict) or "refit" not in refits:
        raise RogeoError('`refits` must return {"refit": an unfitted classifier}')
    return {name: refits[name] for name in _REFITS if name in refits}


def _seconds(classifier: Any, train: TrainingRows, restart_clock: Callable[[], None]) -> float:
    def time_once() -> float:
        fresh = deepcopy(classifier)
        restart_clock()
        started = clock()
        fresh.fit(train.X, train.y, **train.keywords_for(fresh))
        return clock() - started

    return least_seconds(time_once)


def _peak(classifier: Any, train: TrainingRows) -> int:
    tracemalloc.start()
    try:
        classifier.fit(train.X, train.y, **train.keywords_for(classifier))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
