"""Text in blocks of whole lines, within the limits on a row and a cell."""

from collections.abc import Iterator
from typing import IO

from rogeo.errors import LimitError, RogeoError

MOST_CELL_CHARACTERS = 10_000_000
MOST_ROW_CHARACTERS = 50_000_000


def blocks(text: IO[str], table: str, size: int, number: int) -> Iterator[str]:
    """Yield ``size`` characters at a time, to the end of a line. ``number`` is the first line's."""
    while True:
        start = text.read(size)
        rest = text.readline(MOST_ROW_CHARACTERS + 1)
        block = start + rest
        if not block:
            return
        if "\0" in block:
            line = number + block.count("\n", 0, block.index("\0"))
            raise RogeoError(
                f"{table}: line {line} holds a NUL; save it as UTF-8 text, or pass --encoding"
            )
        if len(rest) > MOST_ROW_CHARACTERS:
            raise too_long(table, number + block.count("\n", 0, -1), "a row", MOST_ROW_CHARACTERS)
        number += block.count("\n")
        # Files that were joined end to end have a byte-order mark at the start of each.
        yield block.replace("\ufeff", "") + ("" if block.endswith(("\n", "\r")) else "\n")


def too_long(table: str, number: int, what: str, limit: int) -> LimitError:
    return LimitError(
        f"{table}: row {number} is past the limit of {limit:,} characters in {what}; shorten it, "
        "or close its quote"
    )
