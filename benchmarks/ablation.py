"""What each part and rule of the geometric ensemble buys, paired over three development splits.

Some kinds of table are made from the real ones:

Tiny          about 40 training rows
Noise         the same, with their classes shuffled
Many classes  24 rows a class
Few groups    8 or 30 subjects
Copied        each row up to five times
Remeasured    the same, with small errors
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import rogeo
from benchmarks.contenders import OURS, judge
from benchmarks.suites import (
    DEVELOPMENT_SEED,
    GROUPED,
    LARGE,
    MID_SIZED,
    MORE_MID_SIZED,
    N_SPLITS,
    SMALL,
    Split,
    splits,
)
from benchmarks.tools import details
from rogeo.models.ensemble.calibration import Calibration
from rogeo.models.ensemble.settings import Settings
from tests.support.samples import visits

ALL_MID_SIZED, TINY, COPIED, FEW_GROUPS = "Mid-sized", "Tiny", "Copied", "Few groups"
MANY_CLASSES, NOISE, SIMULATED_GROUPS = "Many classes", "Noise", "Simulated groups"
REMEASURED, N_REMEASURED, N_MEASUREMENTS = "Remeasured", 150, 5
GROUP_SIZES = {
    "60 groups of 10": [10] * 60,
    "15 groups of 10": [10] * 15,
    "4 groups of 40": [40] * 4,
    "2 groups of 150": [150] * 2,
    "one group of 900 and 75 small": [900, *[1, 2, 5] * 25],
}
TINY_ROWS, COPIED_ROWS, MOST_TINY_CLASSES, N_FEW_GROUPS = 40, 400, 4, (8, 30)
ROWS_PER_CLASS = 24
FULL = Settings()


class Variant(NamedTuple):
    """The ensemble with one thing changed, and the kinds of table on which that can matter."""

    kinds: tuple[str, ...]
    settings: Settings = FULL
    patches: dict[str, Any] | None = None  # These replace names in rogeo.models.ensemble.


def changed(*kinds: str, **changes: Any) -> Variant:
    return Variant(kinds, replace(FULL, **changes))


def patched(*kinds: str, name: str, value: Any) -> Variant:
    return Variant(kinds, FULL, {name: value})


def only_terms_of(power: int) -> Variant:
    kept = {
        name: tuple(term for term in getattr(FULL, name) if term.power == power)
        for name in ("terms", "small_table_terms")
    }
    return changed(SMALL, ALL_MID_SIZED, **kept)


def learning_without(*names: str) -> tuple[str, ...]:
    return tuple(name for name in FULL.learnt if name not in names)


def no_tempering(scores, rows) -> Calibration:
    return Calibration(1.0, np.zeros(len(rows.prior)))


def equal_lengths(column, knots, powers) -> np.ndarray:
    is_bin = np.diff(knots) > 0
    return np.tile(is_bin / max(1, is_bin.sum()), (len(powers), 1))


WITH_GROUPS = GROUPED, FEW_GROUPS, SIMULATED_GROUPS
VARIANTS = {
    "No length scales or warping learnt": changed(
        SMALL, ALL_MID_SIZED, learnt=learning_without("feature", "stretch")
    ),
    "No warping learnt": changed(ALL_MID_SIZED, learnt=learning_without("stretch")),
    "Bins start equally long": patched(
        ALL_MID_SIZED, name="learning.parameters.first_lengths", value=equal_lengths
    ),
    "No Laplacian term": only_terms_of(power=2),
    "No Gaussian term": only_terms_of(power=1),
    "No third term for small tables": changed(SMALL, TINY, small_table_terms=FULL.terms),
    "Gaussian priors": changed(ALL_MID_SIZED, tails=0),
    "One features' prior for all sizes": changed(TINY, ALL_MID_SIZED, firmness_power=0),
    "No firmer terms for few rows": changed(TINY, tiny_term_prior=0),
    "30 steps for all sizes": changed(LARGE, step_growth=0),
    "Random batches": changed(LARGE, local_batches=False),
    "One size of local batch": changed(LARGE, very_large_batch_rows=FULL.large_batch_rows),
    "Ends drawn uniformly": changed(LARGE, boundary_ends=False),
    "An even blend of the two fits": changed(ALL_MID_SIZED, squared_parts=(0.5,)),
    "No shrinking for many classes": patched(
        MANY_CLASSES, name="calibration.ROWS_PER_EXTRA_CLASS", value=0
    ),
    "No tempering": patched(TINY, NOISE, FEW_GROUPS, name="weights.tempering", value=no_tempering),
    "No smoothing by even rows": patched(TINY, NOISE, name="calibration.EVEN_ROWS", value=0),
    "No shrinking for few groups": patched(*WITH_GROUPS, name="calibration.EVEN_GROUPS", value=0),
    "No smoother start for groups": changed(*WITH_GROUPS, grouped_noise=FULL.ridge),
    "No firmer terms for groups": changed(*WITH_GROUPS, grouped_term_prior=FULL.term_prior),
    "No more firmness for few groups": changed(*WITH_GROUPS, few_independent_rows=0),
    "Warping learnt with groups": changed(*WITH_GROUPS, REMEASURED, unlearnt_in_groups=()),
    "Usual batches with groups": changed(*WITH_GROUPS, grouped_batch_rows=FULL.batch_rows),
    "Copies not merged": patched(COPIED, name="classifier.find_copies", value=lambda *_: None),
    "No term for exact matches": patched(
        COPIED, name="classifier.with_exact_matches", value=lambda scorer, *_: scorer
    ),
}


def with_rows(split: Split, rows: np.ndarray, suffix: str = "") -> Split:
    """The split with only these training rows."""
    subjects = None if split.subjects is None else split.subjects[rows]
    train, classes = split.train.iloc[rows], split.train_classes[rows]
    name = split.table + suffix
    return replace(split, table=name, train=train, train_classes=classes, subjects=subjects)


def first_rows(split: Split, size: int) -> np.ndarray:
    """About ``size`` training rows, with at least two of each class."""
    rank_in_class = pd.Series(split.train_classes).groupby(split.train_classes).cumcount()
    return np.flatnonzero((np.arange(len(split.train)) < size) | (rank_in_class < 2))


def with_copies(split: Split) -> Split:
    """Each training row comes one to five times, and a third of the test rows repeat one."""
    rows = first_rows(split, COPIED_ROWS)
    test = pd.concat([split.test.iloc[: 2 * len(rows)], split.train.iloc[rows]])
    classes = np.append(split.test_classes[: 2 * len(rows)], split.train_classes[rows])
    times = np.random.default_rng(split.number).integers(1, 6, len(rows))
    return replace(with_rows(split, rows.repeat(times)), test=test, test_classes=classes)


def with_few_groups(split: Split) -> Iterator[Split]:
    subjects = np.random.default_rng(split.number).permutation(np.unique(split.subjects))
    for size in N_FEW_GROUPS:
        rows = np.isin(split.subjects, subjects[:size])
        rows[first_rows(split, 0)] = True
        yield with_rows(split, np.flatnonzero(rows), f" ({size})")


def remeasured(split: Split) -> Split:
    """Each row becomes a subject, whose continuous columns are measured again with small errors."""
    subjects = first_rows(split, N_REMEASURED).repeat(N_MEASUREMENTS)
    split, rng = with_rows(split, subjects), np.random.default_rng(split.number)
    train = split.train.copy()
    for name, column in split.train.select_dtypes("number").items():
        if column.nunique() > 10:
            train[name] = column + 0.05 * column.std() * rng.normal(size=len(train))
    return replace(split, train=train, subjects=subjects)


def with_shuffled_classes(split: Split) -> Split:
    rng = np.random.default_rng(split.number)
    train, test = rng.permutation(split.train_classes), rng.permutation(split.test_classes)
    return replace(split, train_classes=train, test_classes=test)


def simulated_groups(name: str, number: int) -> Split:
    """Subjects who are easy to recognise and differ much in risk, tested on 3,000 new ones."""
    train, classes, subjects = visits(GROUP_SIZES[name], seed=number)
    test, truth, _ = visits([1] * 3000, seed=99)
    train, test = (pd.DataFrame(rows).add_prefix("x") for rows in (train, test))
    return Split(name, number, train, classes, test, truth, subjects)


def splits_by_kind() -> dict[str, list[Split]]:
    usual = splits(MID_SIZED, DEVELOPMENT_SEED) + splits(MORE_MID_SIZED, DEVELOPMENT_SEED)
    few_classes = [split for split in usual if split.train_classes.max() < MOST_TINY_CLASSES]
    tiny = [with_rows(split, first_rows(split, TINY_ROWS)) for split in few_classes]
    grouped = splits(GROUPED, DEVELOPMENT_SEED)
    simulated = [simulated_groups(name, n) for name in GROUP_SIZES for n in range(N_SPLITS)]
    return {
        ALL_MID_SIZED: usual,
        MANY_CLASSES: [
            with_rows(split, first_rows(split, ROWS_PER_CLASS * (split.train_classes.max() + 1)))
            for split in usual
            if split.train_classes.max() >= MOST_TINY_CLASSES
        ],
        SMALL: splits(SMALL, DEVELOPMENT_SEED),
        TINY: tiny,
        NOISE: list(map(with_shuffled_classes, tiny)),
        COPIED: list(map(with_copies, few_classes)),
        GROUPED: grouped,
        FEW_GROUPS: [few for split in grouped for few in with_few_groups(split)],
        SIMULATED_GROUPS: simulated,
        REMEASURED: list(map(remeasured, few_classes)),
        LARGE: splits(LARGE, DEVELOPMENT_SEED),
    }


def log_loss(variant: Variant, split: Split) -> float:
    model = rogeo.GeometricEnsembleClassifier
    with ExitStack() as stack:
        stack.enter_context(patch.object(model, "_settings", variant.settings))
        for name, value in (variant.patches or {}).items():
            stack.enter_context(patch(f"rogeo.models.ensemble.{name}", value))
        return judge(OURS, split, classifier=model(random_state=split.number))["log_loss"]


def log_losses(variant: Variant, own: list[Split]) -> pd.Series:
    """The mean logarithm of the log loss on each table."""
    losses = Parallel(-1)(delayed(log_loss)(variant, split) for split in own)
    return pd.Series(np.log(losses)).groupby([split.table for split in own]).mean()


def measure() -> list[str]:
    by_kind, rows = splits_by_kind(), []
    unchanged = {kind: log_losses(Variant(()), own) for kind, own in by_kind.items()}
    for name, variant in VARIANTS.items():
        for kind in variant.kinds:
            changes = log_losses(variant, by_kind[kind]) - unchanged[kind]
            mean, most = (f"{np.expm1(change):+.2%}" for change in (changes.mean(), changes.max()))
            rows.append([name, f"{kind} ({len(changes)})", mean, most, changes.idxmax()])
    path = details("ablation", ["variant", "tables", "mean", "greatest", "greatest_on"], rows)
    return [f"[The rises in log loss]({path}): their geometric mean, and the greatest."]
