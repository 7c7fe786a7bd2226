"""The ensemble's fit: learn the similarity, choose the ends, fit their weights and pair them."""

import numpy as np
from scipy.special import softmax

from rogeo.engine.nodes import Nodes, sort_order
from rogeo.errors import RogeoError
from rogeo.models.ensemble.groups import DesignEffect, Precision
from rogeo.models.ensemble.learning.adam import learn_kernel
from rogeo.models.ensemble.rows import WeightedRows
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.settings import LEAST_CHANCE, PILOT_ROWS, SCORED_ROWS, Settings
from rogeo.models.ensemble.warped_kernel import WarpedKernel
from rogeo.models.ensemble.weights import Basis, fit_weights, n_scored, squared_fit
from rogeo.runtime.limits import require_memory
from rogeo.runtime.threads import one_thread, spans

_ROWS_PER_BLOCK = 4096


def fit_ensemble(
    X: np.ndarray,
    everything: WeightedRows,
    max_nodes: int,
    settings: Settings,
    rng: np.random.Generator,
) -> KernelScorer:
    """Fit to ``everything``, which is some or all of the rows of X."""
    if everything.groups is not None:
        effect = DesignEffect.of(everything.groups, everything.classes)
        if effect.least > 1:
            settings = settings.for_groups(len(everything), effect.likely)
    settings = settings.for_size(everything.weights.sum())
    rows = everything.sample(settings.working_rows, rng)
    _require_memory(rows, min(max_nodes + 1, len(rows)))
    extremes = np.array([everything.X.min(axis=0), everything.X.max(axis=0)])
    with one_thread():  # Rounding that varied with the threads would change the nodes.
        learnt = learn_kernel(rows, extremes, settings, rng)
        kernel, ridge, candidates = learnt.kernel, learnt.ridge, rows
        if settings.boundary_ends and len(rows) > max_nodes + 1:
            candidates = _by_doubt(rows, kernel, ridge, rng)
    ends = _distinct(candidates, max_nodes + 1)

    basis = Basis(kernel, ends.X)
    rows, everything = _in_whole_groups(rows, everything, rng)
    logits = fit_weights(
        basis, rows, everything, settings, ridge=ridge, variance_ratio=learnt.variance_ratio
    )
    weights = _as_scores(logits)
    prior_scores = _as_scores(np.log(rows.prior))
    pairs, node_weights = _as_nodes(basis, ends, weights[1:])
    network = Nodes.of(X, pairs), node_weights, weights[0] + prior_scores, float(np.sqrt(ridge))
    return KernelScorer(*network, kernel)


def _as_scores(logits: np.ndarray) -> np.ndarray:
    """Logits that sum to zero along the last axis or, for two classes, the log-odds."""
    return np.diff(logits) if logits.shape[-1] == 2 else logits - logits.mean(-1, keepdims=True)


def _in_whole_groups(
    rows: WeightedRows, everything: WeightedRows, rng: np.random.Generator
) -> tuple[WeightedRows, WeightedRows]:
    """Put each group's working rows together, so that the leading groups can be left out whole.

    Any other rows of those groups then play no part in the fit.
    """
    if rows.groups is None or everything.groups is None:
        return rows, everything
    rows = rows[np.argsort(rng.permutation(rows.groups.max() + 1)[rows.groups], kind="stable")]
    is_scored = np.isin(everything.groups, np.asarray(rows.groups)[: n_scored(rows)])
    is_kept = ~is_scored | np.isin(everything.index, rows.index)
    return rows, everything if is_kept.all() else everything[is_kept]


def _require_memory(rows: WeightedRows, n_ends: int) -> None:
    n_rows, n_features = rows.X.shape
    scoring = 2 * min(n_rows, SCORED_ROWS) + (0 if rows.groups is None else 3 * n_rows)
    solving = n_ends * (n_rows + scoring + 6 * n_ends)
    warping = n_features * (4 * n_rows + 15 * n_ends + 600)
    job = f"a fit with {n_ends - 1:,} nodes and {n_features:,} features"
    require_memory(8 * (solving + warping), job, "lower max_nodes")


