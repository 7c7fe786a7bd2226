"""Tell copied rows from separate observations that happen to be equal.

In a table of a few discrete columns, equal rows are ordinary. They are copies only if they are far
more frequent than the columns' values explain, and agree in their labels as copies do.
"""

from dataclasses import dataclass

import numpy as np

_LEAST_SHARE = 0.02  # Copies in a smaller share of the rows change too little to matter.
_TIMES_CHANCE = 5  # Copies repeat at least this many times as often as chance explains.
# Their labels disagree at most this share as often as those of any two rows.
MOST_DISAGREEMENT = 0.25
_REDRAWN = np.array([1, 0.5, 0.25])  # `_chances` tries redrawing these shares of a row's values.
_ROWS_TO_ASK, _ROWS_TO_COMPARE = 200, 1000


@dataclass(frozen=True)
class Copies:
    sets: np.ndarray  # (n_rows,): equal rows have one code
    disagreement: float  # the chance that a set has several labels

    @property
    def sizes(self) -> np.ndarray:
        """For each row, the size of its set."""
        return np.bincount(self.sets)[self.sets]

    def first_among(self, rows: np.ndarray) -> np.ndarray:
        """Those of the rows that are no copy of an earlier one."""
        return rows[np.sort(np.unique(self.sets[rows], return_index=True)[1])]


def find_copies(values: np.ndarray, classes: np.ndarray) -> Copies | None:
    """The table's copied rows, or None if its equal rows are few or are separate observations."""
    n_rows, least = len(values), max(2, _LEAST_SHARE * len(values))
    if n_rows - len(np.unique(values[:, 0])) < least:
        return None
    rows = np.add(values, 0.0, order="C")  # Adding 0.0 turns -0.0 into 0.0.
    rows[np.isnan(rows)] = np.inf
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()
    _, first, sets, sizes = np.unique(as_bytes, True, True, True)
    if n_rows - len(first) < least:
        return None
    n_repeated = np.sum(sizes > 1)
    n_mixed = len(np.unique(sets[classes != classes[first][sets]]))
    by_chance = 1 - np.square(np.bincount(classes) / n_rows).sum()
    if n_mixed > MOST_DISAGREEMENT * by_chance * n_repeated:
        return None
    rng = np.random.default_rng(0)
    asked = rows[rng.permutation(first)[:_ROWS_TO_ASK]]
    expected = -np.expm1(-n_rows * _chances(asked, rows, rng)).mean()
    if np.mean(sizes > 1) < _TIMES_CHANCE * expected:
        return None
    # One disagreement is added to those seen, so that a repeated row's label is never certain.
    return Copies(sets, float((n_mixed + 1) / (n_repeated + 2)))


def _chances(asked: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The probability that a new observation equals each of the ``asked`` rows.

    An observation is modelled as another row with some of its values redrawn from their columns.
    Redrawing all makes the columns independent, and redrawing fewer allows for their correlations.
    """
    shares = np.empty(asked.shape)
    for own, values, column in zip(shares.T, asked.T, rows.T, strict=True):
        ordered = np.sort(column)
        own[:] = (ordered.searchsorted(values, "right") - ordered.searchsorted(values)) / len(rows)
    others = rows[rng.permutation(len(rows))[:_ROWS_TO_COMPARE]]
    chances = np.empty(len(asked))
    for position, (row, own) in enumerate(zip(asked, shares, strict=True)):
        is_equal = others == row
        if_redrawn = own[:, None] * _REDRAWN
        logs = np.log(if_redrawn).sum(axis=0) + is_equal @ np.log1p((1 - _REDRAWN) / if_redrawn)
        by_others = np.exp(logs[~is_equal.all(axis=1)]).sum(axis=0) / len(others)
        chances[position] = max(by_others.max(), own.prod())
    return chances
