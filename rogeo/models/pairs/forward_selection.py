"""Forward selection: pick each node to most lower ``|A w - targets|^2 + ridge |w|^2``.

With the chosen nodes projected out, a candidate that has the correlation c with the targets and the
squared norm d lowers it by ``|c|^2 / d``. A pick updates every c and d by one column of the Gram
matrix's Cholesky factor, so that matrix is never formed.
"""

import numpy as np

from rogeo.engine.node_outputs import Signs
from rogeo.runtime.limits import require_memory
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread


def select_forward(
    candidates: Signs, targets: np.ndarray, n_nodes: int, ridge: float, fit_intercept: bool
) -> np.ndarray:
    """The positions of the ``n_nodes`` picked candidates, in the order that they were picked."""
    require_memory(8 * n_nodes * candidates.n_nodes, f"picking {n_nodes:,} nodes", "ask for fewer")
    by_node = candidates.transposed()
    n_rows = candidates.n_rows
    factor = np.zeros((1 + n_nodes, candidates.n_nodes))
    chosen = np.empty(n_nodes, dtype=np.int64)
    with one_thread(), progress("Picking nodes", n_nodes) as show:
        if fit_intercept:  # The intercept is the first pick, and has no penalty.
            factor[0] = candidates.transposed_times(np.ones((n_rows, 1)))[:, 0] / np.sqrt(n_rows)
            targets = targets - targets.mean(axis=0)
        correlations = candidates.transposed_times(targets).T.copy()
        norms = by_node.squared_norms() + ridge - factor[0] ** 2
        for done in range(n_nodes):
            gains = np.square(correlations).sum(axis=0) / np.maximum(norms, ridge)
            gains[chosen[:done]] = -1
            # The gains are compared in float32, so that rounding cannot decide between two equal
            # nodes.
            chosen[done] = pick = gains.astype(np.float32).argmax()
            earlier = factor[: done + 1]
            length = np.sqrt(norms[pick])
            factor[done + 1] = column = (
                by_node.products_with(pick) - earlier[:, pick] @ earlier
            ) / length
            correlations -= np.outer(correlations[:, pick] / length, column)
            norms -= column**2
            show(done + 1)
    return chosen
