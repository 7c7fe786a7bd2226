"""Read new rows as the training table was read."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rogeo.data.tables.cells import word_key
from rogeo.data.tables.columns import Column
from rogeo.data.tables.formats import RawTable
from rogeo.data.tables.layout import Table, find_table
from rogeo.data.tables.numbers import NumberReader
from rogeo.errors import RogeoError, listing


@dataclass(frozen=True)
class Schema:
    columns: list[Column]
    target: str
    all_columns: list[str]  # of the training file, for reading one that has no header
    has_header: bool

    def read(
        self,
        raw: RawTable,
        name: str,
        notify: Callable[[str], None],
        header: bool | None = None,
        decimal: str | None = None,
    ) -> Iterator[np.ndarray]:
        """Yield values in chunks, then tell what was unusual about them."""
        wanted = [column.name for column in self.columns]
        if header is None and self.has_header and not any(map(str.isdigit, wanted)):
            header = True
        table = find_table(raw, name, wanted, header)
        sources = self._sources(table)
        units = {sources[c.name]: c.unit for c in self.columns if c.categories is None}
        reader = NumberReader(name, raw.separator, decimal)
        unseen: Counter[str] = Counter()
        empty: Counter[str] = Counter()
        for cells in table.chunks(keep_empty_rows=True):
            numbers = reader.read(cells, units, "")
            values = np.empty((len(cells), len(self.columns)))
            for index, column in enumerate(self.columns):
                source = sources[column.name]
                if column.categories is None:
                    values[:, index] = numbers[source]
                    empty[column.name] += int(np.isnan(numbers[source]).sum())
                else:
                    values[:, index] = column.codes(cells[source])
                    n_empty = _count_empty(cells[source])
                    n_unknown = int((values[:, index] < 0).sum())
                    empty[column.name] += n_empty
                    unseen[column.name] += n_unknown - n_empty * ("" not in column.categories)
            yield values
        for note in table.notes:
            notify(f"Note: {note}.")
        for counts, what in (
            (empty, "empty cells are treated as missing, as in training"),
            (unseen, "categories unseen (or very rare) in training match no category"),
        ):
            if +counts:
                notify(f"Note: {what}: {listing(f'{k!r} ({n:,})' for k, n in (+counts).items())}.")

    def _sources(self, table: Table) -> dict[str, str]:
        """The table's column for each of ours."""
        by_position = not table.has_header or (
            not self.has_header and not table.find(self.columns[0].name)
        )
        if not by_position:
            found = {column.name: table.find(column.name) for column in self.columns}
            if missing := [name for name, source in found.items() if source is None]:
                raise RogeoError(
                    f"{table.name} lacks {listing(map(repr, missing))}, which the "
                    f"model needs; it has {listing(table.columns)} (if that is data, pass "
                    "--no-header)"
                )
            return {name: source for name, source in found.items() if source}
        without_target = [name for name in self.all_columns if name != self.target]
        for layout in (self.all_columns, without_target):
            if len(layout) == len(table.columns):
                return dict(zip(layout, table.columns, strict=True))
        raise RogeoError(
            f"{table.name} has {len(table.columns)} columns with no names to match; give the "
            f"training file's {len(self.all_columns)} columns in order, with or without the target"
        )


def _count_empty(cells: pd.Series) -> int:
    return sum(count for word, count in cells.value_counts().items() if not word_key(str(word)))
