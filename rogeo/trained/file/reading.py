"""Open a model file, and put the model together from its header and arrays."""

from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rogeo.engine.nodes import Nodes
from rogeo.engine.prediction import Scorer, SignScorer
from rogeo.migrations import trained_model as old_models
from rogeo.migrations.model_file import old_scorer
from rogeo.models.ensemble.scorer import KernelScorer
from rogeo.models.ensemble.warped_kernel import WarpedKernel
from rogeo.rows.overlap import SeenRows
from rogeo.runtime.permissions import Readers
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import Labels
from rogeo.tables.schema import Schema
from rogeo.trained.contents import NamedRows, Shareable
from rogeo.trained.decision import Decision
from rogeo.trained.drift.prediction_profile import CUTS, PredictionProfile
from rogeo.trained.drift.profile import STORED_ARRAYS, Profile
from rogeo.trained.estimation.estimate import Estimate
from rogeo.trained.file.archive import KERNEL_FIELDS, Arrays, Header, read_archive, refusing_damage
from rogeo.trained.model import TrainedModel
from rogeo.trained.predictor import Provenance
from rogeo.trained.preparation import Preparation


def load_model(path: str | PathLike[str]) -> TrainedModel:
    """Open a model file. Loading runs no code from the file.

    Parameters
    ----------
    path : path
        A file written by ``rogeo fit`` or `TableClassifier.save`, in this or an earlier release.

    Returns
    -------
    TrainedModel
        With `predict`, `predict_proba`, `cautions`, `score`, `attributions`, `effects`, `explain`
        and `drift`.

    Examples
    --------
    >>> import rogeo
    >>> import pandas as pd
    >>> table = pd.DataFrame({"dose": [1.5, 2.5, None, 7.5, 8.5, 9.5], "site": list("ababab")})
    >>> table["outcome"] = ["well"] * 3 + ["sick"] * 3
    >>> rogeo.TableClassifier().fit(table, "outcome").save("trial.rogeo")
    >>> rogeo.load_model("trial.rogeo").classes_.tolist()
    ['sick', 'well']
    """
    path = Path(path)
    header, arrays = read_archive(path)
    with refusing_damage(path):
        model = _assemble(header, arrays, Readers.of([path]))
        return old_models.upgrade(model, header["listed_classes"])


def _assemble(header: Header, arrays: Arrays, readers: Readers) -> TrainedModel:
    schema = Schema.from_json(header["schema"])
    labels = _labels(header, arrays.get("labels"))
    encoder = Encoder(**{f.name: arrays[f.name] for f in fields(Encoder) if f.name in arrays})
    named_rows = NamedRows(
        values=arrays["end_values"],
        classes=arrays["end_classes"],
        numbers=arrays["end_file_rows"],
        positions=arrays.get("end_positions"),
    )
    ends = encoder.transform(named_rows.values, arrays.get("end_looked_up"))
    return TrainedModel(
        preparation=Preparation(schema, encoder, _profile(header, arrays, schema)),
        target_labels=labels,
        decision=_decision(header["decision"], labels),
        provenance=Provenance(**{field.name: header[field.name] for field in fields(Provenance)}),
        estimate_=header["estimate"] and Estimate(**header["estimate"]),
        doubts=tuple(map(str, header["doubts"])),
        prediction_profile=_prediction_profile(header["predictions"], len(labels)),
        scorer=_scorer(header, arrays, ends),
        named_rows=named_rows,
        seen_rows=_seen_rows(header, arrays, named_rows),
        shareable=header["shareable"] and Shareable(**header["shareable"]),
        readers=readers,
    )


def _decision(stored: dict[str, Any], labels: Labels) -> Decision:
    decision = Decision(**stored)
    if decision != Decision() and (decision.positive not in labels.spellings or len(labels) != 2):
        raise ValueError("the decision is malformed")
    return decision


def _seen_rows(header: Header, arrays: Arrays, named_rows: NamedRows) -> SeenRows:
    if "row_hashes" not in arrays:
        return old_models.seen_among(named_rows, arrays["end_rows"], header["class_sizes"])
    return SeenRows(arrays["row_hashes"], arrays["row_classes"].astype(int))


def _profile(header: Header, arrays: Arrays, schema: Schema) -> Profile:
    if "gaps" not in arrays:
        return old_models.partial_profile(schema, arrays.get("background"), arrays["end_values"])
    stored: dict[str, Any] = {name: arrays[name] for name in STORED_ARRAYS}
    if "category_counts" in arrays:
        stored["counts"] = _by_column(arrays["category_counts"], schema)
    return Profile(n_rows=sum(header["class_sizes"]), quantiles=arrays["background"], **stored)


def _prediction_profile(stored: dict[str, Any] | None, n_classes: int) -> PredictionProfile | None:
    if stored is None:
        return None
    shares = np.array([own for own in stored.values() if isinstance(own, list)], float)
    if len(shares) < 2 or shares.shape[1] not in (n_classes, n_classes + len(CUTS)):
        raise ValueError("the predictions are malformed")
    return PredictionProfile(**stored)


def _by_column(counts: np.ndarray, schema: Schema) -> list[np.ndarray]:
    ends = np.cumsum([len(column.categories) + 1 for column in schema.columns])
    if ends[-1] != len(counts) or counts.min() < 0:
        raise ValueError("the categories' counts are malformed")
    return np.split(counts, ends[:-1])


def _labels(header: Header, typed: np.ndarray | None) -> Labels:
    spellings = list(map(str, header["labels"]))
    if typed is not None:
        kind = object if typed.dtype.kind == "U" else typed.dtype
        typed = typed.astype(kind).reshape(len(spellings))
    return Labels(spellings, bool(header["labels_are_text"]), typed)


def _scorer(header: Header, arrays: Arrays, ends: np.ndarray) -> Scorer:
    nodes = Nodes(ends, arrays["end_rows"], np.ascontiguousarray(arrays["pairs"], np.int32))
    shared = nodes, arrays["weights"], arrays["intercept"], float(header["lam"])
    if header["model"] in ("oge", "roge", "pairs"):
        return SignScorer(*shared)
    if "marks" in arrays:
        kernel = WarpedKernel(**{field: arrays[name] for name, field in KERNEL_FIELDS.items()})
        return KernelScorer(*shared, kernel)
    return old_scorer(shared, header, arrays)
