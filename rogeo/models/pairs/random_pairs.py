"""Draw opposite-class pairs uniformly, ignoring the Gabriel rule."""

import numpy as np

from rogeo.paper.nodes import usable_nodes


def sample_opposite_pairs(
    X: np.ndarray, classes: np.ndarray, n_pairs: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw distinct opposite-class pairs of different rows, whether or not a row blocks them."""
    sizes = np.bincount(classes)
    starts = np.cumsum(sizes) - sizes
    by_class = np.argsort(classes, kind="stable")
    ends = np.cumsum(sizes * starts)
    n_drawn = n_pairs
    while True:
        numbers = rng.choice(ends[-1], min(n_drawn, ends[-1]), replace=False)
        greater = np.searchsorted(ends, numbers, side="right")
        first, second = np.divmod(numbers - ends[greater - 1], starts[greater])
        pairs = usable_nodes(X, by_class[np.column_stack([starts[greater] + first, second])])
        if len(pairs) >= n_pairs or n_drawn >= ends[-1]:
            return pairs[:n_pairs]
        n_drawn *= 2
