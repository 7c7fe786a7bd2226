"""Draw a uniform random subset of the nodes, without replacement.

The paper lists all boundary points and then draws, as `draw_from` does. `sample_nodes` gives the
same distribution without listing them, which is what lets ROGE fit a million rows.
"""

import numpy as np

from rogeo.engine.nodes import usable_nodes
from rogeo.engine.search.listing import BYTES_PER_PAIR, Search
from rogeo.engine.search.rejection import PairDrawer, count_opposite_pairs, estimate_pair_count
from rogeo.engine.search.scan import scan_order
from rogeo.errors import LimitError
from rogeo.runtime.limits import fits_in_memory, require_memory, work_limit
from rogeo.runtime.progress import progress

_BYTES_PER_DRAWN = 2 * BYTES_PER_PAIR
_DRAW_COST = 8  # A random draw takes about as long as listing takes for this many pairs.
# This many draws take some seconds, beside which trying the tree costs little.
_DRAWS_WORTH_A_TRIAL = 2**27
MOST_ROWS_TO_LIST = 2000  # Our choice: above this many rows, ROGE samples without listing.


def draw_from(nodes: np.ndarray, n_nodes: int, rng: np.random.Generator) -> np.ndarray:
    """The paper's way: draw ``n_nodes`` from the list of all nodes, in random order."""
    return nodes[rng.permutation(len(nodes))[:n_nodes]]


def sample_nodes(
    X: np.ndarray, classes: np.ndarray, n_nodes: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw ``n_nodes`` distinct nodes in random order, or every node if there are fewer.

    It starts with rejection sampling, and changes to an exact search once that promises to cost
    less. The change depends only on how many draws passed, never on which, so it favours no node.
    """
    n_candidates = count_opposite_pairs(classes)
    n_nodes = min(n_nodes, n_candidates)
    if not fits_in_memory(_BYTES_PER_DRAWN * n_nodes):
        expected = min(n_nodes, estimate_pair_count(X, classes))
        require_memory(
            _BYTES_PER_DRAWN * expected, f"a sample of {expected:,.0f} pairs", "ask for fewer"
        )
    affordable = max(min(n_candidates, work_limit()) / _DRAW_COST, 1)
    drawer, search = PairDrawer(X, classes, rng), None
    found = np.empty((0, 2), dtype=np.int64)
    with progress("Sampling boundary pairs", n_nodes) as show:
        while len(found) < n_nodes:
            # The rate is raised by two deviations, so that a slow start does not end a draw that
            # can pay.
            likely = len(found) + 2 * np.sqrt(len(found)) + 3
            needed = drawer.n_drawn * max(1, n_nodes / likely)
            if search is None and needed > _DRAWS_WORTH_A_TRIAL:
                search = Search.of(X, classes)
                affordable = min(affordable, search.cost / _DRAW_COST)
            if needed > affordable:
                break
            passes_per_node = (drawer.n_passed + 1) / (len(found) + 1)
            drawn = drawer.draw(int((n_nodes - len(found)) * passes_per_node))
            found = _first_occurrences(np.concatenate([found, usable_nodes(X, drawn)]))
            show(len(found))
        else:
            return found[:n_nodes]
    return _sample_by_search(search or Search.of(X, classes), n_nodes, rng)


def _first_occurrences(pairs: np.ndarray) -> np.ndarray:
    _, first = np.unique(pairs[:, 0] << 32 | pairs[:, 1], return_index=True)
    return pairs[np.sort(first)]


def _sample_by_search(search: Search, n_nodes: int, rng: np.random.Generator) -> np.ndarray:
    """Draw from a list of the pairs of distinct rows, each weighted by its number of copies."""
    distinct, work = search.distinct, search.work
    if work > work_limit():
        raise LimitError(
            f"boundary pairs are too rare in these {len(distinct.members):,} rows to draw "
            f"{n_nodes:,} within the work limit of {work_limit():.2g} pairs; use fewer rows, or "
            f"raise ROGEO_MAX_WORK to {1.1 * work:.2g}"
        )
    pairs = usable_nodes(distinct.X, search.distinct_pairs())
    # Sorting gives one sample for a seed, however the pairs were found.
    pairs = pairs[scan_order(distinct, pairs)]
    copies = np.diff(distinct.starts)[pairs].prod(axis=1)
    total = int(copies.sum())
    numbers = rng.choice(total, min(n_nodes, total), replace=False)
    ends = np.cumsum(copies)
    which = np.searchsorted(ends, numbers, side="right")
    chosen, within = pairs[which], numbers - (ends - copies)[which]
    offsets = np.divmod(within, np.diff(distinct.starts)[chosen[:, 1]])
    return distinct.members[distinct.starts[chosen] + np.column_stack(offsets)]
