"""Compare one column of a new table with the model's profile of training.

A column has drifted if some change in it is both large enough to matter and beyond chance.
docs/decisions.md lists the sizes. Each test is a likelihood ratio that allows for the size of both
tables, and Bonferroni's rule sets their joint level. Words among numbers are judged as categories.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rogeo.errors import listing, rounded
from rogeo.tables.cells import Cells
from rogeo.tables.encoding import MOST_CATEGORIES
from rogeo.tables.schema import LARGEST_NUMBER, InputColumn, Kind
from rogeo.trained.drift.profile import Basis, Profile, category_counts
from rogeo.trained.drift.shares import evidence_of_change, evidence_over_categories, per_cent
from rogeo.trained.drift.units import UnitChange
from rogeo.trained.explanation.user_values import in_user_unit, shown
from rogeo.trained.preparation import Cause

# These are shares of the rows. A model has learnt nothing of the cells that get a caution.
_LEAST_SHIFT, _LEAST_CHANGE_IN_GAPS, _LEAST_CAUTIONED = 0.1, 0.05, 0.01
_COUNTED_SPELLINGS, _NAMED_SPELLINGS = 1000, 3
# Neighbouring quantiles say much the same, so only this many count as separate tests.
_INDEPENDENT_CUTS = 32
_FEW_CATEGORIES = 5  # This many are each tested well enough alone.
# Numbers this close, relative to their size, count as equal. It covers the rounding of a float32.
_ROUNDING = 2e-7


class Change(NamedTuple):
    """What one check finds in a column."""

    excess: float  # This is the evidence less what is needed, so above 0 it is beyond chance.
    is_large: bool
    phrase: str
    shift: float = np.nan  # This is the share of the values that have moved, where that applies.


class Tally:
    """Counts of one column's values, which are added a batch at a time."""

    def __init__(self, column: InputColumn, quantiles: np.ndarray) -> None:
        self._column = column
        self.n_rows = 0
        self.n_gaps = 0
        is_number = (quantiles <= LARGEST_NUMBER) & (column.kind != Kind.CATEGORY)
        self.cuts = np.unique(quantiles[is_number])
        # The first line counts the numbers below each cut, and the second those at or below it.
        self.ranks = np.zeros((2, len(self.cuts)), int)
        self.counts = np.zeros(len(column.categories) + 1, int)

    def add(self, values: np.ndarray, n_gaps: int = 0) -> "Tally":
        self.n_rows += len(values)
        self.n_gaps += n_gaps
        self.counts += category_counts(self._column, values)
        ordered = np.sort(values)
        slack = _ROUNDING * np.abs(self.cuts)
        self.ranks[0] += ordered.searchsorted(self.cuts - slack, "left")
        self.ranks[1] += ordered.searchsorted(self.cuts + slack, "right")
        return self


class Cautioned:
    """The cells of one column that `predict` cautions, which are added a batch at a time."""

    def __init__(self, training_range: str) -> None:
        self._training_range = training_range
        self.counts: Counter[Cause] = Counter()
        self._spellings: Counter[str] = Counter()

    def add(self, cause: Cause, cells: Cells, applies: np.ndarray) -> None:
        self.counts[cause] += int(applies.sum())
        if cause != Cause.GAP:
            self._spellings.update(
                cells.take(np.flatnonzero(applies)[:_COUNTED_SPELLINGS]).spelled()
            )
            self._spellings = Counter(dict(self._spellings.most_common(_COUNTED_SPELLINGS)))

    def in_words(self, n_rows: int, usual_unseen: float) -> str:
        commonest = (repr(text) for text, _ in self._spellings.most_common(_NAMED_SPELLINGS))
        examples = f"such as {listing(commonest, room=60)}"
        against = f", against {per_cent(usual_unseen)} expected" if usual_unseen else ""
        phrases = {
            Cause.FAR: f"far outside the training range ({self._training_range}), {examples}",
            Cause.UNSEEN: f"unseen categories, {examples}{against}",
            Cause.GAP: "empty, against 0% in training",
        }
        by_size = self.counts.most_common()
        return "; ".join(f"{per_cent(n / n_rows)} {phrases[cause]}" for cause, n in by_size)


