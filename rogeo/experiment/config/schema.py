"""The config's schema."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    create_model,
    model_validator,
)

from rogeo.errors import RogeoError, in_words, listing, one_line
from rogeo.evaluation.scorers import OwnScorer, metric_name, metric_named, share_a_margin
from rogeo.experiment.objects import as_plain
from rogeo.tables.options import ReadOptions, Roles
from rogeo.tables.sources.files import table_name
from rogeo.tables.sources.frames import as_pandas

_OPENML_SOURCES = ("openml", "openml_task", "openml_suite")
_SOURCES = ("code", "path", *_OPENML_SOURCES, "frame")


def _without_numpy(value: Any) -> Any:
    """Turn NumPy's scalars into Python's, which YAML and JSON can hold."""
    if isinstance(value, dict):
        return {_without_numpy(key): _without_numpy(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_numpy, value))
    return value.item() if isinstance(value, np.generic) else value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Real = Annotated[float, BeforeValidator(_not_a_flag)]
Location = Annotated[str, BeforeValidator(_path_as_text)]
MetricName = Annotated[str, PlainValidator(metric_name)]
Alias = Annotated[str, Field(pattern=r"^\d*[A-Za-z_][A-Za-z0-9_.-]*$")]
Names = Annotated[list[str], BeforeValidator(_as_list)]
Parameters = Annotated[dict[str, Any], BeforeValidator(lambda v: _without_numpy(v or {}))]
Grid = Annotated[
    dict[str, Annotated[list[Any], Field(min_length=1), AfterValidator(_without_numpy)]],
    BeforeValidator(lambda v: v or {}),
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict | cls):
            given = cls._from_short_form(given)
        if not isinstance(given, dict | cls):
            raise ValueError(f"expected keys among {listing(cls.model_fields)}")
        keys = given if isinstance(given, dict) else {}
        unknown = [key for key in keys if key not in cls.model_fields]
        if unknown:
            raise ValueError(f"unknown key {unknown[0]!r}; choose from {listing(cls.model_fields)}")
        return given

    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        return given

    def changed(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as plain data."""
        plain = {key: as_plain(value) for key, value in self if not isinstance(value, _Section)}
        return {k: v for k, v in plain.items() if v != type(self).model_fields[k].default}


class CrossValidation(_Section):
    folds: Whole = Field(default=10, ge=2)
    repeats: Whole = Field(default=3, ge=1, le=1000)
    seed: Whole = Field(default=0, ge=0, lt=2**32)


class _Source(_Section):
    code: str | None = None
    path: Location | None = None
    openml: Whole | None = Field(default=None, ge=1)
    openml_task: Whole | None = Field(default=None, ge=1)
    # A suite may be named by its alias, such as OpenML-CC18.
    openml_suite: Annotated[Whole, Field(ge=1)] | Alias | None = Field(
        default=None, union_mode="left_to_right"
    )
    frame: Annotated[Any, BeforeValidator(as_pandas)] = None
    name: str | None = None
    target: str | None = None
    group: str | None = None
    order: str | None = None
    # The test table is a path or a DataFrame.
    test: Annotated[Any, BeforeValidator(_path_as_text), BeforeValidator(as_pandas)] = None
    split: Literal["original"] | None = None
    fold: str | None = None
    positive: Annotated[str | bool | None, BeforeValidator(_without_numpy)] = None


def _reading_keys() -> dict[str, Any]:
    """The reading options as keys. Where one takes a list, a single word will do."""
    lenient: dict[Any, Any] = {list[str]: (Names, []), list[str] | None: (Names | None, None)}
    options = (*fields(Roles), *fields(ReadOptions))
    return {option.name: lenient.get(option.type, (option.type, None)) for option in options}


_ReadableSource: Any = create_model("_ReadableSource", __base__=_Source, **_reading_keys())


