"""Rewrite the keys of ``class_weight``, as users name labels and classifiers see 0, 1, ..."""

from collections.abc import Callable
from typing import Any


def recode_class_weights(classifier: Any, recode: Callable[[str, dict], dict]) -> Any:
    """Set every ``class_weight`` in place, nested ones too, to ``recode(its name, its value)``."""
    params = classifier.get_params() if hasattr(classifier, "get_params") else {}
    recoded = {
        name: recode(name, weights)
        for name, weights in params.items()
        if name.rpartition("__")[2] == "class_weight" and isinstance(weights, dict)
    }
    return classifier.set_params(**recoded) if recoded else classifier
