"""The config's schema, and reading it from YAML."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from rogeo.errors import RogeoError, listing, one_line
from rogeo.runtime.text import decode
from rogeo.tables.sources.files import table_name

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _numbers_from_text(value: Any) -> Any:
    """YAML reads 1e-3 as text."""
    if isinstance(value, dict):
        return {str(key): _numbers_from_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbers_from_text(item) for item in value]
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Names = Annotated[list[str], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Parameters = Annotated[dict[str, Any], BeforeValidator(lambda v: _numbers_from_text(v or {}))]
Grid = Annotated[
    dict[str, Annotated[list[Any], Field(min_length=1)]],
    BeforeValidator(lambda v: _numbers_from_text(v or {})),
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = cls._from_text(given)
        if not isinstance(given, dict | cls):
            raise ValueError(f"expected keys among {listing(cls.model_fields)}")
        if isinstance(given, dict) and (unknown := [k for k in given if k not in cls.model_fields]):
            raise ValueError(f"unknown key {unknown[0]!r}; choose from {listing(cls.model_fields)}")
        return given

    @classmethod
    def _from_text(cls, text: str) -> Any:
        return text


class CrossValidation(_Section):
    folds: Whole = Field(default=10, ge=2)
    repeats: Whole = Field(default=3, ge=1, le=1000)
    seed: Whole = Field(default=0, ge=0, lt=2**32)


class DatasetSpec(_Section):
    code: str | None = None
    path: str | None = None
    openml: Whole | None = Field(default=None, ge=1)
    name: str | None = None
    target: str | None = None
    exclude: Names = []
    categorical: Names = []
    numeric: Names = []
    date: Names = []
    missing: Names | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    cv: CrossValidation | None = None

    @classmethod
    def _from_text(cls, text: str) -> Any:
        return {"code": text}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.code, self.path, self.openml)) != 1:
            raise ValueError("give exactly one of code, path and openml")
        if self.path is not None and self.target is None:
            raise ValueError("a file needs a target: the name or position of its label column")
        given = set(self.model_dump(exclude_defaults=True))
        if self.code is not None and (unused := given - {"code", "name", "cv"}):
            raise ValueError(f"{listing(sorted(unused))} cannot apply to a bundled set")
        return self

    @property
    def label(self) -> str:
        stem = table_name(Path(self.path)) if self.path is not None else f"openml-{self.openml}"
        return self.name or self.code or stem


class MethodSpec(_Section):
    model: str
    params: Parameters = {}
    search: Grid = {}
    search_rows: Whole = Field(default=4000, ge=10)
    calibrate: bool = False
    sweep: Grid = Field(default={}, max_length=1)
    seeds: Whole = Field(default=1, ge=1, le=1000)

    @classmethod
    def _from_text(cls, text: str) -> Any:
        return {"model": text}

    @model_validator(mode="after")
    def _each_parameter_once(self) -> Self:
        names = [*self.params, *self.search, *self.sweep]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"{listing(repeated)} may be in only one of params, search and sweep")
        if self.seeds > 1 and "random_state" in names:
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
    timed_folds: Whole = Field(default=3, ge=0)
    margin: float = Field(default=1.0, gt=0)
    skipped: dict[str, str] = {}

    @model_validator(mode="after")
    def _distinct_datasets(self) -> Self:
        labels = [dataset.label for dataset in self.datasets]
        if repeated := {label for label in labels if labels.count(label) > 1}:
            raise ValueError(
                f"the data set {listing(repeated)} is repeated; give each its own name"
            )
        for dataset in self.datasets:
            if dataset.cv:  # what a set does not say about its folds, the config does
                dataset.cv = self.cv.model_copy(update=dataset.cv.model_dump(exclude_unset=True))
        return self

    def resolved(self) -> dict[str, Any]:
        """Plain data that reads back as this config, with the protocol's defaults spelled out."""
        plain = self.model_dump(exclude_none=True)
        for index, dataset in enumerate(self.datasets):
            given = dataset.model_dump(exclude_defaults=True)
            given |= {"cv": dataset.cv.model_dump()} if dataset.cv else {}
            plain["datasets"][index] = dataset.code if list(given) == ["code"] else given
        plain["methods"] = {k: m.model_dump(exclude_defaults=True) for k, m in self.methods.items()}
        return {key: value for key, value in plain.items() if value != {}}

    def as_yaml(self) -> str:
        return yaml.safe_dump(
            self.resolved(), sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
        )


class _StrictLoader(yaml.SafeLoader):
    """Refuses a repeated key, and reads neither dates nor 010 as anything surprising."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    problem = f"the key {key.value!r} is repeated"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if node.value.isdigit() else self.construct_yaml_int(node)


_StrictLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_StrictLoader.add_constructor("tag:yaml.org,2002:int", _StrictLoader.construct_whole_number)


def shipped_configs() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    # A wheel holds them inside the package, and a checkout beside it.
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    shipped = shipped_configs()
    if path := shipped.get(name.removeprefix("configs/").removesuffix(".yaml")):
        return path
    raise RogeoError(f"no config {name!r}; give a YAML file or one of {listing(shipped)}")


def load_config(path: Path) -> Config:
    text = decode(path.read_bytes(), str(path))
    try:
        given = yaml.load(text, _StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RogeoError(f"{path}{line}: {error.problem}; correct the YAML") from error
    except yaml.YAMLError as error:
        raise RogeoError(f"{path} is not YAML: {one_line(error)}") from error
    if given is None:
        raise RogeoError(f"{path} is empty; a config needs datasets and methods")
    return parse_config(given, str(path))


def parse_config(given: Any, source: str) -> Config:
    try:
        return Config.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] not in ("value_error", "missing"):
            problem += f" (got {first['input']!r:.60})"
        raise RogeoError(f"{source}: {place + ': ' if place else ''}{problem}") from error
