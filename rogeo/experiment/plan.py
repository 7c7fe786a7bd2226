"""Resolve a config into one step for each data set, condition, fold and method."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import product
from math import inf, prod
from typing import Any

import numpy as np

from rogeo.errors import LimitError, RogeoError, counted, listing, visible
from rogeo.evaluation import conditions
from rogeo.evaluation.fold import FoldData
from rogeo.evaluation.scorers import metric_named, require_applicable
from rogeo.evaluation.splits import Split, most_folds, require_tests, split
from rogeo.experiment.config.schema import Config, CrossValidation, DatasetSpec
from rogeo.experiment.given_splits import require_whole_groups
from rogeo.experiment.inputs import InputData
from rogeo.experiment.methods import Method
from rogeo.experiment.objects import as_plain, fingerprint, pack
from rogeo.experiment.storage.manifest import Extent, FoldCounts, MethodEntry, Splitting
from rogeo.experiment.task import Task
from rogeo.models.registry import PAIR_MODELS
from rogeo.runtime.files import digest, sha256
from rogeo.tables.structure import Protocol

MOST_FOLDS = 1_000_000


@dataclass(frozen=True)
class Variant:
    """One method of the config at one point of its sweep and one of its seeds."""

    name: str
    family: str  # the method's name in the config
    group: str  # the name without the seed
    swept: dict[str, Any]
    method: Method
    # On the sets that they name, these overrule the method's own parameters.
    params_for: dict[str, dict[str, Any]]

    def method_on(self, dataset: str) -> Method:
        own = self.params_for.get(dataset)
        return replace(self.method, params=self.method.params | own) if own else self.method

    @property
    def names(self) -> tuple[str, str, str]:
        return self.name, self.group, self.family

    def describe(self, code: dict[str, str]) -> MethodEntry:
        """Its entry in the manifest. ``code`` has the hashes of the user's modules that it ran."""
        names = {"name": self.name, "family": self.family, "group": self.group}
        own = {"swept": self.swept, "params_for": self.params_for}
        hashed = self.method.fingerprint
        if self.params_for:
            hashed = fingerprint([hashed, self.params_for])
        settings = as_plain(self.method.settings() | names | own)
        return MethodEntry(**settings, fingerprint=hashed, code=code)


@dataclass(frozen=True)
class Step:
    """A task, with the names that its record is reported under and the key it is stored under."""

    dataset: str
    method: str
    key: str
    task: Task

    def place(self) -> dict[str, Any]:
        data = self.task.data
        names = {"dataset": self.dataset, "method": self.method}
        return names | {"repeat": data.split.repeat, "fold": data.split.fold} | data.condition


@dataclass(frozen=True)
class Plan:
    """Everything that a run is to fit."""

    config: Config
    variants: list[Variant]
    inputs: list[InputData]
    splittings: list[Splitting]  # Each input has one.
    steps: list[Step]
    whole: Extent  # This is the whole config's extent, of which the plan may be a part.

    @classmethod
    def of(cls, config: Config, variants: list[Variant], inputs: list[InputData]) -> "Plan":
        """Plan some or all of a config's variants on some or all of its data sets."""
        _require_storable(config)
        specs = {spec.label: spec for spec in config.datasets}
        all_splits = [_splits(data, specs[data.name], config) for data in inputs]
        _refuse_too_many_folds(config, sum(map(len, all_splits)), len(variants))
        searched_by = [config.methods[v.family].search_metric for v in variants if v.method.search]
        splittings = []
        steps = list[Step]()
        for data, splits in zip(inputs, all_splits, strict=True):
            for metric in dict.fromkeys([config.metric, *config.lead_with, *searched_by]):
                require_applicable(metric, len(data.dataset.labels), data.name)
            _require_measurable(config.metric, data, splits)
            _require_rows(data, splits, config.conditions.train_size)
            if any(variant.method.model in PAIR_MODELS for variant in variants):
                _require_variety(data, splits)
            splitting = _described(splits, data, specs[data.name], config)
            splittings.append(splitting)
            steps += _steps(config, variants, data, splits, splitting.cv.seed)
        whole = Extent(datasets=list(specs), methods=[v.name for v in variants_of(config)])
        return cls(config, variants, inputs, splittings, steps, whole)

    @property
    def extent(self) -> Extent:
        """What this plan fits."""
        return Extent(
            datasets=[d.name for d in self.inputs], methods=[v.name for v in self.variants]
        )


