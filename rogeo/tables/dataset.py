"""A labelled table as arrays: what `fit`, the runner and the catalogue all work on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rogeo.errors import counted, listing
from rogeo.tables.encoding import Encoder
from rogeo.tables.labels import Labels
from rogeo.tables.schema import InputColumn, Kind, Schema
from rogeo.tables.structure import Structure

# These are the reasons for leaving a column out that are the user's choice, and not our guess.
EXCLUDED, GROUP, ORDER, FOLD = "excluded", "the group", "the order", "the fold"
_KIND_WORDS = {Kind.NUMBER: "Numeric", Kind.CATEGORY: "Categorical", Kind.DATE: "Dates"}
_ROOM = 130  # A list in the summary may take two lines of a terminal.


@dataclass(frozen=True)
class Dataset:
    schema: Schema
    values: np.ndarray  # (n_rows, n_columns), as each column's `Kind` says; NaN where missing
    classes: np.ndarray  # (n_rows,): positions in `labels`
    labels: Labels
    rows: np.ndarray  # (n_rows,): each row's number in its source, as messages name it
    records: np.ndarray  # (n_rows,): each row's position among its source's records, from 0
    notes: list[str] = field(default_factory=list)  # the guesses that a user should check
    structure: Structure = field(default_factory=Structure)
    group_names: tuple[str, ...] = ()
    # This says which of the table's rows of data have a label, and so are here. None means all.
    is_labelled: np.ndarray | None = None
    folds: np.ndarray | None = None  # (n_rows,): positions in `fold_names`, if a column gives them
    fold_names: tuple[str, ...] = ()
    # These are the codes of columns that are no features, but may name a repeated subject.
    identifiers: dict[str, np.ndarray] = field(default_factory=dict)
    first_date: str | None = None  # Of the dates among the features, the user named this one first.

    @classmethod
    def of_numbers(cls, X: np.ndarray, classes: np.ndarray, labels: Labels) -> "Dataset":
        names = [f"x{number}" for number in range(1, X.shape[1] + 1)]
        columns = [InputColumn(name, Kind.NUMBER) for name in names]
        schema = Schema(columns, "label", {}, [*names, "label"], has_header=True)
        return cls(
            schema, X, classes, labels, rows=np.arange(1, len(X) + 1), records=np.arange(len(X))
        )

    def encoded(self) -> np.ndarray:
        """The whole set as scaled features. Use it to describe the set, never to test a method."""
        encoder = Encoder.fit(self.values, self.schema.kinds).scaled_to(self.values)
        return encoder.transform(self.values)

    def with_classes_in(self, order: np.ndarray) -> "Dataset":
        classes = np.argsort(order)[self.classes]
        return replace(self, labels=self.labels.reordered(order), classes=classes)

    def ordered_by(self, date: str) -> "Dataset":
        """The set with one of its features as the order."""
        position = [column.name for column in self.schema.columns].index(date)
        order = self.values[:, position].copy()
        return replace(self, structure=replace(self.structure, order=order))

    def where(self, is_kept: np.ndarray) -> "Dataset":
        """The set with only these rows, as if the others had no label."""
        was_labelled = np.ones(len(is_kept), bool) if self.is_labelled is None else self.is_labelled
        is_labelled = np.zeros_like(was_labelled)
        is_labelled[was_labelled] = is_kept
        return replace(
            self,
            values=self.values[is_kept],
            classes=self.classes[is_kept],
            rows=self.rows[is_kept],
            records=self.records[is_kept],
            structure=self.structure.within(is_kept),
            is_labelled=is_labelled,
            identifiers={name: codes[is_kept] for name, codes in self.identifiers.items()},
        )

    def summary(self) -> Iterator[str]:
        """Yield the `account`, and then the notes."""
        yield from self.account()
        yield from (f"Note: {note}." for note in self.notes)

    def account(self) -> Iterator[str]:
        """Yield sentences that say how the table was read."""
        columns = self.schema.columns
        names = {kind: [c.name for c in columns if c.kind == kind] for kind in Kind}
        dates = f", and {counted(len(names[Kind.DATE]), 'date')}" if names[Kind.DATE] else ""
        yield (
            f"Read {len(self.values):,} rows with {len(names[Kind.NUMBER]):,} numeric and "
            f"{len(names[Kind.CATEGORY]):,} categorical columns{dates}."
        )
        for kind, found in names.items():
            if found:
                yield f"{_KIND_WORDS[kind]}: {listing(map(repr, found), room=_ROOM)}."
        reasons = self.schema.dropped  # If any reason is a guess, a note lists them all.
        if reasons and set(reasons.values()) <= {EXCLUDED, GROUP, ORDER, FOLD}:
            yield f"Not features: {listing(f'{name!r} ({why})' for name, why in reasons.items())}."
        sizes = zip(self.labels.spellings, np.bincount(self.classes), strict=True)
        classes = listing((f"{name} ({size:,})" for name, size in sizes), room=_ROOM)
        yield f"Classes of {self.schema.target!r}: {classes}."
        gappy = [repr(c.name) for c in columns if c.has_gaps and c.kind != Kind.CATEGORY]
        if gappy:
            named = listing(gappy, 10, _ROOM // 2)
            yield f"Gaps in {named} get the median, and a feature that marks them."
