"""A text file or a sheet as numbered rows of cells, before any table is found in it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rogeo.tables.cells import Batch

ROWS_TO_INSPECT = 200


class Row(NamedTuple):
    number: int
    cells: list[str]
    merged: Sequence[range] = ()  # the columns of each cell that spans several

    @property
    def span(self) -> int:
        """The number of cells up to the last filled one."""
        last_first = enumerate(reversed(self.cells))
        return next((len(self.cells) - n_after for n_after, cell in last_first if cell.strip()), 0)

    @property
    def margin(self) -> int:
        """The number of cells before the first filled one."""
        return next((at for at, cell in enumerate(self.cells) if cell.strip()), len(self.cells))

    @property
    def n_filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))

    def padded(self, width: int) -> list[str]:
        """The cells, cut or filled up to this many."""
        return self.cells[:width] + [""] * (width - len(self.cells))


class Rows(NamedTuple):
    """Some consecutive rows, each cut or filled up to the table's width."""

    batch: Batch
    misfits: dict[int, list[str]]  # These rows, by number, were too short or too long.
    blank_lines: Collection[int] = ()  # Only a table of one column has rows for these.


@dataclass(frozen=True)
class Grid:
    name: str
    head: list[Row]  # the first rows as text, from any `header_row` on
    # It takes the number of the first row, the table's columns, and a list for notes.
    read: Callable[[int, list[str], list[str]], Iterator[Rows]]
    # A sheet has neither of these.
    separator: str | None = None
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def is_sheet(self) -> bool:
        return self.separator is None
