"""Read a training table, check what the user asks for, and train. `rogeo fit` calls this too."""

import sys
from collections.abc import Callable
from dataclasses import replace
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
from rogeo.models.roge import ROGEClassifier
from rogeo.models.validation import group_codes, row_weights
from rogeo.runtime.files import file_sha256
from rogeo.tables.dataset import Dataset
from rogeo.tables.fixed_split import with_test_rows
from rogeo.tables.infer.table import GivenLabels, read_dataset
from rogeo.tables.options import options_of
from rogeo.tables.sources.files import is_stream
from rogeo.tables.sources.frames import as_pandas
from rogeo.tables.sources.readers import readers_of
from rogeo.trained.decision import Decision
from rogeo.trained.estimation.doubts import doubts_about
from rogeo.trained.given_labels import exact_labels, labels_in
from rogeo.trained.model import TrainedModel
from rogeo.trained.preparation import warn
from rogeo.trained.training import Testing, Training, is_ours, train

Settings = Any  # This is a `TableClassifier`, of which only the parameters are read.


def train_on_table(
    settings: Settings,
    X: Any,
    y: Any,
    test: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    n_jobs: int = 1,
    tests_all: bool = False,
) -> tuple[Training, np.ndarray]:
    """Do `TableClassifier.fit`. The labels are returned too, in the type that the caller gave them.

    ``n_jobs`` and ``tests_all`` are as in `Testing`.
    """
    classifier = unfitted_classifier(settings)
    if not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
        raise RogeoError(f"classifier must be a scikit-learn classifier, not {classifier!r}")
    is_tested = settings.estimate or settings.recall is not None or test is not None
    whole, given_labels = _read(settings, X, y, seeks_subjects=is_tested or is_ours(classifier))
    whole = _with_groups(whole, groups)
    data, weights = _with_weights(whole, sample_weight, classifier)
    data, positive = _with_sorted_classes(data, is_sorted=given_labels is not None)
    if is_tested and test is None and settings.order is not False:
        data = in_date_order(data, fewest_folds=1)
    both = None if test is None else with_test_rows(data, test, options_of(settings)[1])
    rule = {name: getattr(settings, name) for name in ("threshold", "miss_cost", "recall")}
    decision = Decision.of(data.labels, positive, settings.positive, **rule)
    decision.require_support(classifier)
    doubts = tuple(doubts_about(data)) if is_tested else ()
    _say_how_read(replace(data, notes=[*(both or data).notes, *doubts]), settings.verbose)
    testing = Testing(both, settings.estimate, tests_all, settings.random_state, n_jobs)
    (name, checksum), readers = _name_and_checksum(X), readers_of(X)
    training = train(data, classifier, weights, decision, testing)
    _say_if_stopped(training.classifier, settings.verbose)
    model = training.model
    origin = replace(model.origin, doubts=doubts, training_file=name, training_sha256=checksum)
    model = replace(model, origin=origin)
    if isinstance(model, TrainedModel):
        model = replace(model, readers=readers)
    labels = data.labels.values() if given_labels is None else given_labels
    return replace(training, model=model), labels


def unfitted_classifier(settings: Settings) -> Any:
    if settings.classifier is None:
        return GeometricEnsembleClassifier(random_state=settings.random_state)
    return settings.classifier


def _read(
    settings: Settings, X: Any, y: Any, seeks_subjects: bool
) -> tuple[Dataset, np.ndarray | None]:
    """Read the table. If ``y`` is no column's name, its sorted labels are returned too."""
    X, (roles, options) = as_pandas(X), options_of(settings)
    if isinstance(y, str):
        data = read_dataset(X, y, roles, options, seeks_subjects=seeks_subjects)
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
    return read_dataset(X, given, roles, options, seeks_subjects=seeks_subjects), distinct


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
    if given is None or data.is_labelled is None:
        return None if given is None else checked(given, len(data.classes))
    return checked(given, len(data.is_labelled))[data.is_labelled]


def _with_groups(data: Dataset, given: Any) -> Dataset:
    if (groups := _for_labelled_rows(data, given, group_codes)) is None:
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
    if not isinstance(table, str | PathLike) or is_stream(path := Path(table)):
        return None, None
    if not path.is_file():
        return path.resolve().name, None
    return path.name, file_sha256(path)


def _say_how_read(data: Dataset, is_verbose: bool) -> None:
    if is_verbose:
        print(*map(wrapped, data.summary()), sep="\n", file=sys.stderr, flush=True)
    else:
        for note in data.notes:
            warn(f"Note: {note}.")


def _say_if_stopped(classifier: Any, is_verbose: bool) -> None:
    """Pass on that a limit kept ROGE from the size that it needs."""
    caution = classifier.size_caution() if isinstance(classifier, ROGEClassifier) else None
    if caution and is_verbose:
        print(wrapped(f"Note: {caution}."), file=sys.stderr, flush=True)
    elif caution:
        warn(f"Note: {caution}.")
