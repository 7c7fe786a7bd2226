"""Assemble a run's report, and the files of its folder."""

from collections.abc import Iterator
from dataclasses import replace

from rogeo.documents.document import (
    DATASET,
    Block,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    text_column,
)
from rogeo.documents.formats import csv, html, latex, markdown
from rogeo.errors import counted, in_words
from rogeo.experiment.report import curves, figures
from rogeo.experiment.report.findings import further_findings, opening_findings, title_of
from rogeo.experiment.report.names import with_short_names
from rogeo.experiment.report.paper import opening as paper
from rogeo.experiment.report.paper.readings import is_reproduction, which_oge
from rogeo.experiment.report.protocol import failure_log, protocol_blocks
from rogeo.experiment.report.sizes import SizeSearch
from rogeo.experiment.report.study import Study, studies_of
from rogeo.experiment.report.summary import ReportOptions, Summary
from rogeo.experiment.report.tables import comparisons
from rogeo.experiment.report.tables.bounds import bound_table, edge_table
from rogeo.experiment.report.tables.conditions import changes_table, conditions_table
from rogeo.experiment.report.tables.costs import cost_table, ratio_table
from rogeo.experiment.report.tables.datasets import data_table
from rogeo.experiment.report.tables.nodes_needed import nodes_needed_table
from rogeo.experiment.report.tables.scores import score_tables, sweep_table
from rogeo.experiment.storage.folder import FAILURES
from rogeo.experiment.storage.results import Results

# A search or a study of readings repeats two models many times, and its answer has its own table.
_MOST_ROWS, _MOST_COLUMNS = 85, 14


def build_report(results: Results, options: ReportOptions) -> Document:
    studies = studies_of(results, options)
    *leading, study = studies
    summary = study.mildest
    opening = list(map(Paragraph, opening_findings(studies)))
    further = list(map(Paragraph, further_findings(studies)))
    against_paper = paper.paper_blocks(summary)
    search = paper.size_search(summary)
    has_leading_tables = bool(paper.leading_tables(studies))
    is_comparison = paper.sole_comparison(summary) is not None
    # The answer to the paper's comparison has said which OGE this is.
    which = [] if is_comparison else list(map(Paragraph, which_oge(summary)))
    blocks: list[Block | None]
    if is_reproduction(summary) and (against_paper or search):
        blocks = [paper.CITED, *opening, paper.TERMS, *which, *against_paper]
        if search:
            blocks += [Heading("The nodes needed"), *_sizes(study)]
        if not has_leading_tables:
            blocks += [Heading("Findings"), *further]
        against_paper, which = [], []
    else:
        blocks = [*opening, *further]
    blocks += [Heading("Protocol"), *protocol_blocks(study), *which, *_data(summary)]
    for other in leading:
        blocks += _on_another_metric(other)
    if is_comparison and has_leading_tables:
        # The answer's own tables have the nodes, the verdict and the costs.
        heading, table2, *others = _scores(study)
        details = [*others, *_comparisons(study), *_costs(study), _sources(summary)]
        blocks += [heading, table2, *_bounds(study)]
        blocks += [*_left_off_the_page(details), *_provenance(results, summary)]
    else:
        blocks += _scores(study)
        if not search:
            blocks += _sizes(study)
        blocks += _comparisons(study)
        blocks += [*_bounds(study), *_costs(study), *against_paper]
        blocks += [*_provenance(results, summary), _sources(summary)]
    found = list(filter(None, blocks))
    if is_reproduction(summary):
        found = [part for block in found for part in _if_readable(block)]
    tag = "" if summary.metric_name == "accuracy" else f"-{summary.metric_name}"
    return with_short_names(Document(title_of(summary), found, tag), summary.short)


def report_files(results: Results, document: Document) -> dict[str, bytes]:
    folds = results.csv_table()
    texts = {
        "report.md": markdown.render(document),
        "report.tex": latex.render(document),
        "report.html": html.render(document),
        "folds.csv": csv.render_records(folds.to_pylist(), folds.column_names),
        **{f"tables/{t.name}.csv": csv.render_records(t.records()) for t in document.tables},
    }
    failures = results.manifest.failures
    if failures:
        texts[FAILURES] = failure_log(failures)
    images = {path: image for figure in document.figures for path, image in figure.files().items()}
    return {name: text.encode() for name, text in texts.items()} | images


def _on_another_metric(study: Study) -> Iterator[Block | None]:
    """The scores and comparisons, in tables that are named after the metric."""
    for block in (*_scores(study), *_comparisons(study)):
        if not isinstance(block, Table):
            yield block
        elif block.name != "nodes":  # These are the same for every metric.
            yield replace(block, name=f"{block.name}-{study.mildest.metric_name}")


def _if_readable(block: Block) -> list[Block]:
    """The block, or for a table that is too large to read, a line that says where it is."""
    if not isinstance(block, Table) or not block.is_shown:
        return [block]
    if len(block.rows) <= _MOST_ROWS and len(block.columns) <= _MOST_COLUMNS:
        return [block]
    where = f"The option --table {block.name} of rogeo report prints it."
    pointer = Paragraph(f"Too large for this page: {block.caption}. {where}")
    return [pointer, replace(block, is_shown=False)]


def _left_off_the_page(details: list[Block | None]) -> list[Block]:
    """The tables and figures of some sections, hidden, after a line that says where they are."""
    hidden = [replace(own, is_shown=False) for own in details if isinstance(own, Table | Figure)]
    names = in_words([own.name for own in hidden if isinstance(own, Table)])
    where = f"The option --table of rogeo report prints the tables {names}."
    return [Heading("Further tables"), Paragraph(where), *hidden]


def _sizes(study: Study) -> Iterator[Block]:
    search = SizeSearch.of(study.mildest)
    if search:
        yield from study.stacked(lambda each: [nodes_needed_table(replace(search, summary=each))])
        yield curves.loss_figure(search)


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
    figure = figures.time_figure(summary)
    if figure:
        is_crowded = is_reproduction(summary) and len(figures.lines_of(summary)) > _MOST_COLUMNS
        yield replace(figure, is_shown=not is_crowded)
    if summary.swept():
        yield curves.nodes_figure(summary)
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
        ranking = comparisons.ranking_of(summary)
        if ranking:
            figure = figures.rank_figure(summary, ranking)
            yield replace(figure, is_shown=comparisons.shows_every_pair(summary))
    yield from study.stacked(lambda each: [comparisons.equal_values_table(each)])
    if len(study.summaries) > 1:
        yield changes_table(study)
    yield from study.stacked(lambda each: [comparisons.per_set_table(each)])


def _bounds(study: Study) -> list[Block]:
    tables = study.stacked(lambda each: [bound_table(each), edge_table(each)])
    return [Heading("Bounds and edges"), *tables] if tables else []


def _costs(study: Study) -> Iterator[Block]:
    yield Heading("Time and space")
    yield from study.stacked(lambda each: [cost_table(each), ratio_table(each)])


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


def _sources(summary: Summary) -> Table:
    rows = [
        {"dataset": name, "source": data.source, "sha": data.sha256[:16]}
        for name, data in summary.datasets.items()
    ]
    columns = [DATASET, text_column("Source"), text_column("SHA-256 (whole in run.json)", "sha")]
    return Table("sources", "Sources", columns, rows)
