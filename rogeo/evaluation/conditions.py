"""A study's conditions: fewer training rows, or wrong training labels. Test rows are untouched."""

from itertools import product

import numpy as np

from rogeo.evaluation.splits import subsample

Condition = dict[str, float]  # A condition has one value for each kind in use.

NAMES = ("train_size", "label_noise")
_NO_CHANGE = {"train_size": 1, "label_noise": 0}


def combinations(values: dict[str, list[float]]) -> list[Condition]:
    """Every combination of the conditions' values. With no conditions there is one, empty."""
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def effective(condition: Condition) -> Condition:
    """The condition without its values that change nothing, such as a noise of 0."""
    return {name: value for name, value in condition.items() if value != _NO_CHANGE[name]}


def training_rows(
    condition: Condition, rows: np.ndarray, classes: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Apply a condition, and return the rows to train on and their classes.

    One seed gives nested draws: a smaller sample lies within a larger, and so do the wrong labels
    of less noise. A curve therefore moves with its condition and not with luck.
    """
    rng = np.random.default_rng(seed)
    n_classes = classes.max() + 1
    turns = rng.permutation(len(rows))
    wrong = (classes[rows] + rng.integers(1, n_classes, len(rows))) % n_classes
    size = condition.get("train_size", 1)
    kept = subsample(classes[rows], round(size if size > 1 else size * len(rows)), rng)
    y = classes[rows[kept]]
    changed = np.argsort(turns[kept])[: round(condition.get("label_noise", 0) * len(kept))]
    y[changed] = wrong[kept][changed]
    return rows[kept], y
