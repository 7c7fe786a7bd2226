"""Text that a spreadsheet cannot mistake for a formula."""

import re

_HARMLESS = re.compile(r"[+-]+|[+-](\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(cell: str) -> str:
    is_formula = cell.lstrip(" ").startswith(tuple("=+-@\t\r")) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
