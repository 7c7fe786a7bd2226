"""From a data set to a trained model: the estimate, the final fit, and what a file needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

import rogeo
from rogeo.evaluation.trainer import Trainer, TrainingRows, recode_class_weights
from rogeo.models.registry import MODELS
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.trained.contents import NamedRows, Origin
from rogeo.trained.cross_validation import cross_validate, estimate_on_test_rows
from rogeo.trained.estimate import Estimate
from rogeo.trained.explanation.attributions import background_of
from rogeo.trained.file import VERSION
from rogeo.trained.model import TrainedModel
from rogeo.trained.preparation import Preparation


@dataclass(frozen=True)
class Training:
    preparation: Preparation
    classifier: Any
    estimate: Estimate | None
    model: TrainedModel | None  # None for a classifier that is not ours


def train(
    data: Dataset,
    classifier: Any,
    weights: np.ndarray | None,
    with_test_rows: Dataset | None,
    cross_validates: bool,
    seed: int | None,
) -> Training:
    """Estimate, fit to all rows, and gather the model.

    ``with_test_rows`` is the data set with a test table appended, which then gives the estimate in
    place of cross-validation.
    """
    classifier = recode_class_weights(
        clone(classifier), lambda _, by_label: data.labels.weights_by_class(by_label)
    )
    trainer, estimate = Trainer(lambda _: clone(classifier), len(data.labels)), None
    if cross_validates and with_test_rows is None:
        estimate = cross_validate(data, trainer, seed, weights)
    data = data.without_rare_categories()
    encoder = Encoder.fit(data.values, data.schema.kinds).scaled_to(data.values)
    preparation = Preparation(data.schema, encoder)
    fitted = trainer.fit(
        {}, TrainingRows(encoder.transform(data.values), data.classes, weights=weights)
    )
    if with_test_rows is not None:
        estimate = estimate_on_test_rows(with_test_rows, preparation, fitted)
    model = _as_model(data, preparation, fitted.classifier, estimate)
    return Training(preparation, fitted.classifier, estimate, model)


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
