"""Turn a table's values into features, with everything learnt from training rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from rogeo.runtime.limits import require_memory
from rogeo.tables.parsing.dates import as_moments
from rogeo.tables.schema import LARGEST_NUMBER, Kind, without_words, word_codes

MOST_CATEGORIES = 100  # A column's rarer categories become all zeros, as unseen ones do.


class Feature(IntEnum):
    """The kinds of feature that a column can give."""

    NUMBER = 0
    CATEGORY = 1  # 1 for one category
    GAP = 2  # 1 where a number or a date is missing
    TREND = 3  # a date, clamped to the training range
    # Each cycle is a point on a circle, so that December lies next to January.
    MONTH_X, MONTH_Y = 4, 5
    WEEKDAY_X, WEEKDAY_Y = 6, 7
    HOUR_X, HOUR_Y = 8, 9
    WORD = 10  # 1 for one word among numbers
    LOOKED_UP = 11  # a value for each category, such as a class's rate in it


# For each cycle's first feature, this has the NumPy unit that it counts, and its period.
_CYCLES = {Feature.MONTH_X: ("M", 12), Feature.WEEKDAY_X: ("D", 7), Feature.HOUR_X: ("h", 24)}
_CENTRE = 0.5
_ROUNDS_AWAY = 1e9  # Subtracting this many times a value leaves only seven of its digits.


@dataclass(frozen=True)
class Encoder:
    """The encoding, as plain arrays with one entry for each feature, which a model file holds."""

    source: np.ndarray  # the input column
    feature: np.ndarray  # a `Feature`
    category: np.ndarray  # the category or word that the feature marks, or -1
    fill: np.ndarray  # what stands in for a missing value
    earliest: np.ndarray  # the training range of a trend, or of a number that is not shifted
    latest: np.ndarray
    low: np.ndarray
    span: np.ndarray
    # Each looked-up feature has a line, with its value for each category and last for an unseen
    # one.
    lookup: np.ndarray | None = None

    @classmethod
    def fit(
        cls, values: np.ndarray, kinds: Sequence[Kind], tables: Mapping[int, np.ndarray] = {}
    ) -> "Encoder":
        """Learn the features from training values. The encoder does not scale until `scaled_to`.

        ``tables`` are those of `rates.Rates`.
        """
        features = [
            (source, *feature)
            for source, kind in enumerate(kinds)
            for feature in _features_of(values[:, source], kind, len(tables.get(source, ())))
        ]
        source, feature, category, fill = map(np.array, zip(*features, strict=True))
        earliest, latest = (
            np.where(feature == Feature.TREND, np.nan_to_num(extreme.reduce(values)[source]), 0.0)
            for extreme in (np.fmin, np.fmax)
        )
        width = max((table.shape[1] for table in tables.values()), default=0)
        lines = [np.pad(t, ((0, 0), (0, width - t.shape[1])), "edge") for t in tables.values()]
        lookup = np.vstack(lines) if lines else None
        return cls(
            source=source,
            feature=feature,
            category=category,
            fill=fill,
            earliest=earliest,
            latest=latest,
            low=np.zeros(len(fill)),
            span=np.ones(len(fill)),
            lookup=lookup,
        )

    def scaled_to(self, values: np.ndarray) -> "Encoder":
        """A copy that maps each feature's range in ``values`` to [0, 1].

        Where the least value is so huge that subtracting it would round the others together, the
        feature is only divided by its range, and so lies in [-1, 1].
        """
        values = without_words(values)
        low = np.fmin.reduce(values)[self.source]
        high = np.fmax.reduce(values)[self.source]
        has_range = np.isin(self.feature, (Feature.NUMBER, Feature.TREND))
        span = np.where(has_range & (high > low), high - low, 1.0)
        stays = (self.feature == Feature.NUMBER) & (low < 0)
        for at in np.flatnonzero(stays):
            some = values[:: 1 + len(values) // 1000, self.source[at]]
            sizes = np.unique(np.append(np.abs(some[np.abs(some) > 0]), -low[at]))
            stays[at] = -low[at] > _ROUNDS_AWAY * sizes[(len(sizes) - 1) // 2]
        return replace(
            self,
            earliest=np.where(stays, low, self.earliest),
            latest=np.where(stays, high, self.latest),
            low=np.where(has_range & ~stays, np.nan_to_num(low), 0.0),
            span=span,
        )

    def ranges(self) -> np.ndarray:
        """Each feature's least and greatest training value before scaling, as two rows."""
        is_stored = self.earliest < self.latest
        return np.where(is_stored, (self.earliest, self.latest), (self.low, self.low + self.span))

    def transform(self, values: np.ndarray, looked_up: np.ndarray | None = None) -> np.ndarray:
        """The features of these rows, with shape (n_rows, n_features) and no gaps.

        Training rows bring their own values for the features that are otherwise ``looked_up``.
        """
        job = f"encoding {len(values):,} rows as {len(self.source):,} features"
        require_memory(10 * len(values) * len(self.source), job, "exclude some columns")
        X = values.take(self.source, axis=1)
        at = self._derived.get(Feature.WORD)
        if at is not None:
            X[:, at] = word_codes(X[:, at])
        np.equal(X, self.category, out=X, where=self.category >= 0, casting="unsafe")
        for feature, at in self._derived.items():
            if feature == Feature.GAP:
                X[:, at] = np.isnan(X[:, at])
            elif feature == Feature.TREND:
                X[:, at] = np.clip(X[:, at], self.earliest[at], self.latest[at])
            elif feature == Feature.LOOKED_UP:
                X[:, at] = self._look_up(X[:, at]) if looked_up is None else looked_up
            elif feature != Feature.WORD:
                X[:, at] = _on_circle(X[:, at], feature)
        np.copyto(X, self.fill, where=~(X <= LARGEST_NUMBER))  # Gaps and words get the fill value.
        X -= self.low
        X /= self.span
        return X

    def _look_up(self, codes: np.ndarray) -> np.ndarray:
        assert self.lookup is not None
        positions = np.clip(codes, -1, self.lookup.shape[1] - 1).astype(int)
        return self.lookup[np.arange(len(self.lookup)), positions]

    @cached_property
    def _derived(self) -> dict[Feature, np.ndarray]:
        """The positions of the features that are neither a number nor a category."""
        present = np.unique(self.feature[self.feature >= Feature.GAP])
        return {Feature(feature): np.flatnonzero(self.feature == feature) for feature in present}