def _by_doubt(
    rows: WeightedRows, kernel: WarpedKernel, ridge: float, rng: np.random.Generator
) -> WeightedRows:
    """Shuffle the rows so that those near a pilot model's boundary tend to come first.

    It does not favour the rows that the pilot gets wrong: choosing by the labels would spoil the
    leave-one-out scores.
    """
    pilot = rows.sample(PILOT_ROWS, rng)
    basis = Basis(kernel, pilot.X)
    design = basis.design(pilot.X)
    precision = Precision(pilot.weights, pilot.groups)
    factor = basis.factor(design, precision, ridge)
    weights = squared_fit(design, factor, pilot, precision)[0].weights
    blocks = (basis.design(rows.X[part]) @ weights for part in spans(len(rows), _ROWS_PER_BLOCK))
    probabilities = softmax(np.concatenate(list(blocks)) + np.log(rows.prior), axis=1)
    doubt = 1 - np.square(probabilities).sum(axis=1) + 1e-12
    chances = doubt / doubt.mean() + LEAST_CHANCE
    return rows[np.argsort(rng.exponential(size=len(rows)) / chances)]


def _distinct(rows: WeightedRows, size: int) -> WeightedRows:
    """The first ``size`` distinct rows, starting with two of different classes."""
    for first in (0, int(np.argmax(rows.classes != rows.classes[0]))):
        is_partner = (rows.classes != rows.classes[first]) & (rows.X[first] != rows.X).any(axis=1)
        if is_partner.any():
            break
    else:
        raise RogeoError("no usable node: nearly all rows are identical")
    found: dict[bytes, int] = {}
    for row in (first, int(is_partner.argmax()), *range(len(rows))):
        if len(found) < size:
            found.setdefault((rows.X[row] + 0.0).tobytes(), row)  # This turns -0.0 into 0.0.
    return rows[np.array(list(found.values()))]


def _as_nodes(
    basis: Basis, ends: WeightedRows, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn the ends' weights into sorted pairs of training rows, and those pairs' weights."""
    tree = spanning_pairs(basis.between_ends, ends.classes)
    weights = pair_weights(tree, np.vstack([-weights.sum(axis=0), weights]))
    is_reversed = ends.classes[tree[:, 0]] < ends.classes[tree[:, 1]]
    tree[is_reversed] = tree[is_reversed, ::-1]
    weights[is_reversed] = -weights[is_reversed]
    pairs = ends.index[tree]
    order = sort_order(pairs)
    return pairs[order], weights[order]


def spanning_pairs(similarities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The maximum spanning tree by Prim's algorithm, as pairs (new row, earlier row) in order.

    Each pair is of opposite classes. The n - 1 differences along a tree of n rows can express every
    weighting of those rows that sums to zero. No other n - 1 pairs of them can express more.
    """
    n = len(classes)
    best, partner = np.full(n, -np.inf), np.zeros(n, dtype=int)
    is_waiting = np.ones(n, dtype=bool)
    pairs = np.empty((n - 1, 2), dtype=int)
    row = 0
    for pair in pairs:
        is_waiting[row] = False
        best[row] = -np.inf
        is_closer = is_waiting & (classes != classes[row]) & (similarities[row] > best)
        best[is_closer] = similarities[row, is_closer]
        partner[is_closer] = row
        row = int(best.argmax())
        pair[:] = row, partner[row]
    return pairs


def pair_weights(pairs: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """Turn weights on rows into weights on the tree's pairs that give the same scores.

    A pair adds its weight to its new row, and takes it from its earlier one.
    """
    carried = row_weights.copy()
    for new, earlier in pairs[::-1]:
        carried[earlier] += carried[new]
    return carried[pairs[:, 0]]
