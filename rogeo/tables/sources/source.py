"""`Source`, the interface of every table format."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rogeo.errors import LimitError, RogeoError, in_words, listing
from rogeo.tables.cells import Batch
from rogeo.tables.parsing.words import name_key, tidy
from rogeo.tables.schema import InputColumn, Schema

MOST_COLUMNS = 100_000

Repeats = list[list[str]]  # Each entry has the numbered names of some columns that are named alike.


@dataclass(frozen=True)
class Expected:
    """What helps to tell a header from a record: the target's name, or in prediction the schema."""

    target: str | None = None
    schema: Schema | None = None

    def columns_by_position(self, names: Sequence[str]) -> list[InputColumn | None]:
        """The model's column for each of the table's columns, by name or else by position."""
        if self.schema is None:
            return [None] * len(names)
        known = self.schema.by_key
        found = [known.get(name_key(name)) for name in names]
        if self.schema.has_header and any(found):
            return found
        in_order = self.schema.names_in_order(len(names))
        return [known.get(name_key(name)) for name in in_order] if in_order else found


@dataclass(frozen=True)
class Source:
    """An open table: its columns' names, and a way to go through its records."""

    name: str
    columns: list[str]
    # It takes the columns wanted and a list for notes, and can be called again for another pass.
    batches: Callable[[Sequence[str], list[str]], Iterator[Batch]]
    has_header: bool = True
    is_typed: bool = False  # A typed source declares its strings, and marks gaps apart from them.
    separator: str | None = None
    declared: frozenset[str] = frozenset()  # the columns that the format calls categorical
    dated: frozenset[str] = frozenset()  # the columns of text that the format calls dates
    index: frozenset[str] = frozenset()  # the columns that the format calls an index
    notes: list[str] = field(default_factory=list)
    empty_rows: set[int] = field(default_factory=set)  # `batches` has left out these rows so far.
    subheaders: tuple[str, ...] = ()  # the words of any rows that were skipped below the header
    repeated: Repeats = field(default_factory=list)

    @property
    def all_notes(self) -> list[str]:
        numbered = listing((in_words(list(map(repr, own)), 3) for own in self.repeated), 5)
        note = f"columns with the same name are numbered in order: {numbered}"
        return self.notes + [note] * bool(self.repeated)

    def require_named_once(
        self, column: str, role: str, unless_among: Collection[str] = ()
    ) -> None:
        """Refuse a column that shares its name, unless all of that name are ``unless_among``."""
        for alike in self.repeated:
            if column in alike and not set(map(name_key, alike)) <= set(
                map(name_key, unless_among)
            ):
                raise RogeoError(
                    f"{self.name}: {len(alike):,} columns are named {alike[0]!r}, so it is unclear "
                    f"which is {role}; rename the others"
                )

    def find(self, name: str) -> str | None:
        """The column called ``name``; an exact match wins over one that differs in case."""
        if name in self._names:
            return name
        found = self._by_key.get(name_key(name), [])
        if len(found) > 1:
            raise RogeoError(f"{self.name}: {name!r} could be any of {found}; rename one")
        return found[0] if found else None

    def resolve(self, wanted: str) -> str:
        """The column that a user means by a name or a position."""
        if column := self.find(wanted):
            return column
        if (position := position_of(wanted, len(self.columns))) is not None:
            return self.columns[position]
        if len(close := self._by_key.get(f"{name_key(wanted)}:", [])) == 1:
            return close[0]
        raise RogeoError(
            f"{self.name} has no column {wanted!r}; give a position from 1 to "
            f"{len(self.columns)}, or one of its columns: {listing(self.columns, 100)}"
        )

    @cached_property
    def _names(self) -> set[str]:
        return set(self.columns)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key: dict[str, list[str]] = {}
        for column in self.columns:
            by_key.setdefault(name_key(column), []).append(column)
        return by_key


def name_by_position(number: int) -> str:
    return f"column {number}"


def column_names(cells: Iterable[str], table: str) -> tuple[list[str], Repeats]:
    """A different name for each column, and the names of those that the table names alike.

    Such columns are numbered as pandas does it, so a file and its DataFrame agree: x, x.1, x.2.
    """
    names = [tidy(cell) or name_by_position(number) for number, cell in enumerate(cells, 1)]
    require_few_columns(len(names), table)
    taken, counts, alike = set(names), Counter[str](), defaultdict[str, list[str]](list)
    for position, name in enumerate(names):
        while alike[name] and names[position] in taken:
            counts[name] += 1
            names[position] = f"{name}.{counts[name]}"
        taken.add(names[position])
        alike[name].append(names[position])
    return names, [own for own in alike.values() if len(own) > 1]


def require_few_columns(n_columns: int, table: str) -> None:
    if n_columns > MOST_COLUMNS:
        raise LimitError(
            f"{table} has {n_columns:,} columns and the limit is {MOST_COLUMNS:,}; select some, "
            "or transpose it if its rows and columns are swapped"
        )


def position_of(text: str, n_columns: int) -> int | None:
    """The index that a column's position means: 1 is the first, and -1 or "last" the last."""
    text = {"first": "1", "last": "-1"}.get(text.strip().lower(), text.strip())
    if not re.fullmatch(r"-?[1-9]\d{0,8}", text) or abs(int(text)) > n_columns:
        return None
    return int(text) - (int(text) > 0)
