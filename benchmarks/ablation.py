"""What each part of the geometric ensemble buys, on development data only."""

from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed
from sklearn.datasets import load_digits, load_iris, make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold

import rogeo
from benchmarks.tools import synthetic, table
from rogeo.data.catalogue import TWELVE_SETS
from rogeo.geometry.similarity import Space
from rogeo.models import calibration, scoring, soft_fit

FULL = soft_fit.Recipe()
BROAD, SHARP, CITY_BLOCK = FULL.terms
RECIPES = {
    "All parts": FULL,
    "Squared loss, no margin": replace(FULL, hinge=False),
    "No feature weights": replace(FULL, feature_power=0),
    "No broad term": replace(FULL, terms=(SHARP, CITY_BLOCK)),
    "No sharp term": replace(FULL, terms=(BROAD, CITY_BLOCK)),
    "No city-block term": replace(FULL, terms=(BROAD, SHARP)),
    "No ranks in the terms": replace(FULL, terms=tuple((Space.PLAIN, *t[1:]) for t in FULL.terms)),
    "Equal shares": replace(FULL, share_power=0),
}
DEVELOPMENT_SEED = 101  # not the seed of the folds in results/


def folds_of(X: np.ndarray, y: np.ndarray, n_splits: int, n_repeats: int) -> list[tuple]:
    folds = RepeatedStratifiedKFold(
        n_splits=n_splits, n_repeats=n_repeats, random_state=DEVELOPMENT_SEED
    )
    return [(X[a], y[a], X[b], y[b]) for a, b in folds.split(X, y)]


def larger_sets() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The 12 sets are small and tame, so these add size, skew and thresholds."""
    rng, common = np.random.default_rng(1), {"flip_y": 0.03, "random_state": 0}
    clusters = make_classification(
        12_000, 6, n_informative=6, n_redundant=0, n_clusters_per_class=24, class_sep=1.5, **common
    )
    X, y = make_classification(12_000, 12, n_informative=7, n_clusters_per_class=5, **common)
    sparse = np.exp(rng.normal(size=(12_000, 30))) * (rng.random((12_000, 30)) < 0.4)
    votes = sum(
        rng.normal()
        * (sparse[:, rng.integers(15)] > rng.random())
        * (sparse[:, rng.integers(15)] < 2 * rng.random())
        for _ in range(30)
    )
    return {
        "Synthetic": synthetic(12_000),
        "Clusters": clusters,
        "Skewed": (np.exp(1.3 * X / X.std(axis=0)), y),
        "Rules": (sparse, votes + 0.3 * rng.normal(size=12_000) > np.median(votes)),
    }


def score(recipe: soft_fit.Recipe, X, y, X_test, y_test) -> tuple[float, float, float]:
    """Test accuracy, test log loss, and the leave-one-out accuracy that the fit saw."""
    seen = []

    def spy(scores, classes, costs):
        seen.append(np.mean(scoring.probabilities(scores, 1).argmax(axis=1) == classes))
        return calibration.fit_slope(scores, classes, costs)

    soft_fit.fit_slope = spy
    model = rogeo.GeometricEnsembleClassifier(random_state=0)
    model._recipe = recipe
    loss = log_loss(y_test, model.fit(X, y).predict_proba(X_test))
    return 100 * model.score(X_test, y_test), loss, 100 * seen[0]


def measure() -> list[str]:
    sets = map(rogeo.load_dataset, TWELVE_SETS)
    groups = {"12 sets": [fold for data in sets for fold in folds_of(data.X, data.y, 10, 2)]}
    groups |= {
        name: [(X[:4000], y[:4000], X[4000:], y[4000:])] for name, (X, y) in larger_sets().items()
    }
    groups["Iris"] = folds_of(*load_iris(return_X_y=True), 5, 2)
    groups["Digits"] = folds_of(*load_digits(return_X_y=True), 2, 1)
    rows, flattery = [], ""
    for name, recipe in RECIPES.items():
        means = [
            np.mean(Parallel(-1)(delayed(score)(recipe, *fold) for fold in folds), axis=0)
            for folds in groups.values()
        ]
        rows.append(
            [name, f"{means[0][0]:.2f}", *(f"{m[0]:.1f}" for m in means[1:]), f"{means[0][1]:.3f}"]
        )
        flattery = flattery or (
            "On the 12 sets, the leave-one-out scores that choose lambda and calibrate the "
            f"probabilities are right for {means[0][2]:.2f}% of rows, against "
            f"{means[0][0]:.2f}% in test."
        )
    return [table(["Variant", *groups, "Log loss, 12 sets"], rows), flattery]
