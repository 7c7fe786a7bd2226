"""Each file format as one stream of numbered rows of text."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import arff
import pandas as pd
from bs4 import UnicodeDammit

from rogeo.errors import RogeoError, listing, one_line

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells
_SEPARATORS = "\t;|, "  # in order of preference: a comma may be a decimal mark


@dataclass(frozen=True)
class RawTable:
    rows: Iterator[Row]
    header: list[str] | None = None  # where the format states it
    categorical: frozenset[str] = frozenset()  # columns that the format declares so
    separator: str | None = None
    note: str | None = None


def open_table(path: Path, sheet: str | None = None) -> RawTable:
    if not path.is_file():
        raise RogeoError(f"{path} is not a file; check the path")
    if not path.stat().st_size:
        raise RogeoError(f"{path} is empty")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".gz", ".zip", ".json"):
        raise RogeoError(f"{path}: cannot read {suffix}; use CSV, TSV, ARFF, xlsx or Parquet")
    if suffix in (".xlsx", ".xlsm"):
        return _read_xlsx(path, sheet)
    if suffix in (".parquet", ".pq"):
        return _read_parquet(path)
    if suffix == ".arff":
        return read_arff(_lines(path), str(path))
    return _read_delimited(path)


def from_frame(frame: pd.DataFrame) -> RawTable:
    rows = enumerate(_frame_rows(frame), 1)
    return RawTable(rows, [str(name) for name in frame.columns], _declared_categories(frame))


def read_arff(lines: Iterator[str], name: str) -> RawTable:
    def rows() -> Iterator[Any]:
        try:
            parsed = arff.load((line.strip() for line in lines), return_type=arff.DENSE_GEN)
            yield parsed["attributes"]
            yield from enumerate(map(_texts, parsed["data"]), 1)
        except arff.ArffException as error:
            raise RogeoError(f"{name} is not valid ARFF: {one_line(error)}") from error

    stream = rows()
    attributes = next(stream)
    nominal = frozenset(column for column, kind in attributes if isinstance(kind, list))
    return RawTable(stream, [column for column, _ in attributes], nominal)


def _texts(values: Sequence[object]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


def _frame_rows(frame: pd.DataFrame) -> Iterator[list[str]]:
    for start in range(0, len(frame), 4096):
        part = frame.iloc[start : start + 4096].astype(object)
        yield from map(_texts, part.where(part.notna(), None).to_numpy().tolist())


def _declared_categories(frame: pd.DataFrame) -> frozenset[str]:
    return frozenset(str(name) for name in frame.select_dtypes("category").columns)


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        # Only text beyond ASCII tells encodings apart, so the first such block is the sample.
        blocks = iter(lambda: file.read(2**20) + file.readline(2**20), b"")
        sample = next((block for block in blocks if not block.isascii()), b"ok")
        sample += b"\n" * (len(sample) % 2)  # a line end may be half of a UTF-16 unit
        encoding = UnicodeDammit(sample, user_encodings=["utf-8", "cp1252"]).original_encoding
        file.seek(0)
        try:
            with io.TextIOWrapper(file, encoding, newline="") as text:
                for number, line in enumerate(text, 1):
                    if "\0" in line:
                        raise RogeoError(
                            f"{path}: line {number} holds a NUL; save it as UTF-8 text"
                        )
                    yield line.lstrip("\ufeff")
        except UnicodeError as error:
            raise RogeoError(f"{path} is not all {encoding} text; save it as UTF-8") from error


def _read_delimited(path: Path) -> RawTable:
    lines = _lines(path)
    head = list(islice(lines, 200))
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(head, candidate))
    if head and head[0].lower().startswith("sep=") and head[0][4:5] in _SEPARATORS:
        head[0], separator = "\n", head[0][4:5] or separator

    def rows() -> Iterator[Row]:
        reader, number = _split(chain(head, lines), separator), 1
        try:
            for cells in reader:
                # A quote that is never closed would swallow the rows after it.
                if reader.line_num > number and any(
                    "\n" in cell and cell.count(separator) >= max(len(cells) - 1, 2) * 2
                    for cell in cells
                ):
                    raise csv.Error("a quoted cell runs over other rows; close its quote")
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise RogeoError(f"{path}: row {number} cannot be read: {error}") from error

    return RawTable(rows(), separator=separator)


def _split(lines: Any, separator: str) -> Any:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _regularity(lines: list[str], separator: str) -> float:
    """How well a separator cuts the lines into equal numbers of cells."""
    try:
        widths = Counter(len(cells) for cells in _split(lines, separator) if "".join(cells).strip())
    except csv.Error:
        return 0
    regular = max((count for width, count in widths.items() if width > 1), default=0)
    handicap = {" ": 0.3, ",": 0.7}.get(separator, 1)  # both also occur inside cells and titles
    return handicap * regular / max(1, widths.total())


def _read_xlsx(path: Path, sheet: str | None) -> RawTable:
    import openpyxl

    def rows() -> Iterator[Any]:
        try:
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                chosen = _choose_sheet(book.worksheets, sheet, path)
                yield f"read the sheet {chosen.title!r}" if len(book.worksheets) > 1 else None
                yield from enumerate(map(_texts, chosen.iter_rows(values_only=True)), 1)
        except RogeoError:
            raise
        except Exception as error:  # zip, XML and key errors, by what is broken
            raise RogeoError(f"{path} is not a readable xlsx file: {one_line(error)}") from error

    stream = rows()
    return RawTable(stream, note=next(stream))


def _choose_sheet(sheets: list[Any], wanted: str | None, path: Path) -> Any:
    def holds_table(sheet: Any) -> bool:
        head = islice(sheet.iter_rows(values_only=True), 200)
        return sum(sum(value is not None for value in row) > 1 for row in head) > 1

    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    if wanted is None:
        matches = [sheet for sheet in sheets if holds_table(sheet)] or sheets[:1]
    else:
        matches = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if len(matches) != 1:
        names = listing(repr(sheet.title) for sheet in sheets)
        raise RogeoError(f"{path} has the sheets {names}; choose one with --sheet")
    return matches[0]


def _read_parquet(path: Path) -> RawTable:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def rows() -> Iterator[Any]:
        try:
            with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
                yield file.schema_arrow
                for batch in file.iter_batches(4096):
                    columns = (column.to_pylist() for column in batch.columns)
                    yield from map(_texts, zip(*columns, strict=True))
        except (pa.ArrowException, OSError) as error:
            raise RogeoError(f"{path} is not a readable Parquet file: {one_line(error)}") from error

    stream = rows()
    schema = next(stream)
    categorical = frozenset(field.name for field in schema if pa.types.is_dictionary(field.type))
    return RawTable(enumerate(stream, 1), schema.names, categorical)
