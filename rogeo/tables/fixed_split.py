"""Add a test table to a training table. The test rows have no say in how columns are read."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, counted, listing
from rogeo.rows.overlap import SeenRows, row_hashes
from rogeo.tables.apply import read_rows
from rogeo.tables.cells import Cells, join
from rogeo.tables.dataset import GROUP, Dataset
from rogeo.tables.labels import NO_LABEL, UNKNOWN, Labels
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.words import Vocabulary, word_key
from rogeo.tables.structure import Structure


def with_test_rows(data: Dataset, table: Any, options: ReadOptions) -> Dataset:
    """Append the test table's rows, marked as such. Classes that only it has come last."""
    name = str(table) if isinstance(table, str | PathLike) else "the test table"
    told: list[str] = []
    group = [column for column, reason in data.schema.dropped.items() if reason == GROUP]
    batches = list(
        read_rows(data.schema, table, options, told.append, [data.schema.target, *group])
    )
    if not batches:
        raise RogeoError(f"{name} is empty: it has a header but no rows")
    kept = join([rows.kept for rows in batches])
    target, *group_cells = (kept[column] for column in kept.columns)
    for cells in group_cells:
        _require_new_groups(cells, data.group_names)
    labels, classes = classes_in_test(data.labels, target, data.schema.missing_labels(options))
    is_labelled = classes != NO_LABEL
    n_test = int(is_labelled.sum())
    if n_test < 2:
        raise RogeoError(f"{name} has {counted(n_test, 'row')} with a label, too few to test on")
    values = np.vstack([rows.values for rows in batches])[is_labelled]
    seen = SeenRows(row_hashes(data.values), data.classes)
    overlap = seen.overlap_with(row_hashes(values), classes[is_labelled])
    if overlap:
        raise RogeoError(
            f"{overlap.is_seen.sum():,} of the {n_test:,} rows of {name} are in the training table "
            "too, far more than chance explains; keep each row in one of the two tables"
        )

    notes = [f"in {name}, {note.removeprefix('Note: ').removesuffix('.')}" for note in told]
    if n_test < len(classes):
        notes.append(f"dropped {counted(len(classes) - n_test, 'test row')} with no label")
    new = labels.spellings[len(data.labels) :]
    if new:
        notes.append(f"only {name} has the class {listing(map(repr, new))}, so it is always missed")
    groups, order = data.structure.groups, data.structure.order
    if groups is not None:
        own = group_cells[0].words().codes[is_labelled] if group_cells else np.zeros(n_test, int)
        groups = np.concatenate([groups, groups.max() + 1 + own])
    if order is not None:
        order = np.concatenate([order, np.full(n_test, np.fmax.reduce(order) + 1)])
    is_test = np.arange(len(data.classes) + n_test) >= len(data.classes)
    return replace(
        data,
        values=np.vstack([data.values, values]),
        classes=np.concatenate([data.classes, classes[is_labelled]]),
        labels=labels,
        rows=np.concatenate([data.rows, kept.rows[is_labelled]]),
        records=np.concatenate([data.records, np.flatnonzero(is_labelled)]),
        notes=data.notes + notes,
        structure=Structure(groups, order, is_test),
    )


def classes_in_test(
    labels: Labels, cells: Cells, missing: Sequence[str]
) -> tuple[Labels, np.ndarray]:
    """The labels plus any that only the test rows have, and each row's class or NO_LABEL."""
    is_unknown = labels.classes_of(cells, missing) == UNKNOWN
    unknown = np.array(cells.spelled(), object)[is_unknown]
    new = {word_key(word, keep_zeros=True): word.strip() for word in unknown}
    # So many unknown labels are more likely another spelling than new classes.
    if new and 2 * is_unknown.sum() > len(cells):
        remedy = f"spell the labels as training does: {listing(map(repr, labels.spellings), 5)}"
        raise cells.fault(is_unknown, f"the target {cells.name!r} is no training class", remedy)
    extended = Labels([*labels.spellings, *new.values()], labels.is_text)
    return extended, extended.classes_of(cells, missing)


def _require_new_groups(cells: Cells, training_groups: tuple[str, ...]) -> None:
    known, words = Vocabulary(training_groups), cells.words()
    is_known = np.array([known.find(word) >= 0 for word in words.spellings.to_pylist()])
    is_shared = is_known[words.codes]
    if is_shared.any():
        problem = f"the group column {cells.name!r} is in the training table too"
        raise cells.fault(is_shared, problem, "keep each group in one of the two tables")
