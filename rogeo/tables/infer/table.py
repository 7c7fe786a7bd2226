"""Read a table for training. All the guessing starts here, and ends in a schema."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.runtime.limits import require_memory
from rogeo.tables.cells import Batch, join
from rogeo.tables.dataset import EXCLUDED, FOLD, GROUP, ORDER, Dataset
from rogeo.tables.infer.columns import ColumnReader
from rogeo.tables.infer.groups_and_order import read_folds, read_groups, read_order
from rogeo.tables.infer.subjects import excluded_codes
from rogeo.tables.infer.target import read_labels
from rogeo.tables.labels import Labels
from rogeo.tables.options import ReadOptions, Roles
from rogeo.tables.parsing.dates import DateCells
from rogeo.tables.parsing.numbers import is_number
from rogeo.tables.parsing.words import missing_words
from rogeo.tables.schema import Kind, Schema
from rogeo.tables.sources import open_source
from rogeo.tables.sources.source import Expected, Source, position_of
from rogeo.tables.structure import Structure

_MOST_COLUMNS_WITH_NOTES = 20
_MOST_DATES_TO_TRY = 20_000


@dataclass(frozen=True)
class GivenLabels:
    """Labels that a caller passes beside a table."""

    name: str
    labels: Labels
    classes: np.ndarray
    # If so, the table holds a copy of the labels under that name, which is no feature.
    is_column: bool = False


def read_dataset(
    table: Any,
    target: str | GivenLabels,
    roles: Roles,
    options: ReadOptions,
    *,
    fold: str | None = None,
    seeks_subjects: bool = False,
) -> Dataset:
    """Read a labelled table, which is anything that `open_source` takes.

    ``fold`` names a column whose values are the test folds. With ``seeks_subjects``, the excluded
    columns join the set's identifiers, as one of them may name a repeated subject.
    """
    is_by_name = (
        isinstance(target, str) and not is_number(target) and position_of(target, 1) is None
    )
    with open_source(table, options, Expected(is_by_name)) as source:
        data = infer(source, target, roles, options, fold)
        if seeks_subjects:
            return replace(data, identifiers=data.identifiers | excluded_codes(source, data))
        return data


def infer(
    source: Source,
    target: str | GivenLabels,
    roles: Roles,
    options: ReadOptions,
    fold: str | None = None,
) -> Dataset:
    """Read an open source: its target, then its groups, order and folds, then its features."""
    excluded = set(map(source.resolve, roles.exclude))
    group, order, fold = (
        None if one is None else source.resolve(one) for one in (roles.group, roles.order, fold)
    )
    reader = ColumnReader(source, options, _types_asked_for(source, roles))
    structural = {name: why for name, why in ((fold, FOLD), (group, GROUP)) if name}
    dates = [
        name
        for name, kind in reader.asked.items()
        if kind == Kind.DATE and name not in excluded and name not in structural
    ]
    if order and order not in dates:  # A date may be both a feature and the order.
        structural[order] = ORDER
    excluded -= structural.keys()
    notes = source.all_notes
    if isinstance(target, str):
        name = source.resolve(target)
        all_columns = source.columns
        source.require_named_once(name, "the target")
        if name in excluded or name in structural or name == order:
            role = ORDER if name == order else structural.get(name, EXCLUDED)
            raise RogeoError(f"{source.name}: the target {name!r} cannot be {role}")
        batch = _whole(source, excluded, notes)
        is_vouched_for = reader.asked.get(name) == Kind.CATEGORY or name in source.declared
        labels, classes = read_labels(batch[name], reader.grouping(name), is_vouched_for, notes)
        batch = batch.only(column for column in batch.columns if column != name)
        is_labelled = classes >= 0
        batch = batch.where(is_labelled)
        classes = classes[is_labelled]
    else:
        name, labels, classes, is_labelled = target.name, target.labels, target.classes, None
        if target.is_column:
            name = source.resolve(name)
            all_columns = source.columns
            excluded.discard(name)
        else:
            while name in source.columns:
                name += "_"
            all_columns = [*source.columns, name]
        batch = _whole(source, excluded | {name}, notes)
        if len(classes) != len(batch):
            raise RogeoError(f"{source.name} has {len(batch):,} rows, but y has {len(classes):,}")
    lone = [repr(labels.spellings[code]) for code in np.flatnonzero(np.bincount(classes) == 1)]
    if lone:
        notes.append(f"a class of one row may be a typing slip: {listing(lone, 5)}")

    groups, group_names = read_groups(batch[group], reader.grouping(group)) if group else (None, ())
    moments = read_order(batch, order, source, options) if order and order not in dates else None
    folds, fold_names = read_folds(batch[fold], reader.grouping(fold)) if fold else (None, ())
    batch = batch.only(column for column in batch.columns if column not in structural)
    columns, values = reader.read(batch)
    reasons = dict.fromkeys(excluded, EXCLUDED) | structural | reader.dropped
    dropped = {column: reasons[column] for column in source.columns if column in reasons}
    account = listing(f"{column!r} ({reason})" for column, reason in dropped.items())
    if not columns:
        raise RogeoError(
            f"{source.name} has no usable feature beside the target (dropped: "
            f"{account or 'none'}); --numeric, --categorical or --date keeps a column"
        )
    noted = [column for column in batch.columns if column in reader.notes]
    notes += [note for column in noted[:_MOST_COLUMNS_WITH_NOTES] for note in reader.notes[column]]
    others = noted[_MOST_COLUMNS_WITH_NOTES:]
    if others:
        notes.append(f"such notes also apply to {listing(map(repr, others), 10)}")
    for column, kind in reader.asked.items():
        if structural.get(column):
            notes.append(
                f"{column!r} is {structural[column]}, so it is no feature, though it is also named "
                f"as a {kind}; to use it as both, copy the column"
            )
    if reader.dropped:  # What the user excluded is no guess, and needs no note.
        notes.append(f"dropped {account}")
    notes += _advice_on_dates(batch, dropped, source, options, has_order=bool(order))
    schema = Schema(
        columns=columns,
        target=name,
        dropped=dropped,
        all_columns=all_columns,
        has_header=source.has_header,
        subheaders=source.subheaders,
        headers=source.headers or None,
        encoding=source.encoding,
    )
    records = np.arange(len(classes)) if is_labelled is None else np.flatnonzero(is_labelled)
    data = Dataset(
        schema=schema,
        values=values,
        classes=classes,
        labels=labels,
        rows=batch.rows,
        records=records,
        notes=notes,
        structure=Structure(groups, moments),
        group_names=group_names,
        is_labelled=is_labelled,
        folds=folds,
        fold_names=fold_names,
        identifiers=reader.identifiers,
        first_date=next((column for column in dates if column != name), None),
    )
    return data.ordered_by(order) if order and order in dates else data


def _advice_on_dates(
    batch: Batch, dropped: dict[str, str], source: Source, options: ReadOptions, has_order: bool
) -> list[str]:
    """A note on how to use the first dropped column of dates, with options that then work."""
    name = next((column for column, why in dropped.items() if why == "dates"), None)
    if name is None:
        return []
    some = batch[name].part(slice(None, None, 1 + len(batch) // _MOST_DATES_TO_TRY))
    cells = DateCells(some, missing_words(options))
    given = shlex.quote(name)
    try:
        cells.values(cells.evidence().proved)
    except RogeoError as error:
        cause = str(error).removeprefix(f"{source.name}: ").partition("; ")[0]
        return [f"the dates in {name!r} cannot be used as they are, since {cause}"]
    found = cells.evidence()
    if found.unclear and not found.proved and options.day_first is None:
        given += " with --day-first or --month-first"
    advice = f"dates can leak the label; if these do not, pass --date {given}"
    if has_order or np.isnan(cells.values(found.proved)).any():
        return [advice]
    return [f"{advice}. To only test on later rows, pass --order {given}"]


def _types_asked_for(source: Source, roles: Roles) -> dict[str, Kind]:
    asked: dict[str, Kind] = {}
    by_kind = {Kind.NUMBER: roles.numeric, Kind.CATEGORY: roles.categorical, Kind.DATE: roles.date}
    for kind, columns in by_kind.items():
        for column in map(source.resolve, columns):
            if asked.setdefault(column, kind) != kind:
                raise RogeoError(
                    f"{source.name}: {column!r} cannot be both a {asked[column]} and a {kind}"
                )
    return asked


def _whole(source: Source, excluded: set[str], notes: list[str]) -> Batch:
    batches = []
    n_bytes = 0
    for batch in source.batches([name for name in source.columns if name not in excluded], notes):
        batches.append(batch)
        if len(batches) > 1:  # A single batch is in memory already, and is never joined.
            n_bytes += batch.nbytes
        require_memory(n_bytes, f"reading {source.name}", "use fewer rows")
    if not sum(map(len, batches)):
        raise RogeoError(f"{source.name} is empty: it has a header but no rows")
    return join(batches)
