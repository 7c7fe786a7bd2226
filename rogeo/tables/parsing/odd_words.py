"""One refusal for all the cells of a table that are no numbers or dates where those belong."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rogeo.errors import RogeoError, in_words
from rogeo.tables.cells import Cells
from rogeo.tables.parsing.words import word_key

_MOST_NAMED, _MOST_GAP_WORDS = 20, 5


class OddWord(NamedTuple):
    table: str
    text: str
    place: str  # This gives its first row and its column, and says what it is not.
    other_remedies: str


class OddWordsError(RogeoError):
    """The odd words of one column. A reader may gather them, and refuse all at once."""

    words: list[OddWord]

    @classmethod
    def of(cls, words: list[OddWord]) -> "OddWordsError":
        named, first = words[:_MOST_NAMED], words[0]
        found = in_words([f"{word.text[:40]!r} {word.place}" for word in named])
        if len(words) > _MOST_NAMED:
            found = f"{found}, among others"
            remedy = "correct them"
        else:
            options = " ".join(f"--missing {shlex.quote(word.text)}" for word in words)
            them = "them" if len(words) > 1 else "it"
            remedy = f"for gaps, pass {options}, and otherwise correct {them}"
        error = cls(f"{first.table}: {found}; {remedy}{first.other_remedies}")
        error.words = words
        return error


def odd_words_in(cells: Cells, is_odd: np.ndarray, problem: str, other_remedies: str) -> RogeoError:
    """The refusal of the marked cells. ``problem`` names their column, and what they are not."""
    words, rows = cells.words(), np.flatnonzero(is_odd)
    firsts = np.sort(np.unique(words.codes[rows], return_index=True)[1])
    if len(firsts) > _MOST_GAP_WORDS and 2 * len(rows) > len(cells):
        # These are no gaps, but a whole column in another form.
        return cells.fault(is_odd, problem, f"correct the column{other_remedies}")
    found = (
        OddWord(
            cells.table,
            words.spellings[words.codes[row]].as_py().strip(),
            f"in row {cells.rows[row]} of {problem}",
            other_remedies,
        )
        for row in rows[firsts]
    )
    return OddWordsError.of(first_of_each_word(found))


def first_of_each_word(words: Iterable[OddWord]) -> list[OddWord]:
    """The different words, up to one more than a refusal names."""
    found: dict[str, OddWord] = {}
    for word in words:
        found.setdefault(word_key(word.text), word)
        if len(found) > _MOST_NAMED:
            break
    return list(found.values())


def refuse_odd_words(words: list[OddWord]) -> None:
    if words:
        raise OddWordsError.of(first_of_each_word(words))
