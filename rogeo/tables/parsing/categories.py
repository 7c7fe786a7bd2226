"""Group a column's spellings into categories in training, and find them again later."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rogeo.errors import in_words
from rogeo.tables.cells import Cells
from rogeo.tables.parsing.words import word_key
from rogeo.tables.schema import InputColumn

_CAPITAL_CODE = re.compile(r"[A-Z][A-Z0-9]{1,4}")
_ANSWERS = {"YES", "NO", "TRUE", "FALSE"}


@dataclass(frozen=True)
class Groups:
    """A column's categories, each a group of spellings that count as the same."""

    # Each group has its spellings, the commonest first. The gaps' group has [""].
    spellings: list[list[str]]
    codes: np.ndarray  # (n_rows,): positions in `spellings`
    missing: tuple[str, ...]  # the missing words, less any that are a group here

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(spellings[0] for spellings in self.spellings)

    @property
    def merged(self) -> list[list[str]]:
        return [spellings for spellings in self.spellings if len(spellings) > 1]


@dataclass(frozen=True)
class Grouping:
    """The rules for which spellings of a column are merged, and which mean missing."""

    missing: tuple[str, ...]
    named_missing: tuple[str, ...] = ()  # The user named these, so they mean missing everywhere.
    is_typed: bool = False  # A typed source has its own way to say missing.
    is_exact: bool = False  # If the source declares the categories, none are merged.
    keep_case: bool = False

    def group(self, cells: Cells, notes: list[str]) -> Groups:
        """Group the cells' spellings, in sorted order, and add to ``notes`` on any guess."""
        cells.require_computed()
        words = cells.words()
        spellings = words.spellings.to_pylist()
        counts = words.counts
        used = sorted(np.flatnonzero(counts), key=lambda i: (-counts[i], spellings[i]))
        missing = self._missing_among([spellings[i] for i in used], cells.name, notes)
        keys = {i: self._key(spellings[i], missing) for i in used}
        positions = {key: position for position, key in enumerate(sorted(set(keys.values())))}
        groups: list[dict[str, None]] = [{} for _ in positions]
        codes = np.zeros(len(spellings), np.int64)
        for i, key in keys.items():
            codes[i] = positions[key]
            shown = spellings[i] if self.is_exact else " ".join(spellings[i].split())
            groups[codes[i]][shown if key[0] else ""] = None
        shared = [a[0] for a, b in pairwise(positions) if a[0] == b[0]]
        if shared and not self.is_exact:
            twins = [repr(next(iter(groups[i]))) for k, i in positions.items() if k[0] == shared[0]]
            notes.append(f"{in_words(twins, 5)} in {cells.name!r} are kept apart, as codes")
        return Groups([list(group) for group in groups], codes[words.codes], missing)

    def _key(self, spelling: str, missing: Sequence[str]) -> tuple[str, str]:
        key = word_key(spelling, self.keep_case)
        if not key or key.casefold() in missing:
            return "", ""
        if self.is_exact:
            return key, spelling
        return key, word_key(spelling, self.keep_case, keep_zeros=True)

    def _missing_among(self, spellings: list[str], name: str, notes: list[str]) -> tuple[str, ...]:
        if self.is_typed:
            values = set(map(word_key, spellings)) - set(self.named_missing)
            return tuple(word for word in self.missing if word not in values)
        others = {text.strip() for text in spellings if word_key(text) not in ("", *self.missing)}
        # R writes NA for a gap, so beside M and F, or TRUE and FALSE, that is what it is.
        are_codes = others - _ANSWERS and all(map(_CAPITAL_CODE.fullmatch, others))
        is_open = "na" in self.missing and "na" not in self.named_missing
        if is_open and are_codes and "NA" in map(str.strip, spellings):
            notes.append(
                f"'NA' in {name!r} is kept as a code like {min(others)!r} (--missing NA makes it "
                "a gap)"
            )
            return tuple(word for word in self.missing if word != "na")
        return self.missing


def category_codes(
    column: InputColumn, cells: Cells, missing: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's position in the column's categories or -1, and a mask of the missing cells."""
    cells.require_computed()
    words = cells.words()
    spellings = words.spellings.to_pylist()
    is_missing = [not key or key in missing for key in map(word_key, spellings)]
    codes = [
        column.vocabulary.find("" if is_gap else spelling)
        for spelling, is_gap in zip(spellings, is_missing, strict=True)
    ]
    return np.array(codes)[words.codes], np.array(is_missing)[words.codes]
