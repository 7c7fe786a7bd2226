"""Compare a row with the rows below it. That is all the evidence for a header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rogeo.tables.sources.cell_forms import is_placeholder, is_value
from rogeo.tables.sources.grid import Row

_FIRST_COLUMNS, _LAST_COLUMNS = 40, 20  # Of a wide table, these are enough to go by.
_CELLS_TO_SHOW_NUMBERS = 30
# A column's words recur if it has this many, and at most this share of them occur only once.
_FEWEST_WORDS, _MOST_SINGLES = 4, 0.1


@dataclass
class Likeness:
    """Counts of a row's cells. Gaps, and words in a column of free text, show nothing."""

    numbers: int = 0  # numbers, dates and the like
    recurring: int = 0  # words that their column has again
    above_numbers: int = 0  # other words, in a column of numbers
    novel: int = 0  # other words, in a column whose words recur

    @classmethod
    def of(cls, row: Row, below: Sequence[Row]) -> "Likeness":
        found, width = cls(), len(row.cells)
        positions = inspected_columns(width)
        words = {}
        for position in positions:
            if is_value(row.cells[position]):
                found.numbers += 1
            elif not is_placeholder(row.cells[position]):
                words[position] = key_of(row.cells[position])
        others = _other_rows(words, positions, below, is_lone=width == 1) if words else []
        for position, word in words.items():
            found._count(word, [own.get(position, "") for own in others])
        return found

    def _count(self, word: str, column: list[str]) -> None:
        counts = Counter(column)
        if word in counts:
            # A survey's box holds its own name where it is ticked.
            self.recurring += counts.keys() != {word, ""}
        elif are_numbers(column):
            self.above_numbers += 1
        else:
            sizes = [size for own, size in counts.items() if own]
            recurs = sum(sizes) >= _FEWEST_WORDS and sizes.count(1) <= _MOST_SINGLES * sum(sizes)
            self.novel += recurs

    @property
    def values(self) -> int:
        return self.numbers + self.recurring

    @property
    def is_names(self) -> bool:
        """Whether the row is clearly unlike the rows below."""
        return self.above_numbers > self.values or (self.novel > 0 and not self.values)

    @property
    def could_be_record(self) -> bool:
        return self.values > self.novel and not self.above_numbers

    @property
    def is_record(self) -> bool:
        """Whether it is clearly like the rows below. Numbers alone, like years, may be names."""
        is_alike = self.recurring > 0 and (self.numbers > 0 or not self.novel)
        return is_alike and not self.above_numbers


def inspected_columns(width: int) -> list[int]:
    return sorted({*range(width)[:_FIRST_COLUMNS], *range(width)[-_LAST_COLUMNS:]})


def key_of(cell: str) -> str:
    return cell.strip().casefold()


def are_numbers(column: Sequence[str]) -> bool:
    """Whether most of a column's first filled cells are numbers, dates or the like."""
    filled = (cell for cell in column if not is_placeholder(cell))
    some = list(islice(filled, _CELLS_TO_SHOW_NUMBERS))
    return 2 * sum(map(is_value, some)) > len(some)


def _other_rows(
    words: dict[int, str], positions: list[int], below: Sequence[Row], is_lone: bool
) -> list[dict[int, str]]:
    """The cells under these words, in the rows that are likely records.

    Joined exports have their header again, which must not make it look like a record. So where
    records have numbers, a row with none is left out, and so are a few rows of the same words.
    """
    rows = [row for row in below if is_lone or any(map(str.strip, row.cells[1:]))]
    with_values = [
        row
        for row in rows
        if any(is_value(row.cells[at]) for at in positions if at < len(row.cells))
    ]
    if not is_lone and 4 * len(with_values) >= len(rows):
        rows = with_values
    cells = [{at: key_of(row.cells[at]) for at in words if at < len(row.cells)} for row in rows]
    unlike = [own for own in cells if 2 * len(own.items() & words.items()) <= max(2, len(words))]
    return unlike if 4 * len(unlike) > 3 * len(cells) else cells
