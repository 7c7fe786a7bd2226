"""A model's Shapley values by input column, and the columns' overall importance."""

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.shapley import ExactShapley
from rogeo.models.shapley import SampledShapley, ShapleyValues
from rogeo.runtime.threads import spans
from rogeo.trained.drift.profile import Basis
from rogeo.trained.predictor import Predictor

_MOST_WALKS, _FEWEST_WALKS, _STEPS_PER_ROW = 64, 4, 8192
_RANKING_ROWS, _FEWEST_RANKING_ROWS, _RANKING_CELLS = 200, 16, 20_000
_VALUES_PER_CURVE = 256


def toward(model: Predictor, classes: np.ndarray) -> np.ndarray:
    """The signs that turn explained scores toward these classes. Two share the second's score."""
    return np.where((len(model.labels) == 2) & (classes == 0), -1, 1)


class Attributor:
    """Computes a model's Shapley values: exactly for the ensemble, and otherwise by sampling."""

    def __init__(self, model: Predictor, scorer: Scorer, most_walks: int = _MOST_WALKS) -> None:
        self._model, self._scorer = model, scorer
        has_table = model.profile.basis != Basis.NAMED_ROWS
        rows = "training table" if has_table else "rows that the nodes name"
        self.background = f"each column drawn independently from its values in the {rows}"

        source = model.encoder.source
        background = model.encoder.transform(model.profile.quantiles)
        self._method: ExactShapley | SampledShapley
        if isinstance(scorer, KernelScorer):
            self._method = ExactShapley(scorer, source, background)
        else:
            n_columns = len(model.schema.columns)
            n_walks = np.clip(_STEPS_PER_ROW // n_columns, _FEWEST_WALKS, most_walks)
            self._method = SampledShapley(scorer, source, background, int(n_walks))

    def shapley_values(self, values: np.ndarray) -> ShapleyValues:
        """The values in each row's only score or, with more classes, in its predicted class's."""
        X = self._model.encoder.transform(values)
        has_one_score = len(self._model.labels) == 2
        outputs = np.zeros(len(X), dtype=int) if has_one_score else self._scorer.classes(X)
        return self._method.shapley_values(X, outputs)

    def curve(self, column: int, values: np.ndarray) -> np.ndarray:
        """The background's mean scores with one column set to each value, less their mean.

        The shape is (values, scores).
        """
        encoder = self._model.encoder
        parts = []
        for block in spans(len(values), _VALUES_PER_CURVE):
            rows = np.tile(self._model.profile.quantiles[0], (len(values[block]), 1))
            rows[:, column] = values[block]
            parts.append(self._method.curve(column, encoder.transform(rows)))
        return np.concatenate(parts)


def importances(model: Predictor, scorer: Scorer, values: np.ndarray) -> np.ndarray:
    """Each column's share of the absolute Shapley values, over some of these rows."""
    n_rows = np.clip(_RANKING_CELLS // values.shape[1], _FEWEST_RANKING_ROWS, _RANKING_ROWS)
    rows = np.random.default_rng(0).permutation(len(values))[:n_rows]
    # Averaging over the rows evens out the noise of using few walks.
    attributor = Attributor(model, scorer, most_walks=2 * _FEWEST_WALKS)
    sizes = np.abs(attributor.shapley_values(values[rows]).values).mean(axis=0)
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
