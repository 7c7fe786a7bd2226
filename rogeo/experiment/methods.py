"""Turn a config's methods into classifiers, and check them before anything is fitted."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from rogeo.errors import RogeoError, listing, one_line
from rogeo.evaluation.arguments import with_class_codes
from rogeo.experiment.objects import Packed, fingerprint
from rogeo.models.pairs.classifier import NodeFeatures
from rogeo.models.registry import CONTROL, NAMED_MODELS
from rogeo.runtime.imports import import_named, is_import_path
from rogeo.tables.labels import Labels

_LISTS_OF_NAMED_MODELS = ("estimators", "steps", "transformer_list")
_LAST_STEP = "model"
# These parameters of scikit-learn's hold a label or a folder, which may be spelt like a number.
_TAKE_ANY_TEXT = ("constant", "pos_label", "outlier_label", "memory")


@dataclass(frozen=True)
class Method:
    """All of a method's settings that can change a result, which its name cannot."""

    model: str | Packed
    params: dict[str, Any] = field(default_factory=dict)
    before: list[Any] = field(default_factory=list)
    search: dict[str, list[Any]] = field(default_factory=dict)
    search_rows: int = 4000
    search_metric: str | Packed = "accuracy"
    calibrate: bool = False
    draw: int = 0  # This says which of the method's seeds it has.

    def settings(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.settings())

    @cached_property
    def outside_code(self) -> tuple[str, ...]:
        """The modules and objects that it names beyond rogeo's and scikit-learn's import paths.

        Only a worker may load these, unless the run is being debugged.
        """
        steps = list(map(_as_mapping, self.before))
        return tuple(sorted(set(_outside_code(self.settings() | {"before": steps}))))


