"""Find the shortest pairs. Lengths that differ only by rounding are ties, broken at random."""

import numpy as np

from rogeo.engine.nodes import squared_lengths
from rogeo.engine.search.rejection import count_opposite_pairs
from rogeo.errors import LimitError
from rogeo.runtime.limits import work_limit
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import spans

_DISTANCES_PER_BLOCK = 2**20
_BITS_COMPARED = 32


def shortest_of(
    X: np.ndarray, pairs: np.ndarray, n_pairs: int, rng: np.random.Generator
) -> np.ndarray:
    """The ``n_pairs`` shortest of these pairs, the shortest first."""
    return pairs[
        np.lexsort([rng.random(len(pairs)), _rounded(squared_lengths(X, pairs))])[:n_pairs]
    ]


def shortest_opposite_pairs(
    X: np.ndarray, classes: np.ndarray, n_pairs: int, rng: np.random.Generator
) -> np.ndarray:
    """The shortest opposite-class pairs of different rows, whether or not a row blocks them."""
    from scipy.spatial.distance import cdist  # This is slow to import.

    work = count_opposite_pairs(classes)
    if work > work_limit():
        raise LimitError(
            f"finding the shortest pairs means measuring {work:.2g} pairs of rows and the limit is "
            f"{work_limit():.2g}; use fewer rows, or raise ROGEO_MAX_WORK"
        )
    pairs = np.empty((0, 2), dtype=np.int64)
    lengths = np.empty(0)
    lots = np.empty(0)
    n_measured = 0
    with progress("Measuring pairs", work) as show:
        for greater in range(1, classes.max() + 1):
            rows = np.flatnonzero(classes == greater)
            others = np.flatnonzero(classes < greater)
            other_rows = X[others]
            for part in spans(len(rows), _DISTANCES_PER_BLOCK // len(others)):
                table = cdist(X[rows[part]], other_rows, "sqeuclidean")
                longest = lengths[-1] * (1 + 1e-6) if len(lengths) == n_pairs else np.inf
                first, second = np.nonzero((table > 0) & (table <= longest))
                pairs = np.vstack([pairs, np.column_stack([rows[part][first], others[second]])])
                lengths = np.append(lengths, _rounded(table[first, second]))
                lots = np.append(lots, rng.random(len(first)))
                kept = np.lexsort([lots, lengths])[:n_pairs]
                pairs = pairs[kept]
                lengths = lengths[kept]
                lots = lots[kept]
                n_measured += table.size
                show(n_measured)
    return pairs


def _rounded(lengths: np.ndarray) -> np.ndarray:
    fractions, exponents = np.frexp(lengths)
    return np.ldexp(np.round(np.ldexp(fractions, _BITS_COMPARED)), exponents - _BITS_COMPARED)
