"""Check a table for drift: its columns against training, and its predictions against testing."""

from collections.abc import Callable, Iterator
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from rogeo.errors import RogeoError, listing
from rogeo.tables.options import ReadOptions
from rogeo.tables.schema import Kind
from rogeo.trained.drift.columns import Cautioned, ColumnCheck, Tally
from rogeo.trained.drift.predictions import PredictionCheck, TestedModel
from rogeo.trained.drift.profile import Basis, Profile
from rogeo.trained.drift.shares import evidence_of_change
from rogeo.trained.drift.units import UnitChange, log_sums
from rogeo.trained.preparation import Preparation

_FALSELY_EMPTY = 0.02  # This is the chance allowed, over all columns, of wrongly calling one empty.
# The predictions are checked on a random sample of a larger table, which bounds time and memory.
_MOST_SAMPLED_ROWS, _MOST_SAMPLED_VALUES = 20_000, 4_000_000
_MOST_SUSPECTS = 20  # Only the columns that have changed most clearly are tried as the cause.
_UNCHECKED = {
    Basis.QUANTILES: "this model file holds only 256 quantiles of each column, so a changed unit "
    "in a column that is nearly always 0 could not be checked, and repeated subjects are not "
    "allowed for; fit it again for the whole check",
    Basis.NAMED_ROWS: "this model file holds no quantiles, so the distributions and a changed "
    "share of gaps could not be checked, but only units, new gaps and unseen categories; fit it "
    "again for the whole check",
}


def drift_of(
    table: Any,
    options: ReadOptions,
    notify: Callable[[str], None],
    *,
    preparation: Preparation,
    profile: Profile,
    tested: TestedModel | None,
) -> pd.DataFrame:
    """A line for each column that the model uses. The table is read a batch at a time."""
    checks, sample = _read(preparation, profile, table, options, notify)
    for note in _left_out(profile, tested, checks):
        notify(f"Note: {note}.")
    lines = [check.line() for check in checks]
    on_predictions = ""
    if tested:
        on_predictions = _blame(PredictionCheck(tested, sample, profile.quantiles), checks, lines)
    found = pd.DataFrame(lines, pd.Index([check.column.name for check in checks], name="column"))
    found.attrs = {
        "rows": checks[0].new.n_rows,
        "is_whole_check": profile.basis == Basis.ALL_ROWS,
        "predictions": on_predictions,
    }
    return found


def _read(
    preparation: Preparation,
    profile: Profile,
    table: Any,
    options: ReadOptions,
    notify: Callable[[str], None],
) -> tuple[list[ColumnCheck], np.ndarray]:
    """Each column's check, and a sample of the rows in a random order."""
    columns = preparation.schema.columns
    cautioned = [
        Cautioned("" if column.kind == Kind.CATEGORY else preparation.range_in_words(c))
        for c, column in enumerate(columns)
    ]
    tallies = list(map(Tally, columns, profile.quantiles.T))
    logs = np.zeros_like(profile.logs)
    n_sampled = min(_MOST_SAMPLED_ROWS, _MOST_SAMPLED_VALUES // len(columns))
    rng = np.random.default_rng(0)
    sample = np.empty((0, len(columns)))
    draws = np.empty(0)
    for rows in preparation.parsed(table, options, notify):
        for cause, applies in preparation.causes(rows).items():
            for c in np.flatnonzero(applies.any(axis=0)).tolist():
                cautioned[c].add(cause, rows.cells[c], applies[:, c])
        logs += log_sums(rows.values)
        for tally, values, n_gaps in zip(tallies, rows.values.T, rows.is_gap.sum(0), strict=True):
            tally.add(values, int(n_gaps))
        draws = np.append(draws, rng.random(len(rows.values)))
        lowest = draws.argsort()[:n_sampled]
        sample = np.vstack([sample, rows.values])[lowest]
        draws = draws[lowest]
    if not len(sample):
        name = table if isinstance(table, str | PathLike) else "the table"
        raise RogeoError(f"{name} is empty: it has a header but no rows")
    units = UnitChange.between(profile.logs, logs, profile.design_effects)
    can_tell = _can_tell_if_empty(profile, tallies[0].n_rows).tolist()
    checks = [
        ColumnCheck(
            column,
            profile,
            index=c,
            new=tallies[c],
            cautioned=cautioned[c],
            units=units,
            can_tell_if_empty=can_tell[c],
        )
        for c, column in enumerate(columns)
    ]
    return checks, sample


def _can_tell_if_empty(profile: Profile, n_rows: int) -> np.ndarray:
    """Whether each column is so seldom empty by chance, in this many rows, that it can be named."""
    n_old, n_new = (np.maximum(n / profile.design_effects, 1) for n in (profile.n_rows, n_rows))
    chances = np.exp(-evidence_of_change(profile.gaps, n_old, 1.0, n_new))
    order = chances.argsort(kind="stable")
    return (chances[order].cumsum() <= _FALSELY_EMPTY)[order.argsort()]


def _left_out(
    profile: Profile, tested: TestedModel | None, checks: list[ColumnCheck]
) -> Iterator[str]:
    """Say what this model does not allow to be checked."""
    if profile.basis in _UNCHECKED:
        yield _UNCHECKED[profile.basis]
    many = [repr(check.column.name) for check in checks if check.is_coarse]
    if many and profile.basis != Basis.NAMED_ROWS:
        yield (
            f"this model file does not count each category of {listing(many, 10, room=100)}, so "
            "unseen or vanished ones could not be checked in full; fit it again for that"
        )
    if tested is None:
        yield (
            "the predictions could not be checked, as the model holds none from an estimate; fit "
            "it again with `rogeo fit`, or with estimate=True"
        )
    elif tested.profile.trained is None:
        yield (
            "of its test predictions this model file holds only the share flagged, so their "
            "spread could not be checked, nor a move that no column explains; fit it again for that"
        )


def _blame(
    predictions: PredictionCheck, checks: list[ColumnCheck], lines: list[dict[str, Any]]
) -> str:
    """Mark in ``lines`` any column that moved the predictions, and return a sentence about them."""
    suspects = np.argsort([-check.clearest.excess for check in checks])[:_MOST_SUSPECTS].tolist()
    changed = [c for c in suspects if checks[c].has_changed]
    move = predictions.move_by(changed) or predictions.other_move(suspects)
    if move is None:
        return "The predictions show no clear move from those in testing."
    culprit, line = checks[move.column], lines[move.column]
    name = repr(culprit.column.name)
    if move.is_explained:
        role = "it moved the predictions most"
        cause = f"{name} moved them most."
    else:
        role = "no one column explains the move in the predictions, but this one comes nearest"
        cause = "No one column explains that, so the columns may now relate differently."
    if line["drifted"]:
        role = f"{line['evidence']}; {role}"
    elif culprit.has_changed:
        role = f"{culprit.clearest.phrase}; {role}"
    line |= {"drifted": True, "evidence": role}
    against = f"without the change in {name}" if move.is_by_undoing else "in testing"
    return f"The predictions have moved: {move.phrase} {against}. {cause}"
