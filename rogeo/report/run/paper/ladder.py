"""What one share of the CBPs for all data sets costs: ROGE against OGE at falling shares.

The shares are tested from the largest down, until one does not match OGE. A fixed order needs no
correction.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from rogeo.errors import counted, in_words
from rogeo.evaluation.statistics import Measurement
from rogeo.report.document import METHOD, Column, Table, number_column
from rogeo.report.run.paper.matching import Match, is_match, sets_text
from rogeo.report.run.paper.readings import Reading, is_sized_by_set
from rogeo.report.run.summary import Summary

_MARGINS = (0.5, 1.0, 2.0)  # The margins are in points, and are our choice too.


@dataclass(frozen=True)
class Ladder:
    summary: Summary
    rungs: list[Match]  # The largest share comes first.

    @classmethod
    def of(cls, reading: Reading, datasets: list[str] | None = None) -> "Ladder | None":
        """The reading's ladder, if it has several ROGEs that differ only in their share."""
        summary, shares, settings = reading.summary, dict[float, str](), list[Any]()
        for name in reading.roges:
            method = summary.methods[name]
            share = method.params.get("n_nodes")
            if isinstance(share, float) and not is_sized_by_set(method):
                settings.append((method.params | {"n_nodes": 0}, method.search, method.params_for))
                if settings[-1] == settings[0]:
                    shares.setdefault(share, name)
        rungs = [
            Match(summary, shares[share], reading.oge, datasets or list(summary.datasets))
            for share in sorted(shares, reverse=True)
        ]
        return cls(summary, rungs) if len(rungs) > 1 else None

    def matching(self, margin: float | None = None) -> list[Match]:
        """The rungs before the first that does not match OGE."""
        return self._matching((rung.gain for rung in self.rungs), margin)

    def smallest(self, margin: float | None = None) -> str:
        """The smallest share that matches, as in "25%", or "none"."""
        return _last_share(self.matching(margin))

    def smallest_on_other_seeds(self, margin: float | None = None) -> dict[int, str]:
        """The same from our stored runs, by each seed that has all these rungs."""
        seeds = set.intersection(*(set(rung.on_other_seeds) for rung in self.rungs))
        return {
            seed: _last_share(self._matching((r.on_other_seeds[seed] for r in self.rungs), margin))
            for seed in sorted(seeds)
        }

    def other_seeds_clause(self, margin: float | None = None) -> str:
        """Those answers as they follow this run's, as in " (50% on seed 1)", or nothing."""
        others = self._other_answers(margin)
        return f" ({others})" if others else ""

    def deciding_rung(self) -> Match:
        """The smallest share that matches, or the largest if none does."""
        return (self.matching() or self.rungs[:1])[-1]

    def answer(self) -> str:
        """The smallest share that matches OGE, with its space and time, and what else is known."""
        first, margin = self.rungs[0], self.summary.margin_text
        shares, sets = in_words([_share(r) for r in self.rungs]), sets_text(first.datasets)
        if matching := self.matching():
            found = (
                f"ROGE matches {first.oge} with {_share(matching[-1])} of the CBPs on {sets}, "
                f"{matching[-1].savings_text()}. Of {shares}, that is the smallest share shown to "
                f"lose at most {margin}{self.exceptions()}."
            )
        else:
            why = "is not shown" if first.gain else "lacks the folds to be shown"
            found = (
                f"No share of the CBPs is shown to match {first.oge} on {sets}: of {shares}, the "
                f"largest {why} to lose at most {margin}."
            )
        return f"{found} {self.other_seeds_text()}"

    def exceptions(self) -> str:
        """A clause that names the sets which lose more than the margin at the answer's share."""
        losing = [name for rung in self.matching()[-1:] for name in rung.losing_sets()]
        verb = "lose" if losing[1:] else "loses"
        return f" on the mean, though {in_words(losing, 6)} {verb} more" if losing else ""

    def other_seeds_text(self) -> str:
        if not (others := self._other_answers()):
            return "Another seed may give another answer."
        seed = self.summary.datasets[self.rungs[0].datasets[0]].cv.seed
        return f"That is on seed {seed}; our stored answer is {others}."

    def table(self) -> Table:
        margins = sorted({*_MARGINS, self.summary.margin})
        rows = []
        for step, rung in enumerate(self.rungs):
            row: dict[str, Any] = {"method": rung.roge, "share": rung.size}
            if rung.gain:
                row["gain"] = rung.gain.mean
                row["low_90"], row["high_90"] = rung.gain.interval(0.9)
            for margin in margins:
                passed = len(self.matching(margin))
                said = "yes" if step < passed else "no" if step == passed else "not tested"
                row[f"within_{margin:g}"] = said
            medians = rung.ratios.median(skipna=False)
            row["space_ratio"], row["refit_ratio"] = medians[["model_bytes", "refit_seconds"]]
            rows.append(row)
        columns = [
            METHOD,
            Column("Share", ("share",), "{:.1%}"),
            number_column("Gain", "gain", "+z.2f"),
            Column("90% interval", ("low_90", "high_90"), "{:+z.2f} to {:+z.2f}"),
            *(Column(f"Within {margin:g}", (f"within_{margin:g}",)) for margin in margins),
            number_column("Space", "space_ratio", ".2f"),
            number_column("Refit time", "refit_ratio", ".2f"),
        ]
        oge = self.rungs[0].oge
        answers = [
            f"{self.smallest(m)}{self.other_seeds_clause(m)} at {counted(m, 'point')}"
            for m in margins
        ]
        notes = [
            f"A share matches {oge} within a margin if its 90% interval lies above minus that "
            "margin. The shares are tested in this order until one fails, so no correction is "
            "needed. The margin is our choice, and the smallest share that matches is "
            f"{in_words(answers)}. Space and time are over {oge}'s, as in Table 3."
        ]
        if self.smallest_on_other_seeds():
            notes.append(
                "The answers on other seeds are from our stored runs, which have the same rows. So "
                "they test stability, and are no independent confirmation. We chose these shares "
                "after seeing the results on seed 0."
            )
        return Table("ladder", "One share of the CBPs for all sets", columns, rows, notes)

    def _other_answers(self, margin: float | None = None) -> str:
        answers = self.smallest_on_other_seeds(margin)
        return in_words([f"{share} on seed {seed}" for seed, share in answers.items()])

    def _matching(self, gains: Iterable[Measurement | None], margin: float | None) -> list[Match]:
        passed = takewhile(lambda gain: is_match(gain, margin or self.summary.margin), gains)
        return self.rungs[: len(list(passed))]


def off_the_ladder(reading: Reading, datasets: list[str]) -> list[Match]:
    """The reading's ROGEs that are no rung and have no number for each set, such as "auto"."""
    ladder = Ladder.of(reading)
    rungs = [rung.roge for rung in ladder.rungs] if ladder else []
    names = [name for name in reading.sized_by_rule() if name not in rungs]
    return [Match(reading.summary, name, reading.oge, datasets) for name in names]


def auto_match(reading: Reading, datasets: list[str]) -> Match | None:
    """The reading's first ROGE that chooses its own size."""
    return next((m for m in off_the_ladder(reading, datasets) if m.size == "auto"), None)


def _share(rung: Match) -> str:
    return f"{100 * rung.size:g}%"


def _last_share(matching: list[Match]) -> str:
    return _share(matching[-1]) if matching else "none"
