import numpy as np
import pytest
from sklearn import metrics

from rogeo.evaluation.metrics import METRICS, Predictions


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_weighted_metrics_equal_scikit_learns_on_repeated_rows(n_classes, seed):
    rng = np.random.default_rng(seed)
    truth, predicted = rng.integers(n_classes, size=(2, 90))
    counts = rng.integers(1, 5, (90, n_classes))  # coarse, so that scores tie
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    scores = probabilities[:, 1] if n_classes == 2 else probabilities
    fold = Predictions(n_classes, truth, predicted, scores.ravel(), probabilities.ravel())
    rows = rng.integers(90, size=90)
    y, guess = truth[rows], predicted[rows]
    expected = {
        "accuracy": 100 * metrics.accuracy_score(y, guess),
        "balanced_accuracy": 100 * metrics.balanced_accuracy_score(y, guess),
        "f1": 100 * metrics.f1_score(y, guess, average="binary" if n_classes == 2 else "macro"),
        "auc": 100 * metrics.roc_auc_score(y, scores[rows], multi_class="ovr"),
        "log_loss": metrics.log_loss(y, probabilities[rows]),
    }
    weights = np.bincount(rows, minlength=90)
    assert {k: m.weighted(fold)(weights) for k, m in METRICS.items()} == pytest.approx(expected)
