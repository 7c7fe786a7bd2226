"""The table in a grid, as a `Source`."""

from collections.abc import Iterator, Sequence

from rogeo.tables.cells import Batch
from rogeo.tables.options import ReadOptions
from rogeo.tables.sources.cell_forms import is_rule
from rogeo.tables.sources.grid import Grid
from rogeo.tables.sources.layout import find_layout
from rogeo.tables.sources.records import Records
from rogeo.tables.sources.row_kinds import RowSorter
from rogeo.tables.sources.source import Expected, Source, column_names


def grid_source(grid: Grid, options: ReadOptions, expected: Expected) -> Source:
    layout = find_layout(grid, options, expected)
    header = layout.header
    columns, repeated = column_names(
        header.naming.names if header else [""] * layout.width, grid.name
    )
    sorter = RowSorter(grid, layout, columns, expected.schema)

    def batches(wanted: Sequence[str], notes: list[str]) -> Iterator[Batch]:
        return Records(sorter, grid, layout, notes).batches(wanted)

    subheaders = header.words_below if header else ()
    if any(is_rule(row.cells) and not is_rule(row.cells, may_be_gaps=True) for row in grid.head):
        subheaders += ("---",)
    has_several_rows = header is not None and len(header.rows) > 1
    return Source(
        grid.name,
        columns,
        batches,
        has_header=header is not None,
        separator=grid.separator,
        encoding=grid.encoding,
        notes=grid.notes + layout.notes,
        headers=dict(zip(columns, header.naming.cells, strict=True))
        if header and has_several_rows
        else {},
        subheaders=subheaders,
        repeated=repeated,
    )
