"""The labels that a caller trains on, kept in the type that the caller gave them."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rogeo.errors import RogeoError
from rogeo.tables.labels import MOST_CLASSES, Labels, flat_labels, label_cells

_MOST_FRACTIONS = 10


def exact_labels(y: Any) -> tuple[np.ndarray, Labels, np.ndarray]:
    """Return y's sorted values as scikit-learn has them, their spellings, and each row's class."""
    values = flat_labels(y)
    gaps = pd.isna(values)
    if gaps.any():
        raise RogeoError(f"y has no label in row {gaps.argmax() + 1}; drop the rows with none")
    try:
        distinct, classes = np.unique(values, return_inverse=True)
    except (TypeError, ValueError) as error:
        raise RogeoError("y mixes types, such as numbers and text; convert it to one") from error
    has_fractions = distinct.dtype.kind == "f" and (distinct != np.round(distinct)).any()
    if len(distinct) > (_MOST_FRACTIONS if has_fractions else MOST_CLASSES):
        raise RogeoError(
            f"y is continuous or has too many classes, with {len(distinct):,} different values "
            f"(at most {MOST_CLASSES}); cut it into classes"
        )
    if len(distinct) < 2:
        raise RogeoError("y has only one class; at least two are needed")
    is_text = all(isinstance(label, str) for label in distinct)
    spellings = label_cells(distinct).spelled()
    if len(set(spellings)) < len(spellings):
        raise RogeoError("y has labels that differ but print the same; convert them to text")
    return distinct, Labels(spellings, is_text).with_values(distinct), classes


def labels_in(column: Any, labels: Labels, classes: np.ndarray) -> Labels:
    """The labels with the values that a DataFrame's column has for them, if those can be sorted."""
    words = label_cells(column).words()
    codes, rows, counts = np.unique(words.codes, return_index=True, return_counts=True)
    by_rarity = sorted(zip(-counts, words.spellings.take(codes).to_pylist(), rows, strict=True))
    commonest = {classes[row]: row for *_, row in reversed(by_rarity)}
    # Lists, and numbers beside text, cannot be sorted, so they come back as text.
    with suppress(TypeError, ValueError, NotImplementedError):
        values = flat_labels(column.iloc[[commonest[code] for code in range(len(labels))]])
        values = pd.Series(values).infer_objects().to_numpy()
        np.sort(values)
        return labels.with_values(values)
    return labels
