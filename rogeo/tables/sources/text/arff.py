"""ARFF files. Each column has the type that its attribute declares."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rogeo.errors import RogeoError
from rogeo.runtime.text import OpenBytes, encoding_of, open_text
from rogeo.tables.cells import TEXT, Batch, Parts, as_mask, matches, rows_per_batch
from rogeo.tables.sources.source import Source, column_names, require_few_columns
from rogeo.tables.sources.text.arff_syntax import (
    DEFAULT_DATE_FORMAT,
    Attribute,
    SyntaxProblem,
    attribute_of,
    row_of,
    tokens_of,
)
from rogeo.tables.sources.text.lines import blocks
from rogeo.tables.sources.typed import python_parts

Values = list[str | None]
_FLOAT = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:nan|inf|infinity))"
# This gives Python's date pattern for each of Java's, by its letter and least length.
_DATE_FIELDS = {
    **{"yy": "%y", "y": "%Y", "yyy": "%Y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d"},
    **{"D": "%j", "E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S"},
    **{"S": "%f", "z": "%Z", "Z": "%z", "X": "%z"},
}


def arff_source(
    open_bytes: OpenBytes, name: str, encoding: str | None = None, trained_on: str | None = None
) -> Source:
    encoding = encoding or encoding_of(open_bytes, trained_on)
    with _reading(open_bytes, name, encoding) as (attributes, _):
        columns, repeated = column_names((attribute.name for attribute in attributes), name)
    position = {column: index for index, column in enumerate(columns)}

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        n_before = 0
        with _reading(open_bytes, name, encoding) as (_, rows):
            while some := list(islice(rows, rows_per_batch(len(columns)))):
                lines, values = zip(*some, strict=True)
                cells = list(zip(*values, strict=True))
                parts = {
                    column: _typed(
                        cells[position[column]], attributes[position[column]], lines, name
                    )
                    for column in wanted
                }
                yield Batch(name, n_before + np.arange(1, len(some) + 1), parts)
                n_before += len(some)

    declared = frozenset(c for c in columns if attributes[position[c]].kind == "nominal")
    return Source(
        name,
        columns,
        batches,
        is_typed=True,
        encoding=encoding,
        declared=declared,
        repeated=repeated,
    )


def arff_rows(open_bytes: OpenBytes, name: str) -> tuple[list[str], list[Values]]:
    """Return the attributes' names, and every row's values as they are written."""
    with _reading(open_bytes, name, None) as (attributes, rows):
        return [attribute.name for attribute in attributes], [values for _, values in rows]


@contextmanager
def _reading(
    open_bytes: OpenBytes, name: str, encoding: str | None
) -> Iterator[tuple[list[Attribute], Iterator[tuple[int, Values]]]]:
    """Open the file, and yield its attributes and an iterator of each row's line and values."""

    def rows() -> Iterator[tuple[int, Values]]:
        for number, line in lines:
            try:
                values = row_of(line, attributes)
                if values is not None:
                    yield number, values
            except SyntaxProblem as problem:
                raise _invalid(name, number, problem) from problem

    with open_text(open_bytes, name, encoding) as text:
        lines = enumerate(blocks(text, name, 0, 1), 1)
        attributes = _header(lines, name)
        yield attributes, rows()


def _header(lines: Iterator[tuple[int, str]], name: str) -> list[Attribute]:
    attributes: list[Attribute] = []
    unfinished: list[str] = []  # A list of values may run over several lines.
    number = 0
    for number, line in lines:
        if line.lstrip().lower().startswith(("%", "@relation")):
            continue
        try:
            tokens = tokens_of(line)
            if unfinished and not line.lstrip().startswith("@"):
                unfinished += tokens
                if "}" not in tokens:
                    continue
                tokens = unfinished
                unfinished = []
            elif unfinished:
                tokens = unfinished
            elif "{" in tokens and "}" not in tokens:
                unfinished = tokens
                continue
            keyword = tokens[0].lower() if tokens else None
            if keyword == "@data" and attributes:
                return attributes
            if keyword == "@attribute":
                attributes.append(attribute_of(tokens[1:]))
                require_few_columns(len(attributes), name)
            elif keyword:
                raise SyntaxProblem(f"expected @relation or @attribute, not {tokens[0][:40]!r}")
        except SyntaxProblem as problem:
            raise _invalid(name, number, problem) from problem
    raise _invalid(name, number, "the file ends before @data")


def _typed(
    values: Sequence[str | None], attribute: Attribute, lines: Sequence[int], name: str
) -> Parts:
    text = pa.array(values, TEXT)

    def require(fits: np.ndarray, what: str) -> None:
        unfit = as_mask(text.is_valid()) & ~fits
        if unfit.any():
            first = int(unfit.argmax())
            problem = f"{str(values[first])[:40]!r} in {attribute.name!r} is not {what}"
            raise _invalid(name, lines[first], problem)

    if attribute.kind == "nominal":
        require(as_mask(pc.is_in(text, pa.array(attribute.values, TEXT))), "a declared value")
    elif attribute.kind == "date":
        moments = _moments(values, attribute.values[0])
        is_read = np.array([moment is not None for moment in moments])
        require(is_read, f"a date like {attribute.values[0]}")
        return python_parts(moments)
    elif attribute.kind != "string":
        require(matches(text, _FLOAT), "a number")
        if attribute.kind == "integer":  # In ARFF, "integer" only means numeric, so fractions stay.
            with suppress(pa.ArrowInvalid):
                return (text.cast(pa.int64()),)
        return (text.cast(pa.float64()),)
    return (text,)


def _moments(values: Sequence[str | None], java_format: str) -> list[datetime | None]:
    """Parse dates by a Java pattern as Weka does, with None where that cannot be done."""

    def field(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1] or "'"
        lengths = range(min(len(found[0]), 4), 0, -1)
        return next(filter(None, (_DATE_FIELDS.get(found[0][:n]) for n in lengths)), found[0])

    python_format = re.sub(r"'([^']*)'|([A-Za-z])\2*", field, java_format.replace("%", "%%"))

    # Java's two-digit years start 80 years ago, and its default year is 1970.
    start = datetime.now() - timedelta(days=80 * 365.25)

    def moment(value: str) -> datetime | None:
        with suppress(ValueError, re.error):
            if java_format == DEFAULT_DATE_FORMAT:
                return datetime.fromisoformat(value)
            found = datetime.strptime(value, python_format)
            if "%f" in python_format and f"{found.microsecond / 1000:03g}" not in value:
                return None  # Java's digits count milliseconds, and Python's are a fraction.
            if "%y" in python_format:
                found = found.replace(year=start.year + (found.year - start.year) % 100)
                is_early = found.replace(tzinfo=None) < start
                return found.replace(year=found.year + 100 * is_early)
            return found if "%Y" in python_format else found.replace(year=1970)
        return None

    moments = {value: moment(value) for value in set(values) if value is not None}
    return [None if value is None else moments[value] for value in values]


def _invalid(name: str, line: int, problem: object) -> RogeoError:
    return RogeoError(f"{name} is not valid ARFF at line {line}: {problem}")
