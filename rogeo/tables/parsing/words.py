"""When two spellings are the same name, the same category, or a word for a missing value."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

MISSING_WORDS = ("?", "na", "n/a", "nan", "null", "#n/a", "<na>")
_PLAIN_NUMBER = re.compile(r"([+-]?\d+)(?:[.,](\d+))?", re.ASCII)
_TRUTH = {"false": "0", "true": "1"}


def tidy(text: str) -> str:
    """Normalise Unicode, and collapse white space."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def plain_text(text: str) -> str:
    """`tidy`, and replace a typographer's minus and apostrophe with the keyboard's."""
    return tidy(text).replace("\u2212", "-").replace("\u2019", "'")


def name_key(text: str) -> str:
    """The key by which column names match, whatever their case, spaces and underscores."""
    return " ".join(tidy(text).casefold().replace("_", " ").split())


def word_key(text: str, keep_case: bool = False) -> str:
    """The key by which labels and categories match, whatever their case and spaces. 1 is 1.0."""
    text = plain_text(text)
    if number := _PLAIN_NUMBER.fullmatch(text):
        whole, fraction = number[1].removeprefix("+"), (number[2] or "").rstrip("0")
        if not (whole.lstrip("-").strip("0") and len(number[2] or "") == 3 and "," in text):
            return f"{whole}.{fraction}" if fraction else whole  # but "1,000" may be a thousand
    return text if keep_case else text.casefold()


def drifted_key(text: str, keep_case: bool = False) -> str:
    """A looser key, for values whose type another program changed.

    Under it 02116 is 2116, True is 1, and a date is its midnight.
    """
    key = word_key(text, keep_case).removesuffix(" 00:00:00")
    if key.isdigit():
        return key.lstrip("0") or "0"
    return _TRUTH.get(key.casefold(), key)


def missing_keys(words: Iterable[str] | None) -> tuple[str, ...]:
    """The user's words for a missing value, or the usual ones, in the form that a schema stores."""
    if words is None:
        return MISSING_WORDS
    return tuple(key for key in dict.fromkeys(map(word_key, words)) if key)


class Vocabulary:
    """Finds a spelling among known words: exactly if it can, else by looser and looser keys."""

    def __init__(self, words: Sequence[str], keep_case: bool = False) -> None:
        self._words = words
        self._keys: list[Callable[[str], str]] = [
            str,
            tidy,
            partial(word_key, keep_case=keep_case),
            partial(drifted_key, keep_case=keep_case),
        ]

    @cached_property
    def _positions(self) -> list[dict[str, int]]:
        tables: list[dict[str, int]] = [{} for _ in self._keys]
        for key_of, table in zip(self._keys, tables, strict=True):
            for position, word in enumerate(self._words):
                key = key_of(word)
                table[key] = -1 if key in table else position  # two words collide under this key
        return tables

    def find(self, spelling: str) -> int:
        """The word's position, or -1 if it is none of them or could be several."""
        for key_of, table in zip(self._keys, self._positions, strict=True):
            if (position := table.get(key_of(spelling))) is not None:
                return position
        return -1
