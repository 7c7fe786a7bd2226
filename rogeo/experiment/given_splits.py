"""Splits that come with the data: a table's column of folds, or those of an OpenML task."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.evaluation.splits import Split
from rogeo.experiment.config.schema import Config, DatasetSpec
from rogeo.experiment.data.openml_tasks import (
    PublishedSplits,
    describe_task,
    published_splits,
    suite_tasks,
)
from rogeo.tables.dataset import Dataset


def with_suites_expanded(config: Config, data_dir: Path) -> Config:
    """Replace each suite by its tasks, and list as skipped those that cannot be run.

    A task that the config also names by itself keeps those settings, and runs once.
    """
    datasets, skipped = list[DatasetSpec](), dict(config.skipped)
    seen = {spec.openml_task for spec in config.datasets}
    for spec in config.datasets:
        if spec.openml_suite is None:
            datasets.append(spec)
            continue
        for number in suite_tasks(spec.openml_suite, data_dir):
            reason = _why_skipped(number, data_dir)
            if reason:
                skipped[f"OpenML task {number}"] = f"it {reason}"
            elif number not in seen:
                seen.add(number)
                datasets.append(
                    spec.model_copy(update={"openml_suite": None, "openml_task": number})
                )
    if not datasets:
        suites = listing(spec.openml_suite for spec in config.datasets)
        raise RogeoError(
            f"OpenML suite {suites} has no classification task that can be run; choose another"
        )
    return config.model_copy(update={"datasets": datasets, "skipped": skipped})


def _why_skipped(task: int, data_dir: Path) -> str | None:
    reason = describe_task(task, data_dir).why_unusable
    if reason:
        return reason
    # A failed download is reported when the task is loaded, which a part of a run may never do.
    with suppress(RogeoError):
        if any(
            np.isin(test, train).any() for train, test in published_splits(task, data_dir).values()
        ):
            return "tests on its training rows"
    return None


def splits_by_column(data: Dataset) -> list[Split] | None:
    """Test each value of the fold column once, after training on all the others."""
    folds = data.folds
    if folds is None:
        return None
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold), 0, fold)
        for fold in range(len(data.fold_names))
    ]


def splits_of_task(
    published: PublishedSplits, data: Dataset, n_records: int, name: str
) -> list[Split]:
    """A task's splits in terms of the rows that were kept, which are those with a label."""
    position = np.full(n_records, -1)
    position[data.records] = np.arange(len(data.records))
    splits = []
    for (repeat, fold), sides in published.items():
        if any(rows.min() < 0 or rows.max() >= n_records for rows in sides):
            raise RogeoError(f"the splits of {name} name rows beyond the {n_records:,} of its data")
        train, test = (kept[kept >= 0] for kept in (position[rows] for rows in sides))
        if not len(train) or not len(test) or np.isin(test, train).any():
            raise RogeoError(
                f"fold {fold} of {name} does not test labelled rows apart from those it trains on; "
                "choose another task"
            )
        splits.append(Split(train, test, repeat, fold))
    return splits


def require_whole_groups(splits: list[Split], data: Dataset, name: str) -> None:
    groups = data.structure.groups
    if groups is not None:
        for split in splits:
            shared = np.intersect1d(groups[split.train], groups[split.test])
            if len(shared):
                raise RogeoError(
                    f"{name}: the group {data.group_names[shared[0]]!r} is on both sides of fold "
                    f"{split.fold}; keep each group in one fold, or name no group"
                )
