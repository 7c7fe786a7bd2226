"""What to expect of a model, and advice on the classes that it misses."""

import shlex
from collections.abc import Iterator

from rogeo.errors import listing
from rogeo.trained.decision import Decision
from rogeo.trained.estimation.estimate import Estimate

_HARDLY_FOUND = 0.05  # A class is hardly ever found if its recall is below this.
RECALL_CAVEAT = "New rows will fall short of the recall asked for about half of the time."
RATE_MEANINGS = {
    "recall": "of the positive rows are found",
    "precision": "of the flagged rows are positive",
    "flagged": "of all rows are flagged",
}


def expectations(estimate: Estimate | None, decision: Decision) -> Iterator[str]:
    """The estimate and any decision, as lines of text. An indented line is one of a list."""
    yield from str(estimate or "Estimated accuracy: not recorded.").splitlines()
    if decision.threshold is None:
        return
    yield f"Decision: {decision}"
    if estimate and estimate.rates:
        yield "Expect, with 95% intervals:"
        for name, (share, low, high) in estimate.rates.items():
            yield f"  {name:<9} {share:6.1%} ({low:.1%} to {high:.1%}) {RATE_MEANINGS[name]}"
        if decision.recall:
            yield RECALL_CAVEAT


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
