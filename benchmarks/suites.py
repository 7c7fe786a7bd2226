"""The groups of raw tables on which the geometric ensemble is judged, and their splits."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit

import rogeo
from rogeo.data.catalogue import TWELVE_SETS

MOST_TRAINING_ROWS, MOST_TEST_ROWS = 2000, 5000
DEVELOPMENT_SEED, REPORTED_SEED = 101, 0
SMALL, DEVELOP, CONFIRM, LARGE = "The 12 small sets", "Develop", "Confirm", "Large"


@dataclass(frozen=True)
class Split:
    table: str
    train: pd.DataFrame
    train_classes: np.ndarray
    test: pd.DataFrame
    test_classes: np.ndarray


def folder(variable: str) -> Path:
    if not os.environ.get(variable):
        raise SystemExit(f"Set {variable}; docs/benchmarks.md says what it names.")
    return Path(os.environ[variable])


def tables(group: str) -> dict[str, pd.DataFrame]:
    """By name, each with its class in the column `label`."""
    if group == SMALL:
        sets = {code: rogeo.load_dataset(code) for code in TWELVE_SETS}
        return {
            code: pd.DataFrame(data.X).add_prefix("x").assign(label=data.y)
            for code, data in sets.items()
        }
    root = folder("ROGEO_TABLES")
    if group == LARGE:
        magic = pd.DataFrame(arff.loadarff(folder("ROGEO_OPENML_FILES") / "MagicTelescope.arff")[0])
        return {
            "adult": pd.read_csv(root / "develop/adult.csv.gz"),
            "MagicTelescope": magic.iloc[:, 1:-1].assign(label=magic.iloc[:, -1]),  # less the ID
            "letter": pd.read_csv(root / "develop/letter.csv.gz"),
        }
    paths = sorted((root / group.lower()).glob("*.csv.gz"))
    return {path.name.partition(".")[0]: pd.read_csv(path) for path in paths}


def splits(group: str, seed: int, n_repeats: int) -> list[Split]:
    found = []
    for name, frame in tables(group).items():
        classes = np.unique(frame.pop("label"), return_inverse=True)[1]
        found += [
            Split(name, frame.iloc[train], classes[train], frame.iloc[test], classes[test])
            for train, test in _splitter(group, len(frame), seed, n_repeats).split(frame, classes)
        ]
    return found


def _splitter(group: str, n_rows: int, seed: int, n_repeats: int):
    if group == SMALL:
        return RepeatedStratifiedKFold(n_splits=5, n_repeats=n_repeats, random_state=seed)
    if group == LARGE:
        return StratifiedShuffleSplit(n_repeats, train_size=0.6, random_state=seed)
    n_train = min(MOST_TRAINING_ROWS, 2 * n_rows // 3)
    n_test = min(MOST_TEST_ROWS, n_rows - n_train)
    return StratifiedShuffleSplit(
        n_repeats, train_size=n_train, test_size=n_test, random_state=seed
    )
