"""How many nodes the paper's claim needs: ROGE against OGE at falling shares of the CBPs.

The paper says that some small number of nodes matches OGE, and not which. So the shares are tested
from the largest down, until one is not equivalent. A fixed order needs no correction.
"""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from rogeo.errors import counted, in_words
from rogeo.evaluation.statistics import Measurement
from rogeo.report.document import METHOD, Column, Table, number_column
from rogeo.report.run.summary import Summary
from rogeo.report.run.tables.costs import ratios

_MARGINS = (0.5, 1.0, 2.0)  # in points; the margin is our choice too


@dataclass(frozen=True)
class Rung:
    share: float
    method: str
    gain: Measurement | None  # over OGE; None if folds are missing

    @property
    def text(self) -> str:
        return f"{100 * self.share:g}%"


@dataclass(frozen=True)
class Ladder:
    summary: Summary
    oge: str
    datasets: list[str]
    rungs: list[Rung]  # the largest share first

    @classmethod
    def of(cls, summary: Summary, datasets: list[str] | None = None) -> "Ladder | None":
        """The run's ladder, if it has OGE and several ROGEs that differ only in their share."""
        if not (summary.is_plain_accuracy and (oges := summary.with_model("oge"))):
            return None
        shares: dict[float, str] = {}
        settings: list[Any] = []
        for name, method in summary.methods.items():
            if method.model == "roge" and isinstance(share := method.params.get("n_nodes"), float):
                settings.append((method.params | {"n_nodes": None}, method.search))
                if settings[-1] == settings[0] and not method.before:
                    shares.setdefault(share, name)
        datasets = datasets or list(summary.datasets)
        rungs = [
            Rung(share, name, summary.gain((name, oges[0]), datasets))
            for share, name in sorted(shares.items(), reverse=True)
        ]
        return cls(summary, oges[0], datasets, rungs) if len(rungs) > 1 else None

    def matching(self, margin: float | None = None) -> list[Rung]:
        """The rungs before the first that is not equivalent to OGE."""
        margin = margin or self.summary.margin
        return list(takewhile(lambda rung: rung.gain and rung.gain.is_within(margin), self.rungs))

    def answer(self) -> str:
        """One sentence: the smallest share that matches OGE, with its space and time."""
        shares, within = in_words([r.text for r in self.rungs]), self.summary.margin_text
        if not (matching := self.matching()):
            why = "is not shown to be" if self.rungs[0].gain else "lacks the folds to be shown"
            return (
                f"No share of the CBPs is shown to match {self.oge}: of {shares}, the largest "
                f"{why} equivalent within {within}."
            )
        size, refit, fit = self._costs(matching[-1])
        time, job = (fit, "fit") if np.isnan(refit) else (refit, "refit")
        return (
            f"ROGE matches {self.oge} with {matching[-1].text} of the CBPs, the smallest of "
            f"{shares} that is equivalent within {within}, in {size:.2f} of {self.oge}'s space "
            f"and {time:.2f} of its time to {job}{' (medians)' * (len(self.datasets) > 1)}."
        )

    def table(self) -> Table:
        margins = sorted({*_MARGINS, self.summary.margin})
        matching = {margin: self.matching(margin) for margin in margins}
        rows = []
        for step, rung in enumerate(self.rungs):
            row: dict[str, Any] = {"method": rung.method, "share": rung.share}
            if rung.gain:
                row["gain"] = rung.gain.mean
                row["low_90"], row["high_90"] = rung.gain.interval(0.9)
            for margin, found in matching.items():
                said = "yes" if step < len(found) else "no" if step == len(found) else "not tested"
                row[f"within_{margin:g}"] = said
            row["space_ratio"], row["refit_ratio"], _ = self._costs(rung)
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
        answers = [
            f"{found[-1].text if found else 'none'} at {counted(margin, 'point')}"
            for margin, found in matching.items()
        ]
        note = (
            f"The shares are tested in this order until one is not equivalent to {self.oge}, so no "
            "correction is needed. The margin is our choice, and the smallest share that matches "
            f"is {in_words(answers)}. Space and time are over {self.oge}'s, as in Table 3."
        )
        return Table("ladder", "How small a share of the CBPs is enough", columns, rows, [note])

    def _costs(self, rung: Rung) -> tuple[float, float, float]:
        by_set = ratios(self.summary, rung.method, self.oge).loc[self.datasets]
        medians = by_set.median(skipna=False)
        return medians["model_bytes"], medians["refit_seconds"], medians["fit_seconds"]
