"""Turn a model into the header and the arrays of its file."""

from dataclasses import asdict
from typing import Any

import numpy as np

from rogeo.engine.prediction import Scorer
from rogeo.migrations.model_file import add_old_similarity
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.rows.overlap import SeenRows
from rogeo.tables.encoding import Feature
from rogeo.trained.contents import NamedRows, Shareable
from rogeo.trained.drift.profile import STORED_ARRAYS, Basis, Profile
from rogeo.trained.file.archive import KERNEL_FIELDS, Header
from rogeo.trained.predictor import Predictor


def stored_form(
    model: Predictor,
    scorer: Scorer,
    named_rows: NamedRows,
    seen_rows: SeenRows,
    shareable: Shareable | None,
) -> tuple[Header, dict[str, Any]]:
    """The header and the arrays. An array that the model lacks is absent or None."""
    provenance, encoder = model.provenance, model.encoder
    header = {
        "model": provenance.model,
        "params": provenance.params,
        "lam": scorer.lam,
        "labels": model.labels,
        "labels_are_text": model.target_labels.is_text,
        "class_sizes": provenance.class_sizes,
        "estimate": model.estimate_ and asdict(model.estimate_),
        "predictions": model.prediction_profile and asdict(model.prediction_profile),
        "doubts": model.doubts,
        "training_file": provenance.training_file,
        "training_sha256": provenance.training_sha256,
        "decision": asdict(model.decision),
        "schema": asdict(model.schema),
        "shareable": shareable and asdict(shareable),
    }
    arrays: dict[str, Any] = asdict(encoder) | {
        "pairs": scorer.nodes.pairs,
        "weights": scorer.weights,
        "intercept": scorer.intercept,
        "end_rows": scorer.nodes.end_rows,
        "end_values": named_rows.values,
        "end_classes": named_rows.classes,
        "end_file_rows": named_rows.numbers,
        "end_positions": named_rows.positions,
        "labels": as_plain_array(model.target_labels.typed),
    }
    if seen_rows.is_whole:
        arrays["row_hashes"] = seen_rows.hashes
        arrays["row_classes"] = seen_rows.classes.astype(np.int8)
    if isinstance(scorer, KernelScorer):
        arrays |= {name: getattr(scorer.kernel, field) for name, field in KERNEL_FIELDS.items()}
    if encoder.lookup is not None:  # A training row has looked-up values of its own.
        arrays["end_looked_up"] = scorer.nodes.ends[:, encoder.feature == Feature.LOOKED_UP]
    arrays |= _profile_arrays(model.profile)
    add_old_similarity(scorer, header, arrays)
    return header, arrays


def _profile_arrays(profile: Profile) -> dict[str, np.ndarray]:
    """Only what was measured on all training rows is stored. Loading derives the rest again."""
    arrays = {}
    if profile.basis != Basis.NAMED_ROWS:
        arrays["background"] = profile.quantiles
    if profile.basis == Basis.ALL_ROWS:
        arrays |= {name: getattr(profile, name) for name in STORED_ARRAYS}
    if profile.counts:
        arrays["category_counts"] = np.concatenate(profile.counts)
    return arrays


def as_plain_array(values: np.ndarray | None) -> np.ndarray | None:
    """The values in one of NumPy's own types, or None if only a pickle could hold them."""
    if values is None or values.dtype != object:
        return values
    return np.array(values.tolist()) if all(isinstance(v, str | bytes) for v in values) else None
