"""Assemble a run's report, and the files of its folder."""

from collections.abc import Iterator
from dataclasses import replace

from rogeo.errors import counted
from rogeo.experiment.storage.folder import FAILURES
from rogeo.experiment.storage.results import Results
from rogeo.report.document import DATASET, Block, Document, Heading, Paragraph, Table, text_column
from rogeo.report.formats import csv, html, latex, markdown
from rogeo.report.run import curves, figures, paper
from rogeo.report.run.findings import further_findings, opening_findings
from rogeo.report.run.ladder import Ladder
from rogeo.report.run.protocol import failure_log, protocol_blocks
from rogeo.report.run.study import Study, studies_of
from rogeo.report.run.summary import ReportOptions, Summary
from rogeo.report.run.tables import comparisons
from rogeo.report.run.tables.bounds import bound_table, edge_table
from rogeo.report.run.tables.claims import claims_table
from rogeo.report.run.tables.conditions import changes_table, conditions_table
from rogeo.report.run.tables.costs import cost_table, ratio_table
from rogeo.report.run.tables.datasets import data_table
from rogeo.report.run.tables.scores import score_tables, sweep_table


def build_report(results: Results, options: ReportOptions) -> Document:
    *leading, study = studies = studies_of(results, options)
    opening, further = (
        map(Paragraph, part(studies)) for part in (opening_findings, further_findings)
    )
    claims = claims_table(study.mildest)
    against_paper: list[Block] = [Heading("Against the paper"), claims] if claims else []
    blocks: list[Block | None]
    if claims and paper.is_reproduction(study.mildest):
        blocks = [paper.CITED, *opening, paper.TERMS, *against_paper, *_ladder(study)]
        blocks += [Heading("Findings"), *further]
        against_paper = []
    else:
        blocks = [*opening, *further, *_ladder(study)]
    blocks += [Heading("Protocol"), *protocol_blocks(study), *_data(study.mildest)]
    for other in leading:
        blocks += [
            replace(block, name=f"{block.name}-{other.mildest.metric_name}")
            if isinstance(block, Table)
            else block
            for block in (*_scores(other), *_comparisons(other))
            if not (isinstance(block, Table) and block.name == "nodes")
        ]
    blocks += [*_scores(study), *_comparisons(study), *_bounds(study), *_costs(study)]
    blocks += [*against_paper, *_provenance(results, study.mildest)]
    metric = study.mildest.metric_name
    tag = "" if metric == "accuracy" else f"-{metric}"
    return Document(results.manifest.config.title, list(filter(None, blocks)), tag)


def report_files(results: Results, document: Document) -> dict[str, bytes]:
    folds = results.csv_table()
    texts = {
        "report.md": markdown.render(document),
        "report.tex": latex.render(document),
        "report.html": html.render(document),
        "folds.csv": csv.render_records(folds.to_pylist(), folds.column_names),
        **{f"tables/{t.name}.csv": csv.render_records(t.records()) for t in document.tables},
    }
    if failures := results.manifest.failures:
        texts[FAILURES] = failure_log(failures)
    images = {path: image for figure in document.figures for path, image in figure.files().items()}
    return {name: text.encode() for name, text in texts.items()} | images


def _ladder(study: Study) -> Iterator[Block]:
    if ladder := Ladder.of(study.mildest):
        table = ladder.table()
        yield replace(table, notes=[*table.notes, *paper.ladder_notes(ladder)])


def _data(summary: Summary) -> Iterator[Block]:
    yield Heading("Data")
    yield data_table(list(summary.datasets.values()))
    for name, data in summary.datasets.items():
        if data.summary:
            yield Paragraph(" ".join([f"{name}:", *data.summary]))


def _scores(study: Study) -> Iterator[Block | None]:
    summary = study.mildest
    yield Heading(summary.metric.heading)
    if len(study.summaries) > 1:
        yield conditions_table(study)
        yield from curves.condition_figures(study)
    yield from study.stacked(score_tables)
    yield figures.time_figure(summary)
    if summary.swept():
        yield from curves.sweep_figures(summary)
        yield from study.stacked(lambda each: [sweep_table(each)])


def _comparisons(study: Study) -> Iterator[Block | None]:
    summary = study.mildest
    if not summary.pairs:
        return
    yield Heading(f"Comparisons of {summary.metric.title}")
    yield Paragraph(comparisons.verdict_rule(summary))
    if len(summary.datasets) > 1:
        yield from study.stacked(lambda each: [comparisons.across_sets_table(each)])
        if ranking := comparisons.ranking_of(summary):
            yield figures.rank_figure(summary, ranking)
    yield from study.stacked(lambda each: [comparisons.equal_values_table(each)])
    if len(study.summaries) > 1:
        yield changes_table(study)
    yield from study.stacked(lambda each: [comparisons.per_set_table(each)])


def _bounds(study: Study) -> list[Block]:
    tables = study.stacked(lambda each: [bound_table(each), edge_table(each)])
    return [Heading("Bounds and edges"), *tables] if tables else []


def _costs(study: Study) -> Iterator[Block]:
    def tables(summary: Summary) -> list[Table | None]:
        oges, roges = summary.with_model("oge"), summary.with_model("roge")
        ratios = ratio_table(summary, oges[0], roges) if oges and roges else None
        return [cost_table(summary), ratios]

    yield Heading("Time and space")
    yield from study.stacked(tables)


def _provenance(results: Results, summary: Summary) -> Iterator[Block]:
    yield Heading("Provenance")
    folds = results.table.select(["method", "warning", "machine"]).to_pandas()
    software = ", ".join(f"{name} {v}" for name, v in summary.manifest.software.items())
    yield Paragraph(
        f"Finished {summary.manifest.finished} with {software}. Fitted on: "
        f"{'; '.join(sorted(set(folds['machine']))) or 'no fold finished'}."
    )
    for method, warnings in folds.dropna(subset="warning").groupby("method")["warning"]:
        yield Paragraph(f"{method} warned in {counted(len(warnings), 'fold')}: {warnings.iloc[0]}")
    rows = [
        {"dataset": name, "source": data.source, "sha": data.sha256[:16]}
        for name, data in summary.datasets.items()
    ]
    columns = [DATASET, text_column("Source"), text_column("SHA-256 (whole in run.json)", "sha")]
    yield Table("sources", "Sources", columns, rows)
