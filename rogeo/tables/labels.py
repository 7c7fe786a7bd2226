"""The target column: its classes, and the Python values that stand for them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.tables.categories import Grouping
from rogeo.tables.cells import TEXT, Cells
from rogeo.tables.numbers import is_number
from rogeo.tables.words import MISSING_WORDS, Vocabulary, drifted_key, word_key

MOST_CLASSES = 100
UNKNOWN, NO_LABEL = -1, -2
_USUAL_MOST_NUMBERS = 30  # beyond which whole numbers are more often a quantity than classes


@dataclass(frozen=True)
class Labels:
    spellings: list[str]
    is_text: bool = False  # the source typed them as strings, so "1" is not the number

    def __len__(self) -> int:
        return len(self.spellings)

    def values(self) -> np.ndarray:
        """Booleans or numbers if Python would print all of them so, else the spellings."""
        if not self.is_text:
            if self.spellings == ["False", "True"]:
                return np.array([False, True])
            for kind in (int, float):
                with suppress(ValueError):
                    if all(str(kind(label)) == label for label in self.spellings):
                        return np.array([kind(label) for label in self.spellings])
        return np.array(self.spellings, dtype=object)

    def classes_of(self, cells: Cells) -> np.ndarray:
        """The class of each of some true labels, whatever their type; else UNKNOWN or NO_LABEL."""
        words, known = cells.words(), Vocabulary(self.spellings)

        def class_of(word: str) -> int:
            if (found := known.find(word)) >= 0:
                return found
            return NO_LABEL if word_key(word) in ("", *MISSING_WORDS) else UNKNOWN

        return np.array(list(map(class_of, words.spellings.to_pylist())))[words.codes]

    def weights_by_class(self, weights: dict[Any, float]) -> dict[int, float]:
        """``class_weight`` with each label replaced by its class."""
        known = Vocabulary(self.spellings)
        if unknown := [str(label) for label in weights if known.find(str(label)) < 0]:
            raise RogeoError(
                f"class_weight names {unknown[0]!r}, but the classes are {listing(self.spellings)}"
            )
        return {known.find(str(label)): weight for label, weight in weights.items()}

    def values_like(self, examples: np.ndarray, cells: Cells) -> np.ndarray:
        """The labels as ``examples`` has them; ``cells`` are the same examples."""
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


def read_labels(
    cells: Cells, grouping: Grouping, is_vouched_for: bool, notes: list[str]
) -> tuple[Labels, np.ndarray]:
    """The labels, and each row's class or -1. A user can vouch that numbers are classes."""
    groups = grouping.group(cells, notes)
    order = [position for position, name in enumerate(groups.names) if name]
    names = [groups.names[position] for position in order]
    is_text = grouping.is_typed and all(part.type == TEXT for part in cells.parts)
    are_numbers = all(map(is_number, names))
    if are_numbers:
        with suppress(ValueError):  # with thousands separators, they stay in the order of text
            order = sorted(order, key=lambda position: float(word_key(groups.names[position])))
    class_of_group = np.full(len(groups.names), -1)
    class_of_group[order] = np.arange(len(order))
    classes = class_of_group[groups.codes]

    where = f"{cells.table}: the target {cells.name!r}"
    if len(names) < 2:
        found = f"only one class, {names[0]!r}" if names else "no labels"
        raise RogeoError(f"{where} has {found}; at least two classes are needed")
    is_crowded = not is_vouched_for and len(names) > max(5, len(cells) / 3)
    if are_numbers and (len(names) > MOST_CLASSES or not is_vouched_for):
        _refuse_continuous(names, np.bincount(classes[classes >= 0]), is_crowded, where)
        if len(names) > _USUAL_MOST_NUMBERS:
            notes.append(f"the {len(names)} numbers in {cells.name!r} are classes, in no order")
    if is_crowded or len(names) > MOST_CLASSES:
        raise RogeoError(
            f"{where} has {len(names):,} different values in {len(cells):,} rows, too many for "
            f"classes (at most {MOST_CLASSES}); choose another column"
        )
    notes += [f"the labels {listing(map(repr, forms), 5)} are one class" for forms in groups.merged]
    if (unlabelled := cells.rows[classes < 0]).size:
        notes.append(
            f"dropped {counted(len(unlabelled), 'row')} with no label: {listing(unlabelled, 5)}"
        )
    return Labels([groups.names[position] for position in order], is_text), classes


def _refuse_continuous(names: list[str], sizes: np.ndarray, is_crowded: bool, where: str) -> None:
    has_fractions = any(mark in word_key(name) for name in names for mark in ".,")
    if has_fractions:
        is_continuous = len(names) > 10
    else:  # a quantity such as an age thins out to single rows, as classes do not
        is_continuous = len(names) > _USUAL_MOST_NUMBERS and sizes.min() == 1
    if is_crowded or is_continuous or len(names) > MOST_CLASSES:
        override = ", name it in --categorical" if len(names) <= MOST_CLASSES else ""
        raise RogeoError(
            f"{where} is continuous, with {len(names):,} different numbers; choose a column of "
            f"classes{override}, or cut this one into classes"
        )
