"""A model from a file before version 6, or from a pickle, with what it lacks filled in.

Saving stamps today's version on an old model's contents, so all of this goes by the contents.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from rogeo.rows.overlap import SeenRows, row_hashes
from rogeo.runtime.permissions import Readers
from rogeo.tables.schema import Schema
from rogeo.trained.contents import NamedRows
from rogeo.trained.decision import Decision
from rogeo.trained.drift.prediction_profile import PredictionProfile
from rogeo.trained.drift.profile import Basis, Profile


def upgrade(model: Any, listed: Sequence[int]) -> Any:
    """Name the model's positive class, order its classes, and profile its test predictions.

    The commands once had an order of their own, ``listed``. Of two equally common classes, its
    second was the positive one. Python sorted the classes of a model that had such a list.
    """
    labels, sizes = model.target_labels, model.provenance.class_sizes
    if len(labels) == 2 and model.decision.positive is None:
        first, second = listed or (0, 1)
        is_first_rarer = sizes is not None and sizes[first] < sizes[second]
        positive = labels.spellings[first if is_first_rarer else second]
        model = replace(model, decision=replace(model.decision, positive=positive))
    # The copy drops the list, which a pickle's labels still hold.
    model = replace(model, target_labels=replace(labels))
    if listed:
        model = model.with_sorted_classes()
    if model.prediction_profile is None:
        model = replace(model, prediction_profile=_profile_of_share_flagged(model))
    return model


def _profile_of_share_flagged(model: Any) -> PredictionProfile | None:
    """Of its test predictions, version 4 kept only the share flagged, with its 95% interval."""
    estimate, positive = model.estimate_, model.positive_class
    if estimate is None or positive is None or "flagged" not in estimate.intervals:
        return None
    share, low, high = estimate.intervals["flagged"]
    n_tested = estimate.n_tested
    variance = ((high - low) / 4) ** 2
    design_effect = max(1, variance * n_tested / max(share * (1 - share), 1 / n_tested))
    shares = [share, 1 - share] if positive == 0 else [1 - share, share]
    return PredictionProfile(shares, None, n_tested, [design_effect] * 2)


def partial_profile(schema: Schema, quantiles: np.ndarray | None, named: np.ndarray) -> Profile:
    """Version 3 kept only each column's quantiles, and earlier ones only the named rows."""
    if quantiles is None:
        return Profile.of(named, schema.columns, basis=Basis.NAMED_ROWS)
    return Profile.of(quantiles, schema.columns, basis=Basis.QUANTILES)


def seen_among(named: NamedRows, positions: np.ndarray, class_sizes: list[int] | None) -> SeenRows:
    """Before version 6, a model knew only the training rows that its nodes name."""
    order = positions.argsort()
    is_whole = len(positions) == sum(class_sizes or ())
    hashes = row_hashes(named.values[order])
    return SeenRows(hashes, named.classes[order], None if is_whole else positions[order])


def restore_predictor(model: Any, pickled: dict[str, Any]) -> None:
    """Give an empty `Predictor` the state that any release pickled."""
    state: dict[str, Any] = {"decision": Decision(), "shareable": None, "readers": Readers()}
    state |= pickled
    if "origin" in state:
        state |= state["origin"].todays_fields()
    if "scorer" in state and "seen_rows" not in state:
        named, preparation = state["named_rows"], state["preparation"]
        positions = state["scorer"].nodes.end_rows
        sizes = state["provenance"].class_sizes
        state["seen_rows"] = state.get("all_seen_rows") or seen_among(named, positions, sizes)
        if preparation.profile is None:
            profile = partial_profile(preparation.schema, state["background"], named.values)
            state["preparation"] = replace(preparation, profile=profile)
    # Release 1.0.0 also pickled the caches, which are left out here.
    vars(model).update({field.name: state[field.name] for field in fields(model)})
    listed = vars(model.target_labels).get("listed", ())
    vars(model).update(vars(upgrade(model, listed)))
