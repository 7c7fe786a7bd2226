"""What a report needs of `run.json`, and what version 1 of a run lacks."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rogeo.experiment.config.schema import Conditions, MetricName
from rogeo.tables.structure import Protocol


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", use_enum_values=True)


class _Config(_Part):
    scaling: Literal["fold", "dataset", "none"]
    margin: float
    timed_folds: int
    metric: MetricName = "accuracy"
    lead_with: list[MetricName] = []
    conditions: Conditions = Conditions()
    skipped: dict[str, str] = {}


class _Folds(_Part):
    folds: int
    repeats: int
    seed: int


class _Dataset(_Part):
    name: str
    code: str | None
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
    cv: _Folds
    content_hash: str | None = None
    protocol: Protocol = Field(default=Protocol.STRATIFIED, validate_default=True)
    group: str | None = None
    order: str | None = None


class _Method(_Part):
    name: str
    family: str
    group: str
    swept: dict[str, Any]
    model: str
    params: dict[str, Any]
    search: dict[str, list[Any]]
    before: list[Any] = []
    search_metric: MetricName = "accuracy"


class _Failure(_Part):
    dataset: str
    method: str
    error: str
    traceback: str = ""


class _Manifest(BaseModel):
    config: _Config
    datasets: list[_Dataset] = Field(min_length=1)
    methods: list[_Method] = Field(min_length=1)
    failures: list[_Failure]
    software: dict[str, str]
    finished: str

    @model_validator(mode="after")
    def _failures_are_of_its_methods(self) -> Self:
        if {f.method for f in self.failures} - {method.name for method in self.methods}:
            raise ValueError("failures")
        return self


def check_manifest(stored: dict[str, Any]) -> dict[str, Any]:
    """The defaults above are what version 1 meant."""
    checked = _Manifest.model_validate(stored)
    manifest = checked.model_dump()
    manifest["config"]["conditions"] = checked.config.conditions.changed()
    return manifest


def upgrade_records(
    records: list[dict[str, Any]], manifest: dict[str, Any]
) -> list[dict[str, Any]]:
    """In version 1 each fold trained on all other rows, and so on every class."""
    datasets = {data["name"]: data for data in manifest["datasets"]}
    for record in records:
        data = datasets[record["dataset"]]
        record["train_rows"] = data["rows"] - len(record["rows"])
        record["train_classes"] = len(data["labels"])
    return records
