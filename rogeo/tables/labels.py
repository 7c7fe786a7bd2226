"""A target's classes, and the Python values that stand for them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.tables.cells import Cells
from rogeo.tables.parsing.words import MISSING_WORDS, Vocabulary, drifted_key, word_key

MOST_CLASSES = 100
UNKNOWN, NO_LABEL = -1, -2
_FLAG_WORDS = {True: ["true", "yes", "on"], False: ["false", "no", "off"]}


@dataclass(frozen=True)
class Labels:
    """The classes' spellings. A class is a position among them."""

    spellings: list[str]
    is_text: bool = False  # the source typed them as strings, so "1" is not the number

    def __len__(self) -> int:
        return len(self.spellings)

    def values(self) -> np.ndarray:
        """The labels as booleans or numbers if Python would print them all so, else as text."""
        if not self.is_text:
            if self.spellings == ["False", "True"]:
                return np.array([False, True])
            for kind in (int, float):
                with suppress(ValueError):
                    if all(str(kind(label)) == label for label in self.spellings):
                        return np.array([kind(label) for label in self.spellings])
        return np.array(self.spellings, dtype=object)

    def classes_of(self, cells: Cells) -> np.ndarray:
        """Each true label's class, whatever its type, or else UNKNOWN or NO_LABEL."""
        words, known = cells.words(), Vocabulary(self.spellings)

        def class_of(word: str) -> int:
            if (found := known.find(word)) >= 0:
                return found
            return NO_LABEL if word_key(word) in ("", *MISSING_WORDS) else UNKNOWN

        return np.array(list(map(class_of, words.spellings.to_pylist())))[words.codes]

    def weights_by_class(self, weights: dict[Any, float]) -> dict[int, float]:
        """Key a ``class_weight`` by class, in place of by label."""
        known = Vocabulary(self.spellings)
        if unknown := [str(label) for label in weights if known.find(str(label)) < 0]:
            raise RogeoError(
                f"class_weight names {unknown[0]!r}, but the classes are {listing(self.spellings)}"
            )
        return {known.find(str(label)): weight for label, weight in weights.items()}

    def position_of(self, label: object) -> int:
        """The class that a config's value names, or -1. YAML reads yes and on as True."""
        words = _FLAG_WORDS[label] if isinstance(label, bool) else [str(label)]
        return max(map(Vocabulary(self.spellings).find, words))

    def values_like(self, examples: np.ndarray, cells: Cells) -> np.ndarray:
        """The labels in the type and spelling of ``examples``, also given as ``cells``."""
        values: list[Any] = list(self.spellings)
        if examples.dtype.kind in "biuf":  # so that even a class with no example has the type
            for code, label in enumerate(self.spellings):
                with suppress(ValueError):
                    values[code] = float(drifted_key(label))
        for code, first in zip(*np.unique(self.classes_of(cells), return_index=True), strict=True):
            if code >= 0:
                values[code] = examples[first]
        with suppress(ValueError):
            if (typed := np.array(values).astype(examples.dtype)).tolist() == values:
                return typed
        return np.array(values, dtype=object)
