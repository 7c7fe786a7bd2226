"""Which ROGE goes with which OGE, when a run has several readings of the paper's method."""

from dataclasses import dataclass

from rogeo.errors import in_words
from rogeo.experiment.storage.manifest import MethodEntry
from rogeo.report.run.summary import Summary

READING_PARAMETERS = ("clip_weights", "fit_intercept")
OURS = "neither step"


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
    """The steps that an OGE or a ROGE adds to our reading, as in "clipped weights"."""
    varying = {*method.search, *(name for params in method.params_for.values() for name in params)}
    intercept = method.params.get("fit_intercept")
    steps = [f"a varying {name}" for name in READING_PARAMETERS if name in varying]
    if method.params.get("clip_weights"):
        steps.append("clipped weights")
    if intercept:
        steps.append("midpoint threshold" if intercept == "midpoint" else "fitted intercept")
    before = [str(step).removeprefix("sklearn.preprocessing.") for step in method.before]
    return ", ".join([*(steps or [OURS]), *(f"after {name}" for name in before)])


def which_oge(summary: Summary) -> list[str]:
    """A paragraph that says which reading the run's OGE is, or none if it has no OGE."""
    readings = {m.family: reading_text(m) for m in summary.methods.values() if m.model == "oge"}
    if not readings:
        return []
    others = [f"{name} ({text})" for name, text in readings.items() if not text.startswith(OURS)]
    which = f"Other readings here are {in_words(others, 6)}." if others else ""
    return [
        f"{'By default, OGE' if others else 'OGE here'} is our reading of the paper. The code of "
        "its inventors takes two further steps: it clips negative weights, and sets a midpoint "
        f"threshold. {which or 'The config readings measures what that changes.'}"
    ]
