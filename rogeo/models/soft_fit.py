"""How `GeometricEnsembleClassifier` learns its similarity, its nodes and its weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from rogeo.errors import RogeoError
from rogeo.geometry.nodes import Nodes, sort_order
from rogeo.geometry.sampling import sample_nodes
from rogeo.geometry.similarity import Similarity, Space
from rogeo.models.calibration import fit_slope
from rogeo.models.margin import MarginFit, MarginSolver
from rogeo.models.network import class_targets
from rogeo.runtime.limits import require_memory
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import spans

WORKING_ROWS = 20_000  # choose the nodes and lambda; all rows then fit the weights
_PILOT_ROWS, _PILOT_NODES = 1500, 192
_SCORED_ROWS = 3000  # whose leave-one-out loss chooses lambda
_ROWS_PER_BLOCK = 4096


@dataclass(frozen=True)
class Recipe:
    """The design's parts, named so that benchmarks/ablation.py can remove each."""

    # (space, city-block distance, sharpness): the terms that the similarity may mix.
    terms: tuple[tuple[Space, bool, float], ...] = (
        (Space.PLAIN, False, 0.25),
        (Space.RANKED, False, 3.0),
        (Space.RANKED, True, 2.0),
    )
    feature_power: float = 0.25
    share_power: float = 8.0
    hinge: bool = True


