"""Train a classifier on a dataset."""

from typing import Any

import numpy as np
from sklearn.base import clone

import rogeo
from rogeo.models.registry import MODELS
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.trained.file import VERSION
from rogeo.trained.model import Estimate, NamedRows, Origin, TrainedModel
from rogeo.trained.preparation import Preparation


def train(data: Dataset, classifier: Any) -> tuple[Preparation, Any]:
    encoder = Encoder.fit(data.values, data.schema.kinds).scaled_to(data.values)
    fitted = clone(classifier).fit(encoder.transform(data.values), data.classes)
    return Preparation(data.schema, encoder), fitted


def as_model(
    data: Dataset, preparation: Preparation, fitted: Any, estimate: Estimate | None
) -> TrainedModel | None:
    """None for a classifier that is not ours, which a model file cannot hold."""
    name = next((name for name, cls in MODELS.items() if type(fitted) is cls), None)
    if name is None:
        return None
    ends, sizes = fitted.nodes_.end_rows, np.bincount(data.classes).tolist()
    return TrainedModel(
        preparation,
        fitted.scorer(),
        data.labels,
        NamedRows(data.values[ends], data.classes[ends], data.rows[ends]),
        Origin(name, fitted.get_params(), sizes, estimate, rogeo.__version__, VERSION),
    )
