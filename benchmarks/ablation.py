"""What each part of the geometric ensemble buys, on development data only."""

from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

import rogeo
from benchmarks.contenders import OURS, judge
from benchmarks.suites import DEVELOP, DEVELOPMENT_SEED, LARGE, SMALL, Split, splits
from benchmarks.tools import table
from rogeo.models.ensemble.settings import Settings, Term

FULL = Settings()
CITY_BLOCK, SQUARED = FULL.terms


def with_terms(*terms: Term) -> Settings:
    return replace(FULL, terms=terms, terms_for_few=terms)


def without(*names: str) -> Settings:
    return replace(FULL, learnt=tuple(name for name in FULL.learnt if name not in names))


VARIANTS = {
    "All parts": FULL,
    "Length scales and warps not learnt": without("feature", "stretch"),
    "No stretches": without("stretch"),
    "Gaussian priors": replace(FULL, tails=0),
    "One prior for all sizes": replace(FULL, prior_follows_size=False),
    "No city-block term": with_terms(SQUARED),
    "No squared term": with_terms(CITY_BLOCK),
    "Two terms at every size": with_terms(*FULL.terms),
    "Three terms at every size": with_terms(*FULL.terms_for_few),
    "An even blend of the two fits": replace(FULL, squared_shares=(0.5,)),
}
FOR_LARGE_TABLES = {
    "One penalty for all sizes": replace(FULL, penalty_follows_size=False),
    "Random batches": replace(FULL, local_batches=False),
    "Ends drawn uniformly": replace(FULL, boundary_ends=False),
}


def log_loss(settings: Settings, split: Split) -> float:
    class Variant(rogeo.GeometricEnsembleClassifier):
        _settings = settings

    return judge(OURS, split, classifier=Variant(random_state=0))["log_loss"]


def measure() -> list[str]:
    groups = {group: splits(group, DEVELOPMENT_SEED, 1) for group in (SMALL, DEVELOP, LARGE)}
    groups[LARGE] = groups[LARGE][:3]
    cells = [(name, group) for name in VARIANTS for group in groups]
    cells += [(name, LARGE) for name in FOR_LARGE_TABLES]
    variants = VARIANTS | FOR_LARGE_TABLES
    jobs = [delayed(log_loss)(variants[name], split) for name, g in cells for split in groups[g]]
    losses = iter(Parallel(-1)(jobs))
    logs = {(name, g): np.log([next(losses) for _ in groups[g]]) for name, g in cells}

    def shown(name: str, group: str) -> str:
        if (name, group) not in logs:
            return "-"
        changes = logs[name, group] - logs["All parts", group]
        return f"{np.exp(changes.mean()):.3f} / {np.exp(np.median(changes)):.3f}"

    rows = [[name, *(shown(name, group) for group in groups)] for name in list(variants)[1:]]
    return [table(["Variant", SMALL, DEVELOP, "adult, MagicTelescope and letter"], rows)]
