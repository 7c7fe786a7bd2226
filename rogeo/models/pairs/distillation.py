"""Distillation: pick a few nodes, the student, that imitate a large network, the teacher.

Picking by the labels overfits noisy data. A teacher's scores are smooth, and it can also score rows
that are made up, which shows the student what it does between the training rows.
"""

from dataclasses import dataclass

import numpy as np

from rogeo.engine.node_outputs import Signs
from rogeo.engine.nodes import Nodes
from rogeo.engine.prediction import SignScorer, for_each_class
from rogeo.engine.sampling import MOST_ROWS_TO_LIST
from rogeo.engine.weights import Choice, class_targets, doublings, fit_signs, require_room_to_choose
from rogeo.models.pairs.choosers import DISTILLED, MOST_AUTO_NODES, uniform
from rogeo.models.pairs.random_pairs import sample_opposite_pairs
from rogeo.runtime.limits import require_memory
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread

_MOST_OGE_NODES = 2**18
# The nodes are picked from this many, which are also all that a teacher has where OGE is too
# costly.
_POOL = 4096
_PILOT_NODES, _PILOT_ROWS = 512, 8192
_LESSON_ROWS, _MADE_UP_ROWS = 16_384, 4096
_PARENTS, _NEIGHBOURS = 2048, 50
_RIDGE = 25.0
_TOLERATED_LOSS = 0.0025  # This much accuracy may be lost, by the teacher's own reckoning.


@dataclass(frozen=True)
class Lesson:
    """The rows that a student is fitted to, with the teacher's scores as their targets."""

    X: np.ndarray
    targets: np.ndarray  # (n_rows, n_outputs)


@dataclass(frozen=True, kw_only=True)
class TaughtChoice(Choice):
    """Nodes whose weights are fitted to a lesson, and not to the training labels."""

    lesson: Lesson

    def fitted_to(self, X: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.lesson.X, self.lesson.targets


def distil(
    X: np.ndarray,
    classes: np.ndarray,
    rng: np.random.Generator,
    *,
    choose: str,
    n_nodes: int | None,
    fit_intercept: bool,
) -> Choice:
    """Pick ``n_nodes`` nodes or, for None, the fewest of 16, 32, ... that imitate well."""
    n_wanted = n_nodes or MOST_AUTO_NODES
    n_pool = max(_POOL, 2 * n_wanted)
    require_room_to_choose(X, classes, n_pool)
    if choose == DISTILLED:
        is_small = len(X) <= MOST_ROWS_TO_LIST
        n_in_teacher = max(n_pool, _MOST_OGE_NODES) if is_small else n_pool
        pairs = uniform(X, classes, n_in_teacher, rng)
    else:
        pairs = sample_opposite_pairs(X, classes, n_pool, rng)
    teacher = _fit_teacher(X, classes, pairs, fit_intercept, rng)
    rows = _lesson_rows(X, rng)
    lesson = Lesson(rows, teacher.scores(rows).reshape(len(rows), -1))
    pool = pairs[:n_pool]
    if n_nodes is not None and n_nodes >= len(pool):
        return TaughtChoice(pool, lesson=lesson)
    candidates = Signs.of(Nodes.of(X, pool), rows)
    n_picked = min(n_wanted, len(pool))
    picked = pool[select_forward(candidates, lesson.targets, n_picked, _RIDGE, fit_intercept)]
    if n_nodes is None:
        for size in doublings(n_picked):
            choice = TaughtChoice(picked[:size], lesson=lesson)
            student = fit_signs(X, classes, choice, _RIDGE**0.5, fit_intercept)
            if _expected_loss(student, lesson) <= _TOLERATED_LOSS:
                return choice
    return TaughtChoice(picked, lesson=lesson)


def _fit_teacher(
    X: np.ndarray,
    classes: np.ndarray,
    pairs: np.ndarray,
    fit_intercept: bool,
    rng: np.random.Generator,
) -> SignScorer:
    if len(X) <= MOST_ROWS_TO_LIST or len(pairs) <= _PILOT_NODES:
        return fit_signs(X, classes, Choice(pairs), "auto", fit_intercept)
    # A search for lambda would cost several fits, so a small network makes it. N nodes act as a
    # kernel of height N, so the same smoothing needs a lambda^2 in proportion to N.
    rows = rng.permutation(len(X))[:_PILOT_ROWS]
    pilot = TaughtChoice(pairs[:_PILOT_NODES], lesson=Lesson(X[rows], class_targets(classes)[rows]))
    pilot_lam = fit_signs(X, classes, pilot, "auto", fit_intercept).lam
    lam = pilot_lam * np.sqrt(len(pairs) / _PILOT_NODES)
    return fit_signs(X, classes, Choice(pairs), lam, fit_intercept)


def _lesson_rows(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows for the teacher to score: training rows and, if those are few, made-up ones.

    A made-up row takes each feature at random from a training row or from one of its neighbours.
    """
    from scipy.spatial.distance import cdist  # This is slow to import.

    real = X[rng.permutation(len(X))[:_LESSON_ROWS]]
    n_made_up = min(_MADE_UP_ROWS, _LESSON_ROWS - len(real))
    if not n_made_up:
        return real
    parents = real[:_PARENTS]
    nearest = cdist(parents, parents, "sqeuclidean").argsort(axis=1, kind="stable")
    neighbours = nearest[:, 1 : _NEIGHBOURS + 1]
    one = np.arange(n_made_up) % len(parents)
    other = neighbours[one, rng.integers(neighbours.shape[1], size=n_made_up)]
    is_from_one = rng.random((n_made_up, X.shape[1])) < 0.5
    return np.vstack([real, np.where(is_from_one, parents[one], parents[other])])


def _expected_loss(student: SignScorer, lesson: Lesson) -> float:
    """The accuracy that the student loses, reading each teacher's score as ``K p - 1``.

    K is the number of classes, and p a class's probability.
    """
    scores = for_each_class(lesson.targets)
    taken = scores[np.arange(len(scores)), student.classes(lesson.X)]
    return float(np.mean(scores.max(axis=1) - taken) / scores.shape[1])


def select_forward(
    candidates: Signs, targets: np.ndarray, n_nodes: int, ridge: float, fit_intercept: bool
) -> np.ndarray:
    """The positions of the ``n_nodes`` picked candidates, in the order that they were picked.

    Each pick most lowers ``|A w - targets|^2 + ridge |w|^2``. With the chosen nodes projected out,
    a candidate that has the correlation c with the targets and the squared norm d lowers it by
    ``|c|^2 / d``. A pick updates every c and d by one column of the Gram matrix's Cholesky factor,
    so that matrix is never formed.
    """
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
