"""Find a table's header, and give its body in chunks of named columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import pandas as pd

from rogeo.data.tables.cells import is_number, name_key, tidy, word_key
from rogeo.data.tables.formats import RawTable, Row
from rogeo.errors import RogeoError, counted

_CELLS_PER_CHUNK = 2**17
_ROWS_TO_INSPECT = 200
_TOTAL_WORDS = ("total", "totals", "grand total", "sum")


@dataclass
class Table:
    name: str
    columns: list[str]
    has_header: bool
    raw: RawTable
    body: Iterator[Row]
    notes: list[str] = field(default_factory=list)

    def chunks(self, keep_empty_rows: bool = False) -> Iterator[pd.DataFrame]:
        """Text cells indexed by their rows' numbers in the file."""
        rows = self._regular_rows(keep_empty_rows)
        while chunk := list(islice(rows, 1 + _CELLS_PER_CHUNK // len(self.columns))):
            numbers, cells = zip(*chunk, strict=True)
            yield pd.DataFrame(list(cells), index=list(numbers), columns=self.columns, dtype="str")

    def find(self, name: str) -> str | None:
        """The column called ``name``; an exact match wins over one that differs in case."""
        if name in self.columns:
            return name
        matches = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(matches) > 1:
            raise RogeoError(f"{self.name}: {name!r} could be any of {matches}; rename one")
        return matches[0] if matches else None

    def _regular_rows(self, keep_empty_rows: bool) -> Iterator[Row]:
        width, separator = len(self.columns), self.raw.separator
        waiting: list[Row] = []  # empty rows at the very end are a spreadsheet's padding
        n_kept = 0
        for number, cells in self.body:
            if self.raw.header is None and (kind := _decoration(cells)):
                self.notes.append(f"skipped row {number}, {kind}")
                continue
            if _is_blank(cells):
                if keep_empty_rows and self.raw.header is not None:
                    yield number, cells
                elif keep_empty_rows and (len(cells) >= width > 1 or not separator):
                    waiting.append((number, [""] * width))
                continue
            if len(cells) != width:
                # A spreadsheet leaves out trailing empty cells; in text, a separator was lost.
                if _span(cells) > width or (separator and len(cells) < width):
                    if _span(cells) == 1 and not is_number(cells[0]) and width > 2:
                        self.notes.append(f"skipped row {number}, a remark: {cells[0][:40]!r}")
                        continue
                    raise RogeoError(
                        f"{self.name}: row {number} has {len(cells)} cells but the table has "
                        f"{width} columns; look there for a stray or missing separator or quote"
                    )
                cells = [*cells[:width], *[""] * (width - len(cells))]
            if waiting:
                n_kept += len(waiting)
                yield from waiting
                waiting.clear()
            yield number, cells
        if n_kept:
            self.notes.append(f"kept {counted(n_kept, 'row')} of empty cells, to keep rows in line")
        if waiting and separator:
            self.notes.append(f"skipped {counted(len(waiting), 'row')} of empty cells at the end")


def find_table(raw: RawTable, name: str, expected: Sequence[str], header: bool | None) -> Table:
    """``expected`` are column names that mark the header; ``header`` overrules the guess."""
    notes = [raw.note] if raw.note else []
    if raw.header is not None:
        return Table(name, _column_names(raw.header, name), True, raw, raw.rows, notes)
    head = list(islice(raw.rows, _ROWS_TO_INSPECT))
    filled = [row for row in head if not (_is_blank(row[1]) or _decoration(row[1]))]
    if not filled:
        raise RogeoError(f"{name} is empty")
    start, is_named = _first_row(filled, expected)
    first, below = filled[start][1], [cells for _, cells in filled[start + 1 :]]
    if header is None:
        header = is_named or _looks_like_header(first, below)
    if start:
        notes.append(
            f"skipped {counted(start, 'row')} above row {filled[start][0]}, where the table starts"
        )
    width = max(_span(first), _usual_span([first, *below]))
    if raw.separator is None:
        width = max(map(_span, [first, *below]))
    elif len(first) > width and any(_span(cells) > width for cells in below):
        width = len(first)
    names = [*first, *[""] * width][:width] if header else [""] * width
    if header and raw.separator and len(first) < width:
        # R writes no name above its row numbers. Anything else might be a decimal comma.
        if len(first) + 1 < width or any(c[0] != str(n) for n, c in enumerate(below, 1)):
            raise RogeoError(
                f"{name}: the header in row {filled[start][0]} has {len(first)} names but the rows "
                f"have {width} cells; name every column, and quote any decimal commas"
            )
        names = ["", *first]
    if not header:
        notes.append("no header row, so columns are named by position (--header overrules this)")
    elif below and _is_units_row(below[0], below[1:]):
        head.remove(filled[start + 1])
        notes.append(f"skipped row {filled[start + 1][0]}, taken as units")
    body = chain(head[head.index(filled[start]) + header :], raw.rows)
    return Table(name, _column_names(names, name), header, raw, body, notes)


def _is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def _decoration(cells: Sequence[str]) -> str | None:
    """What a row is, if it is there for the eye and holds no record."""
    lead = cells[0].strip().lower() if cells else ""
    if lead.startswith(("---", "===")) and not "".join(cells).strip("-= "):
        return "a rule"
    if lead.rstrip(":") in _TOTAL_WORDS and not all(map(str.strip, cells)):
        return "a total"
    return None


def _is_units_row(cells: Sequence[str], below: list[Sequence[str]]) -> bool:
    """Several words, each above a number, and nothing else."""
    filled = [position for position, cell in enumerate(cells) if word_key(cell)]
    return len(filled) > 1 and all(
        not is_number(cells[i])
        and 2 * sum(i < len(row) and is_number(row[i]) for row in below) > len(below)
        for i in filled
    )


def _span(cells: Sequence[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _usual_span(rows: list[Sequence[str]]) -> int:
    counts = Counter(map(_span, rows))
    return max(counts, key=lambda span: (span > 1, counts[span], span))


def _first_row(rows: list[Row], expected: Sequence[str]) -> tuple[int, bool]:
    """Where the table starts below any titles, and whether that row names an expected column."""
    span = _usual_span([cells for _, cells in rows])
    wanted = {name_key(name) for name in expected if not is_number(name)}
    full = []
    for position, (_, cells) in enumerate(rows[:30]):
        if _span(cells) >= span - (span > 2) and 2 * sum(bool(c.strip()) for c in cells) > span:
            if wanted.intersection(map(name_key, cells)):
                return position, True
            if len(cells) >= span:
                full.append(position)
    start = full[0] if full else 0
    # Sparse rows just above that hold numbers are data with missing values, not titles.
    while start and len(rows[start - 1][1]) >= span and _is_sparse_data(rows[start - 1][1]):
        start -= 1
    return start, False


def _is_sparse_data(cells: Sequence[str]) -> bool:
    return _span(cells) > 2 and any(map(is_number, cells))


def _looks_like_header(first: Sequence[str], below: list[Sequence[str]]) -> bool:
    if len(first) > 3 and all(cell.strip() == str(i) for i, cell in enumerate(first[:-1])):
        return True  # the names that pandas gives an array's columns
    like_data = 0
    for position, cell in enumerate(first):
        column = [word_key(row[position]) for row in below if position < len(row)]
        column = [word for word in column if word]
        if not word_key(cell):
            continue
        if is_number(cell) or word_key(cell) in column:
            like_data += 1
        elif 2 * sum(map(is_number, column)) > len(column):
            return True  # a word above numbers
    return not like_data


def _column_names(cells: Sequence[str], table: str) -> list[str]:
    names = [tidy(cell) or f"column {number}" for number, cell in enumerate(cells, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise RogeoError(f"{table}: two columns are named {repeated[0]!r}; rename one")
    return names


def position_of(text: str, n_columns: int) -> int | None:
    """The index that a column's position means: 1 is the first, and -1 or "last" the last."""
    text = {"first": "1", "last": "-1"}.get(text.strip().lower(), text.strip())
    if not re.fullmatch(r"-?[1-9]\d*", text) or abs(int(text)) > n_columns:
        return None
    return int(text) - (int(text) > 0)
