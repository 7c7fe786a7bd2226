"""Split delimited text with Arrow, and keep track of the line that each row starts on."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from rogeo.errors import RogeoError
from rogeo.runtime.threads import threaded_map
from rogeo.tables.cells import TEXT, Batch, as_mask, join, reading_threads
from rogeo.tables.sources.grid import Row, Rows
from rogeo.tables.sources.text.dialect import QUOTED, cell_start, double_quoted, split
from rogeo.tables.sources.text.lines import MOST_CELL_CHARACTERS, MOST_ROW_CHARACTERS, too_long

_END = "\0"  # This row is put after each block. If it does not come back, a quote is still open.


class _Parsed(NamedTuple):
    block: str
    text: str  # the block without its padding
    has_quotes: bool
    columns: list[pa.Array]  # the rows of the usual length
    misfits: dict[int, str]  # the text of the others, by position


class Splitter:
    """Splits text into batches. ``n_cells`` is a row's usual length, with any padding."""

    def __init__(
        self,
        table: str,
        columns: list[str],
        notes: list[str],
        *,
        separator: str,
        n_cells: int,
        has_single_quotes: bool,
    ) -> None:
        self._table = table
        self._columns = columns
        self._notes = notes
        self._separator, self._n_cells = separator, n_cells
        self._has_single_quotes = has_single_quotes
        self._has_noted_lines = False
        self._names = list(map(str, range(n_cells)))
        self._conversion = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(self._names, TEXT),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        )

    def rows(self, blocks: Iterable[str], number: int) -> Iterator[Rows]:
        """Yield the rows of the blocks, whose first line has the given ``number``."""
        unfinished = ""
        # Blocks are parsed ahead, in the hope that no quoted cell runs from one into the next.
        for parsed in threaded_map(self._parse, blocks, reading_threads()):
            if unfinished:
                parsed = self._parse(unfinished + parsed.block)
            rows, n_lines, unfinished = self._split(parsed, number)
            number += n_lines
            if len(unfinished) > MOST_ROW_CHARACTERS:
                raise too_long(self._table, number, "a row", MOST_ROW_CHARACTERS)
            if len(rows.batch):
                yield rows
        if unfinished:
            raise RogeoError(f"{self._table}: a quote in row {number} is never closed; close it")

    def _with_line_feeds(self, text: str) -> str:
        """End each row with a line feed alone. A carriage return in a quoted cell stays."""
        if "\r" not in text:
            return text
        # This is the usual case, and it is far quicker.
        if "\r" not in "".join(text.split('"')[1::2]):
            return text.replace("\r\n", "\n").replace("\r", "\n")
        quoted = rf'(?<![^\r\n{re.escape(self._separator)}]) *"(?:[^"]|"")*+(?:"|\Z)'
        return re.sub(rf"({quoted})|\r\n?", lambda found: found[1] or "\n", text)

    def _unpadded(self, text: str) -> str:
        """Remove the spaces that Arrow would misread: before a quote, or in a run of them."""
        if self._separator == " ":
            if text.startswith(" ") or any(padding in text for padding in ("  ", "\n ", " \n")):
                return re.sub(rf"(?m)((?:^|(?<= )){QUOTED})|^ +| +$| +(?= )", r"\1", text)
        elif '"' in text and ' "' in text:
            return re.sub(rf"(?m){cell_start(self._separator)} *({QUOTED})", r"\1", text)
        return text

    def _split(self, parsed: _Parsed, number: int) -> tuple[Rows, int, str]:
        """Return a block's rows, its count of lines, and the text of an unfinished row."""
        _, text, has_quotes, columns, misfits = parsed
        self._refuse_backslashes(text, number)
        n_rows = len(columns[0]) + len(misfits)
        is_regular = np.ones(n_rows, bool)
        is_regular[list(misfits)] = False
        heights = np.ones(n_rows, np.int64)
        if has_quotes and n_rows != text.count("\n") + 1:
            for column in columns:
                heights[is_regular] += pc.count_substring(column, "\n").fill_null(0).to_numpy()
            heights[~is_regular] += np.array([row.count("\n") for row in misfits.values()], int)
        starts = np.cumsum(heights) - heights

        # With quotes, the last row is either the end mark or the open row that swallowed it.
        is_kept = np.arange(n_rows) < n_rows - has_quotes
        n_lines = int(heights[is_kept].sum())
        is_open = has_quotes and not (is_regular[-1] and columns[0][-1].as_py() == _END)
        unfinished = text.split("\n", n_lines)[-1] if is_open else ""
        self._require_short_cells(columns, number + starts[is_regular])

        to_inspect = ~is_regular | (heights > 1)
        for padding in columns[len(self._columns) :]:
            to_inspect[is_regular] |= as_mask(padding.is_valid())
        lines, blank_lines = [], []
        if _has_blank_row(columns) or to_inspect[is_kept].any():
            lines = text.split("\n")
            is_blank = np.array([not lines[start].strip(" ") for start in starts.tolist()])
            # In a table of one column, a spreadsheet writes a gap as a blank line.
            if self._n_cells == 1:
                blank_lines = (number + starts[is_blank & is_kept]).tolist()
            else:
                is_kept &= ~is_blank
        width = len(self._columns)
        refitted = []
        for row in np.flatnonzero(to_inspect & is_kept):
            start = starts[row]
            own_lines = lines[starts[row] : starts[row] + heights[row]]
            cells = self._cells(own_lines, number + start)
            if not (is_regular[row] and len(cells) == width):
                is_kept[row] = False
                refitted.append(Row(int(number + start), cells))

        parts = {name: (column,) for name, column in zip(self._columns, columns, strict=False)}
        batch = Batch(self._table, number + starts[is_regular], parts).where(is_kept[is_regular])
        unfit = {
            row.number: row.cells for row in refitted if not row.span <= width <= len(row.cells)
        }
        return Rows(self._with_rows(batch, refitted), unfit, blank_lines), n_lines, unfinished

    def _refuse_backslashes(self, text: str, number: int) -> None:
        """Refuse a quote that a backslash escapes. A cell may also end in one, as a folder does."""
        if "\\" not in text:
            return
        ending = re.compile(rf" *(?:{re.escape(self._separator)}|\n|\Z)")
        for cell in re.finditer(rf"(?m){cell_start(self._separator)}{QUOTED}", text):
            if '\\"' in cell[0] and not ending.match(text, cell.end()):
                row = number + text.count("\n", 0, cell.start())
                raise RogeoError(
                    f'{self._table}: row {row} has \\" inside a quoted cell; write it as ""'
                )

    def _parse(self, block: str) -> _Parsed:
        text = self._with_line_feeds(block)
        text = double_quoted(text, self._separator) if self._has_single_quotes else text
        text = self._unpadded(text)
        has_quotes = '"' in text
        end = _END + self._separator * (self._n_cells - 1) + "\n" if has_quotes else ""
        content = (text + end).encode()
        misfits: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            misfits[row.number - 1] = row.text
            return "skip"

        table = arrow_csv.read_csv(
            pa.py_buffer(content),
            # Arrow numbers the rows that it sets aside only if it reads one block on one thread.
            arrow_csv.ReadOptions(
                use_threads=False, block_size=len(content) + 1, column_names=self._names
            ),
            arrow_csv.ParseOptions(
                delimiter=self._separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            self._conversion,
        )
        columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
        return _Parsed(block, text, has_quotes, columns, misfits)

    def _cells(self, lines: list[str], number: int) -> list[str]:
        """Split one row. Refuse it if two stray quotes have made several rows look like one."""
        ended = [f"{line}\n" for line in lines]
        cells = split(ended, self._separator)[0].cells
        n_separators = max(1, len(self._columns) - 1)
        if not any("\n" in c and c.count(self._separator) >= n_separators for c in cells):
            return cells
        with suppress(csv.Error):
            split(ended, self._separator, strict=True)
            are_rows = all(line.count(self._separator) == n_separators for line in lines)
            if are_rows and not self._has_noted_lines:
                self._has_noted_lines = True
                self._notes.append(
                    f"lines {number} to {number + len(lines) - 1} look like rows, but quotes make "
                    "them one"
                )
            return cells
        raise RogeoError(
            f"{self._table}: a quoted cell in row {number} runs over other rows; close its quote"
        )

    def _require_short_cells(self, columns: list[pa.Array], numbers: np.ndarray) -> None:
        for column in columns:
            if column.get_total_buffer_size() > MOST_CELL_CHARACTERS:
                is_long = as_mask(pc.greater(pc.utf8_length(column), MOST_CELL_CHARACTERS))
                if is_long.any():
                    raise too_long(self._table, numbers[is_long][0], "a cell", MOST_CELL_CHARACTERS)

    def _with_rows(self, batch: Batch, rows: list[Row]) -> Batch:
        if not rows:
            return batch
        by_column = zip(*(row.padded(len(self._columns)) for row in rows), strict=True)
        columns = {
            name: (pa.array([cell or None for cell in cells], TEXT),)
            for name, cells in zip(self._columns, by_column, strict=True)
        }
        both = join([batch, Batch(self._table, np.array([row.number for row in rows]), columns)])
        return both.take(np.argsort(both.rows))


def _has_blank_row(columns: list[pa.Array]) -> bool:
    """Whether any row is all null, which is how Arrow gives an empty line."""
    if not all(column.null_count for column in columns):
        return False
    return bool(np.all([as_mask(column.is_null()) for column in columns], axis=0).any())
