"""From a user's table to the features that a classifier takes."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rogeo.tables.apply import Rows, read_rows
from rogeo.tables.encoding import Encoder
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Schema

_FEATURES_PER_BLOCK = 2**20


def warn(note: str) -> None:
    warnings.warn(note, stacklevel=2)


@dataclass(frozen=True)
class Preparation:
    schema: Schema
    encoder: Encoder

    def rows(self, table: Any, options: ReadOptions, keep: Sequence[str] = ()) -> Iterator[Rows]:
        return read_rows(self.schema, table, options, warn, keep)

    def on_values(
        self, method: Callable[[np.ndarray], np.ndarray], values: np.ndarray
    ) -> np.ndarray:
        """``method`` on the features, a block at a time, as categories make them many."""
        size = max(1, _FEATURES_PER_BLOCK // len(self.encoder.source))
        blocks = (values[start : start + size] for start in range(0, len(values), size))
        return np.concatenate([method(self.encoder.transform(block)) for block in blocks])

    def on_table(
        self, method: Callable[[np.ndarray], np.ndarray], table: Any, options: ReadOptions
    ) -> np.ndarray:
        parts = [self.on_values(method, rows.values) for rows in self.rows(table, options)]
        return np.concatenate(parts or [method(np.zeros((1, len(self.encoder.source))))[:0]])
