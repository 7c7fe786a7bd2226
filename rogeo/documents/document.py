"""The blocks of a report. All text is plain; each renderer escapes it for its own format."""

import io
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

NOT_MEASURED = "-"
# Each kind of figure file is written with no version or date, so that it is the same each time.
_METADATA = {"png": {"Software": None}, "pdf": {"CreationDate": None}}
# Users' names stay text, never formulas. No text is smaller than 7 points.
_STYLE: Any = {
    "text.parse_math": False,
    "pdf.fonttype": 42,
    **dict.fromkeys(("font.size", "axes.titlesize", "figure.labelsize"), 8),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 7),
}
# A figure has one of these widths, in inches. They just fit a two-column article of LaTeX's.
ONE_COLUMN, TWO_COLUMNS = 3.15, 6.4


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Column:
    """One displayed column. CSV keeps its keys as separate, unrounded columns."""

    header: str
    keys: tuple[str, ...]
    template: str = "{}"
    absent: str = NOT_MEASURED
    is_key: bool = False  # A key column says which row this is.
    has_bars: bool = False  # If so, HTML also draws its signed values as bars.

    def text(self, row: dict[str, Any]) -> str:
        values = [row.get(key) for key in self.keys]
        return self.absent if any(map(pd.isna, values)) else self.template.format(*values)

    @property
    def is_numeric(self) -> bool:
        return self.template != "{}"


@dataclass(frozen=True)
class Table:
    name: str  # The table's file and `--table` use this name.
    caption: str
    columns: list[Column]
    rows: list[dict[str, Any]]
    notes: list[str] = field(default_factory=list)
    # If set, each row also has the columns that are "best", and "verdicts" against this method.
    reference: str | None = None
    # CSV ends with these keys, shown or not, so its columns stay put when the display changes.
    csv_keys: tuple[str, ...] = ()
    # These are given if CSV has more rows than people are shown.
    csv_rows: list[dict[str, Any]] | None = None
    is_shown: bool = True  # A hidden table is only in CSV, and for those who ask for it by name.

    def cells(self) -> list[list[str]]:
        return [[column.text(row) for column in self.columns] for row in self.rows]

    def records(self) -> list[dict[str, Any]]:
        first = [key for column in self.columns for key in column.keys if key not in self.csv_keys]
        rows = self.csv_rows or self.rows
        return [{key: row.get(key) for key in (*first, *self.csv_keys)} for row in rows]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    inches: tuple[float, float]  # its width and height
    draw: Callable[[Any], None]  # It draws on an empty Matplotlib figure.
    is_shown: bool = True  # A hidden figure is only written as files.
    _images: dict[str, bytes] = field(default_factory=dict, init=False)

    def path(self, suffix: str) -> str:
        return f"figures/{self.name}.{suffix}"

    def files(self) -> dict[str, bytes]:
        return {self.path(suffix): self.image(suffix) for suffix in _METADATA}

    def image(self, suffix: str) -> bytes:
        """The figure as "png" or "pdf". Nothing is drawn until it is asked for."""
        if suffix not in self._images:
            buffer = io.BytesIO()
            drawing = self._drawing
            with _our_style():
                drawing.savefig(buffer, format=suffix, dpi=160, metadata=_METADATA[suffix])
            drawing.set_layout_engine("none")  # Laying out is the slow part, and has been done.
            self._images[suffix] = buffer.getvalue()
        return self._images[suffix]

    def drawn(self) -> Any:
        """A new Matplotlib figure."""
        from matplotlib.figure import Figure as Drawing

        with _our_style():
            drawing = Drawing(figsize=self.inches, layout="constrained")
            self.draw(drawing)
        return drawing

    @cached_property
    def _drawing(self) -> Any:
        return self.drawn()


@contextmanager
def _our_style() -> Iterator[None]:
    from matplotlib import style

    # The style starts from Matplotlib's own defaults, so that no matplotlibrc has a say.
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # Matplotlib warns of a glyph that the font lacks.
        warnings.simplefilter("ignore", UserWarning)
        yield


Block = Heading | Paragraph | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: list[Block]
    # The tag keeps LaTeX labels apart where one paper has reports of several metrics.
    tag: str = ""

    @property
    def shown(self) -> list[Block]:
        """The blocks that a page for people has."""
        return [block for block in self.blocks if getattr(block, "is_shown", True)]

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    def only(self, names: Collection[str]) -> "Document":
        named = [table for table in self.tables if table.name in names]
        return replace(self, blocks=[replace(table, is_shown=True) for table in named])


def text_column(header: str, key: str | None = None) -> Column:
    return Column(header, (key or header.lower(),), absent="")


def number_column(header: str, key: str, spec: str = ",.0f") -> Column:
    return Column(header, (key,), f"{{:{spec}}}")


DATASET = Column("Data set", ("dataset",), absent="", is_key=True)
METHOD = Column("Method", ("method",), absent="", is_key=True)
