"""Impute, one-hot encode and scale a table, with everything learnt from training rows."""

from dataclasses import dataclass, replace

import numpy as np

from rogeo.runtime.limits import require_memory

MOST_CATEGORIES = 100  # for one column; rarer ones become all zeros, as unseen ones do


@dataclass(frozen=True)
class Encoder:
    """Plain arrays with one entry for each output feature, so that a model file can hold them."""

    source: np.ndarray  # the input column
    category: np.ndarray  # the category that the feature marks, or -1 for a number
    fill: np.ndarray  # what stands in for a missing number
    low: np.ndarray
    span: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, categorical: np.ndarray) -> "Encoder":
        """An encoder that does not scale."""
        features = []
        for source, column in enumerate(values.T):
            if categorical[source]:
                counts = np.bincount(column[column >= 0].astype(int))
                commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])
                features += [(source, code, 0.0) for code in commonest if counts[code]]
            else:
                known = column[~np.isnan(column)]
                features.append((source, -1, float(np.median(known)) if len(known) else 0.0))
        sources, category, fill = map(np.array, zip(*features, strict=True))
        return cls(sources, category, fill, np.zeros(len(fill)), np.ones(len(fill)))

    def scaled_to(self, values: np.ndarray) -> "Encoder":
        """The same encoder, now mapping each feature's range in ``values`` to [0, 1]."""
        low, high = np.fmin.reduce(values)[self.source], np.fmax.reduce(values)[self.source]
        is_number = self.category < 0
        span = np.where(is_number & (high > low), high - low, 1.0)
        return replace(self, low=np.where(is_number, np.nan_to_num(low), 0.0), span=span)

    def transform(self, values: np.ndarray) -> np.ndarray:
        job = f"encoding {len(values):,} rows as {len(self.source):,} features"
        require_memory(10 * len(values) * len(self.source), job, "exclude some columns")
        X = values.take(self.source, axis=1)
        np.equal(X, self.category, out=X, where=self.category >= 0, casting="unsafe")
        np.copyto(X, self.fill, where=np.isnan(X))
        X -= self.low
        X /= self.span
        return X
