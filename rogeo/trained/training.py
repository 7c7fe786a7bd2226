"""Train a classifier on a dataset."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

import rogeo
from rogeo.errors import RogeoError
from rogeo.models.registry import MODELS
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.trained.attributions import background_of
from rogeo.trained.file import VERSION
from rogeo.trained.model import Estimate, NamedRows, Origin, TrainedModel
from rogeo.trained.preparation import Preparation


def train(data: Dataset, classifier: Any, weights: np.ndarray | None) -> tuple[Preparation, Any]:
    encoder = Encoder.fit(data.values, data.schema.kinds).scaled_to(data.values)
    fitted = fitted_copy(classifier, encoder.transform(data.values), data.classes, weights)
    return Preparation(data.schema, encoder), fitted


def fitted_copy(
    classifier: Any, X: np.ndarray, classes: np.ndarray, weights: np.ndarray | None
) -> Any:
    if weights is None:
        return clone(classifier).fit(X, classes)
    if not has_fit_parameter(classifier, "sample_weight"):
        raise RogeoError(f"{type(classifier).__name__} takes no sample_weight")
    return clone(classifier).fit(X, classes, sample_weight=weights)


def as_model(
    data: Dataset, preparation: Preparation, fitted: Any, estimate: Estimate | None
) -> TrainedModel | None:
    """None for a classifier that is not ours, which a model file cannot hold."""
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
