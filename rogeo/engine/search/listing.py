"""List every boundary pair exactly, in memory that grows with the rows and the answer only.

There are two ways, with the same answer. A tree wins where the rows are many and their dimension is
low, and a scan of all opposite pairs elsewhere. A trial of the tree on a few rows decides.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rogeo.engine.kernels.rows import orient
from rogeo.engine.search.distinct import DistinctRows
from rogeo.engine.search.rejection import count_opposite_pairs, estimate_pair_count
from rogeo.engine.search.scan import scan_pairs
from rogeo.engine.search.tree import Forecast, TreeSearch
from rogeo.errors import LimitError
from rogeo.runtime.limits import fits_in_memory, require_memory, work_limit
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread, thread_count

BYTES_PER_PAIR = 48  # This covers the result and the copies that sorting it makes.
USE_ROGE = "use ROGE with a count of nodes or sample_boundary_pairs, which list no pairs"
MOST_TREE_FEATURES = 16
_VISIT_COST = 2  # A visit in the tree takes about as long as a scan takes for this many pairs.
_ROWS_WORTH_THREADS = 900


def _is_tree_worth_trying(n_opposite_pairs: float, n_features: int) -> bool:
    """Whether the tree might beat the scan.

    A row has about ``2 ** n_features`` Gabriel neighbours, and a walk visits some dozens of rows
    for each.
    """
    enough = min(2**19 << min(n_features, 11), work_limit())
    return n_features <= MOST_TREE_FEATURES and n_opposite_pairs > enough


@dataclass(frozen=True)
class Search:
    """A search of some rows for boundary pairs, by the tree or the scan, whichever is cheaper."""

    distinct: DistinctRows
    work: float  # This counts the pairs of a scan, or the rows and boxes that a walk visits.
    tree: tuple[TreeSearch, Forecast] | None = None

    @classmethod
    def of(cls, X: np.ndarray, classes: np.ndarray) -> "Search":
        distinct = DistinctRows.of(X, classes)
        n_opposite = count_opposite_pairs(distinct.classes)
        if _is_tree_worth_trying(n_opposite, X.shape[1]):
            tree, affordable = TreeSearch.of(distinct), min(n_opposite / _VISIT_COST, work_limit())
            if (forecast := tree.forecast(affordable)).visits <= affordable:
                return cls(distinct, forecast.visits, (tree, forecast))
        return cls(distinct, n_opposite)

    @property
    def cost(self) -> float:
        """The search's cost, as the number of pairs that a scan tests in the same time."""
        return self.work * (_VISIT_COST if self.tree else 1)

    def distinct_pairs(self) -> np.ndarray:
        """The boundary pairs among distinct rows, in no set order."""
        if self.work > work_limit():
            raise LimitError(
                f"listing all boundary pairs means testing {self.work:.2g} pairs of rows and the "
                f"limit is {work_limit():.2g}; {USE_ROGE}, or raise ROGEO_MAX_WORK"
            )
        n_threads = thread_count() if len(self.distinct.X) >= _ROWS_WORTH_THREADS else 1
        if self.tree:
            tree, forecast = self.tree
            _require_room(forecast.n_pairs)
            batches = tree.pairs(forecast, n_threads)
        else:
            batches = scan_pairs(self.distinct, n_threads)
        found, n_found = [], 0
        # BLAS gets one thread, as each of ours calls it on its own tiles.
        with one_thread(), progress("Searching for boundary pairs", 1) as show:
            for batch, share_done in batches:
                if len(batch):
                    found.append(batch)
                    _require_room(n_found := n_found + len(batch))
                show(share_done)
        orient(pairs := np.concatenate(found), self.distinct.classes)
        return pairs


def list_pairs(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Every boundary pair, sorted, with shape (n_pairs, 2)."""
    search = Search.of(X, classes)
    if not search.tree and not fits_in_memory(BYTES_PER_PAIR * count_opposite_pairs(classes)):
        _require_room(estimate_pair_count(X, classes))
    pairs = search.distinct_pairs()
    _require_room(total := search.distinct.count_copies(pairs))
    return search.distinct.expand(pairs, total)


def load_search_kernels(n_rows: int, n_features: int) -> None:
    """Compile or load the kernels that listing and sampling may need for data of this shape."""
    _exercise(with_tree=_is_tree_worth_trying(n_rows**2 / 2, n_features))


@cache
def _exercise(with_tree: bool) -> None:
    X, classes = np.random.default_rng(0).random((20, 2)), np.arange(20) % 2
    list_pairs(X, classes)
    estimate_pair_count(X, classes)
    if with_tree:
        TreeSearch.of(DistinctRows.of(X, classes)).forecast(1e6)


def _require_room(n_pairs: float) -> None:
    require_memory(BYTES_PER_PAIR * n_pairs, f"a list of {n_pairs:,.0f} boundary pairs", USE_ROGE)
