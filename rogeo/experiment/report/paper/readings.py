"""Which ROGE goes with which OGE, when a run has several readings of the paper's method."""

from dataclasses import dataclass

from rogeo.errors import in_words
from rogeo.experiment.report.summary import Summary
from rogeo.experiment.storage.manifest import MethodEntry

READING_PARAMETERS = ("clip_weights", "fit_intercept")


@dataclass(frozen=True)
class Reading:
    """An OGE, and the ROGEs that are measured against it."""

    summary: Summary
    oge: str
    roges: list[str]

    @property
    def text(self) -> str:
        return reading_text(self.summary.methods[self.oge])

    def sized_by_set(self) -> list[str]:
        """The ROGEs whose number of nodes the config gives for each data set."""
        return [name for name in self._unswept() if is_sized_by_set(self.summary.methods[name])]

    def sized_by_rule(self) -> list[str]:
        """The other ROGEs, less the points of a sweep."""
        return [name for name in self._unswept() if name not in self.sized_by_set()]

    def self_sized(self) -> list[str]:
        """Those of the others that find their own size from the training rows."""
        sizes = {name: self.summary.methods[name].params.get("n_nodes") for name in self.roges}
        return [name for name in self.sized_by_rule() if sizes[name] in (None, "auto")]

    def _unswept(self) -> list[str]:
        return [name for name in self.roges if not self.summary.methods[name].swept]


def readings_of(summary: Summary) -> list[Reading]:
    """The run's readings that have both models, if it measures what the paper does.

    The first is the one whose claims are reported, so it has no transformer before it if any has
    none. It also takes each ROGE that has no OGE of its own reading.
    """
    if not summary.is_plain_accuracy:
        return []
    oges: dict[str, str] = {}
    for name in sorted(summary.unswept(), key=lambda name: bool(summary.methods[name].before)):
        if summary.methods[name].model == "oge":
            oges.setdefault(reading_text(summary.methods[name]), name)
    roges: dict[str, list[str]] = {oge: [] for oge in oges.values()}
    plain = next(iter(summary.with_model("oge")), None)
    for name, method in summary.methods.items():
        oge = oges.get(reading_text(method), None if method.before else plain)
        if oge and method.model == "roge":
            roges[oge].append(name)
    return [Reading(summary, oge, own) for oge, own in roges.items() if own]


def main_reading(summary: Summary) -> Reading | None:
    return next(iter(readings_of(summary)), None)


def is_reproduction(summary: Summary) -> bool:
    """Whether the run has only the paper's methods."""
    return all(method.model in ("oge", "roge") for method in summary.methods.values())


def is_sized_by_set(method: MethodEntry) -> bool:
    return any("n_nodes" in params for params in method.params_for.values())


def reading_text(method: MethodEntry) -> str:
    """How an OGE or a ROGE reads the method, as in "clipped weights, midpoint threshold"."""
    varying = {*method.search, *(name for params in method.params_for.values() for name in params)}
    steps = [f"a varying {name}" for name in READING_PARAMETERS if name in varying]
    if method.params.get("clip_weights"):
        steps.append("clipped weights")
    if "fit_intercept" not in varying:
        steps.append(_threshold_text(method.params.get("fit_intercept", True)))
    before = [str(step).removeprefix("sklearn.preprocessing.") for step in method.before]
    return ", ".join([*steps, *(f"after {name}" for name in before)])


def _threshold_text(fit_intercept: bool | str) -> str:
    if fit_intercept == "midpoint":
        return "midpoint threshold"
    return "fitted threshold" if fit_intercept else "threshold 0"


def which_oge(summary: Summary) -> list[str]:
    """One sentence that says which reading the run's OGE is, or none if it has no OGE."""
    readings = {m.family: reading_text(m) for m in summary.methods.values() if m.model == "oge"}
    if not readings:
        return []
    named = in_words([f"{name} ({text})" for name, text in readings.items()], 8)
    inventors = "its inventors clip negative weights and set a midpoint threshold"
    if len(set(readings.values())) > 1:
        return [f"The readings of OGE here are {named}; {inventors}."]
    text = next(iter(readings.values()))
    if text == "clipped weights, midpoint threshold":
        return [f"OGE here is read as in its inventors' code ({text})."]
    return [f"OGE here is our reading ({text}); {inventors} (config readings)."]
