"""OpenML's tasks, which fix a data set's target and splits, and its suites, which list tasks."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rogeo.errors import RogeoError
from rogeo.experiment.data.download import Reply, ask_once
from rogeo.tables.sources.text.arff import arff_source

_SPLIT_COLUMNS = ("type", "rowid", "repeat", "fold")

# Each repeat and fold has its training rows and its test rows, which count all records from 0.
PublishedSplits = dict[tuple[int, int], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class TaskDescription:
    kind: str | None  # such as "Supervised Regression", or None for a deprecated task
    data_id: int | None  # The data's id and the target are None unless the task is classification.
    target: str | None

    @property
    def why_unusable(self) -> str | None:
        if self.data_id is not None:
            return None
        return f"is {self.kind}, not Supervised Classification" if self.kind else "is deprecated"


def suite_tasks(suite: int | str, data_dir: Path) -> list[int]:
    """The tasks of a suite, by its id or its alias. They can change while it is in preparation."""

    def may_change(reply: Reply) -> bool:
        return reply.get("status") in ("in_preparation", None)  # None is an unknown status.

    return ask_once("suite", suite, data_dir, lambda reply: reply["tasks"], may_change=may_change)


def describe_task(task_id: int, data_dir: Path) -> TaskDescription:
    def parse(reply: Reply) -> TaskDescription:
        return TaskDescription(reply["kind"], reply.get("data_id"), reply.get("target"))

    return ask_once("task", task_id, data_dir, parse)


def published_splits(task_id: int, data_dir: Path) -> PublishedSplits:
    return ask_once("splits", task_id, data_dir, _parse_splits)


def _parse_splits(reply: Reply) -> PublishedSplits:
    content = reply["arff"].encode()
    source = arff_source(lambda: io.BytesIO(content), "the download", "utf-8")
    columns = {name: source.resolve(name) for name in _SPLIT_COLUMNS}
    frames = [
        pd.DataFrame({name: batch[own].parts[0].to_pandas() for name, own in columns.items()})
        for batch in source.batches(list(columns.values()), [])
    ]
    if not frames or any(frame.isna().any(axis=None) for frame in frames):
        raise RogeoError("the download has no splits, or has gaps in them")
    lines = pd.concat(frames)
    splits: PublishedSplits = {}
    for (repeat, fold), own in lines.groupby(["repeat", "fold"]):
        rows = own["rowid"].to_numpy(np.int64)
        side = own["type"].to_numpy()
        train, test = rows[side == "TRAIN"], rows[side == "TEST"]
        splits[int(repeat), int(fold)] = train, test
        if not len(train) or not len(test):
            raise RogeoError(f"fold {fold:g} of repeat {repeat:g} lacks training or test rows")
    return splits
