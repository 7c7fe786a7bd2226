"""Split one row's score into the contributions of pairs of training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.trained.contents import NamedRows
from rogeo.trained.explanation.user_values import TrainingRow
from rogeo.trained.predictor import Predictor

_SIDES = {1: "first", -1: "second", 0: "neither"}  # The key is the sign of a node's output.


@dataclass(frozen=True)
class PairTerm:
    first: TrainingRow
    second: TrainingRow
    side: str  # the row that ours resembles more: "first", "second" or "neither"
    contribution: float


@dataclass(frozen=True)
class PairTerms:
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
            | _named("first", pair.first)
            | _named("second", pair.second)
            for pair in self.pairs
        ]
        if self.n_other_pairs:
            terms.append({"term": "other pairs", "contribution": self.other_pairs})
        terms.append({"term": "intercept", "contribution": self.intercept})
        whole = {"prediction": self.prediction, "score_for": self.score_for, "score": self.score}
        return [whole | term for term in terms]


def pair_terms(
    model: Predictor, scorer: Scorer, named_rows: NamedRows, values: np.ndarray, top: int | None
) -> PairTerms:
    """Split a row's score, or its predicted class's score, among its ``top`` pairs."""
    X = model.encoder.transform(values[None])
    predicted = int(model.classify(X)[0])
    output, favoured = (0, 1) if len(model.labels) == 2 else (predicted, predicted)
    sides = scorer.outputs(X)[0]
    contributions = sides * scorer.weights[:, output]
    by_size = np.argsort(-np.abs(contributions), kind="stable")
    shown = by_size[:top]

    pairs = []
    for node in shown:
        first, second = (
            named_rows.row(end, model.schema.columns, model.labels)
            for end in scorer.nodes.pairs[node]
        )
        pairs.append(
            PairTerm(first, second, _SIDES[np.sign(sides[node])], float(contributions[node]))
        )
    return PairTerms(
        prediction=model.labels[predicted],
        score_for=model.labels[favoured],
        score=float(scorer.scores(X).ravel()[output]),
        pairs=pairs,
        n_other_pairs=len(by_size) - len(shown),
        other_pairs=float(contributions[by_size[len(shown) :]].sum()),
        intercept=float(scorer.intercept[output]),
    )


def _named(end: str, row: TrainingRow) -> dict[str, Any]:
    return {f"{end}_row": row.number, f"{end}_label": row.label, f"{end}_values": row.values}
