"""Reasons that the training table gives to doubt an estimate. They are saved with the model."""

import shlex
from collections.abc import Iterator

import numpy as np

from rogeo.errors import in_words
from rogeo.rows.copies import find_copies
from rogeo.tables.dataset import Dataset
from rogeo.tables.infer.subjects import likely_subjects

# A column all but gives the answer if, sorted by it, more than this share of neighbours agree.
_TELLING = 0.9
_MOST_ROWS, _MOST_NAMED = 20_000, 5
_FEWEST_GROUPS = 4  # With fewer, the ensemble keeps under half of what it has learnt.


def doubts_about(data: Dataset) -> Iterator[str]:
    """Yield each doubt as a note, without its full stop."""
    yield from _about_leaks(data)
    if data.structure.groups is None:
        for name in likely_subjects(data)[:1]:
            yield (
                f"does {name!r} name a subject with several rows, such as a patient? If so, the "
                f"estimate may be too good for new subjects, so pass --group {shlex.quote(name)}"
            )
        return
    sizes = np.bincount(data.structure.groups)
    worth = sizes.sum() ** 2 / (sizes @ sizes)
    if worth < _FEWEST_GROUPS:
        yield (
            f"the {np.count_nonzero(sizes):,} groups are worth only {worth:.1f} of equal size, "
            "too few to learn or test what holds for new ones, so the model may be nearly constant"
        )


def _about_leaks(data: Dataset) -> Iterator[str]:
    rows = _independent_rows(data)
    found = []
    classes = data.classes[rows]
    for index, column in enumerate(data.schema.columns):
        values = data.values[rows, index]
        if _gaps_mark_a_class(column.is_gap(values), classes):
            found.append(f"{column.name!r} (by its gaps)")
        elif _agreement(values, classes) > _TELLING:
            found.append(repr(column.name))
    if found:
        verb, them = (
            ("alone all but gives", "it") if len(found) == 1 else ("each all but give", "them")
        )
        yield (
            f"{in_words(found, _MOST_NAMED)} {verb} the answer. Will you know {them} before the "
            f"outcome? If not, the estimate is too good, so --exclude {them}"
        )


def _independent_rows(data: Dataset) -> np.ndarray:
    """Some rows in a random order, with only one of each group or set of copies."""
    units = data.structure.groups
    if units is None:
        copies = find_copies(data.values, data.classes)
        units = copies.sets if copies else None
    rows = np.random.default_rng(0).permutation(len(data.classes))
    if units is not None:
        rows = rows[np.sort(np.unique(units[rows], return_index=True)[1])]
    return rows[:_MOST_ROWS]


def _gaps_mark_a_class(is_gap: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the column is empty for one class alone, or is filled for one class alone."""
    if not np.ptp(is_gap.astype(int)):
        return False
    commonest = (np.bincount(classes[side]).argmax() for side in (is_gap, ~is_gap))
    return any(_agreement(is_gap, (classes == code).astype(int)) > _TELLING for code in commonest)


def _agreement(values: np.ndarray, classes: np.ndarray) -> float:
    """How often a row has the class of its neighbour in ``values``, averaged over the classes.

    This is the balanced accuracy of a nearest neighbour in one column. Gaps sort last, together.
    """
    ordered = classes[values.argsort(kind="stable")]
    sizes = np.bincount(ordered)
    hits = np.bincount(ordered, ordered == np.roll(ordered, 1))
    return float(np.mean(hits[sizes > 0] / sizes[sizes > 0])) if np.ptp(classes) else 0.0
