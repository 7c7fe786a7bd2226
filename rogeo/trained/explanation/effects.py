"""How a model's score moves along one column: its partial dependence on the background."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.tables.encoding import Feature
from rogeo.tables.parsing.words import name_key
from rogeo.tables.schema import WORD_STEP, InputColumn, Kind
from rogeo.trained.explanation.attributions import Attributor
from rogeo.trained.explanation.user_values import in_user_unit
from rogeo.trained.predictor import Predictor

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Curve:
    column: InputColumn
    # The values are coded as in a `Dataset`, and are in order, with any words and a gap last.
    values: np.ndarray
    effects: np.ndarray  # (values, scores): from the mean score of the background

    def frame(self, classes: np.ndarray) -> "pd.DataFrame":
        import pandas as pd

        values = pd.Series([in_user_unit(self.column, value) for value in self.values.tolist()])
        if self.column.kind == Kind.DATE:
            values = pd.to_datetime(values, format="ISO8601")
        by_class = self.effects.T
        if len(classes) == 2:
            return pd.DataFrame({"value": values, "effect": by_class[0]})
        parts = [
            pd.DataFrame({"value": values, "effect": effects, "class": label})
            for label, effects in zip(classes, by_class, strict=True)
        ]
        return pd.concat(parts, ignore_index=True)


def curve_of(model: Predictor, attributor: Attributor, name: str) -> Curve:
    """The effect of each category, or of each quantile and word, and of a gap if there were any.

    Categories that the model cannot tell apart, as they are too rare for a feature, are left out.
    """
    index = _position_of(model, str(name))
    column = model.schema.columns[index]
    background = model.profile.quantiles[:, index]
    codes = np.arange(len(column.categories), dtype=float)
    is_own = model.encoder.source == index
    if column.kind != Kind.CATEGORY:
        gap = [np.nan] if column.has_gaps else []
        codes = np.unique(np.concatenate([background, WORD_STEP * (codes + 1), gap]))
    elif Feature.LOOKED_UP not in model.encoder.feature[is_own]:
        codes = codes[model.encoder.category[is_own]]
    return Curve(column, codes, attributor.curve(index, codes))


def _position_of(model: Predictor, name: str) -> int:
    schema = model.schema
    names = [column.name for column in model.schema.columns]
    if name in names:
        return names.index(name)
    if name in schema.dropped:
        raise RogeoError(f"the model does not use {name!r} ({schema.dropped[name]})")
    if name_key(name) not in schema.by_key:
        raise RogeoError(f"the model has no column {name!r}; it uses {listing(map(repr, names))}")
    return names.index(schema.by_key[name_key(name)].name)
