"""Let a date among the features order the folds, where the user asks for no other split.

Shuffled folds would test a model on the very days that it has learnt, and so flatter it.
"""

from dataclasses import replace

import numpy as np

from rogeo.errors import counted
from rogeo.evaluation.splits import most_folds
from rogeo.tables.dataset import Dataset
from rogeo.tables.structure import Protocol

# To be worth ordering, a table needs this many rows after its first date, or this share of them.
_ENOUGH_LATER_ROWS, _ENOUGH_LATER_SHARE = 100, 0.2


def in_date_order(data: Dataset, fewest_folds: int) -> Dataset:
    """The set ordered by its first date if it can be, with a note either way."""
    date = data.first_date
    if date is None or data.structure.protocol != Protocol.STRATIFIED or data.folds is not None:
        return data
    ordered = data.ordered_by(date)
    days = np.asarray(ordered.structure.order)
    n_later = np.count_nonzero(days > np.fmin.reduce(days))
    has_enough_rows = n_later >= min(_ENOUGH_LATER_ROWS, _ENOUGH_LATER_SHARE * len(days))
    if not has_enough_rows or most_folds(data.classes, ordered.structure) < fewest_folds:
        note = (
            f"too few rows differ in {date!r} to test on later ones, so the folds are shuffled, "
            "and later rows may do worse"
        )
        return replace(data, notes=[*data.notes, note])
    note = f"the folds test later rows by {date!r}"
    n_undated = int(np.isnan(days).sum())
    if n_undated:
        note += f", and never the {counted(n_undated, 'row')} with no date"
    note += "; for a date such as a birthday, --no-order shuffles them"
    return replace(ordered, notes=[*data.notes, note])
