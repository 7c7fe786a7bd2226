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
from benchmarks.tools import ROOT
from rogeo.experiment.data.catalogue import TWELVE_SETS

TRAINING_SHARE, N_SPLITS = 0.6, 3
DEVELOPMENT_SEED, REPORTED_SEED = 101, 0
SMALL, GROUPED, LARGE, MANY_CATEGORIES = "The 12 small sets", "Grouped", "Large", "Many categories"
# The ensemble was designed on the first two of these groups, and never on the third.
MID_SIZED, MORE_MID_SIZED, HELD_OUT = "Mid-sized", "More mid-sized", "Held out"
MOST_ROWS = {MANY_CATEGORIES: (30_000, 20_000), LARGE: (30_000, 20_000)}  # to train and to test
USUAL_MOST_ROWS = 2000, 5000
# A group has either all the tables of a folder, or the tables that are named.
FOLDERS = {
    MID_SIZED: "develop",
    MORE_MID_SIZED: "confirm",
    HELD_OUT: "confirm-2",
    GROUPED: "grouped",
}
NAMED_TABLES = {
    LARGE: ["develop/adult", "develop/letter", "large/diamonds", "large/protein"],
    MANY_CATEGORIES: ["large/lectures", "large/flights"],
}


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


def tables_folder() -> Path:
    folder = Path(os.environ.get("ROGEO_TABLES") or ROOT / "tables")
    if not folder.is_dir():
        raise SystemExit(f"{folder} is no folder; run `make tables`, or correct ROGEO_TABLES.")
    return folder


def tables(group: str) -> dict[str, pd.DataFrame]:
    """By name, each with its class in the column `label`."""
    if group == SMALL:
        sets = {code: rogeo.load_dataset(code) for code in TWELVE_SETS}
        return {
            code: pd.DataFrame(data.X).add_prefix("x").assign(label=data.y)
            for code, data in sets.items()
        }
    root = tables_folder()
    named = NAMED_TABLES.get(group)
    paths = (
        [root / f"{name}.csv.gz" for name in named]
        if named
        else sorted((root / FOLDERS[group]).glob("*.csv.gz"))
    )
    # Our adult and flights cannot be rebuilt, so they may be absent.
    found = {path.name.partition(".")[0]: pd.read_csv(path) for path in paths if path.exists()}
    if group == LARGE and (openml := os.environ.get("ROGEO_OPENML_FILES")):
        magic = pd.DataFrame(arff.loadarff(Path(openml, "MagicTelescope.arff"))[0])
        magic = magic.iloc[:, 1:-1].assign(label=magic.iloc[:, -1])  # The first column is an ID.
        first, *others = found.items()
        found = dict([first, ("MagicTelescope", magic), *others])
    return found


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
