"""Split one row's score into the contributions of pairs of training rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rogeo.tables.dates import as_moments
from rogeo.tables.schema import InputColumn, Kind

if TYPE_CHECKING:
    from rogeo.trained.model import TrainedModel

Values = dict[str, float | str | None]  # by column, in the user's units; None where missing


@dataclass(frozen=True)
class TrainingRow:
    number: int  # in the training file
    label: str
    values: Values


@dataclass(frozen=True)
class PairTerm:
    first: TrainingRow
    second: TrainingRow
    side: str  # the row that ours resembles more: "first", "second" or "neither"
    contribution: float


@dataclass(frozen=True)
class Explanation:
    values: Values
    prediction: str
    score_for: str  # the class that a positive score favours
    score: float
    pairs: list[PairTerm]
    n_other_pairs: int
    other_pairs: float
    intercept: float

    def records(self) -> list[dict[str, Any]]:
        terms: list[dict[str, Any]] = [
            {"term": "pair", "contribution": pair.contribution, "side": pair.side}
            | {
                f"{end}_{key}": value
                for end, row in (("first", pair.first), ("second", pair.second))
                for key, value in (
                    ("row", row.number),
                    ("label", row.label),
                    ("values", row.values),
                )
            }
            for pair in self.pairs
        ]
        if self.n_other_pairs:
            terms.append({"term": "other pairs", "contribution": self.other_pairs})
        terms.append({"term": "intercept", "contribution": self.intercept})
        whole = {"prediction": self.prediction, "score_for": self.score_for, "score": self.score}
        return [whole | term for term in terms]


def explain_row(model: "TrainedModel", values: np.ndarray, top: int | None) -> Explanation:
    """With more than two classes, the score explained is the predicted class's."""
    scorer, named, columns = model.scorer, model.named_rows, model.schema.columns
    X = model.encoder.transform(values[None])
    predicted = int(scorer.classes(X)[0])
    output, favoured = (0, 1) if len(model.labels) == 2 else (predicted, predicted)
    sides = scorer.outputs(X)[0]
    contributions = sides * scorer.weights[:, output]
    order = np.argsort(-np.abs(contributions), kind="stable")
    shown = order[:top]

    def training_row(end: int) -> TrainingRow:
        number, label = int(named.numbers[end]), model.labels[named.classes[end]]
        return TrainingRow(number, label, _in_user_units(columns, named.values[end]))

    pairs = [
        PairTerm(
            first=training_row(scorer.nodes.pairs[node, 0]),
            second=training_row(scorer.nodes.pairs[node, 1]),
            side="first" if sides[node] > 0 else "second" if sides[node] < 0 else "neither",
            contribution=float(contributions[node]),
        )
        for node in shown
    ]
    return Explanation(
        values=_in_user_units(columns, values),
        prediction=model.labels[predicted],
        score_for=model.labels[favoured],
        score=float(scorer.scores(X).ravel()[output]),
        pairs=pairs,
        n_other_pairs=len(order) - len(shown),
        other_pairs=float(contributions[order[len(shown) :]].sum()),
        intercept=float(scorer.intercept[output]),
    )


def _in_user_units(columns: list[InputColumn], values: np.ndarray) -> Values:
    def decode(column: InputColumn, value: float) -> float | str | None:
        if np.isnan(value):
            return None
        if column.kind == Kind.CATEGORY:
            return (column.categories[int(value)] or None) if value >= 0 else "(other)"
        if column.kind == Kind.DATE:
            return str(as_moments(np.array(value))).replace("T", " ").removesuffix(" 00:00:00")
        return value

    return {c.name: decode(c, value) for c, value in zip(columns, values.tolist(), strict=True)}
