"""One screen about a run: its main table and its findings."""

from dataclasses import replace
from typing import Any

from rogeo.documents.document import METHOD, Column, Document, Paragraph, Table
from rogeo.documents.formats import text
from rogeo.experiment.report.figures import lines_of
from rogeo.experiment.report.findings import findings, opening_findings, title_of
from rogeo.experiment.report.pairing import members, sole_opponents
from rogeo.experiment.report.paper.opening import leading_tables
from rogeo.experiment.report.study import Study, condition_clause
from rogeo.experiment.report.summary import Summary
from rogeo.experiment.report.tables.comparisons import comparison_columns, comparison_row, surprises
from rogeo.experiment.report.tables.conditions import conditions_table
from rogeo.experiment.report.tables.scores import score_columns, score_tables

WIDTH, _MOST_LINES, _FEWEST_ROWS = 80, 36, 4
_MOST_LEADING_ROWS = 15  # This is enough for every bundled set, a mean and a median.


def brief(studies: list[Study]) -> Document:
    """An answer about the paper, or else the findings with the most detailed table that fits."""
    title = title_of(studies[0].mildest)
    leading = leading_tables(studies)
    if leading and all(len(table.rows) <= _MOST_LEADING_ROWS for table in leading):
        tables = map(_first_part, leading)
        return Document(title, [*tables, *map(Paragraph, opening_findings(studies))])
    words = list(map(Paragraph, findings(studies)))

    def fits(table: Table) -> bool:
        return text.render(Document(title, [table, *words]), WIDTH).count("\n") <= _MOST_LINES

    by_method = _by_method(studies)
    by_value = _by_swept_value(studies[0].mildest)
    candidates = [*_narrow(_detailed(studies[0])), by_method, *_narrow(by_value)]
    table = next(filter(fits, candidates), by_method)
    shown = min(len(table.rows), _MOST_LINES)
    while not fits(table) and shown > _FEWEST_ROWS:
        shown -= 1
        note = f"The report has {len(by_method.rows) - shown:,} more."
        rows = by_method.rows[:shown]
        table = replace(by_method, rows=rows, notes=[*_notes(studies, rows), note])
    return Document(title, [table, *words])


def _narrow(tables: list[Table]) -> list[Table]:
    return [table for table in tables if len(text.parts(table, WIDTH)) == 1]


def _first_part(table: Table) -> Table:
    """The table without the columns that would continue below it."""
    return replace(table, columns=[table.columns[index] for index in text.parts(table, WIDTH)[0]])


def _detailed(study: Study) -> list[Table]:
    summary = study.mildest
    if len(study.summaries) > 1:
        return [conditions_table(study)]
    if len(summary.datasets) == 1 or summary.swept():
        return []
    whole = replace(score_tables(summary)[0], notes=[])
    means = [whole.columns[0], *score_columns(summary, summary.unswept(), with_deviation=False)]
    without_nodes = [column for column in whole.columns if not column.keys[0].endswith(" nodes")]
    return [
        whole,
        replace(whole, columns=without_nodes),
        replace(whole, columns=means, caption=_caption([summary])),
    ]


def _by_method(studies: list[Study]) -> Table:
    summaries = [study.mildest for study in studies]
    first = summaries[0]
    rows: list[dict[str, Any]] = []
    means = {s.metric_name: s.means().mean(skipna=False) for s in summaries}
    sole = sole_opponents(first.pairs)
    # Such a method is compared with several points.
    standing = {method: "see the report" for method, _ in first.pairs}
    standing |= dict.fromkeys(members(first.methods, first.reference), "the reference")
    for method in first.methods:
        row = {"method": method, "verdict": standing.get(method, "no equal point")}
        if method in sole:
            row = comparison_row((method, sole[method]), first.verdicts)
        rows.append(row | {name: column[method] for name, column in means.items()})
    columns = [
        METHOD,
        *(Column(s.metric.heading, (s.metric_name,), f"{{:.{s.decimals}f}}") for s in summaries),
    ]
    if len(rows) > 1:
        gain, interval, verdict = comparison_columns(first)[2:5]
        named = replace(gain, header=f"Gain in {first.metric.title}")
        columns += [gain, interval, verdict] if len(summaries) == 1 else [named, verdict]
    return Table("methods", _caption(summaries), columns, rows, _notes(studies, rows))


def _by_swept_value(summary: Summary) -> list[Table]:
    """The means with a line for each sweep, if all the sweeps start with the same parameter."""
    parameters = {next(iter(summary.methods[name].swept)) for name in summary.swept()}
    if len(parameters) != 1:
        return []
    parameter = parameters.pop()
    means = summary.means().mean(skipna=False)
    rows = []
    headers = {}
    for label, methods in lines_of(summary).items():
        row = {"method": label}
        for name in methods:
            header = str(summary.methods[name].swept.get(parameter, "Unswept"))
            headers[f"at {header}"] = header
            row[f"at {header}"] = means[name]
        rows.append(row)
    template = f"{{:.{summary.decimals}f}}"
    columns = [Column(header, (key,), template, absent="") for key, header in headers.items()]
    return [Table("methods", f"{_caption([summary])}, by {parameter}", [METHOD, *columns], rows)]


def _notes(studies: list[Study], rows: list[dict[str, Any]]) -> list[str]:
    """Notes on any verdict that would surprise a reader of the interval beside it."""
    return surprises(studies[0].mildest, rows) if len(studies) == 1 else []


def _caption(summaries: list[Summary]) -> str:
    first = summaries[0]
    what = "scores" if len(summaries) > 1 else first.metric.title_with_unit
    return f"Mean test {what}{condition_clause(first.condition)}"
