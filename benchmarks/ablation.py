"""What each part of the geometric ensemble buys, on development data only."""

import warnings
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import log_loss

import rogeo
from benchmarks.suites import DEVELOP, DEVELOPMENT_SEED, LARGE, SMALL, Split, splits
from benchmarks.tools import table
from rogeo.models.ensemble.recipe import Recipe

FULL = Recipe()
SHARP, BROAD, SQUARED = FULL.terms
RECIPES = {
    "All parts": FULL,
    "Rulers not learnt": replace(FULL, learnt=("term", "height", "ridge")),
    "No factor for each bin": replace(FULL, learnt=("term", "feature", "height", "ridge")),
    "Gaussian priors": replace(FULL, heavy_tails=False),
    "One city-block term": replace(FULL, terms=(SHARP, SQUARED)),
    "No squared term": replace(FULL, terms=(SHARP, BROAD)),
    "Logistic weights only": replace(FULL, squared_share=0),
    "Squared-loss weights only": replace(FULL, squared_share=1),
}
FOR_LARGE_TABLES = {
    "Random batches": replace(FULL, local_batches=False),
    "Ends drawn uniformly": replace(FULL, boundary_ends=False),
}


def score(recipe: Recipe, split: Split) -> tuple[float, float]:
    """Test accuracy and log loss."""

    class Variant(rogeo.GeometricEnsembleClassifier):
        _recipe = recipe

    with warnings.catch_warnings(action="ignore"):
        model = rogeo.TableClassifier(Variant(random_state=0)).fit(split.train, split.train_classes)
        found = model.predict_proba(split.test)
    accuracy = 100 * np.mean(found.argmax(axis=1) == split.test_classes)
    return accuracy, log_loss(split.test_classes, found, labels=model.classes_)


def measure() -> list[str]:
    groups = {group: splits(group, DEVELOPMENT_SEED, 1) for group in (SMALL, DEVELOP, LARGE)}
    cells = [(name, group) for name in RECIPES for group in groups]
    cells += [(name, LARGE) for name in FOR_LARGE_TABLES]
    recipes = RECIPES | FOR_LARGE_TABLES
    jobs = [delayed(score)(recipes[name], split) for name, g in cells for split in groups[g]]
    scores = iter(Parallel(-1)(jobs))
    shown = {
        (name, group): "{:.2f} / {:.3f}".format(*np.mean([next(scores) for _ in groups[group]], 0))
        for name, group in cells
    }
    rows = [[name, *(shown.get((name, group), "-") for group in groups)] for name in recipes]
    return [table(["Variant", *groups], rows)]
