"""Fit the slope that turns scores into probabilities."""

import numpy as np
from scipy import optimize, special

from rogeo.models.scoring import for_each_class


def fit_slope(scores: np.ndarray, classes: np.ndarray, costs: np.ndarray) -> float:
    """The slope with the least log loss on scores of rows that were left out."""
    scores = for_each_class(scores)
    n_classes = scores.shape[1]
    # Platt's smoothed targets keep the slope finite where the classes separate.
    doubt = (1 / (np.bincount(classes, minlength=n_classes) + n_classes))[classes, None]
    targets = np.where(classes[:, None] == np.arange(n_classes), 1 - (n_classes - 1) * doubt, doubt)

    def loss(slope: float) -> float:
        return -float(costs @ (targets * special.log_softmax(slope * scores, axis=1)).sum(axis=1))

    return float(optimize.minimize_scalar(loss, bounds=(0.01, 20), method="bounded").x)
