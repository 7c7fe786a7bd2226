"""Find a model's training rows in a table that is meant to test it.

Equal rows prove nothing by themselves: a few discrete columns repeat by chance, and many tables
hold some copies. So a table has training rows only if it shares more with the training table than
two parts of one table would.
"""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from rogeo.rows.copies import MOST_DISAGREEMENT

_FALSE_ALARMS = 0.001
# A table of another mix of rows may share somewhat more by chance, so the odds must be this high.
_LEAST_ODDS_RATIO = 3
_LOG_ODDS_RATIOS = np.linspace(0, 20, 401)
# If under this share of the training rows repeat, any row that equals one is taken for it.
_RARELY_REPEATED = 0.02
_FLOAT32_BITS, _KEPT_BITS = 24, 16
_VALUES_PER_BLOCK = 2**20


def row_hashes(values: np.ndarray) -> np.ndarray:
    """A number for each row, which is the same for rows that agree to about five digits.

    Model files store these, so the rule must never change.
    """
    digests = bytearray()
    for block in np.array_split(values, 1 + values.size // _VALUES_PER_BLOCK):
        fractions, exponents = np.frexp(block)
        # Rounding as a float32 does, first, makes a copy in that type round the same way.
        for n_bits in (_FLOAT32_BITS, _KEPT_BITS):
            fractions = np.round(fractions * 2**n_bits) / 2**n_bits
        rounded = np.ldexp(fractions, exponents) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        rounded[np.isnan(rounded)] = np.inf
        for row in np.ascontiguousarray(rounded, "<f8"):
            digests += blake2b(row.tobytes(), digest_size=8).digest()
    return np.frombuffer(bytes(digests), "<i8")


@dataclass(frozen=True)
class Overlap:
    """The rows of a table that are training rows."""

    is_seen: np.ndarray
    is_exact: bool  # If not, the mask also has some new rows, or lacks some training rows.


@dataclass(frozen=True)
class SeenRows:
    """The rows that a model was trained on, in their table's order."""

    hashes: np.ndarray
    classes: np.ndarray
    # Where only some of the training rows are known, these are their positions, counted from 0.
    positions: np.ndarray | None = None

    @property
    def is_whole(self) -> bool:
        return self.positions is None

    def overlap_with(self, hashes: np.ndarray, classes: np.ndarray) -> Overlap | None:
        """The training rows among a table's labelled rows, or None if it shows no sign of any."""
        # Equal rows get one code.
        codes = np.unique(np.concatenate([self.hashes, hashes]), return_inverse=True)[1]
        old, new = np.split(codes, [len(self.hashes)])
        n_old, n_new = (np.bincount(side, minlength=codes.max() + 1) for side in (old, new))
        is_equal = n_old[new] > 0

        if not self._stand_in_place(hashes, classes):
            shares_too_many = _shares_too_many if self.is_whole else _too_many_occur_once
            if not shares_too_many(n_old, n_new) or self._labels_are_new(old, new, classes):
                return None
        if not self.is_whole:
            return Overlap(is_equal, is_exact=False)
        if np.mean(n_old[old] > 1) < _RARELY_REPEATED:
            return Overlap(is_equal, is_exact=True)
        # Each training row accounts for one row with its values and its label.
        n_classes = 1 + max(self.classes.max(), classes.max())
        is_seen = _matched(new * n_classes + classes, old * n_classes + self.classes)
        return Overlap(is_seen, is_exact=bool(is_seen.sum() == len(old)))

    def _stand_in_place(self, hashes: np.ndarray, classes: np.ndarray) -> bool:
        """Whether every known row is where it was in training, as in a cumulative export."""
        places = np.arange(len(self.hashes)) if self.positions is None else self.positions
        if places.max() >= len(hashes):
            return False
        is_same = (hashes[places] == self.hashes) & (classes[places] == self.classes)
        return bool(is_same.all())

    def _labels_are_new(self, old: np.ndarray, new: np.ndarray, classes: np.ndarray) -> bool:
        """Whether the shared rows were observed again, as when an experiment is repeated."""
        n_classes = 1 + max(self.classes.max(), classes.max())
        is_shared = np.isin(old, new)
        has_same_label = np.isin(old * n_classes + self.classes, new * n_classes + classes)
        by_chance = 1 - np.square(np.bincount(self.classes) / len(old)).sum()
        return bool(1 - has_same_label[is_shared].mean() > MOST_DISAGREEMENT * by_chance)


def _shares_too_many(n_old: np.ndarray, n_new: np.ndarray) -> bool:
    """Whether more distinct rows are in both tables than if all were dealt to them at random.

    The arguments count each distinct row in the two tables. The test is Chernoff's bound, whose
    best exponent also estimates the odds ratio of a row's being in both.
    """
    to_old = n_old.sum() / (n_old.sum() + n_new.sum())
    totals = n_old + n_new
    sizes, n_of_size = np.unique(totals[totals > 1], return_counts=True)
    in_both = 1 - to_old**sizes - (1 - to_old) ** sizes
    n_shared = np.count_nonzero(n_old * n_new)
    log_moments = np.log1p(np.outer(np.expm1(_LOG_ODDS_RATIOS), in_both)) @ n_of_size
    log_bounds = log_moments - _LOG_ODDS_RATIOS * n_shared
    best = log_bounds.argmin()
    is_large = _LOG_ODDS_RATIOS[best] >= np.log(_LEAST_ODDS_RATIO)
    return bool(is_large and log_bounds[best] < np.log(_FALSE_ALARMS))


def _too_many_occur_once(n_old: np.ndarray, n_new: np.ndarray) -> bool:
    """The weaker test for some training rows, of which it is not known how often they repeat.

    Among new rows, each one's count is Poisson's. Whatever its mean, a count of at most 2 is then
    1 with a probability of at most 1 / (1 + sqrt(2)).
    """
    from scipy.special import bdtrc

    counts = n_new[(n_old > 0) & (n_new <= 2)]
    n_once = np.count_nonzero(counts == 1)
    return bool(bdtrc(n_once - 1, len(counts), 1 / (1 + np.sqrt(2))) < _FALSE_ALARMS)


def _matched(codes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Mark each code's first occurrences, as many as it has in ``among``."""
    order, others = codes.argsort(kind="stable"), np.sort(among)
    ordered = codes[order]
    n_before = np.arange(len(codes)) - ordered.searchsorted(ordered)
    n_among = others.searchsorted(ordered, "right") - others.searchsorted(ordered)
    is_matched = np.empty(len(codes), bool)
    is_matched[order] = n_before < n_among
    return is_matched
