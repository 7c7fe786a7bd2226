"""Turn a catalogue set's raw table, bundled or downloaded, into the same arrays."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files

import numpy as np

from rogeo.experiment.data.catalogue import Entry

MISSING = "?"
_BUNDLE = files("rogeo.experiment.data") / "bundled"


def bundled_rows(entry: Entry) -> list[list[str]]:
    text = (_BUNDLE / f"{entry.table}.csv").read_text("utf-8")
    return list(csv.reader(text.splitlines()))[1:]


def bundled_arrays(entry: Entry) -> tuple[np.ndarray, np.ndarray]:
    return apply_recipe(entry, bundled_rows(entry))


def apply_recipe(entry: Entry, rows: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Unscaled features and labels of +1 and -1, with the rows in one canonical order."""
    X, y = _in_file_order(entry, rows)
    order = _canonical_order(X, y)
    return np.ascontiguousarray(X[order]), y[order]


def original_test_rows(entry: Entry) -> np.ndarray:
    """Which rows, in canonical order, the set's collectors held out."""
    assert entry.n_training_rows is not None
    return _canonical_order(*_in_file_order(entry, bundled_rows(entry))) >= entry.n_training_rows


def _canonical_order(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.lexsort((y, *X.T[::-1]))


def _in_file_order(entry: Entry, rows: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    cells = np.array(rows, dtype=str)
    if MISSING not in entry.words:
        cells = cells[(cells != MISSING).all(axis=1)]
    labels = cells[:, entry.label_column]
    if isinstance(entry.positive, str):
        y = np.where(labels == entry.positive, 1, -1)
    else:
        y = np.where(labels.astype(float) >= entry.positive, 1, -1)
    features = np.delete(cells, [entry.label_column, *entry.unused_columns], axis=1)
    X = np.column_stack([_encode(column, entry) for column in features.T]).astype(np.float64)
    return X, y


def _encode(column: np.ndarray, entry: Entry) -> np.ndarray:
    if entry.words:
        return np.array([entry.words[word] for word in column])
    with suppress(ValueError):
        return column.astype(float)
    return column[:, None] == np.unique(column)
