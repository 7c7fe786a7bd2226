"""Apply a schema to new rows: one row of values for each record, or a refusal that names it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.errors import RogeoError, listing
from rogeo.tables.cells import Batch, Cells
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing import durations, numbers
from rogeo.tables.parsing.categories import category_codes
from rogeo.tables.parsing.dates import DateCells, order_of
from rogeo.tables.parsing.notation import Evidence, settle
from rogeo.tables.parsing.numbers import NumberCells, plain_columns, point_by_convention
from rogeo.tables.parsing.odd_words import (
    OddWord,
    OddWordsError,
    first_of_each_word,
    refuse_odd_words,
)
from rogeo.tables.parsing.words import MISSING_WORDS, missing_words
from rogeo.tables.schema import NOT_STORED, InputColumn, Kind, Schema
from rogeo.tables.sources import open_source
from rogeo.tables.sources.source import Expected, Source

_NOTATION_WORDS = {".": "a decimal point", ",": "a decimal comma"}
_MOST_TIMES_USUAL = 1.5  # Unseen categories get a note above this, and three standard deviations.


@dataclass(frozen=True)
class ParsedRows:
    """A batch of new rows, read as numbers."""

    values: np.ndarray  # (n_rows, n_columns), as a `Dataset` has them
    kept: Batch  # These are the cells of any other columns that were asked for.
    is_gap: np.ndarray  # (n_rows, n_columns)
    cells: list[Cells]  # These are the cells behind each column of the values.

    def part(self, rows: slice) -> "ParsedRows":
        cells = [own.part(rows) for own in self.cells]
        return ParsedRows(self.values[rows], self.kept.part(rows), self.is_gap[rows], cells)


def read_rows(
    schema: Schema,
    table: Any,
    options: ReadOptions,
    notify: Callable[[str], None],
    keep: Sequence[str] = (),
    *,
    keep_if_there: Sequence[str] = (),
    usual_unseen: np.ndarray | None = None,
) -> Iterator[ParsedRows]:
    """Yield the table's rows in batches, and at the end ``notify`` of anything unusual in them.

    ``usual_unseen`` is the share of the rows in which each column should have an unseen category.
    """
    with open_source(table, options, Expected(schema=schema)) as source:
        reading = _Reading(schema, source, options)
        found = filter(None, map(reading.find, keep_if_there))
        kept = list(dict.fromkeys([*map(reading.resolve, keep), *found]))
        wanted = list(dict.fromkeys([*reading.sources.values(), *kept]))
        for column in wanted:
            source.require_named_once(column, "meant", unless_among=schema.all_columns)
        for batch in source.batches(wanted, reading.notes):
            if len(batch):
                values, is_gap = reading.values(batch)
                cells = [batch[name] for name in reading.sources.values()]
                # After an odd word, the rest is read only to list them all.
                if not reading.odd_words:
                    yield ParsedRows(values, batch.only(kept), is_gap, cells)
        refuse_odd_words(reading.odd_words)
        for note in reading.all_notes(usual_unseen):
            notify(f"Note: {note}.")


class _Reading:
    """One pass over a new table, which settles its notations and gathers notes."""

    def __init__(self, schema: Schema, source: Source, options: ReadOptions) -> None:
        self._schema = schema
        self._source = source
        self._options = options
        self._by_position = _by_position(schema, source)
        self.sources = _sources(schema, source, self._by_position)
        self.notes = source.all_notes
        self._numeric = [column for column in schema.columns if column.kind != Kind.CATEGORY]
        # In these columns, a bare number needs no more than converting.
        self._simple = [
            self.sources[column.name]
            for column in self._numeric
            if column.kind == Kind.NUMBER
            and column.unit not in durations.UNITS
            and self._missing(column) == MISSING_WORDS
        ]
        self._evidence = {column.name: Evidence() for column in self._numeric}
        self._notations: dict[str, str | None] = {}
        self._is_settled = False
        self._n_gaps, self._n_unseen = np.zeros((2, len(schema.columns)), int)
        self._n_rows = 0
        self.odd_words: list[OddWord] = []
        self._bare_shares: dict[str, None] = {}

    def resolve(self, wanted: str) -> str:
        return self.find(wanted) or self._source.resolve(wanted)

    def find(self, name: str) -> str | None:
        return self._by_position.get(name) or self._source.find(name, self._schema.header_of(name))

    def values(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The batch's values, and a mask of the gaps among them."""
        values = np.empty((len(self._schema.columns), len(batch)))
        is_gap = np.zeros(values.shape, bool)
        plain = plain_columns(batch.only(self._simple))
        for index, column in enumerate(self._schema.columns):
            source = self.sources[column.name]
            if column.kind == Kind.CATEGORY:
                codes, is_gap[index] = category_codes(column, batch[source], self._missing(column))
                values[index] = codes
                self._n_unseen[index] += ((codes < 0) & ~is_gap[index]).sum()
            elif source in plain and self._notation(column, plain[source].evidence) != ",":
                values[index] = plain[source].values
            else:
                reader = self._reader(column, batch)
                try:
                    values[index] = reader.values(self._notation(column, reader.evidence()))
                except OddWordsError as error:
                    self.odd_words = first_of_each_word([*self.odd_words, *error.words])
                if column.unit == "%" and any(numbers.is_typed(p.type) for p in reader.cells.parts):
                    self._bare_shares[column.name] = None
        is_gap |= np.isnan(values)
        self._n_rows += len(batch)
        self._n_gaps += is_gap.sum(axis=1)
        return values.T, is_gap.T

    def all_notes(self, usual_unseen: np.ndarray | None) -> Iterator[str]:
        if not self._is_settled:
            self._settle_all()
        yield from self.notes
        columns = self._schema.columns
        expected = 0 if usual_unseen is None else usual_unseen * self._n_rows
        is_unusual = self._n_unseen > _MOST_TIMES_USUAL * expected + 3 * np.sqrt(expected)
        for counts, what in (
            (
                self._n_gaps * ~self._schema.had_gaps,
                "empty cells where training had none count as the median, or as no category, which "
                "makes a prediction a guess",
            ),
            (self._n_unseen * is_unusual, "categories unseen in training match no category"),
        ):
            found = [f"{columns[i].name!r} ({counts[i]:,})" for i in np.flatnonzero(counts)]
            if found:
                yield f"{what}: {listing(found, room=160)}"
        if self._bare_shares:
            names = listing(map(repr, self._bare_shares))
            yield f"training read 5% as 5, and not as 0.05, so check the numbers in {names}"

    def _missing(self, column: InputColumn) -> tuple[str, ...]:
        return missing_words(self._options, column.missing)

    def _reader(self, column: InputColumn, batch: Batch) -> NumberCells | DateCells:
        cells = batch[self.sources[column.name]]
        missing = self._missing(column)
        if column.kind == Kind.DATE:
            return DateCells(cells, missing)
        return NumberCells(
            cells,
            missing,
            unit=column.unit,
            is_flag=column.is_flag,
            has_bands=bool(column.bands),
            words=column.categories,
        )

    def _notation(self, column: InputColumn, found: Evidence) -> str | None:
        """The column's notation, given one more batch's evidence. No row's place can change it.

        A column's own proof is final, as any cell in the other notation is refused. So the whole
        table is surveyed only for a cell that reads two ways and has no such proof before it.
        """
        name = column.name
        if found and not self._is_settled:
            self._evidence[name].add(found)
            proved = found.proved
            if proved:
                self._notations.setdefault(name, proved)
            elif name not in self._notations:
                self._survey()
        return self._notations.get(name)

    def _survey(self) -> None:
        self._evidence = {column.name: Evidence() for column in self._numeric}
        for batch in self._source.batches([self.sources[name] for name in self._evidence], []):
            for column in self._numeric:
                self._evidence[column.name].add(self._reader(column, batch).evidence())
        self._settle_all()

    def _settle_all(self) -> None:
        for kind, given in (
            (Kind.NUMBER, self._options.decimal),
            (Kind.DATE, order_of(self._options.day_first)),
        ):
            stored = {c.name: c.notation for c in self._numeric if c.kind == kind}
            evidence = {name: self._evidence[name] for name in stored}
            self._notations = self._settle(kind, evidence, stored, given) | self._notations
        self._is_settled = True

    def _settle(
        self,
        kind: Kind,
        evidence: dict[str, Evidence],
        stored: dict[str, str | None],
        given: str | None,
    ) -> dict[str, str | None]:
        separator = self._source.separator

        def assume(name: str) -> str | None:
            # With no stored mark, only commas between the cells rule out 6.100 for 6100.
            is_open = stored[name] == NOT_STORED and separator != ","
            if kind == Kind.DATE or is_open:
                return None
            return point_by_convention(evidence[name], separator)

        chosen = settle(evidence, stored, given, assume)
        changed: dict[str, list[str]] = {}
        for name, notation in chosen.items():
            usual = given or stored[name]
            if notation and evidence[name] and usual not in (None, NOT_STORED, notation):
                changed.setdefault(notation, []).append(repr(name))
        for notation, names in changed.items():
            instead = "as asked" if given else "as in training"
            self.notes.append(
                f"the table shows {_NOTATION_WORDS.get(notation, f'the {notation}')}, so "
                f"{listing(names, 10)} is read so throughout, and not {instead}"
            )
        unproved = [n for n, found in evidence.items() if found.unclear and not found.proved]
        names = [name for name in unproved if chosen[name] == ","]
        if names and separator == "," and not given:
            self.notes.append(
                f"{listing(map(repr, names), 10)} is read with a decimal comma, so 6.100 is 6100 "
                "(--decimal . overrules this)"
            )
        return chosen


