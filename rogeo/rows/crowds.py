"""Sets of rows that are large and mixed enough to be described to anyone."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Crowds:
    """Tells whether some of a table's rows are a crowd: ten or more, and not one subject's."""

    # Each array has a code for each row, which the rows of one subject share.
    subjects: tuple[np.ndarray, ...] = ()

    def is_crowd(self, rows: np.ndarray) -> bool:
        """Whether there are enough rows, and every subject has under half of them."""
        if len(rows) < FEWEST_ROWS:
            return False
        sizes = (np.unique(codes[rows], return_counts=True)[1] for codes in self.subjects)
        return all(2 * own.max() < len(rows) for own in sizes)

    def among(self, rows: np.ndarray) -> "Crowds":
        return Crowds(tuple(codes[rows] for codes in self.subjects))

    def merged(self, parts: Iterable[np.ndarray]) -> list[np.ndarray]:
        """Join neighbouring parts until they are crowds.

        A part that is a crowd stays as it is, so a few rows beside it may be left out.
        """
        crowds = []
        waiting = np.zeros(0, int)
        for part in parts:
            waiting = part if self.is_crowd(part) else np.concatenate([waiting, part])
            if self.is_crowd(waiting):
                crowds.append(waiting)
                waiting = np.zeros(0, int)
        return crowds
