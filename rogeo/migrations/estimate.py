"""An estimate, as the files and pickles of releases up to 1.2.0 have it."""

from typing import Any

import numpy as np

_Z = 1.96  # This many standard errors give a 95% interval.
_DROPPED = "rates", "n_folds_lacking_a_class"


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
