"""What a page about a model may show: nothing of fewer than ten rows, or of any one subject.

Only training sees all the rows and their subjects, so it decides, and the model stores the result.
"""

from collections.abc import Iterable

import numpy as np

from rogeo.evaluation.metrics import reliability
from rogeo.rows.crowds import Crowds
from rogeo.tables.dataset import Dataset
from rogeo.tables.infer.subjects import FEWEST_SUBJECTS, has_personal_names, likely_subjects
from rogeo.tables.schema import LARGEST_NUMBER, InputColumn, Kind
from rogeo.tables.structure import Protocol
from rogeo.trained.contents import Shareable
from rogeo.trained.estimation.estimate import RECALL_OF, Estimate
from rogeo.trained.estimation.held_out import HeldOut

_MOST_CATEGORIES, _MOST_CANDIDATES = 10, 100
_MOST_POINTS, _MOST_ROWS = 60, 100_000  # A curve's points are found among this many rows.
_OF_FLAGGED_ROWS = "precision", "flagged", "cost"


def shareable_of(
    data: Dataset, positive: int | None, held_out: HeldOut | None, estimate: Estimate | None
) -> Shareable:
    """What may be shown of a model that was trained on ``data``."""
    subjects = subject_columns(data)
    crowds = _crowds(data, subjects)
    classes = [
        code
        for code in range(len(data.labels))
        if crowds.is_crowd(np.flatnonzero(data.classes == code))
    ]
    values = _shown_values(data, subjects, crowds, positive)
    if held_out is None or estimate is None:
        return Shareable(classes, values)

    tested = held_out.pooled(held_out.is_new)
    if held_out.data.structure.protocol == Protocol.FIXED:
        crowds = Crowds(() if held_out.groups is None else (held_out.groups,))
    else:
        crowds = crowds.among(held_out.new_rows)
    is_crowd = {
        held_out.data.labels.spellings[code]: code in classes
        and crowds.is_crowd(np.flatnonzero(tested.truth == code))
        for code in np.unique(tested.truth).tolist()
    }
    flags_a_crowd = crowds.is_crowd(np.flatnonzero(tested.predicted == positive))
    figures = shown_figures(estimate, is_crowd, flags_a_crowd)
    groups = []
    if "log_loss" in figures:
        is_scored = held_out.is_scored[held_out.is_new]
        # A test table may have further classes, whose rows are not scored.
        probabilities = tested.by_class()[is_scored, : len(data.labels)]
        truth = tested.truth[is_scored]
        if positive == 0:  # The curve is that of the second class.
            probabilities = probabilities[:, ::-1]
            truth = 1 - truth
        groups = reliability(probabilities, truth, crowds.among(is_scored))
    return Shareable(classes, values, figures, [list(map(float, group)) for group in groups])


def subject_columns(data: Dataset) -> list[str]:
    personal = [column.name for column in data.schema.columns if has_personal_names(column)]
    return list(dict.fromkeys([*likely_subjects(data), *personal]))


def _crowds(data: Dataset, names: Iterable[str]) -> Crowds:
    subjects = [] if data.structure.groups is None else [data.structure.groups]
    features = {
        c.name: values for c, values in zip(data.schema.columns, data.values.T, strict=True)
    }
    for name in names:
        values = features[name] if name in features else data.identifiers[name]
        _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
        if len(sizes) >= FEWEST_SUBJECTS:
            # A value in half of all rows is no subject, but a gap or the like.
            is_nobody = 2 * sizes[codes] >= len(codes)
            subjects.append(np.where(is_nobody, -1 - np.arange(len(codes)), codes))
    return Crowds(tuple(subjects))


def _shown_values(
    data: Dataset, subjects: list[str], crowds: Crowds, positive: int | None
) -> list[list[float | None]]:
    """Each column's values that may be shown."""
    # Half of a curve's points follow the positive rows, which may lie beyond most others.
    is_positive = data.classes == positive
    weights = 1 / len(is_positive) + is_positive / max(1, is_positive.sum())
    some = np.random.default_rng(0).permutation(len(weights))[:_MOST_ROWS]
    shown: list[list[float | None]] = []
    for column, values in zip(data.schema.columns, data.values.T, strict=True):
        if column.name in subjects:
            shown.append([])
            continue
        numbers = some[:0] if column.kind == Kind.CATEGORY else some[values[some] <= LARGEST_NUMBER]
        points = _points(values, numbers, weights, crowds)
        shown.append([*points, *_commonest(column, values, crowds)])
    return shown


def _points(
    values: np.ndarray, rows: np.ndarray, weights: np.ndarray, crowds: Crowds
) -> list[float]:
    """Numbers along a column, each of which is the mean of a crowd of neighbouring values."""
    if not len(rows):
        return []
    rows = rows[values[rows].argsort(kind="stable")]
    starts = np.unique(values[rows], return_index=True)[1]
    # Equal values stay together, in the slice of the total weight that has their middle.
    masses = np.add.reduceat(weights[rows], starts)
    slices = np.floor(_MOST_POINTS * (masses.cumsum() - masses / 2) / masses.sum())
    parts = np.split(rows, starts[1:][np.diff(slices) > 0])
    found = [values[crowd] for crowd in crowds.merged(parts)]
    # The mean of an outermost crowd would give an extreme value away.
    return [
        float(own[0] if own[0] == own[-1] else own.mean())
        for position, own in enumerate(found)
        if own[0] == own[-1] or 0 < position < len(found) - 1
    ]


def _commonest(column: InputColumn, values: np.ndarray, crowds: Crowds) -> list[float | None]:
    """The commonest categories that crowds have. Among numbers, those are words and the gap."""
    is_named = ~(values <= LARGEST_NUMBER) if column.kind != Kind.CATEGORY else values >= 0
    codes, sizes = np.unique(values[is_named], return_counts=True)
    found: list[float | None] = []
    for code in codes[np.argsort(-sizes, kind="stable")[:_MOST_CANDIDATES]].tolist():
        is_gap = np.isnan(code)
        if crowds.is_crowd(np.flatnonzero(np.isnan(values) if is_gap else values == code)):
            found.append(None if is_gap else code)
        if len(found) == _MOST_CATEGORIES:
            break
    return found


def shown_figures(estimate: Estimate, is_crowd: dict[str, bool], flags_a_crowd: bool) -> list[str]:
    """The figures that may be shown, given whether each class's test rows are a crowd."""
    if sum(is_crowd.values()) < 2:
        return []
    withheld = {RECALL_OF + label for label in estimate.recalls if not is_crowd.get(label)}
    if withheld:
        withheld.add("balanced_accuracy")  # It would give the missing recall away.
    if not flags_a_crowd:
        withheld.update(_OF_FLAGGED_ROWS)
    return [name for name in estimate.figures if name not in withheld]
