"""What a table says about which rows may test which."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class Protocol(StrEnum):
    STRATIFIED = "stratified"
    GROUPED = "grouped"
    ORDERED = "ordered"
    FIXED = "fixed"


@dataclass(frozen=True)
class Structure:
    """Each array has one entry for each row. With none, the rows are independent."""

    groups: np.ndarray | None = None  # codes; no group may be on both sides of a split
    order: np.ndarray | None = None  # training rows must come before test rows
    is_test: np.ndarray | None = None  # one split, given by the user

    @property
    def protocol(self) -> Protocol:
        if self.is_test is not None:
            return Protocol.FIXED
        if self.order is not None:
            return Protocol.ORDERED
        return Protocol.STRATIFIED if self.groups is None else Protocol.GROUPED

    @property
    def role(self) -> str:
        """Which column decides grouped or ordered folds, for a message about too few of them."""
        return "order" if self.protocol == Protocol.ORDERED else "group"

    def within(self, rows: np.ndarray) -> "Structure":
        """That of some training rows, for splitting them again."""
        return Structure(*(None if a is None else a[rows] for a in (self.groups, self.order)))
