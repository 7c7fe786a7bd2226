"""The header and the arrays of a model file of any version, in today's form."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from rogeo.engine.prediction import Scorer, SharedState
from rogeo.migrations.estimate import current_estimate
from rogeo.migrations.old_similarity import Similarity, SoftScorer, Space
from rogeo.tables.encoding import Feature
from rogeo.tables.parsing.words import MISSING_WORDS
from rogeo.tables.schema import NOT_STORED, Kind

Contents = tuple[dict[str, Any], dict[str, np.ndarray]]

# Versions 1 and 2 have these arrays in place of an ensemble's warped kernel.
OLD_SIMILARITY_ARRAYS: dict[str, tuple[Any, ...]] = {
    "feature_weights": ("f", "features"),
    "ranks": ("f", "features", "knots"),
    "scales": ("f", "terms", 4),
}


# These are the values that an earlier version meant where it had no key.
_HEADER: dict[str, Any] = {
    "predictions": None,
    "doubts": (),
    "training_file": None,
    "training_sha256": None,
    "decision": {},
    "shareable": None,
    "listed_classes": (),  # Today's version has no such key.
}
_SCHEMA = {"subheaders": (), "headers": None, "encoding": "cp1252"}
_COLUMN = {"bands": ()}


def upgrade(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    if header["version"] == 1:
        header, arrays = _from_version_1(header, arrays)
    columns = [_COLUMN | column for column in header["schema"]["columns"]]
    header = _HEADER | header | {"schema": _SCHEMA | header["schema"] | {"columns": columns}}
    if header["estimate"]:
        header["estimate"] = current_estimate(header["estimate"])
    return header, arrays


def old_scorer(
    shared: SharedState, header: dict[str, Any], arrays: dict[str, np.ndarray]
) -> Scorer:
    """The scorer of an ensemble that was fitted before version 3."""
    similarity = Similarity(*(arrays[field.name] for field in fields(Similarity)))
    if not 0 <= similarity.scales[:, 0].min() <= similarity.scales[:, 0].max() < len(Space):
        raise ValueError("an index is out of range")
    return SoftScorer(*shared, similarity, float(header["slope"]))


def add_old_similarity(scorer: Scorer, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Add what such an ensemble needs to a file that is being saved again."""
    if isinstance(scorer, SoftScorer):
        header["slope"] = scorer.slope
        arrays |= asdict(scorer.similarity)


def _from_version_1(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    """Add what version 1 lacks: it had no dates, no notations, and fixed words for a gap."""
    schema = header["schema"]
    columns = [_column(old) for old in schema["columns"]]
    used = {schema["target"], *(column["name"] for column in columns)}
    dropped = {name: "not recorded" for name in schema["all_columns"] if name not in used}
    no_trends = np.zeros(len(arrays["source"]))
    return header | {
        "schema": schema | {"columns": columns, "dropped": dropped},
        "labels_are_text": False,
        "class_sizes": None,
        "estimate": None,
    }, arrays | {
        "feature": np.where(arrays["category"] >= 0, Feature.CATEGORY, Feature.NUMBER),
        "earliest": no_trends,
        "latest": no_trends,
    }


def _column(old: dict[str, Any]) -> dict[str, Any]:
    is_number = old["categories"] is None
    return old | {
        "kind": Kind.NUMBER if is_number else Kind.CATEGORY,
        "missing": MISSING_WORDS,
        "notation": NOT_STORED if is_number else None,
        "categories": old["categories"] or (),
    }
