"""What a model keeps of its training columns, to compare new rows with."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from rogeo.models.shapley import evenly_spaced
from rogeo.tables.schema import InputColumn, Kind, without_words, word_codes
from rogeo.trained.drift.units import log_sums

_N_QUANTILES = 256
_FALSE_ALARMS, _CHECKS_PER_COLUMN = 0.05, 4
STORED_ARRAYS = ("gaps", "novel", "logs", "extremes", "design_effects")


class Basis(Enum):
    """The rows that a profile describes. A fit's own profile has them all."""

    ALL_ROWS, QUANTILES, NAMED_ROWS = range(3)


def quantiles_of(values: np.ndarray) -> np.ndarray:
    """Evenly spaced quantiles of each column, gaps included. No row of the table is kept whole."""
    ranks = evenly_spaced(min(len(values), _N_QUANTILES), len(values))
    return np.column_stack([np.sort(column)[ranks] for column in values.T])


def category_counts(column: InputColumn, values: np.ndarray) -> np.ndarray:
    """The number of values that are in no category, and then the number in each category.

    The categories of a column of numbers are the words among them, and its gaps are not counted.
    """
    codes = values if column.kind == Kind.CATEGORY else word_codes(values[~np.isnan(values)])
    return np.bincount(codes.astype(int) + 1, minlength=len(column.categories) + 1)


@dataclass(frozen=True)
class Profile:
    """Each array's last axis is the columns."""

    n_rows: int
    quantiles: np.ndarray
    gaps: np.ndarray  # This is the share of the rows that are gaps.
    novel: np.ndarray  # the share of new rows that should have an unseen category
    logs: np.ndarray  # `log_sums` gives these.
    extremes: np.ndarray  # the least and the greatest number
    design_effects: np.ndarray  # how many grouped rows say as much as one independent row
    basis: Basis = Basis.ALL_ROWS
    counts: list[np.ndarray] | None = None  # each column's `category_counts`, if they are known

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        columns: Sequence[InputColumn],
        groups: np.ndarray | None = None,
        basis: Basis = Basis.ALL_ROWS,
    ) -> "Profile":
        gaps, novel = np.zeros(len(columns)), np.zeros(len(columns))
        for index, column in enumerate(columns):
            gaps[index] = column.is_gap(values[:, index]).mean()
            if column.kind == Kind.CATEGORY:
                novel[index] = _novel_share(values[:, index].astype(int), groups)
        # This is done in blocks, as a large table has no room for more copies of itself.
        blocks = np.array_split(values, 1 + values.size // 2**20)
        blocks = [without_words(block) for block in blocks if len(block)]
        lows, highs = ([own.reduce(block) for block in blocks] for own in (np.fmin, np.fmax))
        extremes = np.nan_to_num([np.fmin.reduce(lows), np.fmax.reduce(highs)])
        effects = np.ones(len(columns))
        if groups is not None:
            effects = np.array([_column_design_effect(column, groups) for column in values.T])
        logs = np.sum(list(map(log_sums, blocks)), axis=0)
        counts = list(map(category_counts, columns, values.T)) if basis == Basis.ALL_ROWS else None
        return cls(
            n_rows=len(values),
            quantiles=quantiles_of(values),
            gaps=gaps,
            novel=novel,
            logs=logs,
            extremes=extremes,
            design_effects=effects,
            basis=basis,
            counts=counts,
        )

    def needed_evidence(self, n_comparisons: int = 1) -> float:
        """The log likelihood ratio that a check must reach, by Bonferroni's rule.

        Chance passes a ratio x with a probability of less than about exp(-x).
        """
        return float(np.log(len(self.gaps) * _CHECKS_PER_COLUMN * n_comparisons / _FALSE_ALARMS))


def _novel_share(codes: np.ndarray, groups: np.ndarray | None) -> float:
    """Good and Turing's estimate: the rows of a category that no other row, or group, has."""
    owners = np.arange(len(codes)) if groups is None else groups
    one_owner = np.zeros(codes.max() + 2, int)
    one_owner[codes] = owners
    is_shared = np.bincount(codes + 1, owners != one_owner[codes]) > 0
    return float(np.mean((codes < 0) | ~is_shared[codes + 1]))


def _column_design_effect(column: np.ndarray, groups: np.ndarray) -> float:
    """By how much the groups raise the variance of the mean rank, or of the share of gaps."""
    ranks = np.sort(column).searchsorted(column)
    return max(design_effect(ranks, groups), design_effect(np.isnan(column), groups))


def design_effect(values: np.ndarray, groups: np.ndarray | None) -> float:
    """By how much the groups raise the variance of the values' mean. It is at least 1."""
    if groups is None:
        return 1.0
    spread = values - values.mean()
    return float(max(1, np.square(np.bincount(groups, spread)).sum() / (spread @ spread or 1)))
