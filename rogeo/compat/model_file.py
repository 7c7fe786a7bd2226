"""Bring the contents of an older model file up to the current format."""

from typing import Any

import numpy as np

from rogeo.tables.encoding import Feature
from rogeo.tables.parsing.words import MISSING_WORDS
from rogeo.tables.schema import NOT_STORED, Kind

Contents = tuple[dict[str, Any], dict[str, np.ndarray]]


def from_version_1(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    """Version 1 had only numbers and categories, fixed missing words, and no notation."""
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
