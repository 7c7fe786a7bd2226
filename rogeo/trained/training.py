"""From a data set to a trained model: the estimate, the final fit, and what a file needs."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

import rogeo
from rogeo.evaluation.arguments import with_class_codes
from rogeo.evaluation.fold import encode
from rogeo.evaluation.trainer import Trainer, TrainingRows
from rogeo.models.registry import MODELS
from rogeo.runtime.limits import memory_limit
from rogeo.runtime.processes import process_map
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread
from rogeo.tables.dataset import Dataset
from rogeo.trained.contents import NamedRows, Origin
from rogeo.trained.cross_validation import estimate_of, estimate_on_test_rows, predict_fold
from rogeo.trained.estimate import Estimate
from rogeo.trained.estimate_folds import Fold, estimate_folds
from rogeo.trained.explanation.attributions import background_of
from rogeo.trained.file import VERSION
from rogeo.trained.model import TrainedModel
from rogeo.trained.preparation import Preparation

_MOST_ROWS_SIDE_BY_SIDE = (
    50_000  # beyond which there is one fold, and a fit makes good use of threads
)


@dataclass(frozen=True)
class Training:
    preparation: Preparation
    classifier: Any
    estimate: Estimate | None
    model: TrainedModel | None  # None for a classifier that is not ours


@dataclass(frozen=True)
class _Fits:
    """The fits of one training, which a worker may do: one for each fold, and one to all rows."""

    data: Dataset
    classifier: Any
    weights: np.ndarray | None
    has_one_thread: bool

    def __call__(self, fold: Fold | None) -> Any:
        """A fold's predictions or, for None, the encoder and classifier of all the rows."""
        data, trainer = self.data, Trainer(lambda _: clone(self.classifier), len(self.data.labels))
        with one_thread() if self.has_one_thread else nullcontext():
            if fold is not None:
                return predict_fold(data, trainer, self.weights, fold)
            rows = TrainingRows(data.values, data.classes, data.structure, self.weights)
            encoder, encoded = encode(rows, data.schema.kinds, data.values)
            return encoder, trainer.fit({}, encoded)


def train(
    data: Dataset,
    classifier: Any,
    weights: np.ndarray | None,
    with_test_rows: Dataset | None,
    cross_validates: bool,
    seed: int | None,
    n_jobs: int,
) -> Training:
    """Estimate, fit to all rows, and gather the model. ``n_jobs`` changes no result.

    ``with_test_rows`` is the data set with a test table appended, which then gives the estimate in
    place of cross-validation.
    """
    classifier, estimate = with_class_codes(clone(classifier), data.labels), None
    if cross_validates and with_test_rows is None:
        folds, n_folds = estimate_folds(data, seed)
        (encoder, fitted), *predictions = _fit_all(data, classifier, weights, folds, n_jobs)
        estimate = estimate_of(data, folds, predictions, n_folds)
    else:
        encoder, fitted = _Fits(data, classifier, weights, has_one_thread=False)(None)
    if with_test_rows is not None:
        estimate = estimate_on_test_rows(with_test_rows, Preparation(data.schema, encoder), fitted)
    data, encoder = data.without_unused_categories(encoder)
    preparation = Preparation(data.schema, encoder)
    model = _as_model(data, preparation, fitted.classifier, estimate)
    return Training(preparation, fitted.classifier, estimate, model)


def _fit_all(
    data: Dataset, classifier: Any, weights: np.ndarray | None, folds: list[Fold], n_jobs: int
) -> list[Any]:
    """The fit to all rows, and then each fold's predictions.

    Fits that may run side by side have one thread each however many do, as threads change rounding.
    """
    n_rows, n_columns = data.values.shape
    may_share = type(classifier) in MODELS.values() and n_rows <= _MOST_ROWS_SIDE_BY_SIDE
    n_processes = 1
    if may_share and n_jobs > 1:
        n_nodes = min(n_rows, 2000 if hasattr(classifier, "max_nodes") else n_rows)
        n_bytes = 40 * n_rows * (n_nodes + n_columns)  # about what one fit takes
        n_processes = min(n_jobs, int(memory_limit() // n_bytes))
        classifier.load_kernels(n_rows, n_columns)  # once, for all the workers
    jobs, found = [None, *folds], []
    with progress("Fitting, and estimating accuracy", len(jobs)) as show:
        for outcome in process_map(_Fits(data, classifier, weights, may_share), jobs, n_processes):
            found.append(outcome)
            show(len(found))
    return found


def _as_model(
    data: Dataset, preparation: Preparation, fitted: Any, estimate: Estimate | None
) -> TrainedModel | None:
    """The model to save and explain, or None for a classifier that is not ours."""
    name = next((name for name, cls in MODELS.items() if type(fitted) is cls), None)
    if name is None:
        return None
    ends, sizes = fitted.nodes_.end_rows, np.bincount(data.classes).tolist()
    positions = 1 + (ends if data.is_labelled is None else np.flatnonzero(data.is_labelled)[ends])
    return TrainedModel(
        preparation,
        fitted.scorer(),
        data.labels,
        NamedRows(data.values[ends], data.classes[ends], data.rows[ends], positions),
        Origin(name, fitted.get_params(), sizes, estimate, rogeo.__version__, VERSION),
        background_of(data.values),
    )
