"""CSV and other delimited text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

from rogeo.errors import RogeoError
from rogeo.runtime.text import OpenBytes, encoding_of, open_text
from rogeo.tables.cells import Batch, rows_per_batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources.layout import ROWS_TO_INSPECT, find_layout
from rogeo.tables.sources.records import Records
from rogeo.tables.sources.source import Expected, Source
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


def delimited_source(
    open_bytes: OpenBytes, name: str, options: ReadOptions, expected: Expected
) -> Source:
    encoding = options.encoding or encoding_of(open_bytes)
    with open_text(open_bytes, name, encoding) as text:
        n_skipped = sum(1 for _ in islice(text, (options.header_row or 1) - 1))
        lines = _first_lines(text, name, n_skipped + 1)
    if separator := stated_separator(lines[0]):
        lines[0] = "\n"
    if is_libsvm(lines):
        raise RogeoError(
            f"{name} is in LIBSVM's format, which is not read; convert it to CSV, or load it with "
            "scikit-learn's load_svmlight_file"
        )
    separator = separator or find_separator(lines, expected)
    if has_single_quotes := uses_single_quotes(lines, separator):
        lines = [double_quoted(line, separator) for line in lines]
    head = [(n_skipped + number, cells) for number, cells in split(lines, separator)]
    layout = find_layout(head, name, options, expected, is_text=True)
    n_above = max(layout.first_row - 1, lines[0] == "\n")

    width, empty_rows = len(layout.columns), set[int]()
    lengths = Counter(len(cells) for n, cells in head if n > n_above and len(cells) >= width)
    # The count includes any trailing separators.
    n_cells = max(lengths, key=lengths.__getitem__, default=width)
    line_length = sum(map(len, lines)) // len(lines) + 1
    block_size = min(MOST_ROW_CHARACTERS // 2, line_length * rows_per_batch(width))

    def read(records: Records) -> Iterator[Batch]:
        splitter = Splitter(records, separator, n_cells, has_single_quotes)
        with open_text(open_bytes, name, encoding, newline="") as text:
            for _ in islice(text, n_above):
                pass
            yield from splitter.batches(blocks(text, name, block_size, n_above + 1), n_above + 1)

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        records = Records(name, layout.columns, expected, True, read, notes, empty_rows)
        return records.batches(wanted)

    notes = list(layout.notes)
    if not options.encoding and not encoding.startswith(("utf-", "ascii")):
        notes.append(f"the text is read as {encoding} (--encoding overrules this)")
    return Source(
        name,
        layout.columns,
        batches,
        layout.has_header,
        separator=separator,
        notes=notes,
        empty_rows=empty_rows,
        subheaders=layout.subheaders,
        repeated=layout.repeated,
    )


def _first_lines(text: IO[str], name: str, number: int) -> list[str]:
    lines, size = [], 0
    for line in islice(blocks(text, name, 0, number), ROWS_TO_INSPECT):
        lines.append(line)
        size += len(line)
        if size > MOST_ROW_CHARACTERS // 8 or (
            size > _HEAD_CHARACTERS and len(lines) >= _FEWEST_HEAD_LINES
        ):
            break
    return lines or ["\n"]