class DatasetSpec(_ReadableSource):
    cv: CrossValidation | None = None

    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        return {"code": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(getattr(self, source) is not None for source in _SOURCES) != 1:
            raise ValueError(f"give exactly one of {in_words(_SOURCES)}")
        if not isinstance(self.frame, pd.DataFrame | None):
            raise ValueError("frame takes a DataFrame, so pass this config to rogeo.run_experiment")
        if not isinstance(self.test, str | pd.DataFrame | None):
            raise ValueError("test takes the path of a table, or a DataFrame")
        if self.target is None and (self.path is not None or self.frame is not None):
            raise ValueError("a table needs a target: the name or position of its label column")
        keys = self.changed().keys()
        unused = keys - {"code", "name", "split", "positive"}
        if self.code is not None and unused:
            raise ValueError(f"{listing(sorted(unused))} cannot apply to a bundled set")
        if self.code is None and self.split is not None:
            raise ValueError("split is for a bundled set; name your own test table as `test`")
        is_task = bool(self.openml_task or self.openml_suite)
        if self.brings_splits:
            fixed = keys & {"test", "order"}
            if is_task:
                fixed |= keys & {"target", "fold"}
            if "folds" in self.own_cv:
                fixed.add("cv.folds")
            if fixed:
                owner = "an OpenML task" if is_task else "a `fold` column"
                raise ValueError(
                    f"{owner} brings its own splits, so remove {listing(sorted(fixed))}"
                )
        if self.openml_suite and self.name:
            raise ValueError("a suite has several data sets, so it takes no name")
        return self

    @property
    def brings_splits(self) -> bool:
        """Whether the splits come with the data, so that the config's ``cv`` gives only a seed."""
        return bool(self.openml_task or self.openml_suite) or self.fold is not None

    @property
    def own_cv(self) -> dict[str, int]:
        """The keys of ``cv`` that this set states. If rogeo splits it, that is all or none."""
        return self.cv.model_dump(exclude_unset=self.brings_splits) if self.cv else {}

    @property
    def label(self) -> str:
        if self.path is not None:
            return self.name or table_name(Path(self.path))
        for key in _OPENML_SOURCES:
            if getattr(self, key):
                return self.name or f"{key.replace('_', '-')}-{getattr(self, key)}"
        return self.name or self.code or "frame"


class Conditions(_Section):
    train_size: Annotated[list[Annotated[Real, Field(gt=0)]], BeforeValidator(_as_list)] = []
    label_noise: Annotated[list[Annotated[Real, Field(ge=0, lt=1)]], BeforeValidator(_as_list)] = []

    @model_validator(mode="after")
    def _clear_values(self) -> Self:
        if any(len(set(values)) < len(values) for _, values in self):
            raise ValueError("a value is repeated; remove it")
        counts = [size for size in self.train_size if size > 1]
        if counts and (len(counts) < len(self.train_size) or any(size % 1 for size in counts)):
            raise ValueError("train_size takes either shares up to 1 or whole numbers of rows")
        return self


class MethodSpec(_Section):
    model: Any  # a name or an import path; from Python, also a class or an object
    params: Parameters = {}
    before: Annotated[list[Any], BeforeValidator(lambda v: _without_numpy(_as_list(v)))] = []
    search: Grid = {}
    search_rows: Whole = Field(default=4000, ge=10)
    search_metric: MetricName = "accuracy"
    calibrate: bool = False
    sweep: Grid = {}
    seeds: Whole = Field(default=1, ge=1, le=1000)
    params_for: Annotated[dict[str, Parameters], BeforeValidator(lambda v: v or {})] = {}

    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) or hasattr(given, "fit") else given

    @model_validator(mode="after")
    def _each_parameter_once(self) -> Self:
        by_set = {name for params in self.params_for.values() for name in params}
        repeated = by_set & {*self.search, *self.sweep}
        if repeated:
            raise ValueError(
                f"{listing(repeated)} is in params_for, so it takes no search or sweep"
            )
        names = [*self.params, *self.search, *self.sweep]
        repeated = {name for name in names if names.count(name) > 1}
        if repeated:
            raise ValueError(f"{listing(repeated)} may be in only one of params, search and sweep")
        if self.seeds > 1 and "random_state" in (*names, *by_set):
            raise ValueError("give either seeds or a random_state")
        return self


class Config(_Section):
    title: str | None = None
    datasets: list[DatasetSpec] = Field(min_length=1)
    cv: CrossValidation = CrossValidation()
    scaling: Annotated[
        Literal["fold", "dataset", "none"], BeforeValidator(lambda v: str(v).lower())
    ] = "fold"
    methods: dict[str, MethodSpec] = Field(min_length=1)
    conditions: Conditions = Conditions()
    timeout: Real | None = Field(default=None, gt=0)
    modules_in: Location | None = None
    metric: MetricName = "accuracy"
    lead_with: Annotated[list[MetricName], BeforeValidator(_as_list)] = []
    timed_folds: Whole = Field(default=3, ge=0)
    margin: Real | None = Field(default=None, gt=0)
    skipped: dict[str, str] = {}

    @model_validator(mode="after")
    def _distinct_datasets(self) -> Self:
        labels = [dataset.label for dataset in self.datasets]
        repeated = {label for label in labels if labels.count(label) > 1}
        if repeated:
            raise ValueError(
                f"the data set {listing(repeated)} is repeated; give each its own name"
            )
        for dataset in self.datasets:
            # The config's own `cv` fills in whatever the set's does not say.
            if dataset.cv and not dataset.brings_splits:
                dataset.cv = self.cv.model_copy(update=dataset.cv.model_dump(exclude_unset=True))
        return self

    @model_validator(mode="after")
    def _margin_is_in_the_metrics_unit(self) -> Self:
        metric = metric_named(self.metric)
        is_share = not metric.unit and np.isfinite(metric.bounds).all()
        if is_share and self.margin and self.margin >= 1:
            raise ValueError(
                f"margin is in the unit of {self.metric}, so {self.margin:g} spans nearly all of "
                "its values; try 0.01"
            )
        return self

    def with_metric(self, name: str) -> Self:
        """The config about another metric, without a margin that was in another unit."""
        margin = self.margin if share_a_margin(name, self.metric) else None
        return self.model_copy(update={"metric": name, "lead_with": [], "margin": margin})

    def resolved(self) -> dict[str, Any]:
        """The config as plain data that reads back the same, with the protocol spelled out."""
        datasets = [d.changed() | ({"cv": d.own_cv} if d.cv else {}) for d in self.datasets]
        plain = dict(self) | {
            "datasets": [d["code"] if list(d) == ["code"] else d for d in datasets],
            "cv": dict(self.cv),
            "methods": {name: method.changed() for name, method in self.methods.items()},
            "conditions": self.conditions.changed(),
            # Opening a run never runs a user's code, so a scorer object is not stored.
            "lead_with": [name for name in self.lead_with if not isinstance(name, OwnScorer)],
        }
        if isinstance(self.metric, OwnScorer):
            plain |= {"metric": "accuracy", "margin": None}
        return {key: value for key, value in plain.items() if value not in (None, {}, [])}


def parse_config(given: Any, source: str) -> Config:
    return _parsed(Config, given, source)


def parse_dataset(given: dict[str, Any]) -> DatasetSpec:
    return _parsed(DatasetSpec, given, "the options")


def _parsed(section: type[_Section], given: Any, source: str) -> Any:
    try:
        return section.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] not in ("value_error", "missing"):
            problem += f" (got {one_line(repr(first['input'])):.60})"
        raise RogeoError(f"{source}: {place + ': ' if place else ''}{problem}") from error