def _outside_code(value: Any) -> Iterator[str]:
    if isinstance(value, Packed):
        yield f"<{value.text.partition('(')[0]}>"
    elif isinstance(value, dict):
        named = [value.get("model")]
        for key, item in value.items():
            if str(key).rpartition("__")[2] == "choose":
                named += item if isinstance(item, list) else [item]  # A search lists its values.
        for path in filter(is_import_path, named):
            if not path.startswith(("sklearn.", "rogeo.")):
                yield path.rpartition(".")[0]
        yield from _outside_code(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _outside_code(item)


def build(method: Method, chosen: dict[str, Any], seed: int) -> Any:
    """Build a new classifier. A parameter ``step__name`` goes to that step before the model."""
    steps = dict(_with_names([_estimator(_as_mapping(step), seed) for step in method.before]))
    params = method.params | chosen
    prefixes = tuple(f"{step}__" for step in steps)
    of_steps = {k: _value(v, seed) for k, v in params.items() if k.startswith(prefixes)}
    _refuse_parts_of_one_value(of_steps)
    own = {name: value for name, value in params.items() if name not in of_steps}
    model = _estimator({"model": method.model, "params": own}, seed)
    if not steps:
        return model
    return Pipeline([*steps.items(), (_LAST_STEP, model)]).set_params(**of_steps)


def last_step(classifier: Any) -> Any:
    return last_step(classifier.steps[-1][1]) if isinstance(classifier, Pipeline) else classifier


def parts_of(classifier: Any) -> list[Any]:
    """The classifier and all estimators inside it."""
    nested = classifier.get_params().values() if hasattr(classifier, "get_params") else []
    return [classifier, *(p for p in nested if hasattr(p, "fit") and not isinstance(p, type))]


def _as_mapping(step: Any) -> Any:
    return step if isinstance(step, dict) else {"model": step}


def _estimator(given: dict[str, Any], seed: int) -> Any:
    if "model" not in given or given.keys() - {"model", "params", "name"}:
        raise RogeoError(f"a nested model takes model, params and name, not {listing(given)}")
    params = {name: _value(value, seed) for name, value in (given.get("params") or {}).items()}
    for name in params.keys() & _LISTS_OF_NAMED_MODELS:
        if isinstance(params[name], list):
            params[name] = _with_names(params[name])
    model = given["model"]
    found = model.unpack() if isinstance(model, Packed) else _class_named(str(model))
    if not hasattr(found, "fit"):
        raise RogeoError(f"{getattr(model, 'text', model)} is not a scikit-learn classifier")
    params = {name: _number_if_never_text(found, name, value) for name, value in params.items()}
    if isinstance(found, type):
        own = {name: value for name, value in params.items() if "__" not in name}
        estimator = _construct(found, own, getattr(model, "text", model), seed)
        params = {name: value for name, value in params.items() if name not in own}
    else:
        estimator = _seeded(found, seed)
    _refuse_parts_of_one_value(params)
    return estimator.set_params(**params) if params else estimator


def _refuse_parts_of_one_value(params: dict[str, Any]) -> None:
    for name in params:
        owner, _, key = name.rpartition("__")
        if owner.endswith("choose_params"):
            raise RogeoError(
                f"{owner} is one value, so list whole ones, as in {owner}: [{{{key}: 3}}]"
            )


def _number_if_never_text(model: Any, name: str, value: Any) -> Any:
    """Read "1e-3" as a number for a parameter of ours or scikit-learn's that takes no free text.

    That is how the number arrives in a config that a program has loaded with PyYAML itself.
    """
    is_known = model.__module__.startswith(("rogeo.", "sklearn.")) and "__" not in name
    if is_known and name not in _TAKE_ANY_TEXT and isinstance(value, str):
        with suppress(ValueError):
            return int(value) if value.isdigit() else float(value)
    return value


def _construct(cls: type, params: dict[str, Any], name: str, seed: int) -> Any:
    accepted = inspect.signature(cls).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    unknown = [key for key in params if key not in accepted]
    if unknown and not takes_any:
        raise RogeoError(f"unknown parameter {unknown[0]!r}; {name} takes {listing(accepted)}")
    for key in params.keys() & accepted.keys():  # YAML has no tuples.
        if isinstance(params[key], list) and isinstance(accepted[key].default, tuple):
            params[key] = tuple(params[key])
    if "random_state" in accepted:
        return cls(**{"random_state": seed} | params)
    estimator = cls(**params)
    is_unseeded = hasattr(estimator, "get_params") and "random_state" not in params
    if is_unseeded and "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    return estimator


def _seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy of a user's object, with the seed in each ``random_state`` that is None."""
    if not hasattr(estimator, "get_params"):
        return estimator
    _require_named_parameters(parts_of(estimator))
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def _require_named_parameters(estimators: list[Any]) -> None:
    """Refuse an estimator whose copy would lose some of its parameters.

    scikit-learn's `clone` copies what `get_params` lists, and its own leaves out ``**keywords``.
    """
    for cls in map(type, estimators):
        if getattr(cls, "get_params", None) is not BaseEstimator.get_params:
            continue
        for parameter in inspect.signature(cls).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                raise RogeoError(
                    f"{cls.__name__}.__init__ takes **{parameter.name}, which scikit-learn drops "
                    "when it copies a model; name each parameter there instead"
                )


def _class_named(model: str) -> type:
    if model in NAMED_MODELS:
        return NAMED_MODELS[model]
    if model.startswith("<"):
        raise RogeoError(f"{model} was a Python object, so pass the config to rogeo.run_experiment")
    if not is_import_path(model):
        raise RogeoError(
            f"unknown model {model!r}; give {listing(NAMED_MODELS)} or an import path such as "
            "sklearn.svm.SVC"
        )
    found = import_named(model)
    if not isinstance(found, type):
        raise RogeoError(f"{model} is not a scikit-learn classifier class")
    return found


def _value(value: Any, seed: int) -> Any:
    if isinstance(value, Packed):
        found = value.unpack()
        is_estimator = hasattr(found, "fit") and not isinstance(found, type)
        return _seeded(found, seed) if is_estimator else found
    if isinstance(value, dict) and "model" in value:
        estimator = _estimator(value, seed)
        return (str(value["name"]), estimator) if "name" in value else estimator
    if isinstance(value, dict):
        return {key: _value(item, seed) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_value(item, seed) for item in value)
    return value


def _with_names(items: list[Any]) -> list[Any]:
    """Make a list of (name, estimator). One with no name gets its class's, in lower case."""
    named: list[Any] = []
    for item in items:
        if hasattr(item, "fit"):
            name = type(item).__name__.lower()
            is_taken = name == _LAST_STEP or any(name == other[0] for other in named)
            item = (f"{name}-{len(named) + 1}" if is_taken else name, item)
        named.append(tuple(item) if isinstance(item, list) else item)
    return named


def check_method(method: Method, label_sets: list[Labels]) -> None:
    """Build the method with each value that it searches, and refuse any mistake in its settings."""
    if method.model == CONTROL and method.search:
        raise RogeoError(f"{CONTROL} copies ROGE's size, so it takes no search")
    first = {name: values[0] for name, values in method.search.items()}
    others = [first | {name: v} for name, values in method.search.items() for v in values[1:]]
    try:
        for chosen in [first, *others]:
            _check_classifier(build(method, chosen, seed=0))
            for labels in label_sets:
                with_class_codes(build(method, chosen, seed=0), labels)
    except Exception as error:  # A user's constructor may raise anything.
        raise RogeoError(one_line(error)) from error


def _check_classifier(classifier: Any) -> None:
    model = last_step(classifier)
    kind = model.__sklearn_tags__().estimator_type if hasattr(model, "__sklearn_tags__") else None
    if kind not in (None, "classifier") or not hasattr(type(model), "predict"):
        raise RogeoError(f"{type(model).__name__} is not a scikit-learn classifier")
    steps_before = classifier.steps[:-1] if isinstance(classifier, Pipeline) else []
    for name, step in steps_before:
        if hasattr(step, "fit") and not hasattr(step, "transform"):
            raise RogeoError(f"the step {name!r} has no `transform`, so it cannot come before")
    # The runner builds each model anew, but a model may copy its parts, and `refits` copies it.
    _require_named_parameters(parts_of(model) if hasattr(model, "refits") else parts_of(model)[1:])
    for part in parts_of(classifier):
        if isinstance(part, (*NAMED_MODELS.values(), NodeFeatures)):
            part.check_parameters()  # type: ignore[attr-defined]
        elif all(type(own).__module__.startswith("sklearn.") for own in parts_of(part)):
            _check_by_empty_fit(part)


def _check_by_empty_fit(estimator: Any) -> None:
    """Have scikit-learn check an estimator's parameters, which `fit` does before it reads X.

    Its error for a bad parameter is both a ValueError and a TypeError. Any other is about the data.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            clone(estimator).fit(None, None)
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise
