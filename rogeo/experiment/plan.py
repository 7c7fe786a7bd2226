"""Resolve a config into one task for each data set, method and fold, each with its key."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

from rogeo.data.tables.cells import word_key
from rogeo.errors import RogeoError, counted, listing
from rogeo.experiment.config import Config, CrossValidation
from rogeo.experiment.fold import Task
from rogeo.experiment.inputs import InputData
from rogeo.experiment.methods import Method, check_method
from rogeo.experiment.provenance import code_fingerprint
from rogeo.runtime.files import digest, sha256


@dataclass(frozen=True)
class Variant:
    """One method of the config at one value of its sweep and one of its seeds."""

    name: str
    family: str  # the method's name in the config
    group: str  # the name without the seed
    swept: dict[str, Any]
    method: Method

    def describe(self) -> dict[str, Any]:
        described = asdict(self)
        return described.pop("method") | described


@dataclass(frozen=True)
class Step:
    dataset: str
    method: str
    repeat: int
    fold: int
    key: str
    task: Task


def variants_of(config: Config) -> list[Variant]:
    variants = []
    for family, spec in config.methods.items():
        settings = [{key: value} for key, values in spec.sweep.items() for value in values] or [{}]
        for swept in settings:
            group = " ".join([family, *(f"{key}={value}" for key, value in swept.items())])
            method = Method(
                spec.model, spec.params | swept, spec.search, spec.search_rows, spec.calibrate
            )
            check_method(family, method)
            for draw in range(spec.seeds):
                name = f"{group} seed={draw}" if spec.seeds > 1 else group
                variants.append(Variant(name, family, group, swept, replace(method, draw=draw)))
    if len({variant.name for variant in variants}) < len(variants):
        raise RogeoError("two methods have the same name; remove a repeated value from the sweep")
    return variants


def check_folds(data: InputData, cv: CrossValidation) -> None:
    sizes = np.bincount(data.classes)
    if sizes.min() < cv.folds:
        raise RogeoError(
            f"{data.name}: {cv.folds} folds are more than the {counted(sizes.min(), 'row')} of "
            f"the class {data.labels[sizes.argmin()]!r}; lower cv.folds or remove that class"
        )


def steps_of(config: Config, inputs: list[InputData], variants: list[Variant]) -> Iterator[Step]:
    for spec, data in zip(config.datasets, inputs, strict=True):
        cv = spec.cv or config.cv
        check_folds(data, cv)
        methods = {variant.name: _with_class_codes(variant, data) for variant in variants}
        splitter = RepeatedStratifiedKFold(
            n_splits=cv.folds, n_repeats=cv.repeats, random_state=cv.seed
        )
        for number, (_, test_rows) in enumerate(splitter.split(data.values, data.classes)):
            repeat, fold = divmod(number, cv.folds)
            split = sha256(test_rows.astype(np.int64).tobytes())
            for name, method in methods.items():
                # No name enters a seed or a key, so renaming and reordering change nothing.
                seed = int(
                    np.random.SeedSequence([cv.seed, repeat, fold, method.draw]).generate_state(1)[
                        0
                    ]
                )
                timed, code = number < config.timed_folds, code_fingerprint(method.model)
                settings = (config.scaling, method, seed, timed, code)
                key = digest(
                    [data.content_hash, split, config.scaling, asdict(method), *settings[2:]]
                )
                task = Task(data.values, data.categorical, data.classes, test_rows, *settings)
                yield Step(data.name, name, repeat, fold, key, task)


def _with_class_codes(variant: Variant, data: InputData) -> Method:
    """Classifiers see classes as 0, 1, ..., while a config weights them by their labels."""
    codes = {word_key(label): str(code) for code, label in enumerate(data.labels)}

    def recode(weights: Any) -> Any:
        if not isinstance(weights, dict):
            return weights
        if unknown := [label for label in weights if word_key(label) not in codes]:
            raise RogeoError(
                f"method {variant.family!r}: class_weight names {unknown[0]!r}, but the classes of "
                f"{data.name} are {listing(data.labels)}"
            )
        return {codes[word_key(label)]: weight for label, weight in weights.items()}

    params, search = dict(variant.method.params), dict(variant.method.search)
    if "class_weight" in params:
        params["class_weight"] = recode(params["class_weight"])
    if "class_weight" in search:
        search["class_weight"] = [recode(weights) for weights in search["class_weight"]]
    return replace(variant.method, params=params, search=search)
