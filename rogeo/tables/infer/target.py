"""Read a training table's target column as classes."""

from contextlib import suppress

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.tables.cells import TEXT, Cells
from rogeo.tables.labels import MOST_CLASSES, Labels
from rogeo.tables.parsing.categories import Grouping
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.parsing.words import word_key

# With more values than this, whole numbers are more often a quantity than classes.
_USUAL_MOST_NUMBERS = 30


def read_labels(
    cells: Cells, grouping: Grouping, is_vouched_for: bool, notes: list[str]
) -> tuple[Labels, np.ndarray]:
    """Return the labels, and each row's class or -1 if it has none.

    ``is_vouched_for`` says that the user or the format declared the target categorical, so that
    numbers in it are not refused as continuous.
    """
    groups = grouping.group(cells, notes)
    order = [position for position, name in enumerate(groups.names) if name]
    names = [groups.names[position] for position in order]
    is_text = grouping.is_typed and all(part.type == TEXT for part in cells.parts)
    are_numbers = all(map(is_number, names))
    if are_numbers:
        with suppress(ValueError):  # Numbers with thousands separators stay in the order of text.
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
    unlabelled = cells.rows[classes < 0]
    if unlabelled.size:
        notes.append(
            f"dropped {counted(len(unlabelled), 'row')} with no label: {listing(unlabelled, 5)}"
        )
    return Labels([groups.names[position] for position in order], is_text), classes


def _refuse_continuous(names: list[str], sizes: np.ndarray, is_crowded: bool, where: str) -> None:
    has_fractions = any(mark in word_key(name) for name in names for mark in ".,")
    if has_fractions:
        is_continuous = len(names) > 10
    else:  # A quantity such as an age thins out to single rows, as classes do not.
        is_continuous = len(names) > _USUAL_MOST_NUMBERS and sizes.min() == 1
    if is_crowded or is_continuous or len(names) > MOST_CLASSES:
        override = ", name it in --categorical" if len(names) <= MOST_CLASSES else ""
        raise RogeoError(
            f"{where} is continuous, with {len(names):,} different numbers; choose a column of "
            f"classes{override}, or cut this one into classes"
        )
