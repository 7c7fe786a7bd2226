"""The manifest, `run.json`: what a run tested, on which data, and what failed."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from rogeo.evaluation.conditions import Condition
from rogeo.evaluation.scorers import metric_named, share_a_margin
from rogeo.experiment.config.schema import Conditions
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
    margin: float | None = None  # The margin is in the unit of `metric`.
    timed_folds: int
    metric: str
    lead_with: list[str] = []
    conditions: Annotated[
        dict[str, list[float]], BeforeValidator(lambda v: Conditions.model_validate(v).changed())
    ] = {}
    skipped: dict[str, str] = {}

    def margin_for(self, metric: str) -> float:
        """The config's margin if it is in this metric's unit, and else the metric's own."""
        if self.margin and share_a_margin(metric, self.metric):
            return self.margin
        return metric_named(metric).default_margin


class DatasetFacts(_Part):
    """A data set's size, source and characteristic boundary points (CBPs)."""

    name: str
    code: str | None  # This is the set's code in the catalogue.
    rows: int
    features: int
    cbps: int | None
    cbps_unscaled: int | None
    paper_cbps: int | None
    named_in_paper: bool
    labels: list[str]
    labels_are_text: bool
    positive: int = Field(ge=0, le=1)  # Of two classes, F1 and the like count this one.
    class_sizes: list[int] = Field(min_length=2)
    source: str
    sha256: str
    summary: list[str]
    content_hash: str | None

    @model_validator(mode="after")
    def _has_a_label_for_each_class(self) -> Self:
        if len(self.labels) != len(self.class_sizes):
            raise ValueError("labels")
        return self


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
    fold: str | None  # the column that gives the folds
    fold_names: list[str]
    test_share: float  # test rows over training rows, before any condition takes a sample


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
    # On the sets that they name, these overrule `params`.
    params_for: dict[str, dict[str, Any]] = {}
    search: dict[str, list[Any]]
    before: list[Any]
    search_metric: str
    search_rows: int
    calibrate: bool
    draw: int  # This says which of the method's seeds it has.
    fingerprint: str | None  # This is the hash of its settings, objects included.
    code: dict[str, str]  # the hash of each of the user's modules that it ran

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


class Extent(_Part):
    """The names of all of a config's data sets and methods, in order."""

    datasets: list[str]
    methods: list[str]


class Manifest(_Part):
    model_config = ConfigDict(extra="ignore")

    config: Settings
    datasets: list[DatasetEntry] = Field(min_length=1)
    methods: list[MethodEntry] = Field(min_length=1)
    whole: Extent  # A run of only a part has fewer sets or methods than this.
    # A reader's selection sets this, and it is never stored.
    selected_from: Extent | None = Field(default=None, exclude=True)
    failures: list[Failure]
    software: dict[str, str]
    clock: str  # The times are "processor" or "elapsed" ones, or in joined runs both.
    finished: str

    @property
    def extent(self) -> Extent:
        """What this run holds."""
        return Extent(
            datasets=[d.name for d in self.datasets], methods=[m.name for m in self.methods]
        )

    @model_validator(mode="after")
    def _failures_are_of_its_methods(self) -> Self:
        if {f.method for f in self.failures} - {method.name for method in self.methods}:
            raise ValueError("failures")
        return self
