"""Turn a config's methods into classifiers, checking them before anything is fitted."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin

from rogeo.errors import RogeoError, listing, one_line
from rogeo.models.network import PairNetwork
from rogeo.models.registry import MODELS

CONTROL = "random-pairs"
# The control takes ROGE's parameters, and copies the size that they give.
OUR_MODELS = MODELS | {CONTROL: MODELS["roge"]}


@dataclass(frozen=True)
class Method:
    """Everything about a method that bears on a result; its name does not."""

    model: str
    params: dict[str, Any]
    search: dict[str, list[Any]] = field(default_factory=dict)
    search_rows: int = 4000
    calibrate: bool = False
    draw: int = 0  # which of a method's seeds


def classifier_class(model: str) -> type[BaseEstimator]:
    if model in OUR_MODELS:
        return OUR_MODELS[model]
    module, _, name = model.rpartition(".")
    if not module or not all(p.isidentifier() and p != "__main__" for p in model.split(".")):
        raise RogeoError(
            f"unknown model {model!r}; give {listing(OUR_MODELS)} or an import path such as "
            "sklearn.svm.SVC"
        )
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise RogeoError(f"cannot import {model}: {one_line(error)}") from error
    if not (isinstance(found, type) and {ClassifierMixin, BaseEstimator} <= set(found.__mro__)):
        raise RogeoError(f"{model} is not a scikit-learn classifier class")
    return found


def build(model: str, params: dict[str, Any], seed: int) -> Any:
    """A new classifier. A parameter of the form ``{model: ..., params: ...}`` is one too."""
    cls = classifier_class(model)
    params = {name: _value(name, value, seed) for name, value in params.items()}
    accepted = inspect.signature(cls).parameters
    own = {name: value for name, value in params.items() if "__" not in name}
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    if not takes_any and (unknown := [name for name in own if name not in accepted]):
        raise RogeoError(f"unknown parameter {unknown[0]!r}; {model} takes {listing(accepted)}")
    classifier = cls(**own)
    if "random_state" in classifier.get_params() and "random_state" not in own:
        classifier.set_params(random_state=seed)
    return classifier.set_params(**{k: v for k, v in params.items() if k not in own})


def search_grid(method: Method, seed: int) -> dict[str, list[Any]]:
    return {name: [_value(name, v, seed) for v in values] for name, values in method.search.items()}


def _value(name: str, value: Any, seed: int) -> Any:
    if isinstance(value, dict) and "model" in value:
        return build(str(value["model"]), value.get("params") or {}, seed)
    if isinstance(value, dict) and name == "class_weight":
        return {int(key) if key.isdigit() else key: weight for key, weight in value.items()}
    return value


def check_method(name: str, method: Method) -> None:
    if method.model == CONTROL and method.search:
        raise RogeoError(f"method {name!r}: {CONTROL} copies ROGE's size, so it takes no search")
    try:
        for params in _parameter_sets(method):
            classifier = build(method.model, params, seed=0)
            if isinstance(classifier, PairNetwork):
                classifier.check_parameters()
            elif hasattr(classifier, "_parameter_constraints"):
                classifier._validate_params()  # scikit-learn offers no public way to ask
    except (ValueError, TypeError) as error:
        raise RogeoError(f"method {name!r}: {one_line(error)}") from error


def _parameter_sets(method: Method) -> Iterator[dict[str, Any]]:
    first = {name: values[0] for name, values in method.search.items()}
    yield method.params | first
    for name, values in method.search.items():
        yield from (method.params | first | {name: value} for value in values[1:])
