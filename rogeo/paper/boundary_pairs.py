"""Step 2: find the characteristic boundary points (CBPs).

A CBP is the midpoint of a positive and a negative row whose ball, with the two rows as its
diameter, holds no other row. Such rows are Gabriel neighbours, and here a boundary pair. The paper
calls their number CN. `tie_rules.blocks` is the test, and `search` finds all pairs that pass it.
"""

import numpy as np
from numpy.typing import ArrayLike

from rogeo.paper.estimator.validation import checked_arrays
from rogeo.paper.search.listing import list_pairs


def boundary_pairs(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """List every characteristic boundary point, as the pair of rows that it lies between.

    Row k blocks the pair (i, j) when ``(xk - xi) . (xk - xj) < -1e-9 |xi - xj|^2``, in float64. The
    tolerance is our choice: a row on the sphere does not block.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Finite numbers, taken as given.
    y : array-like of shape (n_rows,)
        The labels, of two or more classes.

    Returns
    -------
    ndarray of shape (n_pairs, 2)
        Sorted row indices. The row with the greater (positive) label comes first.

    References
    ----------
    Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.
    doi:10.1016/j.neucom.2012.03.005

    Examples
    --------
    >>> import rogeo
    >>> rogeo.boundary_pairs([[0.0], [1.0], [2.0]], ["no", "yes", "yes"])  # row 1 blocks (2, 0)
    array([[1, 0]])
    >>> data = rogeo.load_dataset("bas")
    >>> len(rogeo.boundary_pairs(data.X, data.y))  # as the paper states
    2887
    """
    return list_pairs(*checked_arrays(X, y))
