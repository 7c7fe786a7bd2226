"""A model's Shapley values by input column, and the columns' overall importance."""

import numpy as np

from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.shapley import ExactShapley
from rogeo.models.shapley import SampledShapley, ShapleyValues
from rogeo.runtime.threads import spans
from rogeo.trained.contents import ModelContents
from rogeo.trained.drift.profile import quantiles_of

_MOST_WALKS, _FEWEST_WALKS, _STEPS_PER_ROW = 64, 4, 8192
_RANKING_ROWS, _FEWEST_RANKING_ROWS, _RANKING_CELLS = 200, 16, 20_000
_VALUES_PER_CURVE = 256


def toward(model: ModelContents, classes: np.ndarray) -> np.ndarray:
    """The signs that turn explained scores toward these classes. Two share the second's score."""
    return np.where((len(model.labels) == 2) & (classes == 0), -1, 1)


def explained_outputs(model: ModelContents, X: np.ndarray) -> np.ndarray:
    """Which score to explain in each row: the only one, or the predicted class's."""
    return np.zeros(len(X), dtype=int) if len(model.labels) == 2 else model.scorer.classes(X)


class Attributor:
    """Computes a model's Shapley values: exactly for the ensemble, and otherwise by sampling."""

    def __init__(self, model: ModelContents, most_walks: int = _MOST_WALKS) -> None:
        self._model = model
        self.background = (
            "each column drawn independently from its values in the "
            f"{'rows that the nodes name' if model.background is None else 'training table'}"
        )
        values = quantiles_of(model.background_values)
        given = model.encoder.source, model.encoder.transform(values)
        n_walks = np.clip(_STEPS_PER_ROW // values.shape[1], _FEWEST_WALKS, most_walks)
        self._method = (
            ExactShapley(model.scorer, *given)
            if isinstance(model.scorer, KernelScorer)
            else SampledShapley(model.scorer, *given, int(n_walks))
        )

    def shapley_values(self, values: np.ndarray) -> ShapleyValues:
        X = self._model.encoder.transform(values)
        return self._method.shapley_values(X, explained_outputs(self._model, X))

    def curve(self, column: int, values: np.ndarray) -> np.ndarray:
        """The background's mean scores with one column set to each value, less their mean.

        The shape is (values, scores).
        """
        encoder, parts = self._model.encoder, []
        for block in spans(len(values), _VALUES_PER_CURVE):
            rows = np.tile(self._model.background_values[0], (len(values[block]), 1))
            rows[:, column] = values[block]
            parts.append(self._method.curve(column, encoder.transform(rows)))
        return np.concatenate(parts)


def importances(model: ModelContents) -> np.ndarray:
    """Each column's share of the absolute Shapley values, over some of the nodes' rows."""
    values = model.named_rows.values
    n_rows = np.clip(_RANKING_CELLS // values.shape[1], _FEWEST_RANKING_ROWS, _RANKING_ROWS)
    rows = np.random.default_rng(0).permutation(len(values))[:n_rows]
    # Averaging over the rows evens out the noise of using few walks.
    sizes = np.abs(Attributor(model, 2 * _FEWEST_WALKS).shapley_values(values[rows]).values).mean(
        axis=0
    )
    return sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
