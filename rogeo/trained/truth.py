"""Labels that a caller passes: to train on, or to compare predictions with."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from rogeo.errors import RogeoError
from rogeo.tables.cells import Cells
from rogeo.tables.labels import MOST_CLASSES, NO_LABEL, Labels
from rogeo.tables.options import ReadOptions
from rogeo.trained.preparation import Preparation

_MOST_FRACTIONS = 10


def label_cells(y: Any) -> Cells:
    import pandas as pd

    from rogeo.tables.sources.frames import parts_of

    values = (y if isinstance(y, pd.Series) else pd.Series(_flat(y))).array
    return Cells("y", "y", np.arange(1, len(values) + 1), parts_of(values))


def exact_labels(y: Any) -> tuple[np.ndarray, Labels, np.ndarray]:
    """Return y's sorted values as scikit-learn has them, their spellings, and each row's class."""
    import pandas as pd

    values = _flat(y)
    if (gaps := pd.isna(values)).any():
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
    import pandas as pd

    words = label_cells(column).words()
    codes, rows, counts = np.unique(words.codes, return_index=True, return_counts=True)
    by_rarity = sorted(zip(-counts, words.spellings.take(codes).to_pylist(), rows, strict=True))
    commonest = {classes[row]: row for *_, row in reversed(by_rarity)}
    # Lists, and numbers beside text, cannot be sorted, so they come back as text.
    with suppress(TypeError, ValueError, NotImplementedError):
        values = _flat(column.iloc[[commonest[code] for code in range(len(labels))]])
        values = pd.Series(values).infer_objects().to_numpy()
        np.sort(values)
        return labels.with_values(values)
    return labels


def accuracy(
    preparation: Preparation,
    classify: Callable[[np.ndarray], np.ndarray],
    labels: Labels,
    table: Any,
    y: Any,
    options: ReadOptions,
    weights: Any = None,
) -> float:
    """The accuracy on a table. A row with no label is left out, and an unknown label is a miss."""
    if y is None or isinstance(y, str):
        predicted_parts, true_parts = [np.zeros(0, int)], [np.zeros(0, int)]
        for rows in preparation.rows(table, options, keep=[y or preparation.schema.target]):
            predicted_parts.append(preparation.on_values(classify, rows.values))
            true_parts += [labels.classes_of(rows.kept[name]) for name in rows.kept.columns]
        predicted, truth = np.concatenate(predicted_parts), np.concatenate(true_parts)
    else:
        predicted = preparation.on_table(classify, table, options)
        truth = labels.classes_of(label_cells(y))
    if len(truth) != len(predicted):
        raise RogeoError(f"the table has {len(predicted):,} rows, but y has {len(truth):,}")
    if not (is_labelled := truth != NO_LABEL).any():
        raise RogeoError("no row has a label to score against")
    weights = is_labelled if weights is None else is_labelled * np.asarray(weights)
    return float(np.average(predicted == truth, weights=weights))


def _flat(y: Any) -> np.ndarray:
    from rogeo.tables.sources.frames import native

    values = native(np.asarray(y))
    if values.ndim == 0 or values.size != len(values):
        raise RogeoError(f"y must be one label for each row, not of shape {values.shape}")
    return values.ravel()
