"""Batches of records as Arrow arrays: the form in which every source gives its cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError
from rogeo.runtime.threads import threaded_map

Result = TypeVar("Result")

TEXT = pa.large_string()
# This marks a spreadsheet's formula that has no stored value.
UNCOMPUTED = pa.large_binary()

# One column's cells are nearly always one array. Where a sheet or a DataFrame mixes types in a
# column, there is one array for each type, which is null where another holds the cell.
Parts = tuple[pa.Array, ...]

CELLS_PER_BATCH = 2**19
MOST_ROWS_PER_BATCH = 2**14
# Smaller batches would make a wide table pay each column's fixed cost every few rows.
FEWEST_ROWS_PER_BATCH = 256
_ROWS_WORTH_THREADS = 20_000
# More threads would each hold a block while they wait for the text to be decoded.
_MOST_THREADS = 4


def reading_threads() -> int:
    """How many threads read a table: as many as Arrow would use, which follows OMP_NUM_THREADS."""
    return min(_MOST_THREADS, pa.cpu_count())


def rows_per_batch(n_columns: int) -> int:
    fitting = max(FEWEST_ROWS_PER_BATCH, CELLS_PER_BATCH // max(1, n_columns))
    return min(MOST_ROWS_PER_BATCH, fitting)


@dataclass(frozen=True)
class Words:
    """A dictionary-encoded column: its distinct spellings, and each row's position among them."""

    spellings: pa.Array  # The spellings are text, and "" stands for an empty cell.
    codes: np.ndarray  # (n_rows,): positions in `spellings`

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.spellings))


@dataclass(frozen=True, slots=True)
class Cells:
    """One column of a batch, with what a message needs to point at a cell."""

    table: str
    name: str
    rows: np.ndarray  # each cell's row number in the source
    parts: Parts

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def text(self) -> pa.Array | None:
        for part in self.parts:
            if part.type == TEXT:
                return part
        return None

    @property
    def uncomputed(self) -> np.ndarray | None:
        """A mask of the formulas that have no stored value, or None if there are none."""
        for part in self.parts:
            if part.type == UNCOMPUTED and part.null_count < len(part):
                return as_mask(part.is_valid())
        return None

    def words(self) -> Words:
        """The cells as text, for categories or labels. Typed values are spelled as Python does."""
        spellings = [pa.array([""], TEXT)]
        codes = np.zeros(len(self), np.int64)
        n_known = 1
        for part in self.parts:
            encoded = part.dictionary_encode()
            found = encoded.indices.to_numpy(zero_copy_only=False)
            if part.null_count:
                codes = np.where(np.isnan(found), codes, found + n_known).astype(np.int64)
            else:
                codes = found.astype(np.int64) + n_known
            spellings.append(_spelled(encoded.dictionary))
            n_known += len(encoded.dictionary)
        return Words(pa.concat_arrays(spellings), codes)

    def part(self, rows: slice) -> "Cells":
        return Cells(self.table, self.name, self.rows[rows], tuple(p[rows] for p in self.parts))

    def take(self, positions: np.ndarray) -> "Cells":
        parts = tuple(part.take(positions) for part in self.parts)
        return Cells(self.table, self.name, self.rows[positions], parts)

    def spelled(self) -> list[str]:
        words = self.words()
        return words.spellings.take(words.codes).to_pylist()

    def fault(self, faulty: np.ndarray, problem: str, remedy: str) -> RogeoError:
        """An error that quotes the first cell in the mask ``faulty``, and gives its row."""
        first = int(faulty.argmax())
        n_others = int(faulty.sum()) - 1
        cell = self.part(slice(first, first + 1))
        others = f" (and {n_others:,} more)" if n_others else ""
        return RogeoError(
            f"{self.table}: {cell.spelled()[0].strip()[:40]!r} in row {self.rows[first]} of "
            f"{problem}{others}; {remedy}"
        )

    def require_computed(self) -> None:
        formulas = self.uncomputed
        if formulas is not None:
            raise self.fault(
                formulas,
                f"the column {self.name!r} is a formula that was never computed",
                "open the file in a spreadsheet and save it",
            )


@dataclass(frozen=True)
class Batch:
    """Some consecutive records of a table, by column."""

    table: str
    rows: np.ndarray  # each record's row number in the source
    columns: dict[str, Parts]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Cells:
        return Cells(self.table, name, self.rows, self.columns[name])

    @property
    def nbytes(self) -> int:
        return sum(p.get_total_buffer_size() for parts in self.columns.values() for p in parts)

    def where(self, kept: np.ndarray) -> "Batch":
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def take(self, positions: np.ndarray) -> "Batch":
        chosen = pa.array(positions)
        return self._with(self.rows[positions], lambda part: part.take(chosen))

    def part(self, rows: slice) -> "Batch":
        """A slice of the rows, with no copy."""
        return self._with(self.rows[rows], lambda part: part[rows])

    def _with(self, rows: np.ndarray, select: Callable[[pa.Array], pa.Array]) -> "Batch":
        columns = {name: tuple(map(select, parts)) for name, parts in self.columns.items()}
        return Batch(self.table, rows, columns)

    def only(self, names: Iterable[str]) -> "Batch":
        return Batch(self.table, self.rows, {name: self.columns[name] for name in names})


def join(batches: Sequence[Batch]) -> Batch:
    """Concatenate batches into one."""
    if len(batches) == 1:
        return batches[0]

    def joined(name: str) -> Parts:
        by_type = [{part.type: part for part in batch.columns[name]} for batch in batches]
        return tuple(
            pa.concat_arrays(
                parts[kind] if kind in parts else pa.nulls(len(batch), kind)
                for parts, batch in zip(by_type, batches, strict=True)
            )
            for kind in dict.fromkeys(kind for parts in by_type for kind in parts)
        )

    rows = np.concatenate([batch.rows for batch in batches])
    names = batches[0].columns
    columns = dict(zip(names, for_columns(joined, names, len(rows)), strict=True))
    return Batch(batches[0].table, rows, columns)


def for_columns(
    work: Callable[[str], Result], names: Iterable[str], n_rows: int
) -> Iterator[Result]:
    """Apply ``work`` to each column in order, on threads if the columns are long."""
    return threaded_map(work, names, reading_threads() if n_rows >= _ROWS_WORTH_THREADS else 1)


def may_hold(text: pa.Array, character: str) -> bool:
    """Whether any cell may hold the character, by a quick look at the bytes. Only False is sure."""
    content = text.buffers()[2]
    return content is not None and character.encode() in content.to_pybytes()


def as_mask(flags: pa.Array) -> np.ndarray:
    """Convert Arrow's booleans to NumPy's, with null as False."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Which cells match the whole pattern."""
    return as_mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def _spelled(values: pa.Array) -> pa.Array:
    if values.type in (TEXT, UNCOMPUTED):
        return values.cast(TEXT)
    # Each is written with the fewest digits that its own width needs.
    if pa.types.is_floating(values.type):
        floats = values.to_numpy(zero_copy_only=False) + 0  # Adding 0 turns -0.0 into 0.0.
        shortest = (float(v if v.is_integer() else str(v)) for v in floats)
        return pa.array(["" if v != v else str(v) for v in shortest], TEXT)
    try:
        return pa.array(map(str, values.to_pylist()), TEXT)
    except (OverflowError, ValueError):  # Python cannot hold a date past the year 9999.
        return values.cast(TEXT)
