"""What to expect of a model, and advice on the classes that it misses."""

import shlex
from collections.abc import Iterator

import numpy as np

from rogeo.errors import listing
from rogeo.trained.decision import Decision
from rogeo.trained.estimation.estimate import LOSSES, RECALL_OF, Estimate

_HARDLY_FOUND = 0.05  # A class is hardly ever found if its recall is below this.
_LEADING_COLUMNS = 3
DECISION_FIGURES = {
    "recall": "of the positive rows are found",
    "precision": "of the flagged rows are positive",
    "flagged": "of all rows are flagged",
    "cost": "is the cost of a row, in false alarms",
}
_TITLES = {"auc": "AUC", "flagged": "share flagged", "cost": "cost per row"}


def figure_title(name: str) -> str:
    """The words for one of the names that `intervals_of` gives."""
    return name if name.startswith(RECALL_OF) else _TITLES.get(name, name.replace("_", " "))


def figure_in_words(name: str, value: float) -> str:
    return f"{value:.3f}" if name in LOSSES else f"{value:.1%}"


def decision_figures(estimate: Estimate | None) -> Iterator[tuple[str, list[str]]]:
    """The name of each figure of a threshold, with its value and its interval's ends as text."""
    figures = (estimate.intervals or estimate.rates or {}) if estimate else {}
    for name in DECISION_FIGURES:
        if name in figures:
            yield name, [figure_in_words(name, end) for end in figures[name]]


def expectations(estimate: Estimate | None, decision: Decision) -> Iterator[str]:
    """Any decision and then the estimate, as lines of text. An indented line is one of a list."""
    if decision.threshold is not None:
        yield f"Decision: {decision}"
        if figures := list(decision_figures(estimate)):
            yield "Expect, with 95% intervals:"
            for name, (value, low, high) in figures:
                yield f"  {name:<9} {value:>6} ({low} to {high}) {DECISION_FIGURES[name]}"
            yield from threshold_caveats(estimate, decision)
    yield from str(estimate or "Estimated accuracy: not recorded.").splitlines()


def threshold_caveats(estimate: Estimate | None, decision: Decision) -> Iterator[str]:
    if decision.recall:
        yield "New rows will fall short of the recall asked for about half of the time."
    if estimate and estimate.accuracy < estimate.majority:
        yield "The threshold gives up accuracy to find more positives, so go by these figures."


def leading_columns(names: list[str], importances: np.ndarray) -> str:
    order = np.argsort(-importances, kind="stable")
    leading = (f"{names[c]!r} ({importances[c]:.0%})" for c in order[:_LEADING_COLUMNS])
    return f"The model goes most by {listing(leading)}."


def advice_on_missed_classes(estimate: Estimate, model: str, is_balanced: bool) -> Iterator[str]:
    missed = [label for label, recall in estimate.recalls.items() if recall < _HARDLY_FOUND]
    if not missed:
        return
    is_never = set(missed) <= set(estimate.never_predicted)
    how_often = "never predicted" if is_never else "hardly ever found"
    yield f"Note: in testing, the model {how_often} {listing(map(repr, missed), 5)}."
    remedies = []
    if len(estimate.recalls) == 2:
        share, label = max(0.001, 1 - estimate.majority), shlex.quote(missed[0])
        remedies.append(f"  fit with --recall 0.8 --positive {label}")
        remedies.append(f"  predict with --threshold {share:.2g} --positive {label}")
    if not is_balanced:
        remedies.append("  fit with --balanced")
    if remedies:
        first = "" if model == "geometric" else ", fit with --model geometric and"
        yield f"To find more, at the cost of false alarms{first}:"
        yield ", or\n".join(remedies)