def commonest(codes: np.ndarray) -> np.ndarray:
    """The codes of the categories that get a feature, in ascending order."""
    counts = np.bincount(codes[codes >= 0].astype(int))
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])
    return kept[counts[kept] > 0]


def _features_of(
    column: np.ndarray, kind: Kind, n_looked_up: int
) -> Iterator[tuple[Feature, int, float]]:
    """Yield each feature of one column: its kind, its category, and what fills a gap."""
    if kind == Kind.CATEGORY:
        codes = commonest(column)
        # The looked-up features say nearly all that there is to say of a small category.
        if n_looked_up:
            sizes = np.bincount(column[column >= 0].astype(int))
            codes = codes[sizes[codes] >= len(column) / MOST_CATEGORIES]
        yield from ((Feature.CATEGORY, code, 0.0) for code in codes)
        yield from [(Feature.LOOKED_UP, -1, 0.0)] * n_looked_up
        return
    known = column[column <= LARGEST_NUMBER]
    median = float(np.median(known)) if len(known) else 0.0
    yield Feature.TREND if kind == Kind.DATE else Feature.NUMBER, -1, median
    if len(known) < len(column):
        if np.isnan(column).any():
            yield Feature.GAP, -1, 0.0
        yield from ((Feature.WORD, code, 0.0) for code in commonest(word_codes(column)))
    if kind != Kind.DATE:
        return
    for cycle in _CYCLES:
        if len(np.unique(_steps(known, cycle))) > 1:
            yield from ((Feature(cycle + axis), -1, _CENTRE) for axis in (0, 1))


def _steps(days: np.ndarray, cycle: Feature) -> np.ndarray:
    unit, period = _CYCLES[cycle]
    return as_moments(days).astype(f"datetime64[{unit}]").astype(np.int64) % period


def _on_circle(days: np.ndarray, feature: Feature) -> np.ndarray:
    """One coordinate of each date's point on a circle within [0, 1], or NaN if it is missing."""
    is_y = feature not in _CYCLES
    cycle = Feature(feature - is_y)
    angles = np.linspace(0, 2 * np.pi, _CYCLES[cycle][1], endpoint=False)
    coordinates = _CENTRE + (np.sin if is_y else np.cos)(angles) / 2
    return np.where(np.isnan(days), np.nan, coordinates[_steps(np.nan_to_num(days), cycle)])
