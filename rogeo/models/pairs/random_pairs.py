"""Draw opposite-class pairs uniformly, ignoring the Gabriel rule."""

import numpy as np

from rogeo.engine.nodes import usable_nodes
from rogeo.runtime.limits import require_memory

_BYTES_PER_DRAWN = 96


def sample_opposite_pairs(
    X: np.ndarray, classes: np.ndarray, n_pairs: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw distinct opposite-class pairs of different rows, whether or not a row blocks them."""
    sizes = np.bincount(classes)
    starts = np.cumsum(sizes) - sizes
    by_class = np.argsort(classes, kind="stable")
    ends = np.cumsum(sizes * starts)
    n_drawn = n_pairs
    n_candidates = int(ends[-1])
    while True:
        n_drawn = min(n_drawn, n_candidates)
        # For more than a fiftieth of the candidates, NumPy shuffles a list of them all.
        n_listed = n_candidates if n_drawn > n_candidates // 50 else 0
        job = f"a sample of {n_drawn:,} opposite-class pairs"
        require_memory(_BYTES_PER_DRAWN * n_drawn + 8 * n_listed, job, "ask for fewer")
        numbers = rng.choice(n_candidates, n_drawn, replace=False)
        greater = np.searchsorted(ends, numbers, side="right")
        first, second = np.divmod(numbers - ends[greater - 1], starts[greater])
        pairs = usable_nodes(X, by_class[np.column_stack([starts[greater] + first, second])])
        if len(pairs) >= n_pairs or n_drawn == n_candidates:
            return pairs[:n_pairs]
        n_drawn *= 2
