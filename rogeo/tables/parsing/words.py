"""When two spellings are the same name, the same category, or a word for a missing value."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from rogeo.tables.options import ReadOptions

MISSING_WORDS = ("?", "na", "n/a", "nan", "null", "#n/a", "<na>")
_PLAIN_NUMBER = re.compile(r"([+-]?\d+)(?:[.,](\d+))?", re.ASCII)
_LONG_FRACTION = re.compile(r"-?\d{1,7}\.\d{5,}")
_DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?0?(\d\d?:\d\d:\d\d[.\d]*)")
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_TRUTH = {"false": "0", "true": "1"}


def tidy(text: str) -> str:
    """Normalise Unicode, and collapse white space."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def plain_text(text: str) -> str:
    """`tidy`, and replace a typographer's minus and apostrophe with the keyboard's."""
    return tidy(text).replace("\u2212", "-").replace("\u2019", "'")


def without_escapes(text: str) -> str:
    """Decode the control characters of a workbook, which writes a carriage return as _x000D_."""
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def name_key(text: str) -> str:
    """The key by which column names match, whatever their case, spaces and underscores."""
    return " ".join(_unquoted(tidy(without_escapes(text))).casefold().replace("_", " ").split())


def word_key(text: str, keep_case: bool = False, keep_zeros: bool = False) -> str:
    """The key by which labels and categories match, whatever their case and spaces. 1 is 1.0.

    With ``keep_zeros``, 3.10 is not 3.1, as it may be the code that follows 3.9.
    """
    text = plain_text(text)
    number = _PLAIN_NUMBER.fullmatch(text)
    if number:
        whole = number[1].removeprefix("+")
        fraction = (number[2] or "").rstrip("0")
        fraction = number[2] if keep_zeros and fraction else fraction
        if not (whole.lstrip("-").strip("0") and len(number[2] or "") == 3 and "," in text):
            # A comma is left alone, as "1,000" may be a thousand.
            return f"{whole}.{fraction}" if fraction else whole
    return text if keep_case else text.casefold()


def drifted_key(text: str, keep_case: bool = False) -> str:
    """A looser key, for values whose type or spelling another program changed.

    Under it 02116 is 2116, True is 1, a date is its midnight, and a float32's 0.100000001 is 0.1.
    """
    key = word_key(_unquoted(without_escapes(text).strip()), keep_case)
    if key.isdigit():
        return key.lstrip("0") or "0"
    duration = _DURATION.fullmatch(key)
    if duration:  # pandas and Python spell a duration differently.
        return f"{duration[1] or 0} days {duration[2]}"
    if _LONG_FRACTION.fullmatch(key):
        single = np.float32(key)
        if abs(single) < 2**10 and np.float16(single) == single:
            return str(np.float16(single))
        return str(single) if float(single) == float(key) else key
    return _TRUTH.get(key.casefold(), key.removesuffix(" 00:00:00"))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text


def missing_keys(words: Iterable[str] | None) -> tuple[str, ...]:
    """The user's words for a missing value, in the form that a schema stores."""
    return tuple(key for key in map(word_key, words or ()) if key)


def missing_words(options: ReadOptions, known: Sequence[str] = MISSING_WORDS) -> tuple[str, ...]:
    """The words for a missing value: the usual ones or a model's own, as the options amend them."""
    if options.default_missing is False:
        known = [word for word in known if word not in MISSING_WORDS]
    return tuple(dict.fromkeys([*known, *missing_keys(options.missing)]))


class Vocabulary:
    """Finds a spelling among known words: exactly if it can, else by looser and looser keys."""

    def __init__(self, words: Sequence[str], keep_case: bool = False) -> None:
        self._words = words
        self._keys: list[Callable[[str], str]] = [
            str,
            tidy,
            partial(word_key, keep_case=keep_case, keep_zeros=True),
            partial(word_key, keep_case=keep_case),
            partial(drifted_key, keep_case=keep_case),
        ]

    @cached_property
    def _positions(self) -> list[dict[str, int]]:
        tables: list[dict[str, int]] = [{} for _ in self._keys]
        for key_of, table in zip(self._keys, tables, strict=True):
            for position, word in enumerate(self._words):
                key = key_of(word)
                # -1 marks a key under which two words collide.
                table[key] = -1 if key in table else position
        return tables

    def find(self, spelling: str) -> int:
        """The word's position, or -1 if it is none of them or could be several."""
        for key_of, table in zip(self._keys, self._positions, strict=True):
            position = table.get(key_of(spelling))
            if position is not None:
                return position
        return -1
