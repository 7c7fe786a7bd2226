"""Copied rows count once in a fit, and a new row that repeats one gets a term of its own."""

from dataclasses import replace

import numpy as np
from scipy import optimize
from scipy.special import log_softmax

from rogeo.models.ensemble.rulers import Rulers
from rogeo.models.ensemble.scorer import RulerScorer
from rogeo.rows.copies import Copies

_BIN_LENGTH = 1e3  # so that the term vanishes within a hundredth of a bin
_LOG_HEIGHTS = -10, 10


def merged_costs(copies: Copies, classes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Costs by which each set of copies counts as one row: its first row of each class."""
    cells = copies.sets * (classes.max() + 1) + classes
    _, first, codes = np.unique(cells, return_index=True, return_inverse=True)
    merged = np.zeros(len(costs))
    merged[first] = np.bincount(codes, costs) / copies.sizes[first]
    return merged


def with_exact_matches(
    scorer: RulerScorer, classes: np.ndarray, disagreement: float
) -> RulerScorer:
    """Add a term that is 1 where a row equals an end, and 0 elsewhere.

    An end's weight points toward its own class, which ``classes`` gives. The term's height makes a
    row that repeats an end as sure of that class as the copies' ``disagreement`` allows.
    """
    n_classes, rulers = max(2, len(scorer.intercept)), scorer.rulers
    scores = scorer.scores(scorer.nodes.ends).reshape(len(classes), -1)
    targets = np.where(
        classes[:, None] == np.arange(n_classes), 1 - disagreement, disagreement / (n_classes - 1)
    )

    def loss(log_height: float) -> float:
        logits = scores + np.exp(log_height) * scorer.end_weights.T
        logits = np.pad(logits, ((0, 0), (n_classes - logits.shape[1], 0)))
        return -(targets * log_softmax(logits, axis=1)).sum()

    height = np.exp(optimize.minimize_scalar(loss, bounds=_LOG_HEIGHTS).x)
    marks = np.broadcast_to(_BIN_LENGTH * np.arange(rulers.knots.shape[1]), rulers.marks[:1].shape)
    longer = (
        np.vstack([rulers.marks, marks]),
        np.append(rulers.powers, 1),
        np.append(rulers.heights, height),
    )
    return replace(scorer, rulers=Rulers(rulers.knots, *longer))
