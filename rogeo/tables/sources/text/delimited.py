"""CSV and other delimited text, as a grid."""

import codecs
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import IO

from rogeo.errors import RogeoError
from rogeo.runtime.text import OpenBytes, encoding_of, open_text
from rogeo.tables.cells import rows_per_batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Schema
from rogeo.tables.sources.grid import ROWS_TO_INSPECT, Grid, Row, Rows
from rogeo.tables.sources.text.dialect import (
    double_quoted,
    find_separator,
    is_libsvm,
    split,
    stated_separator,
    uses_single_quotes,
)
from rogeo.tables.sources.text.lines import MOST_ROW_CHARACTERS, blocks
from rogeo.tables.sources.text.splitter import Splitter

# A wide table's first rows are enough to guess from, and each costs as much as a narrow table's
# head.
_HEAD_CHARACTERS, _FEWEST_HEAD_LINES = 2**19, 8


def text_grid(
    open_bytes: OpenBytes, name: str, options: ReadOptions, schema: Schema | None
) -> Grid:
    encoding = options.encoding or encoding_of(open_bytes, schema.encoding if schema else None)
    with open_text(open_bytes, name, encoding) as text:
        n_skipped = sum(1 for _ in islice(text, (options.header_row or 1) - 1))
        lines = _first_lines(text, name, n_skipped + 1)
    stated = stated_separator(lines[0])
    if stated:
        lines = lines[1:] or ["\n"]
        n_skipped += 1
    if is_libsvm(lines):
        raise RogeoError(
            f"{name} is in LIBSVM's format, which is not read; convert it to CSV, or load it with "
            "scikit-learn's load_svmlight_file"
        )
    separator = stated or find_separator(lines, schema)
    has_single_quotes = uses_single_quotes(lines, separator)
    if has_single_quotes:
        lines = [double_quoted(line, separator) for line in lines]
    head = [Row(n_skipped + row.number, row.cells) for row in split(lines, separator)]
    line_length = sum(map(len, lines)) // len(lines) + 1

    def read(first_row: int, columns: list[str], notes: list[str]) -> Iterator[Rows]:
        width = len(columns)
        lengths = Counter(len(row.cells) for row in head if row.number >= first_row)
        # The usual length includes any trailing separators.
        n_cells = max((n for n in lengths if n >= width), key=lengths.__getitem__, default=width)
        splitter = Splitter(
            name,
            columns,
            notes,
            separator=separator,
            n_cells=n_cells,
            has_single_quotes=has_single_quotes,
        )
        block_size = min(MOST_ROW_CHARACTERS // 2, line_length * rows_per_batch(width))
        with open_text(open_bytes, name, encoding, newline="") as text:
            for _ in islice(text, first_row - 1):
                pass
            yield from splitter.rows(blocks(text, name, block_size, first_row), first_row)

    notes = []
    if not options.encoding and not encoding.startswith("utf-"):
        notes.append(f"the text is read as {encoding} (--encoding overrules this)")
    return Grid(name, head, read, separator, encoding=codecs.lookup(encoding).name, notes=notes)


def _first_lines(text: IO[str], name: str, number: int) -> list[str]:
    lines = []
    size = 0
    for line in islice(blocks(text, name, 0, number), ROWS_TO_INSPECT):
        lines.append(line)
        size += len(line)
        if size > MOST_ROW_CHARACTERS // 8 or (
            size > _HEAD_CHARACTERS and len(lines) >= _FEWEST_HEAD_LINES
        ):
            break
    return lines or ["\n"]
