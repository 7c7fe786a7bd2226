"""CSV that a spreadsheet reads as it was meant: no text as a formula, and no cell as two rows."""

import csv
import re
from types import SimpleNamespace
from typing import IO, Any

_HARMLESS = re.compile(r"[+-]+|[+-](\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(cell: str) -> str:
    is_formula = cell.lstrip(" ").startswith(tuple("=+-@\t\r")) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def csv_writer(out: IO[str]) -> Any:
    """A writer whose lines end in a line feed, and that also quotes a carriage return.

    Before Python 3.13, `csv` quotes only the characters of its own line end.
    """
    return csv.writer(SimpleNamespace(write=lambda line: out.write(line[:-2] + "\n")))
