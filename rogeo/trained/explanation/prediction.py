"""Explain one prediction: its probability, the columns' effects, and similar training rows."""

from dataclasses import dataclass

import numpy as np

from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.tables.apply import ParsedRows
from rogeo.tables.schema import Kind
from rogeo.trained.decision import Decision
from rogeo.trained.explanation.attributions import toward
from rogeo.trained.explanation.user_values import TrainingRow, Values, in_user_units
from rogeo.trained.model import TrainedModel

# This many similar rows are shown of the predicted class, and as many of the others.
_NEIGHBOURS = 2


@dataclass(frozen=True)
class Effect:
    column: str
    effect: float  # its Shapley value; positive is toward the prediction
    error: float | None  # the standard error, if that is estimated


@dataclass(frozen=True)
class Explanation:
    values: Values
    typical: Values  # each column's median, or its commonest category
    caution: str  # This says why the prediction is a guess, or is empty.
    prediction: str
    probabilities: dict[str, float] | None  # The greatest probability comes first.
    positive: str | None  # the class to speak of, if there are two
    decision: Decision
    rival: str | None  # the other class, if there are two
    is_log_odds: bool
    score: float  # This is the score for the prediction: the base plus the effects.
    base: float
    background: str
    effects: list[Effect]  # The largest effect comes first.
    alike: list[TrainingRow]  # the most similar rows of the predicted class
    unlike: list[TrainingRow]  # the most similar rows of any other class


def explain_row(model: TrainedModel, row: ParsedRows) -> Explanation:
    (values,) = row.values
    scorer, columns, labels = model.scorer, model.schema.columns, model.labels
    X = model.encoder.transform(values[None])
    outputs = model.outputs(X)
    predicted = int(model.classes_of(outputs)[0])
    probabilities = None
    if model.has_probabilities:
        found = outputs.probabilities[0]
        probabilities = {labels[c]: float(found[c]) for c in np.argsort(-found, kind="stable")}

    shapley = model.attributor.shapley_values(values[None])
    sign = int(toward(model, np.array(predicted)))
    errors = [None] * len(columns) if shapley.errors is None else shapley.errors[0].tolist()
    effects = map(Effect, (c.name for c in columns), (sign * shapley.values[0]).tolist(), errors)

    nearest = _by_similarity(model, X)
    is_alike = model.named_rows.classes[nearest] == predicted
    alike, unlike = (
        [model.named_rows.row(end, columns, labels) for end in nearest[side][:_NEIGHBOURS]]
        for side in (is_alike, ~is_alike)
    )
    unseen = {
        column.name: cells.spelled()[0] or None
        for column, cells, value in zip(columns, row.cells, values, strict=True)
        if column.kind == Kind.CATEGORY and value < 0
    }
    return Explanation(
        values=in_user_units(columns, values) | unseen,
        typical=in_user_units(columns, _typical(model)),
        caution=model.preparation.cautions(row)[0],
        prediction=labels[predicted],
        probabilities=probabilities,
        positive=None if model.positive_class is None else labels[model.positive_class],
        decision=model.decision,
        rival=labels[1 - predicted] if len(labels) == 2 else None,
        is_log_odds=isinstance(scorer, KernelScorer) and len(labels) == 2,
        score=sign * float(shapley.base[0] + shapley.values.sum()),
        base=sign * float(shapley.base[0]),
        background=model.attributor.background,
        effects=sorted(effects, key=lambda effect: -abs(effect.effect)),
        alike=alike,
        unlike=unlike,
    )


def _by_similarity(model: TrainedModel, X: np.ndarray) -> np.ndarray:
    """Order the rows that the model holds, the most similar to X first.

    The ensemble uses its own similarity, and the other models Euclidean distance.
    """
    if isinstance(model.scorer, KernelScorer):
        return np.argsort(-model.scorer.inducing_points.similarities(X)[0], kind="stable")
    return np.argsort(np.square(model.scorer.nodes.ends - X).sum(axis=1), kind="stable")


def _typical(model: TrainedModel) -> np.ndarray:
    def of_column(values: np.ndarray, kind: Kind) -> float:
        if kind == Kind.CATEGORY:
            codes, counts = np.unique(values, return_counts=True)
            return codes[counts.argmax()]
        return np.sort(values)[np.count_nonzero(~np.isnan(values)) // 2]

    return np.array(list(map(of_column, model.profile.quantiles.T, model.schema.kinds)))
