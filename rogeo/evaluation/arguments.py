"""What a classifier is told besides its rows: weights, groups, and classes in place of labels."""

from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object

from rogeo.errors import RogeoError
from rogeo.evaluation.label_scorer import LabelScorer
from rogeo.tables.labels import Labels

Recode = Callable[[str, dict], dict]  # It takes a parameter's name and its weights by class.


def fit_keywords(
    classifier: Any, weights: np.ndarray | None, groups: np.ndarray | None
) -> dict[str, np.ndarray]:
    """The keywords that give ``fit`` any weights, and any groups if it takes them."""
    if weights is None and groups is None:
        return {}
    if get_config()["enable_metadata_routing"]:
        routing = get_routing_for_object(classifier)
        if isinstance(routing, MetadataRouter):  # Its parts have said which of the two they want.
            wanted = groups if routing.consumes("fit", ["groups"]) else None
            given = {"sample_weight": weights, "groups": wanted}
            return {name: values for name, values in given.items() if values is not None}
    if isinstance(classifier, Pipeline):
        name, last = classifier.steps[-1]
        return {f"{name}__{key}": v for key, v in fit_keywords(last, weights, groups).items()}
    keywords = {}
    taken = signature(classifier.fit).parameters
    passes_on = any(own.kind == Parameter.VAR_KEYWORD for own in taken.values())
    inner = getattr(classifier, "estimator", None)
    if weights is not None:
        if "sample_weight" not in taken and not passes_on:
            raise RogeoError(f"{type(classifier).__name__} takes no sample_weight")
        # A search hands its keywords on unchanged, so a pipeline inside it needs its step's name.
        is_for_step = "sample_weight" not in taken and isinstance(inner, Pipeline)
        keywords = fit_keywords(inner, weights, None) if is_for_step else {"sample_weight": weights}
    if groups is not None:
        splits_by_group = passes_on and "Group" in type(getattr(classifier, "cv", None)).__name__
        if isinstance(classifier, CalibratedClassifierCV) and inner is not None:
            keywords |= fit_keywords(inner, None, groups)
        elif "groups" in taken or splits_by_group:
            keywords["groups"] = groups
    return keywords


def with_class_codes(classifier: Any, labels: Labels) -> Any:
    """Set its parameters that name a user's labels to the classes 0, 1, ..., which it will see."""

    def recode(name: str, weights: dict[Any, float]) -> dict[int, float]:
        try:
            return labels.weights_by_class(weights)
        except RogeoError:  # A nested classifier's weights may also go by the classes' positions.
            if "__" not in name or not set(map(str, weights)) <= set(map(str, range(len(labels)))):
                raise
            return {int(position): weight for position, weight in weights.items()}

    params = classifier.get_params() if hasattr(classifier, "get_params") else {}
    for name, value in params.items():
        scorer = LabelScorer.of(value, labels) if name.endswith("scoring") else None
        if scorer:
            classifier.set_params(**{name: scorer})
    return recode_classes(classifier, recode)


def recode_classes(classifier: Any, recode: Recode) -> Any:
    """Recode each ``class_weight`` and ``pos_label`` in place, also where nested or in a grid."""
    params = classifier.get_params() if hasattr(classifier, "get_params") else {}
    recoded = {name: _recoded(name, value, recode) for name, value in params.items()}
    changed = {name: value for name, value in recoded.items() if value is not params[name]}
    return classifier.set_params(**changed) if changed else classifier


def _recoded(name: str, value: Any, recode: Recode) -> Any:
    def candidate(key: str, option: Any) -> Any:
        if hasattr(option, "get_params"):
            return recode_classes(clone(option), lambda own, given: recode(f"{key}__{own}", given))
        return _recoded(f"{name}__{key}", option, recode)

    kind = name.rpartition("__")[2]
    if kind == "class_weight" and isinstance(value, dict):
        return recode(name, value)
    if kind == "pos_label" and value is not None:
        with suppress(RogeoError):  # A value that is no label is taken as a class already.
            return next(iter(recode(name, {value: 1})), value)
    if kind in ("param_grid", "param_distributions"):
        if isinstance(value, list | tuple):
            return [_recoded(name, grid, recode) for grid in value]
        grid = dict(value)
        for key, options in value.items():
            if isinstance(options, list | tuple):  # A distribution stays as it is.
                grid[key] = [candidate(key, option) for option in options]
        return grid
    return value