def variants_of(config: Config) -> list[Variant]:
    n_variants = sum(m.seeds * prod(map(len, m.sweep.values())) for m in config.methods.values())
    _refuse_too_many_folds(
        config, sum(_fewest_splits(d, config) for d in config.datasets), n_variants
    )
    variants = []
    shared = [item for item in fields(Method) if item.name != "draw"]
    for family, spec in config.methods.items():
        base = Method(**{item.name: pack(getattr(spec, item.name)) for item in shared})
        params_for = pack(spec.params_for)
        for values in product(*pack(spec.sweep).values()):
            swept = dict(zip(spec.sweep, values, strict=True))
            group = " ".join([family, *(f"{k}={as_plain(v)}" for k, v in swept.items())])
            for draw in range(spec.seeds):
                name = f"{group} seed={draw}" if spec.seeds > 1 else group
                method = replace(base, params=base.params | swept, draw=draw)
                variants.append(Variant(name, family, group, swept, method, params_for))
    if len({variant.name for variant in variants}) < len(variants):
        raise RogeoError("two methods have the same name; remove a repeated value from the sweep")
    return variants


def require_known_sets(config: Config) -> None:
    """Refuse a name in ``params_for`` that is no data set. Any suite must be expanded first."""
    labels = [spec.label for spec in config.datasets]
    for family, spec in config.methods.items():
        unknown = [name for name in spec.params_for if name not in labels]
        if unknown:
            raise RogeoError(
                f"method {family!r}: params_for names {unknown[0]!r}, which is no data set of this "
                f"config; it has {listing(labels)}"
            )


def _require_storable(config: Config) -> None:
    """Refuse text that a run's files cannot hold, before the fits and not after them."""
    text = json.dumps(as_plain(config.resolved()), ensure_ascii=False)
    # Python reads a byte that is not UTF-8 as a lone surrogate.
    found = re.search(r'[^"]{0,40}[\ud800-\udfff][^"]{0,40}', text)
    if found:
        raise RogeoError(f"'{visible(found[0])}' is not valid UTF-8; rename it")


def _fewest_splits(spec: DatasetSpec, config: Config) -> int:
    """How many splits a data set has, as far as that is known before it is loaded."""
    cv = spec.cv or config.cv
    is_given = spec.split or spec.test is not None or spec.brings_splits
    return 1 if is_given else cv.folds * (1 if spec.order else cv.repeats)


def _refuse_too_many_folds(config: Config, n_splits: int, n_variants: int) -> None:
    n_folds = n_splits * n_variants * prod(map(len, config.conditions.changed().values()))
    if n_folds > MOST_FOLDS:
        raise LimitError(
            f"this config asks for {n_folds:,} folds, and a run takes at most {MOST_FOLDS:,}; use "
            "fewer repeats, seeds, conditions or points of a sweep"
        )


def _splits(data: InputData, spec: DatasetSpec, config: Config) -> list[Split]:
    if data.splits is None:
        return _drawn_splits(data, spec.cv or config.cv)
    require_whole_groups(data.splits, data.dataset, data.name)
    return [s for s in data.splits if s.repeat < spec.own_cv.get("repeats", inf)]


def _described(
    splits: list[Split], data: InputData, spec: DatasetSpec, config: Config
) -> Splitting:
    seed = spec.own_cv.get("seed", config.cv.seed)
    protocol = data.dataset.structure.protocol
    if data.splits is not None:
        protocol = Protocol.GIVEN if len(splits) > 1 else Protocol.FIXED
    return Splitting(
        cv=FoldCounts(folds=splits[-1].fold + 1, repeats=splits[-1].repeat + 1, seed=seed),
        protocol=protocol,
        group=spec.group,
        order=spec.order,
        fold=spec.fold,
        fold_names=list(data.dataset.fold_names),
        test_share=sum(len(s.test) for s in splits) / sum(len(s.train) for s in splits),
    )


