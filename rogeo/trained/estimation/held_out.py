"""A classifier's predictions for rows that it has not seen, in folds or in a test table."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rogeo.errors import RogeoError
from rogeo.evaluation.fold import FoldData, fit_and_test
from rogeo.evaluation.metrics import Predictions
from rogeo.evaluation.splits import Split
from rogeo.evaluation.trainer import FittedClassifier, Trainer, TrainingRows
from rogeo.tables.dataset import Dataset
from rogeo.trained.decision import Decision, threshold_for_recall
from rogeo.trained.estimation.folds import Fold, fold_of
from rogeo.trained.preparation import Preparation


class TestedFold(NamedTuple):
    fold: Fold
    predictions: Predictions
    learnt: np.ndarray  # the classes that its classifier was fitted to


def predict_fold(
    data: Dataset, trainer: Trainer, weights: np.ndarray | None, fold: Fold
) -> TestedFold:
    """Fit and test the whole procedure, encoding included. Weights count in training only."""

    def fit(train: TrainingRows) -> FittedClassifier:
        # With constant features, all that can be learnt is which class is commonest.
        if not np.ptp(train.X, axis=0).any():
            train = train[np.flatnonzero(train.y == np.bincount(train.y).argmax())]
        return replace(trainer.fit({}, train), scores_by_probability=True)

    outcome = fit_and_test(FoldData.of(data, fold.sides, weights=weights), fit)
    return TestedFold(fold, outcome.predictions, outcome.fitted.present)


@dataclass(frozen=True)
class HeldOut:
    data: Dataset
    tested: list[TestedFold]
    n_folds: int  # The rows were cut into this many folds, which may be more than were tested.

    @classmethod
    def of_test_rows(
        cls, data: Dataset, preparation: Preparation, fitted: FittedClassifier
    ) -> "HeldOut":
        """Test the finished model on the rows of a test table, which ``data`` marks."""
        fitted = replace(fitted, n_classes=len(data.labels), scores_by_probability=True)
        is_test = np.asarray(data.structure.is_test)
        train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        parts = [
            fitted.predictions(X, data.classes[test[block]], fitted.predict(X))
            for block, X in preparation.feature_blocks(data.values[test])
        ]
        fold = fold_of(data, Split(train, test), None)
        found = _joined(parts, slice(None))
        return cls(data, [TestedFold(fold, found, fitted.present)], 1)

    @property
    def folds(self) -> list[Fold]:
        return [own.fold for own in self.tested]

    @property
    def is_new(self) -> np.ndarray:
        """For each test row, whether it is no copy of a training row."""
        return ~np.concatenate([fold.is_repeat for fold in self.folds])

    @property
    def is_scored(self) -> np.ndarray:
        """For each test row, whether its scores and probabilities can be pooled with the others'.

        Its fold must have learnt two classes or more, and every such fold must have learnt its own.
        """
        learnt = [own.learnt for own in self.tested if len(own.learnt) > 1]
        common = reduce(np.intersect1d, learnt, np.arange(len(self.data.labels)))
        return np.concatenate(
            [np.isin(own.predictions.truth, common) & (len(own.learnt) > 1) for own in self.tested]
        )

    @property
    def new_rows(self) -> np.ndarray:
        """The test rows that are new, by their positions in the data."""
        return np.concatenate([fold.sides.test for fold in self.folds])[self.is_new]

    @property
    def groups(self) -> np.ndarray | None:
        """The group of each test row that is new, if the rows have groups."""
        return self.data.structure.within(self.new_rows).groups

    def pooled(self, chosen: np.ndarray) -> Predictions:
        """The predictions for the chosen test rows."""
        return _joined([own.predictions for own in self.tested], chosen)

    def with_threshold_for_recall(self, decision: Decision) -> Decision:
        assert decision.positive is not None
        assert decision.recall is not None
        positive = self.data.labels.spellings.index(decision.positive)
        parts = [
            found.by_class()[(found.truth == positive) & ~fold.is_repeat, positive]
            for fold, found, learnt in self.tested
            if len(learnt) > 1
        ]
        if not sum(map(len, parts)):
            raise RogeoError(
                f"no fold both trains and tests on {decision.positive!r}, so no threshold can be "
                "found for --recall; use --threshold or --miss-cost"
            )
        threshold = threshold_for_recall(np.concatenate(parts), decision.recall)
        return replace(decision, threshold=threshold)

    def decided_by(self, decision: Decision) -> "HeldOut":
        if decision.threshold is None:
            return self

        def decided(found: Predictions) -> Predictions:
            return replace(found, predicted=decision.classes(found.by_class(), self.data.labels))

        tested = [own._replace(predictions=decided(own.predictions)) for own in self.tested]
        return replace(self, tested=tested)

    def frame(self, classes: np.ndarray) -> pd.DataFrame:
        """A line for each row that was held out, as a run has, in the labels ``classes``."""
        folds, spellings = self.folds, self.data.labels.spellings
        starts = np.cumsum([0, *(len(fold.is_repeat) for fold in folds)])
        rows = np.concatenate([fold.held_out for fold in folds])
        numbers = np.repeat(np.arange(len(folds)), [len(fold.held_out) for fold in folds])
        tests = starts[numbers] + np.concatenate([fold.stand_ins for fold in folds])
        # A copy may be held out twice: as a new row, which counts here, and as a repeat.
        new_first = np.argsort(~self.is_new[tests], kind="stable")
        kept = np.sort(new_first[np.unique(rows[new_first], return_index=True)[1]])
        found = _joined([own.predictions for own in self.tested], tests[kept])
        unknown = spellings[len(classes) :]
        if unknown:  # Only a test table has unknown classes.
            classes = np.array([*classes, *unknown], dtype=object)
        if self.data.structure.order is not None:  # The latest period was tested first.
            numbers = self.n_folds - 1 - numbers
        lines = {
            "repeat": 0,
            "fold": numbers[kept],
            "row": self.data.records[rows[kept]],
            "truth": classes[self.data.classes[rows[kept]]],
            "prediction": classes[found.predicted],
        }
        if found.probabilities is not None:
            names = (f"probability_{label}" for label in spellings)
            lines |= dict(zip(names, found.by_class().T, strict=True))
        return pd.DataFrame(lines).sort_values("fold", kind="stable", ignore_index=True)


def _joined(parts: list[Predictions], chosen: np.ndarray | slice) -> Predictions:
    n_rows = sum(len(part.truth) for part in parts)

    def joined(name: str) -> Any:
        arrays = [getattr(part, name) for part in parts]
        if any(array is None for array in arrays):
            return None
        return np.concatenate(arrays).reshape(n_rows, -1)[chosen].ravel()

    arrays = map(joined, ("truth", "predicted", "scores", "probabilities"))
    return Predictions(parts[0].n_classes, *arrays)
