"""The folds of a model's estimate, which keep groups, periods and copied rows on one side."""

from dataclasses import dataclass

import numpy as np

from rogeo.errors import RogeoError
from rogeo.evaluation.splits import Split, most_folds, require_tests, split
from rogeo.rows.copies import Copies, find_copies
from rogeo.tables.dataset import Dataset
from rogeo.tables.structure import Protocol

_FOLDS = 5
_ENOUGH_TEST_ROWS = 10_000  # More rows would barely narrow the estimate.


@dataclass(frozen=True)
class Fold:
    sides: Split
    is_repeat: np.ndarray  # for each test row, whether it is a copy of a training row
    class_sizes: np.ndarray  # These count the training rows, and copies count once.
    # Every row that is held out has the position of a test row, which copies share.
    held_out: np.ndarray
    stand_ins: np.ndarray


def estimate_folds(data: Dataset, seed: int | None, tests_all: bool) -> tuple[list[Fold], int]:
    """The folds to fit, and the number that the rows were cut into, which may be more."""
    copies = find_copies(data.values, data.classes)
    if copies and data.structure.protocol == Protocol.STRATIFIED:
        splits = _splits_of_copies(data, copies, seed)
    else:
        splits = _splits(data, np.arange(len(data.classes)), seed)
    folds = [fold_of(data, sides, copies) for sides in splits]
    # The user's groups or order leave no new row to test on.
    if all(fold.is_repeat.all() for fold in folds):
        folds = [fold_of(data, sides, None) for sides in splits]
    n_tested = np.cumsum([np.sum(~fold.is_repeat) for fold in folds])
    return folds[: None if tests_all else n_tested.searchsorted(_ENOUGH_TEST_ROWS) + 1], len(folds)


def fold_of(data: Dataset, sides: Split, copies: Copies | None) -> Fold:
    train, held_out = sides.train, sides.test
    is_repeat = np.zeros(len(held_out), bool)
    stand_ins = np.arange(len(held_out))
    if copies:
        train, sides = copies.first_among(train), Split(train, copies.first_among(held_out))
        tested = copies.sets[sides.test]
        is_repeat = np.isin(tested, copies.sets[train])
        by_set = tested.argsort()
        stand_ins = by_set[tested.searchsorted(copies.sets[held_out], sorter=by_set)]
    sizes = np.bincount(data.classes[train], minlength=len(data.labels))
    return Fold(sides, is_repeat, sizes, held_out, stand_ins)


def _splits_of_copies(data: Dataset, copies: Copies, seed: int | None) -> list[Split]:
    """Splits that test both new rows and repeated ones.

    Each fold holds out some sets of copies whole. From some other sets, which it trains on, it
    holds out one spare copy.
    """
    rows = np.arange(len(data.classes))
    firsts = copies.first_among(rows)
    spares = copies.first_among(np.setdiff1d(rows, firsts))
    splits = _splits(data, firsts, seed)
    found = []
    for sides, previous in zip(splits, [splits[-1], *splits], strict=False):
        new, earlier = (copies.sets[firsts[own.test]] for own in (sides, previous))
        is_held_out = np.isin(copies.sets, new)
        is_held_out[spares[np.isin(copies.sets[spares], earlier)]] = True
        found.append(Split(rows[~is_held_out], rows[is_held_out]))
    return found


def _splits(data: Dataset, rows: np.ndarray, seed: int | None) -> list[Split]:
    """Split these rows, by their positions among themselves."""
    classes = data.classes[rows]
    structure = data.structure.within(rows)
    protocol = structure.protocol
    n_folds = most_folds(classes, structure)
    if protocol == Protocol.STRATIFIED and n_folds < 2:
        # A class of one row is missed in the fold that tests it, and need not stop the others.
        sizes = np.bincount(classes)
        if sizes.max() < 2:
            besides = " besides its copies" if len(rows) < len(data.classes) else ""
            raise RogeoError(
                f"each class has one row{besides}, too few to learn and test; add rows"
            )
        n_folds = int(sizes[sizes > 1].min())
    if n_folds < (1 if protocol == Protocol.ORDERED else 2):
        raise RogeoError(
            f"too few rows differ in their {structure.role} to hold any out; choose another column"
        )
    splits = split(classes, structure, min(_FOLDS, n_folds), 1, seed)
    require_tests(splits, "the table")
    # The latest periods come first, as they are the most like what the model will meet.
    return splits[::-1] if protocol == Protocol.ORDERED else splits
