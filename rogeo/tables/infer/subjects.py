"""Spot a column that names a repeated subject, such as a patient with several visits."""

import re

import numpy as np
from pandas.util import hash_array
from scipy.stats import rankdata

from rogeo.errors import RogeoError
from rogeo.tables.dataset import EXCLUDED, Dataset
from rogeo.tables.parsing.words import name_key
from rogeo.tables.schema import InputColumn, Kind
from rogeo.tables.sources.source import Source

_SUBJECT_NAME = re.compile(
    r"(subject|patient|participant|person|customer|client|user|respondent|household|employee|id)"
    r" ?(id|no|nr|number|code|key|name)?|(first|last|full|sur)? ?name|e-?mail"
)
FEWEST_SUBJECTS = 10  # A column with fewer values counts only if its name says that it is one.
_LEAST_REPEATED = 0.1
_MOST_ROWS, _MOST_COLUMNS = 50_000, 40
# A subject's rows differ at most this share as much as those of neighbouring subjects.
_ALIKE = 0.25
_MOST_NAMES, _MOSTLY = 1000, 0.8


def likely_subjects(data: Dataset) -> list[str]:
    """The columns whose values repeat, and that have such a name or whose rows are alike otherwise.

    The likeliest comes first.
    """
    rows = np.random.default_rng(0).permutation(len(data.classes))[:_MOST_ROWS]
    columns = data.schema.columns
    named = [i for i, column in enumerate(columns) if _has_subject_name(column.name)]
    own = {
        columns[i].name: np.nan_to_num(data.values[rows, i])
        for i in [*named, *range(len(columns))[:_MOST_COLUMNS]]
    }
    # Categories differ or not, and numbers differ by their ranks.
    others = {
        column.name: own[column.name]
        if column.kind == Kind.CATEGORY
        else rankdata(own[column.name]) / len(rows)
        for column in columns[:_MOST_COLUMNS]
    }
    merits = {}
    for name, codes in (own | {n: codes[rows] for n, codes in data.identifiers.items()}).items():
        n_subjects = len(np.unique(codes))
        is_named = _has_subject_name(name)
        if (codes != np.round(codes)).any() or n_subjects > (1 - _LEAST_REPEATED) * len(rows):
            continue
        if n_subjects < (3 if is_named else FEWEST_SUBJECTS):
            continue
        # A measurement's neighbouring values are alike too, while a subject's neighbours are not.
        order = np.argsort(codes, kind="stable")
        is_same = np.diff(codes[order]) == 0
        steps = [np.minimum(np.abs(np.diff(v[order])), 1) for n, v in others.items() if n != name]
        n_alike = sum(own[is_same].mean() < _ALIKE * own[~is_same].mean() for own in steps)
        labels_differ = np.diff(data.classes[rows][order]) != 0
        shares_labels = labels_differ[is_same].mean() < 0.9 * labels_differ[~is_same].mean()
        if is_named or (n_alike >= max(2, len(others) / 10) and shares_labels):
            merits[name] = is_named, n_subjects
    return sorted(merits, key=merits.__getitem__, reverse=True)


def has_personal_names(column: InputColumn) -> bool:
    """Whether most of a column's many categories are written as people's names or addresses are."""
    some = [name for name in column.categories if name][:_MOST_NAMES]
    if column.kind != Kind.CATEGORY or len(some) < FEWEST_SUBJECTS:
        return False
    return bool(np.mean(list(map(_is_personal, some))) > _MOSTLY)


def _is_personal(text: str) -> bool:
    words = text.replace(",", " ").split()
    is_name = len(words) >= 2 and all(word[0].isupper() for word in (words[0], words[-1]))
    return "@" in text or (is_name and not any(map(str.isdigit, text)))


def excluded_codes(source: Source, data: Dataset) -> dict[str, np.ndarray]:
    """Read the excluded columns as codes, which are equal where two rows' cells are."""
    names = [name for name, why in data.schema.dropped.items() if why == EXCLUDED]
    names = sorted(names, key=_has_subject_name, reverse=True)[:_MOST_COLUMNS]
    if not names:
        return {}
    parts: dict[str, list[np.ndarray]] = {name: [] for name in names}
    try:
        for batch in source.batches(names, []):
            for name in names:  # Hashes take less room than the text.
                parts[name].append(hash_array(np.array(batch[name].spelled(), dtype=object)))
    except RogeoError:  # A column may have been excluded because it cannot be read.
        return {}
    kept = slice(None) if data.is_labelled is None else data.is_labelled
    return {
        name: np.unique(np.concatenate(own)[kept], return_inverse=True)[1]
        for name, own in parts.items()
    }


def _has_subject_name(name: str) -> bool:
    return _SUBJECT_NAME.fullmatch(name_key(name)) is not None
