"""The manifest, `run.json`: what a run tested, on which data, and what failed."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from rogeo.evaluation.conditions import Condition
from rogeo.experiment.config.schema import Conditions, MetricName
from rogeo.tables.structure import Protocol


class _Part(BaseModel):
    """A part of the manifest. It keeps keys that no code reads, for people who read the file."""

    model_config = ConfigDict(extra="allow", use_enum_values=True, frozen=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Settings(_Part):
    """The resolved config, which leaves out what is empty."""

    title: str = "Cross-validation report"
    scaling: Literal["fold", "dataset", "none"]
    margin: float
    timed_folds: int
    metric: MetricName
    lead_with: list[MetricName] = []
    conditions: Annotated[
        dict[str, list[float]], BeforeValidator(lambda v: Conditions.model_validate(v).changed())
    ] = {}
    skipped: dict[str, str] = {}


class DatasetFacts(_Part):
    """A data set's size, source and characteristic boundary points (CBPs)."""

    name: str
    code: str | None  # in the catalogue
    rows: int
    features: int
    cbps: int | None
    cbps_unscaled: int | None
    paper_cbps: int | None
    named_in_paper: bool
    labels: list[str]
    class_sizes: list[int] = Field(min_length=2)
    source: str
    sha256: str
    summary: list[str]
    content_hash: str | None


class FoldCounts(_Part):
    folds: int
    repeats: int
    seed: int


class Splitting(_Part):
    """How a data set was split."""

    cv: FoldCounts
    protocol: Protocol
    group: str | None
    order: str | None


class DatasetEntry(Splitting, DatasetFacts):
    pass


class MethodEntry(_Part):
    """One method at one point of its sweep and one of its seeds."""

    name: str
    family: str  # its name in the config
    group: str  # its name without the seed
    swept: dict[str, Any]
    model: str
    params: dict[str, Any]
    search: dict[str, list[Any]]
    before: list[Any]
    search_metric: MetricName

    @property
    def names(self) -> tuple[str, str, str]:
        return self.name, self.group, self.family


class Failure(_Part):
    """A failed fold. Its repeat, number and condition are further keys."""

    dataset: str
    method: str
    error: str
    traceback: str

    @property
    def place(self) -> dict[str, Any]:
        return self.model_dump(exclude={"error", "traceback"})

    def is_under(self, condition: Condition) -> bool:
        return condition.items() <= self.place.items()


class Manifest(_Part):
    model_config = ConfigDict(extra="ignore")

    config: Settings
    datasets: list[DatasetEntry] = Field(min_length=1)
    methods: list[MethodEntry] = Field(min_length=1)
    failures: list[Failure]
    software: dict[str, str]
    finished: str

    @model_validator(mode="after")
    def _failures_are_of_its_methods(self) -> Self:
        if {f.method for f in self.failures} - {method.name for method in self.methods}:
            raise ValueError("failures")
        return self
