"""`Source`, the interface of every table format."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from rogeo.errors import LimitError, RogeoError, in_words, listing
from rogeo.tables.cells import Batch
from rogeo.tables.parsing.words import name_key, tidy
from rogeo.tables.schema import Schema
from rogeo.tables.sources.cell_forms import is_unit

MOST_COLUMNS = 100_000
_MOST_SEARCHED = 500  # A wrong name is looked for in this many rows and columns.

Repeats = list[list[str]]  # Each entry has the numbered names of some columns that are named alike.


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a table, by which to check its layout. No name is looked for."""

    is_by_name: bool = False  # In training, the target is given by a name, so there is a header.
    schema: Schema | None = None  # In prediction, this has what training decided.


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
    encoding: str | None = None
    declared: frozenset[str] = frozenset()  # the columns that the format calls categorical
    dated: frozenset[str] = frozenset()  # the columns of text that the format calls dates
    index: frozenset[str] = frozenset()  # the columns that the format calls an index
    notes: list[str] = field(default_factory=list)
    # These two are as in a `Schema`.
    headers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    subheaders: tuple[str, ...] = ()
    repeated: Repeats = field(default_factory=list)

    @property
    def all_notes(self) -> list[str]:
        if not self.repeated:
            return list(self.notes)
        numbered = listing((in_words(list(map(repr, own)), 3) for own in self.repeated), 5)
        return [*self.notes, f"columns with the same name are numbered in order: {numbered}"]

    def require_named_once(
        self, column: str, role: str, unless_among: Collection[str] = ()
    ) -> None:
        """Refuse a column that shares its name, unless all of that name are ``unless_among``."""
        for alike in self.repeated:
            if column not in alike:
                continue
            if not set(map(name_key, alike)) <= set(map(name_key, unless_among)):
                raise RogeoError(
                    f"{self.name}: {len(alike):,} columns are named {alike[0]!r}, so it is unclear "
                    f"which is {role}; rename the others"
                )

    def find(self, name: str, cells: Sequence[str] = ()) -> str | None:
        """The column called ``name``, or else the only one with that cell in its header.

        An exact match wins over one that differs in case. ``cells`` are those that the column had
        in training's header, if that had several rows. The two may differ only by whole rows.
        """
        wanted = cells or [name]
        found = [name] if name in self._names else self._by_key.get(name_key(name), [])
        if not found:
            sharing = dict.fromkeys(
                c for key in _names_and_units(wanted)[0] for c in self._by_cell.get(key, [])
            )
            found = [column for column in sharing if self._agrees(column, wanted)]
        elif cells and found[0] in self.headers and not self._agrees(found[0], wanted):
            raise RogeoError(
                f"{self.name}: the column {name!r} is headed {' '.join(self.headers[found[0]])!r}, "
                f"but in training {' '.join(cells)!r}; correct the column or its header"
            )
        if len(found) > 1:
            raise RogeoError(
                f"{self.name}: {name!r} could be any of {listing(map(repr, found))}; rename one"
            )
        return found[0] if found else None

    def resolve(self, wanted: str) -> str:
        """The column that a user means by a name or a position."""
        column = self.find(wanted)
        if column:
            return column
        position = position_of(wanted, len(self.columns))
        if position is not None:
            return self.columns[position]
        close = self._by_key.get(f"{name_key(wanted)}:", [])
        if len(close) == 1:
            return close[0]
        remedy = self.as_a_value(wanted) or (
            f"give a position from 1 to {len(self.columns)}, or one of its columns: "
            f"{listing(self.columns, 100)}"
        )
        raise RogeoError(f"{self.name} has no column {wanted!r}; {remedy}")

    def as_a_value(self, name: str) -> str | None:
        """Say where the first records have a name that no column has, if they do."""
        with suppress(RogeoError):
            for batch in islice(self.batches(self.columns[:_MOST_SEARCHED], []), 1):
                for column in batch.columns:
                    cells = batch[column].part(slice(_MOST_SEARCHED))
                    rows = cells.rows[[name_key(own) == name_key(name) for own in cells.spelled()]]
                    if len(rows) == 1 and not self.is_typed:
                        return (
                            f"it is a value of {column!r} in row {rows[0]}, so if that row has the "
                            f"names, pass --header-row {rows[0]}"
                        )
                    if len(rows):
                        return f"it is a value of {column!r}"
        return None

    def _agrees(self, column: str, cells: Sequence[str]) -> bool:
        """Whether one header has all of the other's names, and one all of the other's units."""
        own = _names_and_units(self.headers.get(column) or [column])
        other = _names_and_units(cells)
        return all(one <= two or two <= one for one, two in zip(own, other, strict=True))

    @cached_property
    def _by_cell(self) -> dict[str, list[str]]:
        by_cell = defaultdict(list)
        for column in self.columns:
            for cell in self.headers.get(column, [column]):
                by_cell[name_key(cell)].append(column)
        return by_cell

    @cached_property
    def _names(self) -> set[str]:
        return set(self.columns)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key: dict[str, list[str]] = {}
        for column in self.columns:
            by_key.setdefault(name_key(column), []).append(column)
        return by_key


def _names_and_units(cells: Sequence[str]) -> tuple[set[str], set[str]]:
    units = {name_key(cell).strip("()[]") for cell in cells[1:] if is_unit(cell)}
    return {name_key(cells[0]), *(name_key(c) for c in cells[1:] if not is_unit(c))}, units


def name_by_position(number: int) -> str:
    return f"column {number}"


def column_names(cells: Iterable[str], table: str) -> tuple[list[str], Repeats]:
    """A different name for each column, and the names of those that the table names alike.

    Such columns are numbered as pandas does it, so a file and its DataFrame agree: x, x.1, x.2.
    """
    names = [tidy(cell) or name_by_position(number) for number, cell in enumerate(cells, 1)]
    require_few_columns(len(names), table)
    taken = set(names)
    counts = Counter[str]()
    alike = defaultdict[str, list[str]](list)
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
