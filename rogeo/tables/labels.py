"""A target's classes, and the Python values that stand for them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.tables.cells import Cells
from rogeo.tables.parsing.words import MISSING_WORDS, Vocabulary, drifted_key, word_key
from rogeo.tables.sources.typed import python_parts

MOST_CLASSES = 100
UNKNOWN, NO_LABEL = -1, -2
_FLAG_WORDS = {True: ["true", "yes", "on"], False: ["false", "no", "off"]}


@dataclass(frozen=True)
class Labels:
    """The classes' spellings. A class is a position among them."""

    spellings: list[str]
    # If so, the source typed the labels as strings, so "1" is not the number.
    is_text: bool = False
    # These are the labels as a caller gave them, where the spellings do not give them back, as with
    # dates.
    typed: np.ndarray | None = field(default=None, compare=False)

    def __len__(self) -> int:
        return len(self.spellings)

    def values(self) -> np.ndarray:
        """The labels as booleans or numbers if Python would print them all so, else as text."""
        if self.typed is not None:
            return self.typed
        if not self.is_text:
            if self.spellings == ["False", "True"]:
                return np.array([False, True])
            for kind in (int, float):
                with suppress(ValueError):
                    if all(str(kind(label)) == label for label in self.spellings):
                        return np.array([kind(label) for label in self.spellings])
        return np.array(self.spellings, dtype=object)

    def with_values(self, given: np.ndarray) -> "Labels":
        """A copy whose `values` equal the ``given`` ones."""
        return self if self.values().tolist() == given.tolist() else replace(self, typed=given)

    def reordered(self, order: np.ndarray) -> "Labels":
        typed = None if self.typed is None else self.typed[order]
        return Labels([self.spellings[i] for i in order], self.is_text, typed)

    def classes_of(self, cells: Cells, missing: Sequence[str] = MISSING_WORDS) -> np.ndarray:
        """Each true label's class, whatever its type, or else UNKNOWN or NO_LABEL."""
        words, known = cells.words(), Vocabulary(self.spellings)

        def class_of(word: str) -> int:
            found = known.find(word)
            if found >= 0:
                return found
            return NO_LABEL if word_key(word) in ("", *missing) else UNKNOWN

        return np.array(list(map(class_of, words.spellings.to_pylist())))[words.codes]

    def class_named(self, label: object) -> int:
        """The class of one label of any type, or a number below 0."""
        return int(self.classes_of(_as_cells([label]))[0])

    def weights_by_class(self, weights: dict[Any, float]) -> dict[int, float]:
        """Key a ``class_weight`` by class, in place of by label."""
        named = _as_cells(list(weights))
        classes = self.classes_of(named)
        # As in scikit-learn, a class that these rows lack may be named, if all of theirs are.
        if (classes < 0).any() and (classes >= 0).sum() < len(self):
            unknown = named.spelled()[classes.argmin()]
            raise RogeoError(
                f"class_weight names {unknown!r}, but the classes are {listing(self.spellings)}"
            )
        by_class = zip(classes.tolist(), weights.values(), strict=True)
        return {code: weight for code, weight in by_class if code >= 0}

    def position_of(self, label: object) -> int:
        """The class that a config's value names, or -1. YAML reads yes and on as True."""
        words = _FLAG_WORDS[label] if isinstance(label, bool) else [str(label)]
        return max(map(Vocabulary(self.spellings).find, words))

    def values_like(self, like: Any) -> np.ndarray:
        """The labels in the type and spelling of the examples ``like``."""
        examples, cells = np.asarray(like).ravel(), label_cells(like)
        values: list[Any] = list(self.spellings)
        if examples.dtype.kind in "biuf":  # Even a class with no example gets the examples' type.
            for code, label in enumerate(self.spellings):
                with suppress(ValueError):
                    values[code] = float(drifted_key(label))
        for code, first in zip(*np.unique(self.classes_of(cells), return_index=True), strict=True):
            if code >= 0:
                values[code] = examples[first]
        with suppress(ValueError):
            typed = np.array(values).astype(examples.dtype)
            if typed.tolist() == values:
                return typed
        return np.array(values, dtype=object)


def label_cells(y: Any) -> Cells:
    """A caller's labels, one for each row, as a column of a table."""
    import pandas as pd

    from rogeo.tables.sources.frames import parts_of

    values = (y if isinstance(y, pd.Series) else pd.Series(flat_labels(y))).array
    return Cells("y", "y", np.arange(1, len(values) + 1), parts_of(values))


def flat_labels(y: Any) -> np.ndarray:
    from rogeo.tables.sources.frames import native

    values = native(np.asarray(y))
    if values.ndim == 0 or values.size != len(values):
        raise RogeoError(
            f"y should be a 1d array with a label for each row, not of shape {values.shape}"
        )
    return values.ravel()


def _as_cells(labels: list[Any]) -> Cells:
    return Cells("", "", np.arange(len(labels)), python_parts(labels))
