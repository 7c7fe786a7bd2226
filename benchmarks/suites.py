"""The groups of raw tables on which the geometric ensemble is judged, and their splits."""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.model_selection import StratifiedShuffleSplit

import rogeo
from rogeo.data.catalogue import TWELVE_SETS

TRAINING_SHARE, N_SPLITS = 0.6, 3
DEVELOPMENT_SEED, REPORTED_SEED = 101, 0
SMALL, DEVELOP, CONFIRM, GROUPED = "The 12 small sets", "Develop", "Confirm", "Grouped"
CONFIRM_2, MANY_CATEGORIES, LARGE = "Confirm-2", "Many categories", "Large"
MOST_ROWS = {MANY_CATEGORIES: (30_000, 20_000), LARGE: (30_000, 20_000)}  # to train and to test
USUAL_MOST_ROWS = 2000, 5000


@dataclass(frozen=True)
class Split:
    table: str
    number: int
    train: pd.DataFrame
    train_classes: np.ndarray
    test: pd.DataFrame
    test_classes: np.ndarray
    subjects: np.ndarray | None  # of the training rows

    @property
    def checksum(self) -> str:
        """Identifies the rows and their labels, so that a stored result is known to be for them."""
        parts = self.train.index, self.train_classes, self.test.index, self.test_classes
        return f"{zlib.crc32(np.concatenate(parts).astype('<i8').tobytes()):08x}"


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
            "diamonds": pd.read_csv(root / "large/diamonds.csv.gz"),
            "protein": pd.read_csv(root / "large/protein.csv.gz"),
        }
    paths = sorted((root / group.lower()).glob("*.csv.gz"))
    if group == MANY_CATEGORIES:
        paths = [root / f"large/{name}.csv.gz" for name in ("lectures", "flights")]
    return {path.name.partition(".")[0]: pd.read_csv(path) for path in paths}


def splits(group: str, seed: int, n_splits: int = N_SPLITS) -> list[Split]:
    found = []
    for name, frame in tables(group).items():
        classes = np.unique(frame.pop("label"), return_inverse=True)[1]
        subjects = pd.factorize(frame.pop("subject"))[0] if group == GROUPED else None
        for number in range(n_splits):
            most = MOST_ROWS.get(group, USUAL_MOST_ROWS)
            train, test = _sides(classes, subjects, *most, seed + number)
            sides = frame.iloc[train], classes[train], frame.iloc[test], classes[test]
            found.append(Split(name, number, *sides, None if subjects is None else subjects[train]))
    return found


def _sides(classes, subjects, most_train: int, most_test: int, seed: int):
    n_train = min(most_train, int(TRAINING_SHARE * len(classes)))
    if subjects is None:
        n_test = min(most_test, len(classes) - n_train)
        return next(
            StratifiedShuffleSplit(
                1, test_size=n_test, train_size=n_train, random_state=seed
            ).split(classes, classes)
        )
    order = np.random.default_rng(seed).permutation(subjects.max() + 1)
    is_trained = np.isin(subjects, order[np.bincount(subjects)[order].cumsum() <= n_train])
    return np.flatnonzero(is_trained), np.flatnonzero(~is_trained)
