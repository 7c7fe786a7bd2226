"""Copied rows count once in a fit, and a new row that repeats one gets a term of its own."""

from dataclasses import replace

import numpy as np
from scipy import optimize
from scipy.special import log_softmax

from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.warped_kernel import WarpedKernel
from rogeo.rows.copies import Copies

_BIN_LENGTH = 1e3  # With this, the term vanishes within a hundredth of a bin.
_LOG_AMPLITUDES = -10, 10


def merged_weights(copies: Copies, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sample weights by which each set of copies counts as one row: its first row of each class."""
    cells = copies.sets * (classes.max() + 1) + classes
    _, first, codes = np.unique(cells, return_index=True, return_inverse=True)
    merged = np.zeros(len(weights))
    merged[first] = np.bincount(codes, weights) / copies.sizes[first]
    return merged


def with_exact_matches(
    scorer: KernelScorer, classes: np.ndarray, disagreement: float
) -> KernelScorer:
    """Add a term that is 1 where a row equals an end, and 0 elsewhere.

    An end's weight points toward its own class, which ``classes`` gives. The term's amplitude
    makes a row that repeats an end as sure of that class as the copies' ``disagreement`` allows.
    """
    n_classes = max(2, len(scorer.intercept))
    kernel = scorer.kernel
    scores = scorer.scores(scorer.nodes.ends).reshape(len(classes), -1)
    targets = np.where(
        classes[:, None] == np.arange(n_classes), 1 - disagreement, disagreement / (n_classes - 1)
    )

    def loss(log_amplitude: float) -> float:
        logits = scores + np.exp(log_amplitude) * scorer.end_weights.T
        logits = np.pad(logits, ((0, 0), (n_classes - logits.shape[1], 0)))
        return -(targets * log_softmax(logits, axis=1)).sum()

    amplitude = np.exp(optimize.minimize_scalar(loss, bounds=_LOG_AMPLITUDES).x)
    warped_knots = np.broadcast_to(
        _BIN_LENGTH * np.arange(kernel.knots.shape[1]), kernel.warped_knots[:1].shape
    )
    longer = (
        np.vstack([kernel.warped_knots, warped_knots]),
        np.append(kernel.powers, 1),
        np.append(kernel.amplitudes, amplitude),
    )
    return replace(scorer, kernel=WarpedKernel(kernel.knots, *longer))
