"""Choosers: functions ``(X, classes, n_nodes, rng)`` that return pairs of rows, the best first.

Each named chooser that keeps to the Gabriel rule has a twin that takes any opposite-class pairs.
"""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from rogeo.engine.nodes import usable_nodes
from rogeo.engine.sampling import MOST_ROWS_TO_LIST, draw_from, sample_nodes
from rogeo.engine.search.listing import list_pairs
from rogeo.errors import RogeoError, counted, listing
from rogeo.models.pairs.random_pairs import sample_opposite_pairs
from rogeo.models.pairs.shortest import shortest_of, shortest_opposite_pairs
from rogeo.models.validation import require
from rogeo.runtime.imports import import_named, is_import_path

Chooser = Callable[[np.ndarray, np.ndarray, int, np.random.Generator], np.ndarray]

MOST_AUTO_NODES = 512  # This is the ceiling of n_nodes="auto".


def uniform(
    X: np.ndarray, classes: np.ndarray, n_nodes: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw boundary pairs uniformly. For one seed, these are the very nodes that ROGE draws."""
    if len(X) > MOST_ROWS_TO_LIST:
        return sample_nodes(X, classes, n_nodes, rng)
    return draw_from(usable_nodes(X, list_pairs(X, classes)), n_nodes, rng)


def shortest(
    X: np.ndarray, classes: np.ndarray, n_nodes: int, rng: np.random.Generator
) -> np.ndarray:
    """The shortest boundary pairs."""
    return shortest_of(X, usable_nodes(X, list_pairs(X, classes)), n_nodes, rng)


CHOOSERS: dict[str, Chooser] = {
    "uniform": uniform,
    "random-pairs": sample_opposite_pairs,
    "shortest": shortest,
    "shortest-any": shortest_opposite_pairs,
}
# These also need a teacher, so `rogeo.models.pairs.distillation` has them.
DISTILLED, DISTILLED_ANY = "distilled", "distilled-any"


def is_distilled(choose: Any) -> bool:
    return isinstance(choose, str) and choose in (DISTILLED, DISTILLED_ANY)


def check_chooser(choose: Any, params: Any) -> None:
    require(isinstance(params, Mapping | None), "choose_params", params, "a dict of keywords")
    if params and isinstance(choose, str) and (choose in CHOOSERS or is_distilled(choose)):
        raise RogeoError(f"choose_params is for your own function; {choose!r} takes none")
    if not is_distilled(choose):
        find_chooser(choose, params or {})


def find_chooser(choose: Any, params: Mapping[str, Any]) -> Chooser:
    """The chooser for a name, a function or an import path. A user's answers are checked."""
    if isinstance(choose, str) and choose in CHOOSERS:
        return CHOOSERS[choose]
    function = import_named(choose) if is_import_path(choose) else choose
    if not callable(function) or isinstance(function, type):
        raise RogeoError(
            f"choose must be {listing([*CHOOSERS, DISTILLED, DISTILLED_ANY])}, a function or its "
            f"import path such as mine.chooser, not {choose!r}"
        )
    name = f"the chooser {getattr(function, '__name__', type(function).__name__)}"
    _require_arguments(function, name, params)

    def guarded(
        X: np.ndarray, classes: np.ndarray, n_nodes: int, rng: np.random.Generator
    ) -> np.ndarray:
        # The chooser gets copies, which it may change freely.
        returned = function(X.copy(), classes.copy(), n_nodes, rng, **deepcopy(dict(params)))
        return _as_nodes(_row_indices(returned, name, len(X), n_nodes), name, X, classes)

    return guarded


def _require_arguments(function: Callable[..., Any], name: str, params: Mapping[str, Any]) -> None:
    try:
        inspect.signature(function).bind("X", "classes", "n_nodes", "rng", **params)
    except TypeError as error:
        raise RogeoError(
            f"{name} must take (X, classes, n_nodes, rng) and any choose_params: {error}"
        ) from error
    except ValueError:  # A compiled function may not say what it takes.
        pass


def _row_indices(returned: Any, name: str, n_rows: int, n_nodes: int) -> np.ndarray:
    wanted = f"it must return row indices of shape (at most {n_nodes}, 2)"
    try:
        pairs = np.asarray(returned)
    except ValueError as error:
        raise RogeoError(f"{name} returned rows of unequal length; {wanted}") from error
    if pairs.ndim == 0:
        found = "None" if returned is None else f"a {type(returned).__name__}"
        raise RogeoError(f"{name} returned {found}; {wanted}")
    if not len(pairs):
        raise RogeoError(f"{name} returned no pairs")
    # Two arrays of two rows each would pass as two pairs, and be misread.
    if isinstance(returned, tuple) and len(returned) == 2 and isinstance(returned[0], np.ndarray):
        raise RogeoError(f"{name} returned two arrays; join them with np.column_stack")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise RogeoError(f"{name} returned shape {pairs.shape}; {wanted}")
    if pairs.dtype.kind not in "iu":
        raise RogeoError(f"{name} returned values of type {pairs.dtype}; row indices are integers")
    if len(pairs) > n_nodes:
        raise RogeoError(f"{name} returned {len(pairs):,} pairs, but n_nodes is {n_nodes:,}")
    outside = pairs[(pairs < 0) | (pairs >= n_rows)]
    if len(outside):
        raise RogeoError(
            f"{name} returned the index {outside[0]}, but X has the rows 0 to {n_rows - 1}"
        )
    return pairs.astype(np.int64)


def _as_nodes(pairs: np.ndarray, name: str, X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Drop repeated pairs and pairs of identical rows, and put the greater class's row first."""
    _, first = np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)
    nodes = usable_nodes(X, pairs[np.sort(first)])
    if not len(nodes):
        raise RogeoError(
            f"{name} returned {counted(len(pairs), 'pair')} of identical rows and no other; a "
            "node needs two rows that differ"
        )
    return np.where((classes[nodes[:, 0]] < classes[nodes[:, 1]])[:, None], nodes[:, ::-1], nodes)
