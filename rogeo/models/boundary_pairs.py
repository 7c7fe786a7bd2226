"""The public functions that list and sample characteristic boundary points (CBPs)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rogeo.engine.nodes import sort_order
from rogeo.engine.sampling import sample_nodes
from rogeo.engine.search.listing import list_pairs
from rogeo.models.validation import checked_arrays, generator, is_count, require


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


def sample_boundary_pairs(
    X: ArrayLike, y: ArrayLike, n_pairs: int, random_state: Any = None
) -> np.ndarray:
    """Draw distinct nodes uniformly, without listing them all.

    A node is a boundary pair whose two rows differ.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Finite numbers, taken as given.
    y : array-like of shape (n_rows,)
        The labels, of two or more classes.
    n_pairs : int
        How many to draw. If there are fewer nodes, all are returned.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the draw.

    Returns
    -------
    ndarray of shape (n_pairs, 2)
        Sorted row indices, as `boundary_pairs` gives them.

    References
    ----------
    Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.
    doi:10.1016/j.neucom.2012.03.005

    Examples
    --------
    >>> import rogeo
    >>> data = rogeo.load_dataset("bas")
    >>> pairs = rogeo.sample_boundary_pairs(data.X, data.y, 3, random_state=0)
    >>> data.y[pairs].tolist()
    [[1, -1], [1, -1], [1, -1]]
    """
    require(is_count(n_pairs), "n_pairs", n_pairs, "a positive whole number")
    pairs = sample_nodes(*checked_arrays(X, y), int(n_pairs), generator(random_state))
    return pairs[sort_order(pairs)]
