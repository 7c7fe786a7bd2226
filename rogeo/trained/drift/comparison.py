"""Compare a table with a model's profile of training, column by column.

A column has drifted if some change in it is both large enough to matter and beyond chance.
docs/decisions.md has the rules.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from rogeo.errors import RogeoError
from rogeo.tables.apply import read_rows
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import InputColumn, Kind, Schema
from rogeo.trained.drift.profile import Basis, Profile
from rogeo.trained.drift.units import UnitChange, log_sums
from rogeo.trained.explanation.user_values import in_user_unit, shown

_LEAST_SHIFT, _LEAST_CHANGE_IN_GAPS = 0.1, 0.05  # Both are shares of the rows.
_FALSELY_EMPTY = 0.02  # This is the chance allowed, over all columns, of wrongly calling one empty.
# Neighbouring quantiles say much the same, so only this many count as separate tests.
_INDEPENDENT_CUTS = 32
_UNCHECKED = {
    Basis.QUANTILES: "this model file holds only 256 quantiles of each column, so a changed unit "
    "in a column that is nearly always 0 could not be checked, and repeated subjects are not "
    "allowed for; fit it again for the whole check",
    Basis.NAMED_ROWS: "this model file holds no quantiles, so the distributions and a changed "
    "share of gaps could not be checked, but only units, new gaps and unseen categories; fit it "
    "again for the whole check",
}


def drift_of(
    schema: Schema,
    profile: Profile,
    table: Any,
    options: ReadOptions,
    notify: Callable[[str], None],
) -> pd.DataFrame:
    """A line for each column that the model uses. The table is read a batch at a time."""
    columns = schema.columns
    cuts = list(map(_cuts, columns, profile.quantiles.T))
    ranks = [np.zeros((2, len(own))) for own in cuts]
    n_rows, n_gaps, logs = 0, np.zeros(len(columns)), np.zeros_like(profile.logs)
    for rows in read_rows(schema, table, options, notify):
        n_rows, n_gaps = n_rows + len(rows.values), n_gaps + rows.n_gaps
        logs += log_sums(rows.values)
        for total, values, own in zip(ranks, rows.values.T, cuts, strict=True):
            total += _ranks(values, own)
    if not n_rows:
        name = table if isinstance(table, str | PathLike) else "the table"
        raise RogeoError(f"{name} is empty: it has a header but no rows")
    if profile.basis in _UNCHECKED:
        notify(f"Note: {_UNCHECKED[profile.basis]}.")

    units = UnitChange.between(profile.logs, logs, profile.design_effects)
    can_tell = _can_tell_if_empty(profile, n_rows)
    lines = [
        _Column(column, profile, c, n_rows, n_gaps[c] / n_rows, cuts[c], ranks[c], units).line(
            bool(can_tell[c])
        )
        for c, column in enumerate(columns)
    ]
    found = pd.DataFrame(lines, pd.Index([column.name for column in columns], name="column"))
    found.attrs = {"rows": n_rows, "is_whole_check": profile.basis == Basis.ALL_ROWS}
    return found


def _cuts(column: InputColumn, quantiles: np.ndarray) -> np.ndarray:
    """The values at which two distributions are compared."""
    if column.kind == Kind.CATEGORY:
        return np.arange(-1.0, len(column.categories))
    return np.unique(quantiles[~np.isnan(quantiles)])


def _ranks(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How many values lie below each cut, and how many at or below it."""
    ordered = np.sort(values)
    return np.array([ordered.searchsorted(cuts, "left"), ordered.searchsorted(cuts, "right")])


def _evidence(old: Any, n_old: Any, new: Any, n_new: Any) -> Any:
    """The log likelihood ratio against two shares being equal, which is half the G statistic."""
    pooled = np.clip((n_old * old + n_new * new) / (n_old + n_new), 1e-15, 1 - 1e-15)
    return sum(
        size * (rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled))
        for share, size in ((old, n_old), (new, n_new))
    )


def _can_tell_if_empty(profile: Profile, n_rows: int) -> np.ndarray:
    """Whether each column is so seldom empty by chance, in this many rows, that it can be named."""
    n_old, n_new = (np.maximum(n / profile.design_effects, 1) for n in (profile.n_rows, n_rows))
    chances = np.exp(-_evidence(profile.gaps, n_old, 1.0, n_new))
    order = chances.argsort(kind="stable")
    return (chances[order].cumsum() <= _FALSELY_EMPTY)[order.argsort()]


