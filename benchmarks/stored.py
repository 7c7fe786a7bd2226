"""The other contenders' scores, kept in stored.csv so that a benchmark need not refit them.

`python -m benchmarks.stored NAME` fits that contender to each split that it has no line for.
"""

import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from benchmarks.contenders import CATBOOST, LIGHTGBM, RELEASE, judge
from benchmarks.suites import (
    CONFIRM,
    CONFIRM_2,
    DEVELOP,
    GROUPED,
    LARGE,
    MANY_CATEGORIES,
    REPORTED_SEED,
    SMALL,
    splits,
)

FILE = Path(__file__).with_suffix(".csv")
GROUPS = GROUPED, MANY_CATEGORIES, SMALL, LARGE, CONFIRM, DEVELOP, CONFIRM_2
KEYS = ["group", "table", "split", "checksum"]
COLUMNS = ["model", "version", *KEYS, "accuracy", "auc", "log_loss", "at_limit"]


def key_of(group: str, split) -> tuple:
    return group, split.table, split.number, split.checksum


def read(file: Path = FILE) -> pd.DataFrame:
    return pd.read_csv(file, dtype={"checksum": str, "version": str})


def complete(model: str, file: Path = FILE) -> None:
    """Add a line for each split that the file lacks, as soon as it is measured."""
    known = {tuple(key) for key in read(file).query("model == @model")[KEYS].to_numpy()}
    release = RELEASE if model == RELEASE else version(model.lower())
    for group in GROUPS:
        for split in splits(group, REPORTED_SEED):
            if (key := key_of(group, split)) not in known:
                line = {"model": model, "version": release, **dict(zip(KEYS, key, strict=True))}
                table = pd.DataFrame([line | judge(model, split)])[COLUMNS]
                table.to_csv(file, mode="a", header=False, index=False, float_format="%.6g")


def complete_release() -> None:
    """Run these benchmarks on the released code."""
    from benchmarks.tools import released

    with released(RELEASE) as folder:
        shutil.copytree(FILE.parent, folder / "benchmarks", dirs_exist_ok=True)
        call = f"from benchmarks.stored import *; complete(RELEASE, Path({str(FILE)!r}))"
        subprocess.run([sys.executable, "-c", call], cwd=folder, check=True)


if __name__ == "__main__":
    if sys.argv[1:] not in ([CATBOOST], [LIGHTGBM], [RELEASE]):
        sys.exit(f"Name one of {CATBOOST}, {LIGHTGBM} and {RELEASE}.")
    complete_release() if sys.argv[1] == RELEASE else complete(sys.argv[1])
