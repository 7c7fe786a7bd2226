"""Set the figures that `fit` stated beside those found on new rows, and judge any shortfall."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from rogeo.trained.estimation.estimate import FIGURES, LOSSES, Estimate
from rogeo.trained.estimation.intervals import Interval, Z

_JUDGED = tuple(name for name in FIGURES if name != "flagged")
_WHATEVER_THE_THRESHOLD = "auc", "average_precision", "log_loss"
_OF_THE_POSITIVE_CLASS = "recall", "precision", "flagged", "cost", "average_precision"
_FALSE_ALARMS = 0.05  # This is the chance allowed, over all the figures, of a false shortfall.
# The final model differs a little from those of the folds, so this much is never a shortfall.
_MARGIN = 0.01


@dataclass(frozen=True)
class EstimateCheck:
    """Whether a model's estimate holds on new rows."""

    stated: dict[str, Interval]  # A figure here may have its value alone, and is then not judged.
    found: dict[str, Interval]

    @property
    def judged(self) -> list[str]:
        return [name for name in _JUDGED if name in self._with_both_intervals]

    @property
    def _with_both_intervals(self) -> list[str]:
        return [name for name in self.found if len(self.stated.get(name, ())) > 1]

    @property
    def shortfalls(self) -> list[str]:
        """The figures that are clearly worse than was stated."""
        return [
            name
            for name in self.judged
            if self._is_clear(name, self.found[name], is_rise=name in LOSSES)
        ]

    def with_unknown_groups(self, ratio_of_rows: float) -> "EstimateCheck":
        """Widen each interval found to what the stated one would be on this many times its rows."""
        found = dict(self.found)
        for name in self._with_both_intervals:
            value, low, high = found[name]
            stated = np.array(self.stated[name])
            ends = value + (stated[1:] - stated[0]) / np.sqrt(ratio_of_rows)
            ends = np.clip(ends, 0, np.inf if name in LOSSES else 1).tolist()
            found[name] = [value, min(low, ends[0]), max(high, ends[1])]
        return EstimateCheck(self.stated, found)

    def precision_at(self, old_share: float, new_share: float) -> float | None:
        """The precision that the old share of positives would give, if that explains its change.

        At a given recall and rate of false alarms, the odds of precision follow the share's odds.
        """
        if "precision" not in self.judged or not (0 < old_share < 1 and 0 < new_share < 1):
            return None
        factor = old_share / (1 - old_share) / (new_share / (1 - new_share))
        found = self.found["precision"]
        adjusted = [factor * end / (factor * end + 1 - end) for end in found]
        had_changed, still_differs = (
            any(self._is_clear("precision", own, is_rise) for is_rise in (False, True))
            for own in (found, adjusted)
        )
        stated = self.stated["precision"][0]
        closes_most = abs(adjusted[0] - stated) < abs(found[0] - stated) / 2
        return adjusted[0] if had_changed and closes_most and not still_differs else None

    def _is_clear(self, name: str, found: Interval, is_rise: bool) -> bool:
        """Whether ``found`` lies above the stated figure, or else below it, by more than chance.

        The two intervals are combined on the sides that face each other, by Newcombe's rule, and
        widened for the number of figures, by Bonferroni's.
        """
        higher, lower = (found, self.stated[name]) if is_rise else (self.stated[name], found)
        reach = np.hypot(higher[0] - higher[1], lower[2] - lower[0])
        widening = ndtri(1 - _FALSE_ALARMS / 2 / len(self.judged)) / Z
        return bool(higher[0] - lower[0] > max(_MARGIN, widening * reach))


def stated_figures(
    estimate: Estimate | None, positive: str | None, has_other_threshold: bool
) -> dict[str, Interval]:
    """The estimate's figures that apply to this class and threshold."""
    if estimate is None:
        return {}
    return {
        name: figure
        for name, figure in estimate.figures.items()
        if (name in _WHATEVER_THE_THRESHOLD or not has_other_threshold)
        and (name not in _OF_THE_POSITIVE_CLASS or positive == estimate.positive)
    }
