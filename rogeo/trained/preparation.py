"""From a user's table to the features that a classifier takes."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.errors import counted, listing
from rogeo.models.ensemble.rulers import FAR
from rogeo.runtime.threads import spans
from rogeo.tables.apply import ParsedRows, read_rows
from rogeo.tables.encoding import Encoder, Feature
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Schema, without_words

_FEATURES_PER_BLOCK = 2**20


def warn(note: str) -> None:
    warnings.warn(note, stacklevel=2)


@dataclass(frozen=True)
class Preparation:
    """The schema that reads a table, and the encoder that turns its values into features."""

    schema: Schema
    encoder: Encoder

    def rows(
        self,
        table: Any,
        options: ReadOptions,
        keep: Sequence[str] = (),
        notify: Callable[[str], None] = warn,
    ) -> Iterator[ParsedRows]:
        """Yield the table's rows in batches, and at the end ``notify`` of anything unusual."""
        counts = np.zeros(len(self.schema.columns), dtype=int)
        for rows in read_rows(self.schema, table, options, notify, keep):
            counts += self.is_far(rows.values).sum(axis=0)
            yield rows
        if counts.any():
            low, high = self._ranges
            far = (
                f"{self.schema.columns[c].name!r} ({counted(counts[c], 'row')}; training had "
                f"{low[c]:.6g} to {high[c]:.6g})"
                for c in np.flatnonzero(counts)
            )
            notify(
                f"Note: values far outside the training range make a prediction a guess: "
                f"{listing(far, 10)}."
            )

    def is_far(self, values: np.ndarray) -> np.ndarray:
        """For each value, whether it is a number that lies far outside the training range."""
        (low, high), values = self._ranges, without_words(values)
        return (values < low - FAR * (high - low)) | (values > high + FAR * (high - low))

    @cached_property
    def _ranges(self) -> np.ndarray:
        """Each column's least and greatest training value, or NaN if it is no number."""
        encoder, ranges = self.encoder, np.full((2, len(self.schema.columns)), np.nan)
        own = encoder.feature == Feature.NUMBER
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
