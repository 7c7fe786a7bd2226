"""A run under one metric, with a summary for each of its conditions."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from rogeo.documents.document import Column, Table
from rogeo.evaluation.conditions import Condition, combinations
from rogeo.experiment.report.summary import ReportOptions, Summary
from rogeo.experiment.storage.results import Results

CONDITION_TITLES = {"train_size": "Training size", "label_noise": "Label noise"}


class Study:
    def __init__(self, results: Results, options: ReportOptions) -> None:
        self.conditions = results.conditions
        self.summaries = [Summary(results, options, c) for c in combinations(self.conditions)]
        self.mildest = min(self.summaries, key=_harshness)
        self.harshest = max(self.summaries, key=_harshness)

    def columns(self) -> list[Column]:
        return [
            Column(CONDITION_TITLES[name], (name,), "{:.10g}", is_key=True)
            for name in self.conditions
        ]

    def stacked(self, tables_of: Callable[[Summary], Iterable[Table | None]]) -> list[Table]:
        """Make each condition's tables, and stack those of the same name into one."""
        found: dict[str, list[tuple[Condition, Table]]] = {}
        for summary in self.summaries:
            for table in filter(None, tables_of(summary)):
                found.setdefault(table.name, []).append((summary.condition, table))
        return [
            replace(
                parts[0][1],
                columns=[
                    *self.columns(),
                    *{c.keys: c for _, t in parts for c in t.columns}.values(),
                ],
                rows=[row | condition for condition, table in parts for row in table.rows],
                csv_rows=[row | c for c, table in parts for row in table.csv_rows or table.rows],
                notes=list(dict.fromkeys(note for _, table in parts for note in table.notes)),
            )
            for parts in found.values()
        ]


def studies_of(results: Results, options: ReportOptions) -> list[Study]:
    """A study for each metric that the report leads with, and last one for its own metric."""
    config = results.manifest.config
    leading = [] if options.metric else [m for m in config.lead_with if m != config.metric]
    return [Study(results, replace(options, metric=m)) for m in [*leading, options.metric]]


def condition_text(condition: Condition) -> str:
    return " and ".join(f"{CONDITION_TITLES[k].lower()} {v:.10g}" for k, v in condition.items())


def condition_clause(condition: Condition) -> str:
    """A clause such as ", with label noise 0.1", or nothing where there is no condition."""
    return f", with {condition_text(condition)}" if condition else ""


def _harshness(summary: Summary) -> tuple[float, float]:
    return summary.condition.get("label_noise", 0), -summary.condition.get("train_size", 1)
