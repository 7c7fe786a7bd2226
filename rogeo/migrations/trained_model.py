"""A model and its estimate, as the files and pickles of releases up to 1.2.0 have them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

_Z = 1.96  # This many standard errors give a 95% interval.
_DROPPED = "rates", "n_folds_lacking_a_class"


def with_one_order(model: Any, listed: Sequence[int]) -> Any:
    """Name the model's positive class, and keep the order of classes that Python gave it.

    The commands once had an order of their own, ``listed``. Of two equally common classes, its
    second was the positive one. Python sorted the classes of a model that had such a list.
    """
    labels, sizes = model.target_labels, model.origin.class_sizes
    if len(labels) == 2 and model.decision.positive is None:
        first, second = listed or (0, 1)
        is_first_rarer = sizes is not None and sizes[first] < sizes[second]
        positive = labels.spellings[first if is_first_rarer else second]
        model = replace(model, decision=replace(model.decision, positive=positive))
    # The copy drops the list, which a pickle's labels still hold.
    model = replace(model, target_labels=replace(labels))
    return model.with_sorted_classes() if listed else model


def current_estimate(stored: dict[str, Any]) -> dict[str, Any]:
    """Before version 5, only the accuracy and three ``rates`` had the makings of an interval."""
    current = {name: value for name, value in stored.items() if name not in _DROPPED}
    if stored.get("n_folds_lacking_a_class"):  # No row's scores were then used.
        current["n_unscored"] = stored["n_tested"]
    if not current.get("intervals"):
        reach = _Z * stored["standard_error"]
        accuracy = np.clip(stored["accuracy"] + np.array([0, -reach, reach]), 0, 1)
        current["intervals"] = (stored.get("rates") or {}) | {"accuracy": accuracy.tolist()}
    return current
