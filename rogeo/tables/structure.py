"""The groups, order or fixed test rows that constrain how a table may be split."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class Protocol(StrEnum):
    STRATIFIED = "stratified"
    GROUPED = "grouped"
    ORDERED = "ordered"
    FIXED = "fixed"
    GIVEN = "given"  # Several splits come with the data, and no `Structure` decides them.


@dataclass(frozen=True)
class Structure:
    """Arrays with one entry for each row. If all are None, the rows are independent."""

    groups: np.ndarray | None = None  # No group may be on both sides of a split.
    order: np.ndarray | None = None  # Training rows come before test rows. NaN only ever trains.
    is_test: np.ndarray | None = None  # This marks the test rows of one split that the user gives.

    @property
    def protocol(self) -> Protocol:
        if self.is_test is not None:
            return Protocol.FIXED
        if self.order is not None:
            return Protocol.ORDERED
        return Protocol.STRATIFIED if self.groups is None else Protocol.GROUPED

    @property
    def role(self) -> str:
        """The word for what decides the folds, for a message about too few of them."""
        return "order" if self.protocol == Protocol.ORDERED else "group"

    def within(self, rows: np.ndarray) -> "Structure":
        """The structure of some training rows, for splitting them again."""
        return Structure(*(None if a is None else a[rows] for a in (self.groups, self.order)))
