"""From a user's table to the features that a classifier takes."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.errors import RogeoWarning, counted, listing, rounded
from rogeo.runtime.threads import spans
from rogeo.tables.apply import ParsedRows, read_rows
from rogeo.tables.encoding import Encoder, Feature
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Kind, Schema, without_words
from rogeo.trained.drift.profile import Basis, Profile
from rogeo.trained.drift.units import UnitChange, log_sums
from rogeo.trained.explanation.user_values import in_user_unit

_FEATURES_PER_BLOCK = 2**20
_FAR = 1.0  # A value is far outside the training range when it is past it by this many widths.
_ROWS_FOR_A_HINT = 200  # A changed unit is looked for in this many rows of each batch.


class Cause(StrEnum):
    """Why a cell makes a prediction a guess."""

    FAR = "far outside the training range"
    UNSEEN = "unseen category"
    GAP = "a gap where training had none"


def warn(note: str) -> None:
    warnings.warn(note, RogeoWarning, stacklevel=2)


@dataclass(frozen=True)
class Preparation:
    """The schema that reads a table, and the encoder that turns its values into features."""

    schema: Schema
    encoder: Encoder
    profile: Profile | None = None  # Without it, no drift can be checked.

    def rows(
        self,
        table: Any,
        options: ReadOptions,
        keep: Sequence[str] = (),
        notify: Callable[[str], None] = warn,
        keep_if_there: Sequence[str] = (),
    ) -> Iterator[ParsedRows]:
        """Yield the table's rows in batches, and at the end ``notify`` of anything unusual."""
        columns = self.schema.columns
        n_far = np.zeros(len(columns), dtype=int)
        logs = np.zeros((3, len(columns)))
        for rows in self.parsed(table, options, notify, keep, keep_if_there):
            n_far += self.is_far(rows.values).sum(axis=0)
            logs += log_sums(rows.values[:: 1 + len(rows.values) // _ROWS_FOR_A_HINT])
            yield rows
        if n_far.any():
            far = (
                f"{columns[c].name!r} ({counted(n_far[c], 'row')}; training had "
                f"{self.range_in_words(c)})"
                for c in np.flatnonzero(n_far).tolist()
            )
            notify(
                f"Note: values far outside the training range make a prediction a guess: "
                f"{listing(far, 10, room=200)}."
            )
        names = self._in_other_units(logs)
        if names:
            notify(
                f"Note: the values of {listing(map(repr, names), 10, room=100)} are far larger or "
                "smaller than in training, as if in another unit; `rogeo drift` checks each column."
            )

    def parsed(
        self,
        table: Any,
        options: ReadOptions,
        notify: Callable[[str], None],
        keep: Sequence[str] = (),
        keep_if_there: Sequence[str] = (),
    ) -> Iterator[ParsedRows]:
        """The table's rows in batches, with only the notes on reading them."""
        novel = self.profile.novel if self.profile else None
        return read_rows(
            self.schema,
            table,
            options,
            notify,
            keep,
            keep_if_there=keep_if_there,
            usual_unseen=novel,
        )

    def range_in_words(self, column: int) -> str:
        low, high = self._ranges[:, column]
        if self.profile and self.profile.basis == Basis.ALL_ROWS:
            # The encoder widens a range of one value, but the profile does not.
            low, high = self.profile.extremes[:, column]
        own = self.schema.columns[column]
        names = (
            str(in_user_unit(own, end)) if own.kind == Kind.DATE else rounded(end, high - low)
            for end in (low, high)
        )
        ends = " to ".join(dict.fromkeys(names))
        if low == high:
            ends = f"only {ends}"
        return f"{ends}, in {own.unit}" if own.unit else ends

    def _in_other_units(self, logs: np.ndarray) -> list[str]:
        profile = self.profile
        if profile is None:
            return []
        change = UnitChange.between(profile.logs, logs, profile.design_effects)
        is_changed = (change.evidence > profile.needed_evidence()) & change.keeps_shape
        columns = (self.schema.columns[c] for c in np.flatnonzero(is_changed))
        return [column.name for column in columns if column.kind == Kind.NUMBER]

    def causes(self, rows: ParsedRows) -> dict[Cause, np.ndarray]:
        """For each cause of a caution, a mask of the cells that have it."""
        is_category = np.array(self.schema.kinds) == Kind.CATEGORY
        return {
            Cause.FAR: self.is_far(rows.values),
            Cause.UNSEEN: is_category & (rows.values < 0) & ~rows.is_gap,
            Cause.GAP: rows.is_gap & ~self.schema.had_gaps,
        }

    def cautions(self, rows: ParsedRows) -> list[str]:
        """For each row, why its prediction is a guess, or "". No row affects another's caution."""
        found: list[list[str]] = [[] for _ in rows.values]
        for cause, applies in self.causes(rows).items():
            named: dict[int, list[str]] = {}
            for column in np.flatnonzero(applies.any(axis=0)).tolist():
                name = repr(self.schema.columns[column].name)
                positions = np.flatnonzero(applies[:, column])
                texts = [name] * len(positions)
                if cause == Cause.UNSEEN:
                    texts = [
                        f"{name} ({own!r})" for own in rows.cells[column].take(positions).spelled()
                    ]
                for row, text in zip(positions.tolist(), texts, strict=True):
                    named.setdefault(row, []).append(text)
            for row, texts in named.items():
                found[row].append(f"{cause}: {', '.join(texts)}")
        return ["; ".join(parts) for parts in found]

    def is_far(self, values: np.ndarray) -> np.ndarray:
        """For each value, whether it is a number or a date far outside the training range."""
        low, high = self._ranges
        values = without_words(values)
        return (values < low - _FAR * (high - low)) | (values > high + _FAR * (high - low))

    @cached_property
    def _ranges(self) -> np.ndarray:
        """Each column's least and greatest training value, or NaN for categories."""
        encoder = self.encoder
        ranges = np.full((2, len(self.schema.columns)), np.nan)
        own = np.isin(encoder.feature, (Feature.NUMBER, Feature.TREND))
        ranges[:, encoder.source[own]] = encoder.ranges()[:, own]
        return ranges

    def feature_blocks(self, values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Encode a block of rows at a time, as categories can make the features many."""
        for block in spans(len(values), _FEATURES_PER_BLOCK // len(self.encoder.source)):
            yield block, self.encoder.transform(values[block])

    def on_values(
        self, method: Callable[[np.ndarray], np.ndarray], values: np.ndarray
    ) -> np.ndarray:
        """Apply ``method`` to the features of these rows."""
        return np.concatenate([method(X) for _, X in self.feature_blocks(values)])

    def on_table(
        self, method: Callable[[np.ndarray], np.ndarray], table: Any, options: ReadOptions
    ) -> np.ndarray:
        """Apply ``method`` to the features of a whole table."""
        parts = [self.on_values(method, rows.values) for rows in self.rows(table, options)]
        return np.concatenate(parts or [method(np.zeros((1, len(self.encoder.source))))[:0]])
