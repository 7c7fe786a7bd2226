"""Read a training table, and check it against what the user asks for."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from rogeo.errors import RogeoError, wrapped
from rogeo.evaluation.date_order import in_date_order
from rogeo.models.ensemble.classifier import (
    GeometricEnsembleClassifier,
    require_weight_on_each_class,
)
from rogeo.models.registry import name_of
from rogeo.models.validation import group_codes, row_weights
from rogeo.runtime.files import file_sha256
from rogeo.runtime.permissions import Readers
from rogeo.tables.dataset import Dataset
from rogeo.tables.fixed_split import with_test_rows
from rogeo.tables.infer.table import GivenLabels, read_dataset
from rogeo.tables.labels import MOST_CLASSES, Labels, flat_labels, label_cells
from rogeo.tables.sources.files import is_stream
from rogeo.tables.sources.frames import as_pandas
from rogeo.tables.sources.readers import readers_of
from rogeo.trained.decision import Decision
from rogeo.trained.estimation.doubts import doubts_about
from rogeo.trained.options import FitOptions
from rogeo.trained.preparation import warn

_MOST_FRACTIONS = 10


@dataclass(frozen=True, kw_only=True)
class TrainingTable:
    """A table that is ready to be trained on."""

    data: Dataset
    with_test_rows: Dataset | None  # the same with a test table appended, in place of folds
    weights: np.ndarray | None
    classes: np.ndarray  # the labels, in the type that the caller gave them
    decision: Decision  # The threshold for a recall is still to be found.
    doubts: tuple[str, ...]
    file_name: str | None
    sha256: str | None
    readers: Readers


def read_training_table(
    X: Any,
    y: Any,
    options: FitOptions,
    *,
    test: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
) -> TrainingTable:
    """Read the arguments of `TableClassifier.fit`, and say how they were read."""
    classifier = options.classifier
    if not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
        raise RogeoError(f"classifier must be a scikit-learn classifier, not {classifier!r}")
    is_tested = options.cross_validates or options.decision.recall is not None or test is not None
    can_be_shared = name_of(classifier) is not None

    data, given_labels = _read(X, y, options, seeks_subjects=is_tested or can_be_shared)
    data = _with_groups(data, groups)
    data, weights = _with_weights(data, sample_weight, classifier)
    data, positive = _with_sorted_classes(data, is_sorted=given_labels is not None)
    if is_tested and test is None and options.may_order_by_date:
        data = in_date_order(data, fewest_folds=1)
    both = None if test is None else with_test_rows(data, test, options.reading)

    decision = options.decision.for_classes(data.labels, positive)
    decision.require_support(classifier)
    doubts = tuple(doubts_about(data)) if is_tested else ()
    if options.verbose:
        print(*map(wrapped, data.account()), sep="\n", file=sys.stderr, flush=True)
    for note in (*(both or data).notes, *doubts):
        give_note(note, options.verbose)

    file_name, checksum = _name_and_checksum(X)
    return TrainingTable(
        data=data,
        with_test_rows=both,
        weights=weights,
        classes=data.labels.values() if given_labels is None else given_labels,
        decision=decision,
        doubts=doubts,
        file_name=file_name,
        sha256=checksum,
        readers=readers_of(X),
    )


def give_note(note: str, is_verbose: bool) -> None:
    if is_verbose:
        print(wrapped(f"Note: {note}."), file=sys.stderr, flush=True)
    else:
        warn(f"Note: {note}.")


def _read(
    X: Any, y: Any, options: FitOptions, seeks_subjects: bool
) -> tuple[Dataset, np.ndarray | None]:
    """Read the table. If ``y`` is no column's name, its sorted labels are returned too."""
    X = as_pandas(X)
    read = partial(
        read_dataset, roles=options.roles, options=options.reading, seeks_subjects=seeks_subjects
    )
    if isinstance(y, str):
        data = read(X, y)
        if isinstance(X, pd.DataFrame):
            column = X.iloc[data.records, data.schema.all_columns.index(data.schema.target)]
            data = replace(data, labels=labels_in(column, data.labels, data.classes))
        return data, None
    distinct, labels, classes = exact_labels(y)
    name = getattr(y, "name", None)
    name = None if name == "" else name  # A Series of polars with no name has an empty one.
    is_in_frame = isinstance(X, pd.DataFrame) and name is not None and name in X.columns
    is_column = is_in_frame and np.array_equal(X[name], y)
    given = GivenLabels("label" if name is None else str(name), labels, classes, is_column)
    return read(X, given), distinct


def _with_sorted_classes(data: Dataset, is_sorted: bool) -> tuple[Dataset, int | None]:
    """The set with its classes in NumPy's order and, of two, the one that is positive by default.

    That is the rarer or, if neither is, the second as the table was read, which ignores case.
    """
    sizes = np.bincount(data.classes)
    order = np.arange(len(sizes)) if is_sorted else np.argsort(data.labels.values())
    positive = None
    if len(sizes) == 2:
        positive = order.tolist().index(0 if sizes[0] < sizes[1] else 1)
    return data.with_classes_in(order), positive


def _for_labelled_rows(data: Dataset, given: Any, checked: Callable[[Any, int], Any]) -> Any:
    """Validate an argument that has an entry for each row, and drop those of unlabelled rows."""
    if given is None:
        return None
    if data.is_labelled is None:
        return checked(given, len(data.classes))
    return checked(given, len(data.is_labelled))[data.is_labelled]


def _with_groups(data: Dataset, given: Any) -> Dataset:
    groups = _for_labelled_rows(data, given, group_codes)
    if groups is None:
        return data
    if data.structure.groups is not None:
        raise RogeoError("give either the column `group` or `groups` in fit, not both")
    return replace(data, structure=replace(data.structure, groups=groups))


def _with_weights(data: Dataset, given: Any, classifier: Any) -> tuple[Dataset, np.ndarray | None]:
    """The rows that have a weight above 0, and those weights. A class always keeps its rows."""
    weights = _for_labelled_rows(data, given, row_weights)
    if weights is None or weights.all():
        return data, weights
    parts = [classifier, *classifier.get_params().values()]
    if any(isinstance(part, GeometricEnsembleClassifier) for part in parts):
        require_weight_on_each_class(weights, data.classes, data.labels.values().tolist())
    is_kept = (weights > 0) | (np.bincount(data.classes, weights) == 0)[data.classes]
    return data.where(is_kept), weights[is_kept]


def _name_and_checksum(table: Any) -> tuple[str | None, str | None]:
    """A file's name, without its folders, and its SHA-256. A pipe has neither, a folder a name."""
    if not isinstance(table, str | PathLike) or is_stream(Path(table)):
        return None, None
    path = Path(table)
    if not path.is_file():
        return path.resolve().name, None
    return path.name, file_sha256(path)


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
