"""The paper's comparison: OGE against a ROGE that sizes itself, and one sized with hindsight."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from rogeo.documents.document import Table
from rogeo.errors import in_words
from rogeo.experiment.config.file import load_config, shipped_configs
from rogeo.experiment.data.catalogue import TWELVE_SETS
from rogeo.experiment.report.paper.comparison_tables import savings_table, table_of_sets
from rogeo.experiment.report.paper.matching import MOST_NAMED, Match, matches, sets_text
from rogeo.experiment.report.paper.readings import Reading
from rogeo.experiment.report.sizes import share_text
from rogeo.experiment.report.tables.bounds import REACHED, bound_counts
from rogeo.experiment.report.tables.costs import is_saving, saving_text


@dataclass(frozen=True)
class PaperComparison:
    """A reading's first ROGE that finds its own size, and its first with a number for each set."""

    self_sized: Match | None
    tuned: Match | None

    @classmethod
    def of(cls, reading: Reading) -> "PaperComparison":
        self_sized, tuned = (
            next(iter(matches(reading, roges)), None)
            for roges in (reading.self_sized(), reading.sized_by_set())
        )
        return cls(self_sized, tuned)

    @property
    def matches(self) -> list[Match]:
        return [match for match in (self.self_sized, self.tuned) if match]

    def answer(self) -> str:
        """Whether the first of the two matches OGE, and what it saves."""
        match = self.matches[0]
        if match.gain is None:
            return f"{match.roge} cannot be compared with {match.oge}, as folds are missing."
        return " ".join([self._accuracy(match), self._size(match), _time(match)])

    def caveat(self) -> str:
        """One sentence on what was chosen with test rows in sight, or none."""
        clauses = []
        if self.self_sized and _has_our_rule_on_our_sets(self.self_sized):
            name = self.self_sized.roge
            clauses.append(f"we chose {name}'s rule with these sets' test folds in sight")
        if self.tuned and _has_our_numbers(self.tuned):
            clauses.append(
                f"{self.tuned.roge}'s sizes come from a search on the same rows (config sizes), so "
                "it shows what hindsight saves and is no test"
            )
        elif self.tuned:
            clauses.append(
                f"if {self.tuned.roge}'s sizes were chosen on these rows, its accuracy is no test"
            )
        if not clauses:
            return ""
        return f"Caution: {', and '.join(clauses)}."

    def tables(self) -> list[Table]:
        """Each ROGE's table of the sets, and last the summary of both."""
        found = []
        if self.self_sized:
            found.append(table_of_sets("comparison", self.self_sized, []))
        if self.tuned:
            found.append(table_of_sets("tuned", self.tuned, _on_sizes_not_tried(self.tuned)))
        return [*found, savings_table(self.matches)]

    def _accuracy(self, match: Match) -> str:
        margin = match.summary.margin_text
        place = sets_text(match.datasets)
        if match is self.tuned:
            verdict = f"is set against {match.oge}"
        elif match.holds:
            verdict = f"matches {match.oge} within {margin}"
        else:
            verdict = f"is not shown to match {match.oge} within {margin}"
        exceptions = ""
        if len(match.datasets) > 1 and match.losing_sets():
            losing = in_words(match.losing_sets(), MOST_NAMED)
            exceptions = f", and loses more than {margin} on {losing}"
        return f"On {place}, {match.roge} {verdict} (gain {match.gain_text()}){exceptions}."

    def _size(self, match: Match) -> str:
        shares = match.ratios["nodes"]
        subject = "It" if match is self.tuned else "Finding its size from training rows, it"
        kept = share_text(shares.median())
        if len(shares) > 1:
            kept = f"a median {kept}"
        sentence = f"{subject} keeps {kept} of the nodes"
        no_saving = list(shares.index[~is_saving(shares)])
        if no_saving == match.datasets:
            sentence += ", which is no saving"
        elif no_saving:
            sentence += f", but all or nearly all on {in_words(no_saving, MOST_NAMED)}"
        return f"{sentence}{_ceiling_clause(match)}."


def _ceiling_clause(match: Match) -> str:
    """Say how often a limit of ours decided ROGE's size, if it ever did."""
    reached = [
        f"{row['bound']} in {REACHED.text(row)}"
        for row in bound_counts(match.summary, match.datasets)
        if row["method"] == match.roge and row["at_bound"] and "lambda" not in row["bound"]
    ]
    return f"; it was stopped by {in_words(reached)}" if reached else ""


def _time(match: Match) -> str:
    medians = match.ratios.median(skipna=False)
    whose = f"{match.oge}'s time"
    whole_fit = f"whole fit, with the searches, takes {saving_text(medians['fit_seconds'], whose)}"
    if np.isnan(medians["refit_seconds"]):
        return f"A {whole_fit}."
    refit = saving_text(medians["refit_seconds"], whose)
    return f"Once its size is known it trains in {refit}, and a {whole_fit}."


def _on_sizes_not_tried(match: Match) -> list[str]:
    """Say what our search knows of its numbers, which is less than the table suggests."""
    if not _has_our_numbers(match):
        return []
    note = "These shares are rough: each half of the search's repeats gives other numbers."
    tried = load_config(shipped_configs()["sizes"]).methods["ROGE"].sweep["n_nodes"]
    for dataset in match.ratios.index[match.ratios["nodes"] >= 1]:
        failed = [size for size in tried if size < match.nodes(match.oge)[dataset]]
        if failed:
            note += f" It found only that {dataset} needs more than {max(failed):,} nodes."
    return [note]


def _has_our_rule_on_our_sets(match: Match) -> bool:
    """Whether the ROGE sized itself by its estimate, on any set that the rule was designed on."""
    summary = match.summary
    return any(
        summary.datasets[name].code in TWELVE_SETS
        and summary.cell(name, match.roge)["disagreement"].notna().any()
        for name in match.datasets
    )


def _has_our_numbers(match: Match) -> bool:
    """Whether every set has the number of nodes that the shipped comparison gives it."""
    given = match.summary.methods[match.roge].params_for
    datasets = match.summary.datasets
    return all(
        name in given and given[name] == _our_numbers().get(datasets[name].code or "")
        for name in match.datasets
    )


@cache
def _our_numbers() -> dict[str, dict[str, Any]]:
    return load_config(shipped_configs()["table2"]).methods["ROGE-tuned"].params_for
