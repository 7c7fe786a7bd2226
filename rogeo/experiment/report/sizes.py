"""How many nodes each data set needs, from a sweep of ``n_nodes`` beside an unswept reference.

A set's number is the smallest size at which, and at every larger size, the mean loss to the
reference is at most half the margin. The other half is left for the search's own luck.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rogeo.errors import counted, in_words
from rogeo.experiment.report.names import line_name
from rogeo.experiment.report.summary import Summary

_ENOUGH_REPEATS = 10  # With three repeats, one of our sets needed anything from 32 to 4,096 nodes.
# Each variation of a set's number has columns in the CSV that start with its prefix.
WHOLE_MARGIN, FIRST_HALF, LAST_HALF = "whole_margin_", "first_repeats_", "last_repeats_"


@dataclass(frozen=True)
class SizeSearch:
    summary: Summary
    reference: str
    curves: dict[str, list[str]]  # the methods that differ only in n_nodes, by their shared name

    @classmethod
    def of(cls, summary: Summary) -> "SizeSearch | None":
        unswept, curves = summary.unswept(), dict[str, list[str]]()
        for name, method in summary.methods.items():
            size = method.swept.get("n_nodes")
            if isinstance(size, int | float) and size > 0:  # "auto" is no size.
                curves.setdefault(line_name(method, "n_nodes"), []).append(name)
        if summary.reference not in unswept and (summary.has_chosen_reference or not unswept):
            return None
        reference = summary.reference if summary.reference in unswept else unswept[0]
        return cls(summary, reference, curves) if curves else None

    def answer(self) -> str:
        """The median share that is needed, the sets that need more than was tried, and the luck."""
        summary, rows = self.summary, self.rows
        if any(np.isnan(self._share_or_bound(row, "")) for row in rows):
            return "The number of nodes is not known for every set, as folds are missing."
        subject = rows[0]["dataset"] if len(rows) == 1 else f"the median of {len(rows)} sets"
        sentences = [
            f"By the sizes tried, {subject} needs {self._range_text('')} of its nodes to lose at "
            f"most {counted(summary.margin / 2, 'point')} to {self.reference}, and "
            f"{self._range_text(WHOLE_MARGIN)} to lose at most {summary.margin_text}."
        ]
        beyond = [
            f"more than {row['more_than']:,.0f} on {row['dataset']}"
            for row in rows
            if row["more_than"] is not None
        ]
        if beyond:
            sentences.append(f"For the smaller loss it takes {in_words(beyond, 6)}.")
        halved = [row for row in rows if any(_number(row, FIRST_HALF))]
        if halved:
            n_differ = sum(_number(row, FIRST_HALF) != _number(row, LAST_HALF) for row in halved)
            sentences.append(
                f"The first and the last half of the repeats give different numbers on {n_differ} "
                f"of {counted(len(halved), 'set')}, so another seed may change any of them."
                if n_differ
                else "The first and the last half of the repeats give the same numbers."
            )
        return " ".join([*sentences, *self.cautions()])

    def _range_text(self, margin_prefix: str) -> str:
        """The range of the median share, over all the repeats and each half of them."""
        ends = []  # Each is a median, and whether the true one is only known to be more.
        for half in ("", FIRST_HALF, LAST_HALF):
            prefix = margin_prefix + half
            shares = np.array([self._share_or_bound(row, prefix) for row in self.rows])
            if np.isnan(shares).any():  # A single repeat has no halves.
                continue
            is_bound = [row[f"{prefix}more_than"] is not None for row in self.rows]
            least = np.median(shares)
            most = np.median(np.where(is_bound, np.inf, shares))
            ends += [(least, True)] if np.isinf(most) else [(least, False), (most, False)]
        texts = [
            more_than_text(share) if is_more else share_text(share)
            for share, is_more in (min(ends), max(ends))
        ]
        return " to ".join(dict.fromkeys(texts))

    def _share_or_bound(self, row: dict[str, Any], prefix: str) -> float:
        """The share that a set needs or, if no size would do, the share that it needs more than."""
        nodes = row[f"{prefix}more_than"] or row[f"{prefix}nodes"] or np.nan
        return nodes / self._nodes(row["dataset"], self.reference)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """For each set and curve, its number under each margin and each half of the repeats."""
        rows = []
        for dataset in self.summary.datasets:
            for label, methods in self.curves.items():
                row: dict[str, Any] = {"dataset": dataset, "method": label}
                for margin_prefix, share_of_margin in (("", 0.5), (WHOLE_MARGIN, 1)):
                    allowed = share_of_margin * self.summary.margin
                    for prefix, folds in self._parts(dataset).items():
                        found = self._needed(dataset, methods, folds, allowed)
                        row |= {margin_prefix + prefix + key: v for key, v in found.items()}
                rows.append(row)
        return rows

    def _parts(self, dataset: str) -> dict[str, slice]:
        """All of a set's folds, and those of the first and of the last half of its repeats."""
        cv = self.summary.datasets[dataset].cv
        n_scored = len(self.losses(dataset, self.reference))
        # Where a metric leaves out some folds, their places no longer tell their repeats.
        n_half = cv.repeats // 2 * cv.folds if n_scored == cv.repeats * cv.folds else 0
        return {
            "": slice(None),
            FIRST_HALF: slice(n_half),
            LAST_HALF: slice(n_scored - n_half, None),
        }

    def _needed(
        self, dataset: str, methods: list[str], folds: slice, allowed: float
    ) -> dict[str, float | None]:
        """The number of nodes needed and their share of all.

        If no size short of all the nodes will do, ``more_than`` is the largest that failed.
        """
        every = self._nodes(dataset, self.reference)
        points = self.by_size(dataset, methods)
        losses = [self.losses(dataset, name)[folds] for _, name in points]
        if not all(len(own) and not np.isnan(own).any() for own in losses):
            return dict.fromkeys(("nodes", "share", "more_than"))
        sizes = [size for size, _ in points]
        failed = [s for s, own in zip(sizes, losses, strict=True) if own.mean().round(10) > allowed]
        passed = [size for size in sizes if size > max(failed, default=0)]
        nodes, more_than = (passed[0], None) if passed else (np.nan, max(failed))
        if self.summary.methods[self.reference].model == "oge" and nodes >= every:
            # With all of OGE's nodes a model is OGE, so that size cannot fail, and shows nothing.
            nodes = every
            more_than = max(failed, default=None)
        return {
            "nodes": None if np.isnan(nodes) else nodes,
            "share": None if np.isnan(nodes / every) else nodes / every,
            "more_than": more_than,
        }

    def by_size(self, dataset: str, methods: list[str]) -> list[tuple[float, str]]:
        """A curve's methods in order of the nodes that they used, or else of those asked for."""
        asked = {name: self.summary.methods[name].swept["n_nodes"] for name in methods}
        used = {name: self._nodes(dataset, name) for name in methods}
        return sorted((asked[m] if np.isnan(used[m]) else used[m], m) for m in methods)

    def _nodes(self, dataset: str, method: str) -> float:
        median = self.summary.median(dataset, method, "nodes")
        return round(median) if median >= 1 else np.nan

    def losses(self, dataset: str, method: str) -> np.ndarray:
        """How far the method is behind the reference in each fold."""
        own, other = (
            self.summary.by_seed(dataset, m).mean(axis=1) for m in (method, self.reference)
        )
        return self.summary.metric.direction * (other - own)

    def cautions(self) -> list[str]:
        cautions = ["These numbers are chosen with the test rows in sight."]
        fewest = min(data.cv.repeats for data in self.summary.datasets.values())
        if fewest < _ENOUGH_REPEATS:
            cautions.append(f"With only {counted(fewest, 'repeat')}, they owe much to luck.")
        return cautions


def _number(row: dict[str, Any], prefix: str) -> tuple[float | None, float | None]:
    """The nodes that a set needs, and the size that it needs more than. Either may be unknown."""
    return row[f"{prefix}nodes"], row[f"{prefix}more_than"]


def share_text(share: float) -> str:
    """A share of the nodes. It is too unsteady to deserve a decimal."""
    return "<1%" if share < 0.01 else f"{share:.0%}"


def more_than_text(share: float) -> str:
    """A lower bound on a share, rounded down so that it stays true."""
    step = 1 if share >= 0.01 else 0.01
    return f"more than {100 * share // step * step:g}%"
