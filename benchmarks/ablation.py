"""What each part of the geometric ensemble buys, on development data only."""

from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

import rogeo
from benchmarks.contenders import OURS, judge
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

    found = judge(OURS, split, classifier=Variant(random_state=0))
    return found["accuracy"], found["log_loss"]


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
