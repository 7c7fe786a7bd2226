"""All that a user can ask of a fit, whether by `rogeo fit` or by `TableClassifier`."""

from dataclasses import dataclass
from typing import Any

from rogeo.tables.options import ReadOptions, Roles
from rogeo.trained.decision import DecisionOptions


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    classifier: Any  # It is copied, and never fitted itself.
    roles: Roles
    reading: ReadOptions
    decision: DecisionOptions
    may_order_by_date: bool
    cross_validates: bool
    tests_every_fold: bool = False  # Otherwise a large table is tested in as many as are needed.
    seed: int | None
    jobs: int = 1  # The number of processes changes no result.
    verbose: bool  # If so, notes are printed, and otherwise they are warnings.
