"""The one splitter. Every outer and inner split comes from here, so that no group can leak."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold

from rogeo.errors import RogeoError
from rogeo.tables.structure import Protocol, Structure


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    test: np.ndarray
    repeat: int = 0
    fold: int = 0


def most_folds(classes: np.ndarray, structure: Structure) -> int:
    """The most folds that the rows can fill."""
    if structure.order is not None:
        return len(np.unique(structure.order[~np.isnan(structure.order)])) - 1
    if structure.groups is not None:
        return min(len(np.unique(structure.groups)), int(np.bincount(classes).max()))
    return int(np.unique(classes, return_counts=True)[1].min())


def split(
    classes: np.ndarray, structure: Structure, n_folds: int, repeats: int, seed: int | None
) -> list[Split]:
    """Split the rows by their protocol. Ordered folds and a fixed split ignore ``repeats``."""
    if structure.is_test is not None:
        return [Split(np.flatnonzero(~structure.is_test), np.flatnonzero(structure.is_test))]
    if structure.order is not None:
        return list(_ordered(structure.order, structure.groups, n_folds))
    # It warns of a small class, which our callers handle.
    with warnings.catch_warnings(action="ignore"):
        if structure.groups is not None:
            return list(_grouped(classes, structure.groups, n_folds, repeats, seed))
        folds = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=repeats, random_state=seed)
        drawn = enumerate(folds.split(classes, classes))
        return [Split(train, test, *divmod(number, n_folds)) for number, (train, test) in drawn]


def inner_splits(classes: np.ndarray, structure: Structure, seed: int) -> list[Split]:
    """Up to three splits of training rows, each with two classes to learn. There may be none."""
    most = most_folds(classes, structure)
    if structure.protocol == Protocol.STRATIFIED:  # A class of one row need not stop the others.
        most = min(max(2, most), int(np.bincount(classes).max()))
    if most < (1 if structure.order is not None else 2):
        return []
    found = split(classes, structure, min(3, most), 1, seed)
    return [s for s in found if len(s.test) and len(np.unique(classes[s.train])) > 1]


def require_tests(splits: list[Split], name: str) -> None:
    if not all(len(s.test) for s in splits):
        raise RogeoError(
            f"{name}: a later period has no group that is new, so nothing is left to test; use "
            "only one of group and order, or fewer folds"
        )


def subsample(classes: np.ndarray, n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """The positions of a stratified sample with every class. A smaller one lies within a larger."""
    turn = np.empty(len(classes))
    for code in np.unique(classes):
        own = np.flatnonzero(classes == code)
        turn[own] = rng.permutation(len(own)) / len(own)
    return np.sort(np.argsort(turn, kind="stable")[: max(n_rows, len(np.unique(classes)))])


def _grouped(
    classes: np.ndarray, groups: np.ndarray, n_folds: int, repeats: int, seed: int | None
) -> Iterator[Split]:
    rng, seen = np.random.default_rng(seed), set[frozenset[bytes]]()
    for _ in range(repeats):
        # The groups are renumbered here, as before version 1.8 the splitter's own shuffle upsets
        # its balance.
        renumbered = rng.permutation(groups.max() + 1)[groups]
        folds = list(StratifiedGroupKFold(n_folds).split(classes, classes, renumbered))
        partition = frozenset(test.tobytes() for _, test in folds)
        # A few groups may give the same folds again, which would add no evidence.
        if partition not in seen:
            for fold, (train, test) in enumerate(folds):
                yield Split(train, test, len(seen), fold)
            seen.add(partition)


def _ordered(order: np.ndarray, groups: np.ndarray | None, n_folds: int) -> Iterator[Split]:
    """Cut the rows into periods. Each fold tests one, and trains on all before it."""
    is_dated = ~np.isnan(order)
    _, moments, sizes = np.unique(order[is_dated], return_inverse=True, return_counts=True)
    n_before = np.cumsum(sizes) - sizes
    starts = [0]
    for n_periods_left in range(n_folds, 0, -1):
        done = n_before[starts[-1]]
        nearest = np.abs(n_before - (done + (len(moments) - done) / (n_periods_left + 1))).argmin()
        starts.append(int(np.clip(nearest, starts[-1] + 1, len(sizes) - n_periods_left)))
    periods = np.zeros(len(order), int)  # Undated rows join the first, which is never tested.
    periods[is_dated] = np.searchsorted(starts, moments, side="right") - 1
    for fold in range(n_folds):
        train = np.flatnonzero(periods <= fold)
        test = np.flatnonzero(periods == fold + 1)
        if groups is not None:
            test = test[~np.isin(groups[test], groups[train])]
        yield Split(train, test, 0, fold)