def _drawn_splits(data: InputData, cv: CrossValidation) -> list[Split]:
    classes, structure = data.dataset.classes, data.dataset.structure
    most = inf if structure.protocol == Protocol.FIXED else most_folds(classes, structure)
    if cv.folds > most:
        if structure.protocol == Protocol.STRATIFIED:
            rarest = data.dataset.labels.spellings[np.bincount(classes).argmin()]
            raise RogeoError(
                f"{data.name}: {cv.folds} folds are more than the {counted(most, 'row')} of "
                f"the class {rarest!r}; lower cv.folds or remove that class"
            )
        raise RogeoError(
            f"{data.name}: its {structure.role} column allows {counted(most, 'fold')}, not "
            f"{cv.folds}; lower cv.folds or choose another column"
        )
    splits = split(classes, structure, cv.folds, cv.repeats, cv.seed)
    require_tests(splits, data.name)
    return splits


def _require_measurable(metric: str, data: InputData, splits: list[Split]) -> None:
    classes = data.dataset.classes
    is_defined = metric_named(metric).is_defined
    if not any(is_defined(classes[s.test], len(data.dataset.labels)) for s in splits):
        raise RogeoError(
            f"{data.name}: no fold tests enough classes to measure {metric}, as when a fold is one "
            "row; choose a metric such as accuracy or log_loss"
        )


def _require_rows(data: InputData, splits: list[Split], sizes: list[float]) -> None:
    fewest = min(len(s.train) for s in splits)
    if max(sizes, default=0) > fewest:
        raise RogeoError(
            f"{data.name}: train_size asks for {max(sizes):,.0f} rows, but a fold trains on "
            f"{fewest:,}; lower it, or give shares up to 1"
        )


def _require_variety(data: InputData, splits: list[Split]) -> None:
    """Refuse a data set in which a fold's training rows are all equal, as they give no pair."""
    values = data.dataset.values
    for sides in splits:
        rows = sides.train
        if not np.ptp(data.dataset.classes[rows]):  # One class needs no pair.
            continue
        if all(np.array_equal(values[row], values[rows[0]], equal_nan=True) for row in rows):
            raise RogeoError(
                f"{data.name}: so few rows differ from the rest that one fold has none to train "
                "on; add a column that varies, or more rows"
            )


def _steps(
    config: Config, variants: list[Variant], data: InputData, splits: list[Split], cv_seed: int
) -> Iterator[Step]:
    """Yield one data set's steps. No name enters a seed or a key, so renaming changes nothing."""

    @cache
    def seeds(repeat: int, fold: int, draw: int) -> list[int]:
        return np.random.SeedSequence([cv_seed, repeat, fold, draw]).generate_state(2).tolist()

    methods = {variant.name: variant.method_on(data.name) for variant in variants}
    for condition in conditions.combinations(config.conditions.changed()):
        for number, sides in enumerate(splits):
            condition_seed = seeds(sides.repeat, sides.fold, 0)[1]
            fold = FoldData.of(
                data.dataset,
                sides,
                scaling=config.scaling,
                condition=condition,
                condition_seed=condition_seed,
                positive=data.positive,
            )
            shared = {
                "data": data.content_hash,
                "split": [sha256(a.astype(np.int64).tobytes()) for a in (sides.train, sides.test)],
                "scaling": config.scaling,
                "condition": [conditions.effective(condition), condition_seed],
                "timed": number < config.timed_folds,
            }
            for name, method in methods.items():
                seed = seeds(sides.repeat, sides.fold, method.draw)[0]
                searched_for = {"positive": data.positive} if method.search else {}
                key = digest(shared | searched_for | {"method": method.fingerprint, "seed": seed})
                task = Task(fold, method, seed, number < config.timed_folds)
                yield Step(data.name, name, key, task)
