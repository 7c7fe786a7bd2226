"""Write a table, and read it for training or by a trained schema."""

import csv
import io
from pathlib import Path

import numpy as np

from rogeo.tables.apply import read_rows
from rogeo.tables.infer.table import read_dataset
from rogeo.tables.options import ReadOptions, Roles
from rogeo.tables.schema import Kind


def written(content, name):
    """Text and bytes become the file ``name``, and None is that file as it stands."""
    if isinstance(content, str | bytes):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name if content is None or isinstance(content, str | bytes) else content


def read(content, target="y", name="table.csv", **options):
    roles = Roles(**{key: options.pop(key) for key in vars(Roles()) if key in options})
    return read_dataset(written(content, name), target, roles, ReadOptions(**options))


def applied(data, content, name="new.csv", **options):
    """New rows' values by the schema of ``data``, and the notes."""
    notes = []
    batches = read_rows(data.schema, written(content, name), ReadOptions(**options), notes.append)
    return np.concatenate([rows.values for rows in batches]), " ".join(notes)


def decoded(data, values=None):
    """Each column as a list of numbers or category names, with None for a gap or an unknown."""

    def cell(column, value):
        if column.kind == Kind.CATEGORY:
            return (column.categories[int(value)] or None) if value >= 0 else None
        return None if np.isnan(value) else value

    rows = (data.values if values is None else values).T.tolist()
    return {
        column.name: [cell(column, value) for value in own]
        for column, own in zip(data.schema.columns, rows, strict=True)
    }


def said(data):
    return " ".join(data.summary())


def kinds(data):
    return {column.name: column.kind.value for column in data.schema.columns}


def column(cells, **options):
    """A CSV of these cells as the column x, beside a harmless column and a label, as read."""
    rows = [[cell, (7 * i) % 11 + 0.5, "ab"[i % 2]] for i, cell in enumerate(cells)]
    text = io.StringIO()
    csv.writer(text).writerows([["x", "other", "y"], *rows])
    return read(text.getvalue(), **options)
