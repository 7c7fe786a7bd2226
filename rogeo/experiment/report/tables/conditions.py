"""Tables of how the methods fare from one condition to the next."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rogeo.documents.document import Column, Table
from rogeo.experiment.report.study import Study, condition_text
from rogeo.experiment.report.summary import Summary
from rogeo.experiment.report.tables.comparisons import (
    CSV_KEYS,
    comparison_columns,
    comparison_row,
    surprises,
)
from rogeo.experiment.report.tables.scores import best_and_verdicts, score_columns


def conditions_table(study: Study) -> Table:
    first = study.mildest
    rows = []
    methods = list(first.methods)
    for summary in study.summaries:
        means = summary.means().mean(skipna=False)
        row: dict[str, Any] = {f"{method} mean": means[method] for method in methods}
        row |= summary.condition | {"failed": {method for _, method in summary.failed}}
        rows.append(row | best_and_verdicts(summary, row, methods, list(summary.datasets)))
    over = f", the mean of {len(first.datasets)} sets" if len(first.datasets) > 1 else ""
    caption = f"Test {first.metric.title_with_unit} in each condition{over}"
    columns = [*study.columns(), *score_columns(first, methods, with_deviation=False)]
    return Table("conditions", caption, columns, rows, reference=first.reference_text)


def change_from_mildest(study: Study, summary: Summary) -> Callable[[str, str], np.ndarray]:
    return lambda data, method: summary.series(data, method) - study.mildest.series(data, method)


def changes_table(study: Study) -> Table:
    base = study.mildest
    rows = list[dict[str, Any]]()
    notes = []
    for summary in study.summaries:
        if summary is base:
            continue
        changes = (summary.means() - base.means()).mean(skipna=False)
        family = summary.against(
            base.reference, list(base.datasets), change_from_mildest(study, summary)
        )
        compared = [comparison_row(pair, family) for pair in base.pairs]
        notes += surprises(summary, compared)
        for method in base.methods:
            own_rows = [row for row in compared if row["method"] == method]
            for row in own_rows or [{"method": method}]:  # The reference has no comparison.
                rows.append(summary.condition | row | {"change": changes[method]})
    method_column, against, *rest = comparison_columns(base)
    change = Column("Change", ("change",), f"{{:+z.{base.decimals + 1}f}}")
    note = (
        f"Gain compares a method's change with {base.reference}'s, so better means that it holds "
        "up better, wherever it started."
    )
    caption = f"Change in {base.metric.title} from {condition_text(base.condition)}"
    columns = [*study.columns(), method_column, change, against, *rest]
    return Table("changes", caption, columns, rows, [note, *notes], csv_keys=CSV_KEYS)
