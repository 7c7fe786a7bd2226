"""What a cell's text means: missing, a number in some notation, or a word."""

import re
import unicodedata

import numpy as np
import pandas as pd

MISSING_WORDS = frozenset({"", "?", "na", "n/a", "nan", "null", "#n/a", "<na>"})
_CURRENCY = "[$€£¥]"
# The text around a number that makes it a quantity, as in "$5", "5%" or "5 kg".
_UNIT = rf"^{_CURRENCY} ?| ?(?:%|{_CURRENCY}|°?[A-Za-zµ][A-Za-z/]*[23]?)$"


def _number_pattern(decimal: str, group: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:\{group}\d{{3}})+|(?:[ ']\d{{3}})+)"
    return rf"[+-]?(?:(?:\d+|{grouped})(?:\{decimal}\d*)?|\{decimal}\d+)(?:[eE][+-]?\d+)?"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
ANY_NUMBER = f"(?:{NUMBER['.']})|(?:{NUMBER[',']})"
_PLAIN_NUMBER = re.compile(r"([+-]?\d+)(?:[.,](\d+))?", re.ASCII)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def name_key(text: str) -> str:
    """Column names match whatever their case, spaces and underscores."""
    return re.sub(r"[\s_]+", " ", tidy(text).casefold()).strip()


def word_key(text: str, keep_case: bool = False) -> str:
    """Labels and categories match whatever their case and spaces; 1 and 1.0 match too."""
    text = tidy(text).replace("\u2212", "-").replace("\u2019", "'")
    if text.casefold() in MISSING_WORDS:
        return ""
    if number := _PLAIN_NUMBER.fullmatch(text):
        whole, fraction = number[1].removeprefix("+"), (number[2] or "").rstrip("0")
        if not (whole.lstrip("-").strip("0") and len(number[2] or "") == 3 and "," in text):
            return f"{whole}.{fraction}" if fraction else whole  # but "1,000" may be a thousand
    return text if keep_case else text.casefold()


def is_number(text: str) -> bool:
    return re.fullmatch(ANY_NUMBER, tidy(text).replace("\u2212", "-"), re.ASCII) is not None


def filled_cells(cells: pd.Series) -> pd.Series:
    """The cells that are not missing, tidied for reading as numbers."""
    cells = cells.str.strip()
    if not cells.str.isascii().all():
        cells = cells.map(tidy).str.replace("\u2212", "-").str.replace("\u2019", "'")
    return cells[~cells.str.lower().isin(MISSING_WORDS)]


def split_units(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each cell without its unit, and that unit."""
    units = cells.str.extract(f"({_UNIT})", expand=False).fillna("").str.strip()
    return cells.str.replace(_UNIT, "", n=1, regex=True), units


def to_floats(cells: pd.Series, decimal: str) -> np.ndarray:
    """Convert cells that match ``NUMBER[decimal]``, rounding correctly."""
    plain = cells.str.replace("[ ',]" if decimal == "." else "[ '.]", "", regex=True)
    return plain.str.replace(",", ".").astype("float64[pyarrow]").to_numpy(dtype=np.float64)
