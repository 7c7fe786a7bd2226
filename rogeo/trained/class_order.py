"""The order in which a user is shown a model's classes.

A model keeps its classes in the order in which it was fitted. Python shows them as `numpy.unique`
sorts them, and the commands ignore case and sort numbers by value. Each reorders only its outputs.
"""

from dataclasses import dataclass

import numpy as np

from rogeo.tables.labels import Labels


@dataclass(frozen=True)
class ClassOrder:
    classes: np.ndarray  # These are the model's classes, in the order in which they are shown.

    @classmethod
    def of_commands(cls, labels: Labels) -> "ClassOrder":
        return cls(np.array(labels.listed or range(len(labels))))

    @classmethod
    def of_python(cls, labels: Labels) -> "ClassOrder":
        """Sorted, except that a model from release 1.0.0 keeps the order of the commands."""
        return cls(np.argsort(labels.values())) if labels.listed else cls.of_commands(labels)

    @property
    def sign(self) -> int:
        """Two classes share one score, which favours the second. This is -1 if they are swapped."""
        return -1 if self.classes.tolist() == [1, 0] else 1

    def positions(self, classes: np.ndarray | int) -> np.ndarray:
        """Where each of the model's ``classes`` is shown."""
        return np.argsort(self.classes)[classes]

    def scores(self, scores: np.ndarray) -> np.ndarray:
        """Reorder the one score of two classes, or else scores with a column for each class."""
        if self.classes.tolist() == sorted(self.classes):
            return scores  # They may also have another shape, such as a column for each pair.
        return -scores if len(self.classes) == 2 else scores[:, self.classes]