@dataclass(frozen=True)
class ColumnCheck:
    """One column of the new table, beside the profile."""

    column: InputColumn
    profile: Profile
    index: int
    new: Tally
    cautioned: Cautioned
    units: UnitChange
    can_tell_if_empty: bool

    @property
    def clearest(self) -> Change:
        """The change with the most evidence, whether or not it is large."""
        return max(self._changes, default=Change(-np.inf, False, ""))

    @property
    def has_changed(self) -> bool:
        return bool(self.clearest.excess > 0)

    def line(self) -> dict[str, Any]:
        clear = (own.phrase for own in self._changes if own.excess > 0 and own.is_large)
        if self._gaps == 1:
            is_news = self.can_tell_if_empty
            finding = "empty" if is_news else "empty, as so few rows may be by chance"
        else:
            finding = next(clear, "")
            is_news = bool(finding)
        return {
            "drifted": is_news,
            "evidence": finding,
            "shift": np.fmax.reduce([np.nan, *(own.shift for own in self._changes)]),
            "factor": self.units.factors[self.index] if self.column.kind == Kind.NUMBER else np.nan,
            "gaps": self._gaps,
            "training_gaps": self.profile.gaps[self.index],
            "unseen": self._unseen,
            "cautioned": self.cautioned.counts.total() / self.new.n_rows,
        }

    @property
    def is_coarse(self) -> bool:
        """Whether the column has too many categories to judge by quantiles, with no counts."""
        return self.profile.counts is None and len(self.column.categories) >= MOST_CATEGORIES

    @cached_property
    def _changes(self) -> list[Change]:
        found = [*self._of_unit(), *self._of_cautions()]
        if self.profile.basis != Basis.NAMED_ROWS:
            found += [*self._of_gaps(), *self._of_categories(), *self._of_numbers()]
        return found

    def _of_unit(self) -> Iterator[Change]:
        evidence = self.units.evidence[self.index]
        if evidence and self.column.kind == Kind.NUMBER:
            factor = self.units.factors[self.index]
            size = f"{shown(float(f'{max(factor, 1 / factor):.2g}'))} times"
            hint = "; has the unit changed?" if self.units.keeps_shape[self.index] else ""
            phrase = f"values about {size} {'larger' if factor > 1 else 'smaller'}{hint}"
            yield Change(evidence - self.profile.needed_evidence(), True, phrase)

    def _of_cautions(self) -> Iterator[Change]:
        """Compare the share of the rows that `predict` cautions with what training suggests."""
        counts = self.cautioned.counts
        old = self.profile.novel[self.index]
        n_cautioned = counts.total()
        # If the model kept only the commoner categories, the rarer ones look unseen.
        if self.column.kind == Kind.CATEGORY and self._quantiles.counts[0]:
            n_cautioned = counts[Cause.GAP]
            old = 0
        new = n_cautioned / self.new.n_rows
        if new > old:
            phrase = self.cautioned.in_words(self.new.n_rows, old)
            yield Change(self._excess(old, new), new - old >= _LEAST_CAUTIONED, phrase)

    def _of_gaps(self) -> Iterator[Change]:
        if self.column.has_gaps:
            old = self.profile.gaps[self.index]
            new = self._gaps
            phrase = f"{per_cent(new)} empty, against {per_cent(old)} in training"
            yield Change(self._excess(old, new), abs(new - old) >= _LEAST_CHANGE_IN_GAPS, phrase)

    def _of_categories(self) -> Iterator[Change]:
        """Compare the shares of the categories, or of the words among numbers."""
        exact, counts = self.profile.counts, self.new.counts
        before = self._quantiles.counts if exact is None else exact[self.index]
        if not (self.column.categories and counts.any() and before.any()):
            return
        old, new = before / before.sum(), counts / counts.sum()
        changes, excess = self._compare(before, counts, before.sum(), counts.sum(), exact is None)
        excess -= self.profile.needed_evidence(len(old))
        changes[0], excess[0] = 0, -np.inf  # Unseen categories have their own check.
        clear = changes * (excess > 0)
        at = int((np.abs(clear) if clear.any() else excess).argmax())
        name = self.column.categories[at - 1] or shown(None)
        phrase = f"{per_cent(new[at])} are {name!r}, against {per_cent(old[at])} in training"
        found = [Change(excess.max(), _moved(clear) >= _LEAST_SHIFT, phrase, _moved(changes))]
        if exact is not None and len(old) > _FEW_CATEGORIES:
            evidence = evidence_over_categories(before, counts, self._design_effect)
            phrase = f"the shares of its {len(old) - 1:,} categories differ from those in training"
            n_absent = np.count_nonzero(counts[1:] == 0)
            if n_absent:
                phrase += f", and {n_absent:,} are absent"
            is_large = _moved(changes) >= _LEAST_SHIFT
            found.append(Change(evidence - self.profile.needed_evidence(), is_large, phrase))
        # One category describes the change only if it has changed much itself.
        yield from found if abs(changes[at]) >= _LEAST_SHIFT / 2 else reversed(found)

    def _of_numbers(self) -> Iterator[Change]:
        """Compare the shares of the numbers that lie below each cut, and at or below it."""
        before, after, cuts = self._quantiles, self.new, self.new.cuts
        n_before, n_after = before.counts[0], after.counts[0]
        if not (len(cuts) and n_after):
            return
        ranks = before.ranks.ravel(), after.ranks.ravel()
        changes, excess = self._compare(*ranks, n_before, n_after, is_rounded=True)
        excess -= self.profile.needed_evidence(min(len(excess), _INDEPENDENT_CUTS))
        clear = np.abs(changes) * (excess > 0)
        is_large = clear.max() >= _LEAST_SHIFT
        at = int((clear if is_large else excess).argmax())
        old, new = ranks[0][at] / n_before, ranks[1][at] / n_after
        includes_cut = at >= len(cuts)
        cut = float(cuts[at % len(cuts)])
        side = "at most" if includes_cut else "below"
        # The phrase speaks of the smaller side, where a change is easier to see.
        if old + new > 1:
            side = "above" if includes_cut else "at least"
            old = 1 - old
            new = 1 - new
        value = in_user_unit(self.column, cut) if self.column.kind == Kind.DATE else rounded(cut)
        among = " of the numbers" if self.column.categories else ""
        phrase = f"{per_cent(new)}{among} are {side} {value}, against {per_cent(old)} in training"
        yield Change(excess.max(), is_large, phrase, np.abs(changes).max())

    def _compare(
        self, old: np.ndarray, new: np.ndarray, n_old: float, n_new: float, is_rounded: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The changes in some shares, and the evidence for each, from counts and their totals.

        If ``is_rounded``, the old counts are of the quantiles, and each may be out by one.
        """
        rows_per_count = self.profile.n_rows / self._quantiles.n_rows if is_rounded else 1
        slack = rows_per_count > 1
        new = new / n_new
        old = np.clip(new, (old - slack) / n_old, (old + slack) / n_old)
        sizes = self._independent(n_old * rows_per_count), self._independent(n_new)
        return new - old, evidence_of_change(old, sizes[0], new, sizes[1])

    def _excess(self, old: float, new: float) -> float:
        n_old = self._independent(self.profile.n_rows)
        n_new = self._independent(self.new.n_rows)
        return evidence_of_change(old, n_old, new, n_new) - self.profile.needed_evidence()

    @cached_property
    def _quantiles(self) -> Tally:
        quantiles = self.profile.quantiles[:, self.index]
        return Tally(self.column, quantiles).add(quantiles)

    @property
    def _gaps(self) -> float:
        return self.new.n_gaps / self.new.n_rows

    @property
    def _unseen(self) -> float:
        if self.column.kind != Kind.CATEGORY:
            return np.nan
        return self.cautioned.counts[Cause.UNSEEN] / self.new.n_rows

    @property
    def _design_effect(self) -> float:
        return self.profile.design_effects[self.index]

    def _independent(self, n_rows: float) -> float:
        return max(1, n_rows / self._design_effect)


def _moved(changes: np.ndarray) -> float:
    """The share of the rows that have left some categories for others."""
    return float(max(changes[changes > 0].sum(), -changes[changes < 0].sum()))
