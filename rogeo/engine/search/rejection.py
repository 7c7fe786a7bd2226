"""Rejection sampling: draw opposite-class pairs at random, and keep those that no row blocks."""

import numpy as np

from rogeo.engine.kernels import draws as kernels
from rogeo.engine.nodes import squared_lengths
from rogeo.runtime.threads import spans, threaded_map

_LARGEST_BATCH = 2**21
_FIRST_ROWS = 24
_WORK_PER_JOB = 2**27  # Work is counted in values read, and a pair that passes reads every row.


def count_opposite_pairs(classes: np.ndarray) -> int:
    sizes = np.bincount(classes)
    return (len(classes) ** 2 - int(sizes @ sizes)) // 2


def unblocked(X: np.ndarray, columns: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The positions of the pairs that no row blocks. Rows are tested in tiles of growing size."""
    n, d = X.shape
    widest = max(64, min(512, 3072 // d))  # A tile should stay in the first-level cache.
    sizes = np.full(4 + n // widest, widest)
    sizes[:3] = np.minimum([_FIRST_ROWS, 2 * _FIRST_ROWS, 6 * _FIRST_ROWS], widest)
    edges = np.minimum(np.cumsum(sizes), n)
    lengths, live = np.empty(len(pairs)), np.empty(len(pairs), dtype=np.int64)
    live = live[: kernels.survive_first_rows(X, edges[0], pairs, lengths, live)]
    room = np.empty(d), np.empty(widest)
    live = live[: kernels.survive_tiles((X, columns), edges, pairs, lengths, live, room)]
    passed = lengths == 0
    passed[live] = True
    return np.flatnonzero(passed)


class PairDrawer:
    """Independent, uniform draws of boundary pairs, with replacement."""

    def __init__(self, X: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> None:
        self._rng = rng
        # The rows are shuffled, so that the first are a fair set of witnesses however the data are
        # sorted.
        self._order = rng.permutation(len(X))
        self._X = X[self._order]
        self._columns = np.ascontiguousarray(self._X.T)
        self._by_class = np.argsort(classes[self._order], kind="stable")
        self._sizes = np.bincount(classes)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.n_drawn = 0
        self.n_passed = 0
        # This counts the pairs that passed after meeting every row, which identical rows need not
        # do.
        self._n_scanned = 0

    def draw(self, wanted: int) -> np.ndarray:
        """Test a batch of candidates that should hold about ``wanted`` boundary pairs."""
        rate = (self.n_passed + 1) / (self.n_drawn + 1)
        # Growing gradually keeps one unlucky estimate of the rate from costing much.
        size = int(min(1.1 * wanted / rate + 16, 8 * self.n_drawn + 256, _LARGEST_BATCH))
        candidates = self._candidates(size)
        work_per_draw = self._X.size * (self._n_scanned + 1) / (self.n_drawn + 1)
        per_job = int(min(2**17, max(16, _WORK_PER_JOB / work_per_draw)))

        def test(part: slice) -> np.ndarray:
            return part.start + unblocked(self._X, self._columns, candidates[part])

        passed = np.concatenate(list(threaded_map(test, spans(size, per_job))))
        self.n_drawn += size
        self.n_passed += len(passed)
        self._n_scanned += int(np.count_nonzero(squared_lengths(self._X, candidates[passed])))
        return self._order[candidates[self._rng.permutation(passed)]]

    def _candidates(self, size: int) -> np.ndarray:
        # Class c meets the rows of all lower classes, which are the first `starts[c]` by class.
        shares = self._sizes * self._starts
        counts = self._rng.multinomial(size, shares / shares.sum())
        candidates = np.empty((size, 2), dtype=np.int64)
        parts = np.split(candidates, np.cumsum(counts)[:-1])
        for part, start, n_rows in zip(parts, self._starts, self._sizes, strict=True):
            if len(part):
                part[:, 0] = self._by_class[self._rng.integers(start, start + n_rows, len(part))]
                part[:, 1] = self._by_class[self._rng.integers(0, start, len(part))]
        return candidates


def estimate_pair_count(X: np.ndarray, classes: np.ndarray) -> float:
    """Estimate the number of boundary pairs: to about 15%, or roughly if they are very rare."""
    drawer = PairDrawer(X, classes, np.random.default_rng(0))
    n_candidates = count_opposite_pairs(classes)
    while drawer.n_passed < 50 and drawer.n_drawn < min(n_candidates, 2 * _LARGEST_BATCH):
        drawer.draw(50 - drawer.n_passed)
    return n_candidates * drawer.n_passed / drawer.n_drawn
