"""Describe a model file in a terminal."""

import math
from collections.abc import Iterator
from typing import Any

from rogeo.documents.document import Column, Document, Table, text_column
from rogeo.documents.formats import text
from rogeo.errors import counted, listing, wrapped
from rogeo.tables.parsing import durations
from rogeo.tables.parsing.words import MISSING_WORDS
from rogeo.tables.schema import NOT_STORED, InputColumn, Kind
from rogeo.trained.model import TrainedModel
from rogeo.trained.report.estimate import expectations

# One screen has this many columns, and this many characters for the classes and for the categories.
_SCREEN_COLUMNS, _SCREEN_CLASSES, _SCREEN_CATEGORIES = 12, 130, 24
MODEL_NAMES = {
    "geometric": "the geometric ensemble",
    "oge": "OGE",
    "roge": "ROGE",
    "pairs": "a pair ensemble",
}
_NOTATIONS = {".": "decimal point", ",": "decimal comma", NOT_STORED: "decimal mark not stored"}


def describe_model(model: TrainedModel, is_whole: bool) -> str:
    """One screen, or with ``is_whole`` every class and column."""
    lines = [*_facts(model, is_whole), *expectations(model, is_whole)]
    lines += [*doubts(model), *provenance_lines(model)]
    table = _columns_table(model, is_whole)
    return wrapped("\n".join(lines)) + text.render(Document("", [table]), 80)


def _facts(model: TrainedModel, is_whole: bool) -> Iterator[str]:
    provenance = model.provenance
    n_named = len(model.named_rows.values)
    yield (
        f"Model: {MODEL_NAMES.get(provenance.model, provenance.model)}, with "
        f"{counted(len(model.scorer.nodes), 'node')}. {counted(n_named, 'training row')} can be "
        "read from this file."
    )
    parameters = (f"{name}={value!r}" for name, value in provenance.params.items())
    yield f"Parameters: {listing(parameters)}."
    yield f"Target: {model.schema.target!r}."
    classes, sizes = model.labels, provenance.class_sizes
    if sizes:
        classes = [f"{label} ({size:,})" for label, size in zip(classes, sizes, strict=True)]
    yield f"Classes: {listing(classes, len(classes), math.inf if is_whole else _SCREEN_CLASSES)}."
    yield f"Training rows: {sum(sizes):,}." if sizes else "Training rows: not recorded."


def doubts(model: TrainedModel) -> list[str]:
    return [f"Caution: {doubt}." for doubt in model.doubts]


def provenance_lines(model: TrainedModel) -> Iterator[str]:
    provenance = model.provenance
    if provenance.training_file:
        yield f"Training file: {provenance.training_file!r}."
    if provenance.training_sha256:
        yield f"SHA-256: {provenance.training_sha256}"
    yield f"File: format version {provenance.version}, written by rogeo {provenance.written_by}."


def _columns_table(model: TrainedModel, is_whole: bool) -> Table:
    """The columns by importance, with how each is read, and then those that were dropped."""
    schema = model.schema
    room = math.inf if is_whole else _SCREEN_CATEGORIES
    rows: list[dict[str, Any]] = [
        {
            "column": c.name,
            "importance": share,
            "kind": c.kind,
            "details": "; ".join(_details(c, room)),
        }
        for c, share in zip(schema.columns, model.importances, strict=True)
    ]
    rows.sort(key=lambda row: -row["importance"])
    rows += [
        {"column": name, "kind": "dropped", "details": why} for name, why in schema.dropped.items()
    ]
    note = "Importance is a column's share of all the effects that `explain` gives."
    rest = rows[_SCREEN_COLUMNS - 1 :]
    if len(rest) > 1 and not is_whole:
        share = sum(row.get("importance", 0) for row in rest)
        others = {"column": f"({len(rest):,} other columns)", "importance": share}
        rows[-len(rest) :] = [others | {"details": "--full lists them"}]
    columns = [
        Column("Column", ("column",), is_key=True),
        Column("Importance", ("importance",), "{:.1%}", absent=""),
        text_column("Read as", "kind"),
        text_column("Details"),
    ]
    return Table("columns", "The columns, by importance", columns, rows, [note])


def _details(column: InputColumn, room: float) -> Iterator[str]:
    if column.kind == Kind.CATEGORY:
        yield listing((repr(name) for name in column.categories if name), 8, room)
    elif mixed := column.besides_numbers():
        yield mixed
    if column.unit:
        yield f"{'a duration, as' if column.unit in durations.UNITS else 'in'} {column.unit}"
    if column.notation and column.unit not in durations.UNITS:
        yield _NOTATIONS.get(column.notation, column.notation)
    if column.has_gaps:
        yield "has gaps"
    others = [word for word in column.missing if word not in MISSING_WORDS]
    if others:
        yield f"missing words: {listing(map(repr, others))}"