def _by_position(schema: Schema, source: Source) -> dict[str, str]:
    """Match the training table's columns to this one's by position, if there are no names."""
    if source.has_header and (schema.has_header or source.find(schema.columns[0].name)):
        return {}
    names = schema.names_in_order(len(source.columns))
    if names is None:
        raise RogeoError(
            f"{source.name} has {len(source.columns)} columns with no names to match; give the "
            f"training table's {len(schema.all_columns)} columns in order, with or without the "
            "target"
        )
    return dict(zip(names, source.columns, strict=True))


def _sources(schema: Schema, source: Source, by_position: dict[str, str]) -> dict[str, str]:
    """Map each column that the model uses to the table's column that holds it."""
    sources: dict[str, str] = {}
    missing = []
    for column in schema.columns:
        name = column.name
        found = by_position.get(name) or source.find(name, schema.header_of(name))
        if found is None:
            missing.append(name)
        elif sources.setdefault(found, name) != name:
            raise RogeoError(
                f"{source.name}: the column {found!r} could be {sources[found]!r} or {name!r}; "
                "name it in full"
            )
    if missing:
        hint = "" if source.is_typed else " (if that is data, pass --no-header)"
        remedy = source.as_a_value(missing[0]) or f"it has {listing(source.columns)}{hint}"
        raise RogeoError(
            f"{source.name} lacks {listing(map(repr, missing))}, which the model needs; {remedy}"
        )
    return {name: found for found, name in sources.items()}
