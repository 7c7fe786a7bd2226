"""Pickles of a `TableClassifier` from releases 1.0.0 to 1.2.0."""

from dataclasses import replace
from typing import Any

from rogeo.migrations.trained_model import upgrade
from rogeo.trained.decision import Decision
from rogeo.trained.predictor import Provenance, SklearnPredictor

# Release 1.0.0 lacked all of these parameters, and 1.1.0 the last.
_LATER_PARAMETERS = "positive", "threshold", "miss_cost", "recall", "header_row"


def current_state(state: dict[str, Any]) -> dict[str, Any]:
    # Any words in `missing` took the place of the usual ones.
    later = dict.fromkeys(_LATER_PARAMETERS) | {"default_missing": state["missing"] is None}
    state = later | state
    # Around another library's classifier, 1.0.0 and 1.1.0 kept a predictor's parts and no model.
    preparation = state.pop("_preparation", None)
    labels = state.pop("_labels", None)
    decision = state.pop("_decision", Decision())
    if preparation is None or state["_model"] is not None:
        return state
    if state.get("positive_") is not None:  # It was the rarer class, and the sizes were not kept.
        positive = list(state["classes_"]).index(state["positive_"])
        decision = replace(decision, positive=labels.spellings[positive])
    classifier = state["classifier_"]
    provenance = Provenance(
        model=type(classifier).__name__,
        params={},
        class_sizes=None,
        training_file=None,
        training_sha256=None,
        written_by="",
        version=0,
    )
    model = SklearnPredictor(
        preparation=preparation,
        target_labels=labels,
        decision=decision,
        provenance=provenance,
        estimate_=state["estimate_"],
        doubts=(),
        prediction_profile=None,
        classifier=classifier,
    )
    return state | {"_model": upgrade(model, vars(labels).get("listed", ()))}
