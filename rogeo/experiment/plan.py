"""Resolve a config into one task for each data set, method and fold, each with its key."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

from rogeo.errors import RogeoError, counted, listing
from rogeo.experiment.config import Config, CrossValidation
from rogeo.experiment.fold import Task
from rogeo.experiment.inputs import InputData
from rogeo.experiment.methods import OUR_MODELS, Method, check_method
from rogeo.experiment.provenance import code_fingerprint
from rogeo.runtime.files import digest, sha256
from rogeo.tables.words import Vocabulary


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
    sizes = np.bincount(data.dataset.classes)
    if sizes.min() < cv.folds:
        raise RogeoError(
            f"{data.name}: {cv.folds} folds are more than the {counted(sizes.min(), 'row')} of "
            f"the class {data.dataset.labels.spellings[sizes.argmin()]!r}; lower cv.folds or "
            "remove that class"
        )


def _require_variety(data: InputData, train_rows: np.ndarray) -> None:
    """Our methods need two training rows that differ."""
    values = data.dataset.values
    first = values[train_rows[0]]
    if all(np.array_equal(values[row], first, equal_nan=True) for row in train_rows):
        raise RogeoError(
            f"{data.name}: so few rows differ from the rest that one fold has none to train on; "
            "add a column that varies, or more rows"
        )


def steps_of(config: Config, inputs: list[InputData], variants: list[Variant]) -> Iterator[Step]:
    for spec, data in zip(config.datasets, inputs, strict=True):
        cv, values, classes = spec.cv or config.cv, data.dataset.values, data.dataset.classes
        kinds = data.dataset.schema.kinds
        check_folds(data, cv)
        methods = {variant.name: _with_class_codes(variant, data) for variant in variants}
        splitter = RepeatedStratifiedKFold(
            n_splits=cv.folds, n_repeats=cv.repeats, random_state=cv.seed
        )
        for number, (train_rows, test_rows) in enumerate(splitter.split(values, classes)):
            if any(method.model in OUR_MODELS for method in methods.values()):
                _require_variety(data, train_rows)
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
                task = Task(values, kinds, classes, test_rows, *settings)
                yield Step(data.name, name, repeat, fold, key, task)


def _with_class_codes(variant: Variant, data: InputData) -> Method:
    """Classifiers see classes as 0, 1, ..., while a config weights them by their labels."""
    labels = data.dataset.labels.spellings
    known = Vocabulary(labels)

    def recode(weights: Any) -> Any:
        if not isinstance(weights, dict):
            return weights
        if unknown := [label for label in weights if known.find(label) < 0]:
            raise RogeoError(
                f"method {variant.family!r}: class_weight names {unknown[0]!r}, but the classes of "
                f"{data.name} are {listing(labels)}"
            )
        return {str(known.find(label)): weight for label, weight in weights.items()}

    params, search = dict(variant.method.params), dict(variant.method.search)
    if "class_weight" in params:
        params["class_weight"] = recode(params["class_weight"])
    if "class_weight" in search:
        search["class_weight"] = [recode(weights) for weights in search["class_weight"]]
    return replace(variant.method, params=params, search=search)
