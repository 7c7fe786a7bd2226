"""Read a training table's feature columns: each one's entry in the schema, and its values."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from rogeo.errors import counted
from rogeo.runtime.limits import require_memory
from rogeo.tables.cells import Batch, Cells, for_columns, matches
from rogeo.tables.encoding import MOST_CATEGORIES
from rogeo.tables.infer import screening
from rogeo.tables.infer.types import Guess, guess_declared, guess_type, is_nearly_all_distinct
from rogeo.tables.options import ReadOptions
from rogeo.tables.parsing.categories import Grouping
from rogeo.tables.parsing.dates import DateCells, order_of
from rogeo.tables.parsing.notation import settle
from rogeo.tables.parsing.numbers import (
    NumberCells,
    PlainNumbers,
    plain_columns,
    point_by_convention,
)
from rogeo.tables.parsing.odd_words import OddWord, OddWordsError, refuse_odd_words
from rogeo.tables.parsing.words import MISSING_WORDS, missing_keys, missing_words
from rogeo.tables.schema import InputColumn, Kind, without_words
from rogeo.tables.sources.source import Source

_OTHER_REMEDIES = ", or name the column in --categorical or --exclude"


@dataclass
class ColumnReader:
    """Reads the columns of one training table. ``asked`` holds the types that the user chose."""

    source: Source
    options: ReadOptions
    asked: dict[str, Kind]
    dropped: dict[str, str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)  # The key is the column's name.
    identifiers: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._missing = missing_words(self.options)
        self._columns: dict[str, InputColumn] = {}
        self._odd_words: dict[str, list[OddWord]] = {}
        self._position: dict[str, int] = {}
        # Each column has a row here, which is filled in place to save a copy.
        self._values = np.zeros((0, 0))

    def grouping(self, name: str) -> Grouping:
        return Grouping(
            self._missing,
            named_missing=missing_keys(self.options.missing),
            is_typed=self.source.is_typed,
            is_exact=name in self.source.declared,
            keep_case=self.asked.get(name) == Kind.CATEGORY,
        )

    def read(self, batch: Batch) -> tuple[list[InputColumn], np.ndarray]:
        """Return the columns that are kept, and their values with shape (n_rows, n_columns)."""
        job = f"reading {len(batch):,} rows of {len(batch.columns):,} columns"
        require_memory(24 * len(batch) * len(batch.columns), job, "use fewer rows")
        self._values = np.zeros((len(batch.columns), len(batch)))
        self._position = {name: position for position, name in enumerate(batch.columns)}
        numbers: dict[str, NumberCells] = {}
        dates: dict[str, DateCells] = {}
        is_usual_text = not self.source.is_typed and self._missing == MISSING_WORDS
        plain = plain_columns(batch) if is_usual_text else {}
        guesses = for_columns(
            lambda name: self._guess(batch[name], plain.get(name)), batch.columns, len(batch)
        )
        for name, (guess, reader) in zip(batch.columns, guesses, strict=True):
            if isinstance(guess, str):
                self.dropped[name] = guess
            elif reader is not None:
                # Numbers and dates wait until the notation of all columns is known.
                self._note(name, guess.note)
                numbers[name] = reader
            elif guess.kind == Kind.CATEGORY:
                self._read_categories(batch[name], guess)
            elif name in self.asked:
                dates[name] = DateCells(batch[name], self._missing)
            else:
                self.dropped[name] = "dates"
        for name in self._lists_among(numbers):
            note = "is categories, as the file has a decimal point (--numeric overrules this)"
            self._read_categories(numbers.pop(name).cells, Guess(Kind.CATEGORY, note=note))
        if numbers:
            self._read_numbers(numbers, batch.rows)
        self._read_dates(dates)
        refuse_odd_words([word for name in batch.columns for word in self._odd_words.get(name, ())])
        kept = [name for name in batch.columns if name in self._columns]
        if len(kept) < len(batch.columns):
            self._values = self._values[[self._position[name] for name in kept]]
        return [self._columns[name] for name in kept], self._values.T

    def _guess(
        self, cells: Cells, plain: PlainNumbers | None
    ) -> tuple[Guess | str, NumberCells | None]:
        """The column's type or the reason to drop it, and its reader if it holds numbers."""
        asked = self.asked.get(cells.name)
        if asked is None and plain is not None:
            return Guess(Kind.NUMBER), NumberCells(cells, self._missing, known=plain)
        reason = self._why_unread(cells) if asked is None else None
        if reason:
            return reason, None
        cells.require_computed()
        if asked in (Kind.CATEGORY, Kind.DATE):
            return Guess(asked), None
        if asked is None and cells.name in self.source.dated:
            return Guess(Kind.DATE), None
        if asked is None and cells.name in self.source.declared:
            return guess_declared(cells, self._missing), None
        reader = NumberCells(cells, self._missing)
        guess = guess_type(reader, self._missing, self.source.is_typed)
        if guess.kind == Kind.NUMBER:
            if guess.unit or guess.has_bands or guess.words:
                reader = NumberCells(
                    cells,
                    self._missing,
                    unit=guess.unit,
                    has_bands=guess.has_bands,
                    words=guess.words,
                )
            return guess, reader
        if asked:
            lenient = NumberCells(cells, self._missing, is_flag=True, has_bands=True)
            return Guess(Kind.NUMBER), lenient
        return guess, None

    def _lists_among(self, readers: dict[str, NumberCells]) -> list[str]:
        """The columns whose commas separate ticked boxes, as in 1,5, and are no decimal marks.

        A file has one mark, and its columns of the most different values show which.
        """
        proving = {".": list[str](), ",": list[str]()}
        for name, reader in readers.items():
            mark = reader.evidence().proved
            if mark:
                proving[mark].append(name)
        if not all(proving.values()) or self.options.decimal == ",":
            return []
        sizes = {
            name: len(readers[name].cells.words().spellings)
            for own in proving.values()
            for name in own
        }
        most = {mark: max(sizes[name] for name in own) for mark, own in proving.items()}
        is_point = self.source.separator == "," or most["."] >= most[","]
        return [
            name
            for name in proving[","]
            if is_point
            and name not in self.asked
            and not is_nearly_all_distinct(sizes[name], len(readers[name].cells))
            and _holds_lists(readers[name])
        ]

    def _values_of(self, reader: NumberCells | DateCells, notation: str | None) -> np.ndarray:
        """A column's values. Any odd words are kept, for one refusal of all of the table's."""
        try:
            return reader.values(notation, _OTHER_REMEDIES)
        except OddWordsError as error:
            self._odd_words[reader.cells.name] = error.words
            return np.full(len(reader.cells), np.nan)

    def _why_unread(self, cells: Cells) -> str | None:
        if cells.name in self.source.index:
            return "an index"
        formulas = cells.uncomputed
        if formulas is not None and formulas.sum() > len(cells) / 2:
            return "formulas that were never computed; open and save the file in a spreadsheet"
        return None

    def _read_categories(self, cells: Cells, guess: Guess) -> None:
        name = cells.name
        notes = list[str]()
        grouping = self.grouping(cells.name)
        groups = grouping.group(cells, notes)
        reason = None if name in self.asked else screening.why_no_categories(groups)
        if reason:
            self.dropped[name] = reason
            if 1 < len(groups.spellings) < 0.9 * len(cells):
                self.identifiers[name] = groups.codes
            return
        self._note(name, guess.note)
        if notes:
            self.notes.setdefault(name, []).extend(notes)
        merged = groups.merged
        if merged:
            spellings = f"{merged[0][0]!r} and {merged[0][1]!r}"
            hint = "" if grouping.keep_case else " (--categorical keeps letter case apart)"
            self._note(name, f"has spellings such as {spellings} that are one category{hint}")
        names = groups.names
        if len(names) > MOST_CATEGORIES:
            n_rare = np.sort(np.bincount(groups.codes))[:-MOST_CATEGORIES].sum()
            self._note(
                name,
                f"has {len(names):,} categories; those beyond the {MOST_CATEGORIES} commonest, in "
                f"{counted(n_rare, 'row')}, count by their class rates if that helps, and else as "
                "one",
            )
        column = InputColumn(
            name,
            Kind.CATEGORY,
            groups.missing,
            has_gaps="" in names,
            categories=names,
            keep_case=grouping.keep_case,
        )
        self._columns[name], self._values[self._position[name]] = column, groups.codes

    def _read_numbers(self, readers: dict[str, NumberCells], rows: np.ndarray) -> None:
        evidence = {name: reader.evidence() for name, reader in readers.items()}
        separator = self.source.separator
        marks = settle(
            evidence,
            {},
            self.options.decimal,
            lambda n: point_by_convention(evidence[n], separator),
        )
        values = self._values

        def fill(name: str) -> None:
            values[self._position[name]] = self._values_of(readers[name], marks[name])

        list(for_columns(fill, readers, len(rows)))
        gappy = set(np.flatnonzero(np.isnan(values).any(axis=1)).tolist())
        wordy = [self._position[name] for name, reader in readers.items() if reader.words]
        with_words = values[wordy]  # Only the numbers are screened.
        values[wordy] = without_words(with_words)
        low = np.fmin.reduce(values, axis=1)
        high = np.fmax.reduce(values, axis=1)
        outliers = screening.outliers(values, low, high)
        unnamed = set(screening.unnamed_at_the_front(self.source))
        for name, reader in readers.items():
            index = self._position[name]
            own = values[index]
            least = low.item(index)
            most = high.item(index)
            if name not in self.asked:
                reason = screening.why_no_numbers(name, own, least, most, name in unnamed)
                if reason:
                    self.dropped[name] = reason
                    self.notes.pop(name, None)
                    continue
                is_first = name == self.source.columns[0]
                if name in unnamed or (is_first and screening.distinct_share(own) > 0.9):
                    self._note(name, "is kept, but pass --exclude if it is an identifier")
            position = outliers.get(index)
            if position is not None:
                is_narrow = any(part.type == pa.float32() for part in reader.cells.parts)
                value = str((np.float32 if is_narrow else float)(own[position])).removesuffix(".0")
                self._note(
                    name,
                    f"has {value} in row {rows[position]}, far from all its other values; if that "
                    f"marks a gap, pass --missing {value}",
                )
            is_flag = {least, most} <= {0, 1} and not ((own > 0) & (own < 1)).any()
            column = InputColumn(
                name,
                Kind.NUMBER,
                self._missing,
                has_gaps=index in gappy,
                notation=marks[name],
                unit=reader.unit,
                is_flag=is_flag,
                categories=reader.words,
                bands=reader.bands(marks[name]),
            )
            self._columns[name] = column
            mixed = column.besides_numbers()
            if mixed:
                self._note(name, f"is read as numbers, with {mixed} (--categorical overrules this)")
        values[wordy] = with_words

    def _read_dates(self, readers: dict[str, DateCells]) -> None:
        evidence = {name: reader.evidence() for name, reader in readers.items()}
        for name, order in settle(evidence, {}, order_of(self.options.day_first)).items():
            values = self._values_of(readers[name], order)
            has_gaps = bool(np.isnan(values).any())
            self._columns[name] = InputColumn(name, Kind.DATE, self._missing, has_gaps, order)
            self._values[self._position[name]] = values

    def _note(self, name: str, note: str | None) -> None:
        if note:
            self.notes.setdefault(name, []).append(f"{name!r} {note}")


def _holds_lists(reader: NumberCells) -> bool:
    return reader.text is not None and all(matches(reader.text.drop_null(), r"\d+(?:,\d+)*"))
