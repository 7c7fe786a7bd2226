"""What a model keeps of its training rows, besides its weights."""

from dataclasses import dataclass, field

import numpy as np

from rogeo.tables.schema import InputColumn
from rogeo.trained.explanation.user_values import TrainingRow, in_user_units


@dataclass(frozen=True)
class NamedRows:
    """The training rows that the nodes name."""

    values: np.ndarray  # These are the values before encoding.
    classes: np.ndarray
    numbers: np.ndarray  # The table's source numbers its rows so. A text file counts its lines.
    positions: np.ndarray | None  # These count the rows of data from 1, if they are known.

    def row(self, end: int, columns: list[InputColumn], labels: list[str]) -> TrainingRow:
        """One of these rows, as its user knows it."""
        return TrainingRow(
            number=int(self.numbers[end]),
            position=None if self.positions is None else int(self.positions[end]),
            label=labels[self.classes[end]],
            values=in_user_units(columns, self.values[end]),
        )


@dataclass(frozen=True)
class Shareable:
    """What a page for other people may show of a model. `sharing.py` decides it."""

    classes: list[int]
    # Each column has its numbers in order, and then its commonest categories. None is the gap.
    values: list[list[float | None]]
    figures: list[str] = field(default_factory=list)  # These name figures of the estimate.
    # Each group of test rows has its size, mean probability and rate seen.
    reliability: list[list[float]] = field(default_factory=list)
