"""Name each column from the rows of a header: rule 4 of docs/tables.md."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rogeo.tables.parsing.words import tidy
from rogeo.tables.sources.cell_forms import is_unit
from rogeo.tables.sources.grid import Row

# Orange's .tab has a row of types, in which a list of values counts as one, and a row of flags.
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time")
_ORANGE_FLAG = re.compile(r"class|meta|ignore|weight|[cmiw]")


class Naming(NamedTuple):
    names: list[str]  # Some may be empty, or the same.
    cells: list[tuple[str, ...]]  # These are each column's cells of the header, from the top.

    @classmethod
    def of(cls, header: Sequence[Row], width: int) -> "Naming":
        rows = [header[0]]
        for end in range(2, len(header) + 1):
            if not (is_orange_types(header[end - 1]) or ends_in_orange_flags(header[:end])):
                rows.append(header[end - 1])
        lines = [spread(upper, lower, width) for upper, lower in pairwise(rows)]
        lines.append(list(map(tidy, rows[-1].padded(width))))
        cells = [_without_blanks(*column) for column in zip(*lines, strict=True)]
        # Units join a name only if it needs them.
        short = [" ".join([*own[:1], *filter(_is_name, own[1:])]) for own in cells]
        counts = Counter(short)
        names = [
            name if counts[name] == 1 else " ".join(own)
            for name, own in zip(short, cells, strict=True)
        ]
        return cls(names, cells)


def spread(row: Row, lower: Row, width: int) -> list[str]:
    """A row's cells, with each also above the columns that it spans.

    Text marks no merged cells. There a cell spans the unnamed columns to its right, as far as the
    ``lower`` row names them.
    """
    cells = list(map(tidy, row.padded(width)))
    below = list(map(tidy, lower.padded(width)))
    if row.merged:
        spanned = [at for columns in row.merged for at in columns[1:] if at < width]
    else:
        spanned = [at for at in range(1, width) if below[at - 1] and below[at]]
    for at in spanned:
        cells[at] = cells[at] or cells[at - 1]
    return cells


def is_orange_types(row: Row) -> bool:
    types = [cell.strip() for cell in row.cells if " " not in cell.strip()]
    return 2 * len(types) > len(row.cells) and all(map(_ORANGE_TYPE.fullmatch, types))


def ends_in_orange_flags(header: Sequence[Row]) -> bool:
    if len(header) < 3 or not is_orange_types(header[-2]):
        return False
    return all(_ORANGE_FLAG.fullmatch(cell.strip()) for cell in header[-1].cells if cell.strip())


def _without_blanks(top: str, *lower: str) -> tuple[str, ...]:
    """A column's different cells. Below the top, a dash or the like is a blank too."""
    filled = [cell for cell in lower if any(map(str.isalnum, cell)) or is_unit(cell)]
    return tuple(dict.fromkeys([top, *filled] if top else filled))


def _is_name(cell: str) -> bool:
    return not is_unit(cell) and not cell.startswith(("(", "["))
