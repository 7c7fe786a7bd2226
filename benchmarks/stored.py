"""The other contenders' scores, kept in stored.csv so that a benchmark need not refit them.

`python -m benchmarks.stored NAME` fits that contender to each split that it has no line for.
"""

import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from benchmarks.contenders import CATBOOST, LIGHTGBM, judge
from benchmarks.suites import (
    GROUPED,
    HELD_OUT,
    LARGE,
    MANY_CATEGORIES,
    MID_SIZED,
    MORE_MID_SIZED,
    REPORTED_SEED,
    SMALL,
    splits,
)

FILE = Path(__file__).with_suffix(".csv")
GROUPS = GROUPED, MANY_CATEGORIES, SMALL, LARGE, MORE_MID_SIZED, MID_SIZED, HELD_OUT
KEYS = ["group", "table", "split", "checksum"]
COLUMNS = ["model", "version", *KEYS, "accuracy", "auc", "log_loss", "at_limit"]


def key_of(group: str, split) -> tuple:
    return group, split.table, split.number, split.checksum


def read() -> pd.DataFrame:
    return pd.read_csv(FILE, dtype={"checksum": str, "version": str})


def complete(model: str) -> None:
    """Add a line for each split that the file lacks, as soon as it is measured."""
    known = {tuple(key) for key in read().query("model == @model")[KEYS].to_numpy()}
    release = version(model.lower())
    for group in GROUPS:
        for split in splits(group, REPORTED_SEED):
            if (key := key_of(group, split)) not in known:
                line = {"model": model, "version": release, **dict(zip(KEYS, key, strict=True))}
                table = pd.DataFrame([line | judge(model, split)])[COLUMNS]
                table.to_csv(FILE, mode="a", header=False, index=False, float_format="%.6g")


if __name__ == "__main__":
    if sys.argv[1:] not in ([CATBOOST], [LIGHTGBM]):
        sys.exit(f"Name {CATBOOST} or {LIGHTGBM}.")
    complete(sys.argv[1])
