"""Whether the predictions for a new table have moved from those in testing, and what moved them.

A column is blamed by undoing its change: each of its values becomes the training value of the same
rank, and the rows are predicted again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rogeo.models.shapley import evenly_spaced
from rogeo.trained.drift.prediction_profile import CUTS, PredictionProfile
from rogeo.trained.drift.shares import evidence_of_change, per_cent

# A class's share has moved enough to matter when its odds have changed by the first factor. The
# second is for a move that no column's own change vouches for.
_LEAST_ODDS_RATIO, _LEAST_UNVOUCHED_ODDS_RATIO = 1.2, 1.4
# The share above a cut has moved enough at this value of Cohen's h: from 50% to 60%, or 4% to 1%.
_LEAST_EFFECT = 0.2
# The final model's own difference may hide some of a move from testing, but this part must show.
_LEAST_PART_SEEN = 0.5
_FALSE_ALARMS = 0.01


class TestedModel(NamedTuple):
    """What the check needs of a model that has an estimate."""

    profile: PredictionProfile
    shares_for: Callable[[np.ndarray], np.ndarray]  # It gives the profile's shares for some values.
    labels: list[str]
    positive: int | None


class Move(NamedTuple):
    """A change in one share of the predictions, and the column that accounts for most of it."""

    phrase: str  # This gives the share, and the one that it was found to differ from.
    column: int
    is_explained: bool  # If not, undoing that column's change takes back little of the move.
    is_by_undoing: bool  # If so, the other share is that of these rows with the change undone.


@dataclass(frozen=True)
class PredictionCheck:
    """A sample of the new rows, beside the model's predictions in testing."""

    model: TestedModel
    values: np.ndarray
    quantiles: np.ndarray  # These are of the training columns.

    def move_by(self, changed: Sequence[int]) -> Move | None:
        """Any move that is due to one of these columns, which have changed beyond chance.

        The final model predicts the rows both as they are and with the change undone. So its own
        difference from the models of the folds plays little part in judging the move.
        """
        if not changed:
            return None
        undone = np.array([self._undone(column) for column in changed])
        is_taken_back = (self._shares - undone) * (self._shares - self._held_out) > 0
        has_moved = self._sizes(self._held_out, _LEAST_ODDS_RATIO) >= _LEAST_PART_SEEN
        sizes = self._sizes(undone, _LEAST_ODDS_RATIO) * (is_taken_back & has_moved)
        share = self._leading(sizes.max(axis=0))
        if share is None:
            return None
        best = sizes[:, share].argmax()
        phrase = self._in_words(share, undone[best])
        return Move(phrase, changed[best], is_explained=True, is_by_undoing=True)

    def other_move(self, suspects: Sequence[int]) -> Move | None:
        """Any move that is clear in itself, and the suspect that does most to explain it.

        The final model may differ from those of the folds. So a share may lie anywhere from that in
        testing to that of the final model on its own training rows.
        """
        profile, shares, held_out = self.model.profile, self._shares, self._held_out
        if profile.trained is None:
            return None
        nearest = np.clip(shares, *np.sort([held_out, profile.trained], axis=0))
        n_old, n_new = np.maximum(
            np.outer([profile.n_tested, len(self.values)], np.reciprocal(profile.design_effects)), 1
        )
        is_clear = evidence_of_change(nearest, n_old, shares, n_new) > np.log(
            len(shares) / _FALSE_ALARMS
        )
        sizes = self._sizes(nearest, _LEAST_UNVOUCHED_ODDS_RATIO) * is_clear
        share = self._leading(sizes)
        if share is None:
            return None
        undone = np.array([self._undone(column)[share] for column in suspects])
        taken_back = (shares[share] - undone) / (shares[share] - held_out[share])
        phrase = self._in_words(share, held_out)
        suspect = suspects[taken_back.argmax()]
        return Move(phrase, suspect, is_explained=taken_back.max() >= 0.5, is_by_undoing=False)

    def _in_words(self, share: int, expected: np.ndarray) -> str:
        labels, positive = self.model.labels, self.model.positive
        if share < len(labels):
            share = share if positive is None else positive
            what = f"are predicted {labels[share]!r}"
        else:
            about = "their predicted class" if positive is None else repr(labels[positive])
            what = f"have a probability of {about} above {CUTS[share - len(labels)]:.0%}"
        new = per_cent(self._shares[share])
        old = per_cent(expected[share])
        return f"{new} of the rows {what}, against {old}"

    @cached_property
    def _held_out(self) -> np.ndarray:
        return np.array(self.model.profile.held_out)

    @cached_property
    def _shares(self) -> np.ndarray:
        return self.model.shares_for(self.values)[: len(self._held_out)]

    def _undone(self, column: int) -> np.ndarray:
        """The shares, had this column kept its distribution."""
        values = self.values.copy()
        ranks = evenly_spaced(len(self.values), len(self.quantiles))
        values[values[:, column].argsort(kind="stable"), column] = self.quantiles[ranks, column]
        return self.model.shares_for(values)[: len(self._held_out)]

    def _sizes(self, expected: np.ndarray, least_odds_ratio: float) -> np.ndarray:
        """Each share's distance from ``expected``, on a scale where 1 is just enough to matter."""
        half_row = 0.5 / len(self.values)
        old, new = (np.log((s + half_row) / (1 - s + half_row)) for s in (expected, self._shares))
        of_classes = np.abs(new - old) / np.log(least_odds_ratio)
        of_cuts = (
            2 * np.abs(np.arcsin(self._shares**0.5) - np.arcsin(expected**0.5)) / _LEAST_EFFECT
        )
        return np.where(np.arange(len(self._shares)) < len(self.model.labels), of_classes, of_cuts)

    def _leading(self, sizes: np.ndarray) -> int | None:
        """The share to speak of, if any has moved enough. A class's comes before a cut's."""
        for some in (sizes[: len(self.model.labels)], sizes):
            if some.max() >= 1:
                return int(some.argmax())
        return None