@dataclass(frozen=True)
class Rows:
    X: np.ndarray
    classes: np.ndarray
    costs: np.ndarray
    index: np.ndarray  # in the training data

    def sample(self, size: int, rng: np.random.Generator) -> "Rows":
        """About ``size`` rows in random order. A rare class keeps more rows, at lower cost each."""
        sizes = np.bincount(self.classes)
        fair = np.maximum(np.ceil(sizes * size / len(self.X)), size // (4 * len(sizes)))
        kept = np.minimum(sizes, fair).astype(int)
        order = rng.permutation(len(self.X))
        by_class = [order[self.classes[order] == code][:count] for code, count in enumerate(kept)]
        rows = rng.permutation(np.concatenate(by_class))
        costs = self.costs[rows] * (sizes / kept * len(rows) / len(self.X))[self.classes[rows]]
        return Rows(self.X[rows], self.classes[rows], costs, self.index[rows])

    def signs(self) -> np.ndarray:
        """Targets of +1 and -1, with shape (outputs, rows)."""
        return np.sign(class_targets(self.classes)).T


@dataclass(frozen=True)
class SoftModel:
    similarity: Similarity
    nodes: Nodes
    weights: np.ndarray  # (nodes + 1, outputs), the intercept last
    lam: float
    slope: float


def fit_soft(everything: Rows, n_nodes: int, recipe: Recipe, rng: np.random.Generator) -> SoftModel:
    working = everything.sample(WORKING_ROWS, rng)
    pilot = working.sample(_PILOT_ROWS, rng)
    n_pilot_nodes = min(n_nodes, _PILOT_NODES)
    similarity = Similarity.of(working.X)
    if recipe.feature_power:
        similarity = _weigh_features(
            similarity, pilot, _draw(similarity, pilot, n_pilot_nodes, rng), recipe
        )
    similarity = _mix_terms(similarity, pilot, _draw(similarity, pilot, n_pilot_nodes, rng), recipe)

    nodes = _draw(similarity, working, n_nodes, rng)
    n_bytes = 8 * len(nodes) * (len(working.X) + 3 * _ROWS_PER_BLOCK + 8 * len(nodes))
    require_memory(n_bytes, f"a fit with {len(nodes):,} nodes", "lower max_nodes")
    # The terms' heights already hold what the pilot found, so lambda starts near 1.
    fits = _fit_outputs(similarity, nodes, working, recipe, 10 ** np.arange(0.25, -2, -0.25))
    weights = [fit.weights for fit in fits]
    if len(working.X) < len(everything.X):
        weights = list(_refit_on_all(similarity, nodes, everything, fits, recipe))
    left_out = np.column_stack([fit.left_out_scores for fit in fits])
    slope = fit_slope(left_out, working.classes[: len(left_out)], working.costs[: len(left_out)])

    pairs = working.index[nodes.end_rows[nodes.pairs]]
    order = sort_order(pairs)
    ordered = np.column_stack(weights)[np.append(order, len(order))]
    return SoftModel(
        similarity, Nodes.of(everything.X, pairs[order]), ordered, _typical_lam(fits), slope
    )


def _draw(similarity: Similarity, rows: Rows, n_nodes: int, rng: np.random.Generator) -> Nodes:
    pairs = sample_nodes(similarity.place(rows.X)[Space.RANKED], rows.classes, n_nodes, rng)
    if not len(pairs):
        raise RogeoError("no usable node: nearly all rows are identical")
    return Nodes.of(rows.X, pairs)


def _with_ones(similarity: Similarity, nodes: Nodes, X: np.ndarray) -> np.ndarray:
    outputs = np.empty((len(X), len(nodes) + 1))
    outputs[:, -1] = 1
    return similarity.outputs(nodes, X, outputs)


def _penalty(similarity: Similarity, nodes: Nodes) -> np.ndarray:
    """The kernel norm of a score, under which nodes that say the same count once."""
    at_ends = similarity.outputs(nodes, nodes.ends)
    penalty = np.pad(at_ends[nodes.pairs[:, 0]] - at_ends[nodes.pairs[:, 1]], (0, 1))
    diagonal = np.arange(len(nodes))
    penalty[diagonal, diagonal] += (
        1e-7 * penalty.trace() / len(nodes) + 1e-12 * similarity.scales[:, 3].sum()
    )
    return penalty


def _fit_outputs(
    similarity: Similarity, nodes: Nodes, rows: Rows, recipe: Recipe, lams: np.ndarray
) -> list[MarginFit]:
    outputs, penalty = _with_ones(similarity, nodes, rows.X), _penalty(similarity, nodes)
    blocks = [(part, outputs[part]) for part in spans(len(outputs), _ROWS_PER_BLOCK)]
    solvers = (
        MarginSolver(lambda: blocks, y, rows.costs, penalty, recipe.hinge) for y in rows.signs()
    )
    return [solver.descend(lams, outputs[:_SCORED_ROWS]) for solver in solvers]


def _fit_term(
    similarity: Similarity,
    scale: np.ndarray,
    nodes: Nodes,
    rows: Rows,
    sharpness: float,
    recipe: Recipe,
) -> list[MarginFit]:
    # A broad term varies little over the data, so it needs a smaller lambda.
    lams = np.sqrt(min(1, sharpness)) * 10 ** np.arange(0.5, -2.6, -1 / 3)
    return _fit_outputs(replace(similarity, scales=scale[None]), nodes, rows, recipe, lams)


def _weigh_features(similarity: Similarity, rows: Rows, nodes: Nodes, recipe: Recipe) -> Similarity:
    """Stretch the features along which a first model's score changes most."""
    scale = similarity.scale(nodes, rows.X, Space.RANKED, False, 1.0)
    X, ends = (similarity.place(part)[Space.RANKED] for part in (rows.X, nodes.ends))
    steepness = (1 + scale[2] * cdist(X, ends, "sqeuclidean") / 16) ** -17
    change = np.zeros(X.shape[1])
    for fit in _fit_term(similarity, scale, nodes, rows, 1.0, recipe):
        first, second = (np.bincount(end, fit.weights[:-1], len(ends)) for end in nodes.pairs.T)
        pull = steepness * (first - second)
        change += np.square(pull @ ends - pull.sum(axis=1)[:, None] * X).mean(axis=0)
    weights = (change / max(change.max(), 1e-300) + 1e-6) ** recipe.feature_power
    return replace(similarity, feature_weights=weights)


def _mix_terms(similarity: Similarity, rows: Rows, nodes: Nodes, recipe: Recipe) -> Similarity:
    """Fit each term alone. Its height is the strength that it wanted, times a share for merit."""
    scales = np.array([similarity.scale(nodes, rows.X, *term) for term in recipe.terms])
    errors = np.empty(len(scales))
    for index, (scale, term) in enumerate(zip(scales, recipe.terms, strict=True)):
        fits = _fit_term(similarity, scale, nodes, rows, term[2], recipe)
        errors[index] = sum(fit.error for fit in fits) + 1e-9
        scale[3] = _typical_lam(fits) ** -2
    shares = (errors / errors.min()) ** -recipe.share_power
    scales[:, 3] *= shares / shares.sum()
    return replace(similarity, scales=scales)


def _refit_on_all(
    similarity: Similarity, nodes: Nodes, rows: Rows, fits: list[MarginFit], recipe: Recipe
) -> Iterator[np.ndarray]:
    """Continue from the working rows' weights, computing outputs a block at a time."""

    def blocks() -> Iterator[tuple[slice, np.ndarray]]:
        with progress("Fitting the weights to all rows (a few passes)", len(rows.X)) as show:
            for part in spans(len(rows.X), _ROWS_PER_BLOCK):
                yield part, _with_ones(similarity, nodes, rows.X[part])
                show(part.stop)

    penalty = _penalty(similarity, nodes)
    for fit, signs in zip(fits, rows.signs(), strict=True):
        solver = MarginSolver(blocks, signs, rows.costs, penalty, recipe.hinge, start=fit.weights)
        solver.settle(fit.lam)
        yield solver.weights


def _typical_lam(fits: list[MarginFit]) -> float:
    return float(np.exp(np.mean([np.log(fit.lam) for fit in fits])))