@dataclass(frozen=True)
class _Column:
    """One column of the new table, beside the profile."""

    column: InputColumn
    profile: Profile
    index: int
    n_rows: int
    gaps: float  # This is the share of the rows that are gaps.
    cuts: np.ndarray
    ranks: np.ndarray
    units: UnitChange

    def line(self, can_tell_if_empty: bool) -> dict[str, Any]:
        shift, difference = self._shift()
        if self.gaps == 1:
            is_news = can_tell_if_empty
            finding = "empty" if is_news else "empty, as so few rows may be by chance"
        else:
            finding = next(self._findings(), difference)
            is_news = bool(finding)
        is_number = self.column.kind == Kind.NUMBER
        return {
            "drifted": is_news,
            "evidence": finding,
            "shift": shift,
            "factor": self.units.factors[self.index] if is_number else np.nan,
            "gaps": self.gaps,
            "training_gaps": self.profile.gaps[self.index],
            "unseen": self._unseen,
        }

    def _findings(self) -> Iterator[str]:
        profile, c = self.profile, self.index
        if self.column.kind == Kind.NUMBER and self.units.evidence[c] > profile.needed_evidence():
            factor = self.units.factors[c]
            size = f"{shown(float(f'{max(factor, 1 / factor):.2g}'))} times"
            hint = "; has the unit changed?" if self.units.keeps_shape[c] else ""
            yield f"values about {size} {'larger' if factor > 1 else 'smaller'}{hint}"
        knows_gaps = profile.basis != Basis.NAMED_ROWS or not self.column.has_gaps
        if knows_gaps and self._differs(profile.gaps[c], self.gaps):
            yield f"{self.gaps:.0%} empty, against {profile.gaps[c]:.0%} in training"
        if self._unseen > profile.novel[c] and self._differs(profile.novel[c], self._unseen):
            yield f"{self._unseen:.0%} unseen categories, against {profile.novel[c]:.0%} expected"

    @property
    def _unseen(self) -> float:
        if self.column.kind != Kind.CATEGORY:
            return np.nan
        unmatched = self.ranks[1, 0] / self.n_rows
        return unmatched if "" in self.column.categories else max(0, unmatched - self.gaps)

    def _differs(self, old: float, new: float) -> bool:
        n_old, n_new = self._independent(self.profile.n_rows), self._independent(self.n_rows)
        is_beyond_chance = _evidence(old, n_old, new, n_new) > self.profile.needed_evidence()
        return bool(abs(new - old) >= _LEAST_CHANGE_IN_GAPS and is_beyond_chance)

    def _independent(self, n_rows: float) -> float:
        return max(1, n_rows / self.profile.design_effects[self.index])

    def _shift(self) -> tuple[float, str]:
        """The share of the values that have moved, and a phrase for it if that is drift."""
        profile, is_category = self.profile, self.column.kind == Kind.CATEGORY
        quantiles = profile.quantiles[:, self.index]
        quantiles = quantiles[~np.isnan(quantiles)]
        n_new = self.n_rows if is_category else round(self.n_rows * (1 - self.gaps))
        if profile.basis == Basis.NAMED_ROWS or not (n_new and len(quantiles)):
            return np.nan, ""
        n_old = profile.n_rows * (1 if is_category else 1 - profile.gaps[self.index])
        # These are the shares of each category, or of the numbers below each cut and at or below
        # it.
        old, new = (
            (ranks[1] - ranks[0] if is_category else ranks.ravel()) / size
            for ranks, size in ((_ranks(quantiles, self.cuts), len(quantiles)), (self.ranks, n_new))
        )
        rounding = 1 / len(quantiles) if profile.n_rows > len(profile.quantiles) else 0
        nearest = np.clip(new, old - rounding, old + rounding)
        evidence = _evidence(nearest, self._independent(n_old), new, self._independent(n_new))
        needed = profile.needed_evidence(
            len(old) if is_category else min(len(old), _INDEPENDENT_CUTS)
        )
        changes = new - nearest
        if is_category:
            changes[0] = 0  # Unseen categories have their own check.
        clear = np.where(evidence > needed, changes, 0)

        def moved(some: np.ndarray) -> float:
            if is_category:
                return float(max(some[some > 0].sum(), -some[some < 0].sum()))
            return float(np.abs(some).max())

        at = int(np.abs(clear).argmax())
        is_drift = moved(clear) >= _LEAST_SHIFT
        return moved(changes), self._phrase(at, old[at], new[at]) if is_drift else ""

    def _phrase(self, at: int, old: float, new: float) -> str:
        includes_cut, cut = divmod(at, len(self.cuts))
        value = shown(in_user_unit(self.column, float(self.cuts[cut])))
        if self.column.kind == Kind.CATEGORY:
            return f"{new:.0%} are {value!r}, against {old:.0%} in training"
        side = "at most" if includes_cut else "below"
        if new < old:
            side, old, new = "above" if includes_cut else "at least", 1 - old, 1 - new
        return f"{new:.0%} are {side} {value}, against {old:.0%} in training"
