"""Class rates by category, for a column with too many categories to give each a feature.

A training row gets the rates of the other folds' rows, so that its own label does not leak into its
features. The folds keep groups and copies together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rogeo.rows.copies import find_copies
from rogeo.runtime.limits import require_memory
from rogeo.tables.encoding import MOST_CATEGORIES, commonest
from rogeo.tables.schema import Kind

_FOLDS = 10
# The classes' overall shares count for one of these numbers of rows.
_PRIOR_ROWS = 3.0 ** np.arange(6)
_LEAST_EVIDENCE = 3  # The rates must beat those shares by this many standard errors.


@dataclass(frozen=True)
class Rates:
    """For some columns, features in [0, 1]: the rate of each class, and the category's size."""

    # Each column's table has the shape (features, categories + 1), with unseen categories last.
    tables: dict[int, np.ndarray] = field(default_factory=dict)
    cross_fitted: np.ndarray | None = None  # (training rows, all the tables' features)


def learn_rates(
    values: np.ndarray,
    kinds: Sequence[Kind],
    classes: np.ndarray,
    groups: np.ndarray | None,
    weights: np.ndarray | None,
) -> Rates:
    """The rates of each column whose rarer categories are shown to say something of the class."""
    categorical = (source for source, kind in enumerate(kinds) if kind == Kind.CATEGORY)
    sources = [source for source in categorical if values[:, source].max() >= MOST_CATEGORIES]
    if not sources:
        return Rates()
    classes = np.unique(classes, return_inverse=True)[1]
    job = f"the class rates of {len(values):,} rows"
    require_memory(
        8 * len(values) * (classes.max() + 2) * (len(sources) + 6), job, "use fewer rows"
    )
    weights = np.ones(len(values)) if weights is None else weights / weights.mean()
    copies = find_copies(values, classes) if groups is None else None
    if copies:
        groups = copies.sets
        weights = weights / copies.sizes
    units = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % _FOLDS
    found = {}
    for source in sources:
        rates = _rates_of(values[:, source].astype(int), classes, weights, folds, units)
        if rates:
            found[source] = rates
    if not found:
        return Rates()
    tables, own_rows = zip(*found.values(), strict=True)
    return Rates(dict(zip(found, tables, strict=True)), np.hstack(own_rows))


def _rates_of(
    codes: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    units: np.ndarray,
) -> tuple[np.ndarray, np.ndarray] | None:
    """One column's table and cross-fitted features, or None if they would only add noise."""
    n_codes, n_classes = codes.max() + 2, classes.max() + 1
    shares = np.bincount(classes, weights) / weights.sum()

    def counts_in(rows: np.ndarray | slice) -> np.ndarray:
        cells = codes[rows] * n_classes + classes[rows]
        return np.bincount(cells, weights[rows], n_codes * n_classes).reshape(n_codes, -1)

    counts = counts_in(slice(None))
    others = np.empty((len(codes), n_classes))
    for fold in range(_FOLDS):
        others[folds == fold] = counts_in(folds != fold)[codes[folds == fold]]

    def gains(prior_rows: float) -> np.ndarray:
        """Each row's log likelihood under the other folds' rates, less that under the shares."""
        own = others[np.arange(len(codes)), classes] / np.maximum(shares[classes], 1e-300)
        return weights * np.log((own + prior_rows) / (others.sum(axis=1) + prior_rows))

    prior_rows = max(_PRIOR_ROWS, key=lambda rows: gains(rows).sum())
    is_rare = ~np.isin(codes, commonest(codes))
    by_unit = np.bincount(units, gains(prior_rows) * is_rare)
    if by_unit.sum() <= _LEAST_EVIDENCE * np.linalg.norm(by_unit):
        return None

    def features(counted: np.ndarray, growth: float) -> np.ndarray:
        sizes = counted.sum(axis=1, keepdims=True)
        rates = (counted + prior_rows * shares) / (sizes + prior_rows)
        return np.hstack([rates[:, int(n_classes == 2) :], np.log1p(growth * sizes)])

    table = features(counts, 1)
    own = features(others, _FOLDS / (_FOLDS - 1))
    low, span = own.min(axis=0), np.ptp(own, axis=0)
    table, own = (
        np.clip((part - low) / np.where(span > 0, span, 1), 0, 1) for part in (table, own)
    )
    return table.T, own
