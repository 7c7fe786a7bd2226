"""What to expect of a model, and advice on the classes that it misses."""

import shlex
from collections.abc import Iterator

import numpy as np

from rogeo.errors import listing
from rogeo.trained.estimation.estimate import FIGURES
from rogeo.trained.predictor import Predictor

_HARDLY_FOUND = 0.05  # A class is hardly ever found if its recall is below this.
_LEADING_COLUMNS = 3
SHORT_OF_RECALL = "New rows will fall short of the recall asked for about half of the time."


def is_weighted(model: Predictor) -> bool:
    return model.provenance.params.get("class_weight") is not None


def leading_figures(model: Predictor) -> list[str]:
    """The figures that a decision needs. A threshold or class weights give up plain accuracy."""
    if model.threshold_ is not None:
        return ["recall", "precision", "flagged", "cost", "auc"]
    accuracy = "balanced_accuracy" if is_weighted(model) else "accuracy"
    return [accuracy, "recall", "precision", "auc"]


def expectations(model: Predictor, is_whole: bool) -> Iterator[str]:
    """The decision and then the estimate, as lines of text. An indented line is one of a list."""
    estimate = model.estimate_
    has_two_classes = model.positive_class is not None
    if has_two_classes:
        yield str(model.decision)
    if estimate is None:
        yield "The model was saved with no estimate."
        return
    yield from estimate.lines(FIGURES if is_whole else leading_figures(model))
    if estimate.recalls and (is_whole or not has_two_classes):
        yield estimate.recall_by_class()
    if model.decision.recall:
        yield SHORT_OF_RECALL
    yield from estimate.caveats(is_weighted(model))


def leading_columns(names: list[str], importances: np.ndarray) -> str:
    order = np.argsort(-importances, kind="stable")
    leading = (f"{names[c]!r} ({importances[c]:.0%})" for c in order[:_LEADING_COLUMNS])
    return f"The model goes most by {listing(leading)}."


def advice_on_missed_classes(model: Predictor) -> Iterator[str]:
    estimate = model.estimate_
    if estimate is None or model.threshold_ is not None:
        return
    missed = [label for label, recall in estimate.recalls.items() if recall < _HARDLY_FOUND]
    if not missed:
        return
    is_never = set(missed) <= set(estimate.never_predicted)
    how_often = "never predicted" if is_never else "hardly ever found"
    note = f"Note: in testing, the model {how_often} {listing(map(repr, missed), 5)}."
    options = [] if model.has_probabilities else ["--model geometric"]
    if model.positive_class is not None:
        options.append(f"--recall 0.8 --positive {shlex.quote(missed[0])}")
    elif not is_weighted(model):
        options.append("--balanced")
    if options:
        note += f" To find more, at the cost of false alarms, fit with {' '.join(options)}."
    yield note
