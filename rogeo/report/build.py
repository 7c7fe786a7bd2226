"""Assemble a run's report, and the files of its folder."""

from collections import Counter
from collections.abc import Callable, Iterator

from rogeo.errors import counted, listing
from rogeo.experiment.results import FOLD_COLUMNS, Run
from rogeo.report import comparison_tables, figures
from rogeo.report.claims import claims_table
from rogeo.report.cost_tables import cost_table, ratio_table
from rogeo.report.data_table import data_table
from rogeo.report.document import (
    DATASET,
    METHOD,
    Block,
    Document,
    Heading,
    Paragraph,
    Table,
    number_column,
    text_column,
)
from rogeo.report.formats import csv, html, latex, markdown
from rogeo.report.score_tables import score_tables, sweep_table
from rogeo.report.summary import ReportOptions, Summary

RENDERERS: dict[str, Callable[[Document], str]] = {
    "text": markdown.render_plain,
    "markdown": markdown.render,
    "csv": csv.render,
    "latex": latex.render,
    "html": html.render,
}
_SCALING = {
    "fold": "Features are scaled to [0, 1] on each fold's training rows.",
    "dataset": "Features are scaled to [0, 1] on each whole set, as the paper does.",
    "none": "Features are not scaled.",
}


def build_report(run: Run, options: ReportOptions) -> Document:
    summary = Summary(run, options)
    sections = (_opening, _scores, _costs, _comparisons, _provenance)
    blocks = [block for section in sections for block in section(summary) if block]
    return Document(summary.config.get("title", "Cross-validation report"), blocks)


def report_files(run: Run, document: Document) -> dict[str, bytes]:
    folds = run.table.select(list(FOLD_COLUMNS)).to_pylist()
    texts = {
        "report.md": markdown.render(document),
        "report.tex": latex.render(document),
        "report.html": html.render(document),
        "folds.csv": csv.render_records(folds, list(FOLD_COLUMNS)),
        **{f"tables/{t.name}.csv": csv.render_records(t.records()) for t in document.tables},
    }
    images = {f.path(suffix): image for f in document.figures for suffix, image in f.images.items()}
    return {name: text.encode() for name, text in texts.items()} | images


def _opening(summary: Summary) -> Iterator[Block]:
    protocols: dict[str, list[str]] = {}
    for name, data in summary.datasets.items():
        cv = data["cv"]
        text = f"{cv['folds']} folds, {counted(cv['repeats'], 'repeat')}, seed {cv['seed']}"
        protocols.setdefault(text, []).append(name)
    described = [f"{text} for {listing(names)}" for text, names in protocols.items()]
    folds = "; ".join(described if len(protocols) > 1 else protocols)
    yield Paragraph(
        f"Stratified cross-validation ({folds}), with the same folds for every method. "
        f"{_SCALING[summary.config['scaling']]} Every parameter is chosen from training rows alone."
    )
    for method, reason in summary.config.get("skipped", {}).items():
        yield Paragraph(f"Skipped {method}: {reason}.")
    if failures := summary.manifest["failures"]:
        counts = Counter((f["dataset"], f["method"], f["error"]) for f in failures)
        keys = ("dataset", "method", "cause", "folds")
        rows = [dict(zip(keys, (*case, count), strict=True)) for case, count in counts.items()]
        columns = [DATASET, METHOD, number_column("Folds", "folds"), text_column("Cause")]
        note = "A method with a failed fold has no figures for that set, and no mean across sets."
        yield Table("failures", "This run is incomplete: these folds failed", columns, rows, [note])
    yield Heading("Data")
    yield data_table(list(summary.datasets.values()))
    for name, data in summary.datasets.items():
        if data["summary"]:
            yield Paragraph(" ".join([f"{name}:", *data["summary"]]))


def _scores(summary: Summary) -> Iterator[Block | None]:
    yield Heading(summary.metric.title[0].upper() + summary.metric.title[1:])
    yield from score_tables(summary)
    yield figures.time_figure(summary)
    for number, (family, methods) in enumerate(summary.sweeps().items(), 1):
        yield figures.sweep_figure(summary, number, family, methods)
    if summary.sweeps():
        yield sweep_table(summary)


def _costs(summary: Summary) -> Iterator[Block]:
    yield Heading("Time and space")
    yield cost_table(summary)
    if (oges := summary.with_model("oge")) and (roges := summary.with_model("roge")):
        yield ratio_table(summary, oges[0], roges)


def _comparisons(summary: Summary) -> Iterator[Block | None]:
    if len(summary.methods) > 1:
        yield Heading("Comparisons")
        yield Paragraph(comparison_tables.verdict_rule(summary))
        if len(summary.datasets) > 1:
            ranking = comparison_tables.ranking_of(summary)
            yield comparison_tables.across_sets_table(summary, ranking)
            yield figures.rank_figure(summary, ranking) if ranking else None
        yield comparison_tables.per_set_table(summary)
    oges, roges = summary.with_model("oge"), summary.with_model("roge")
    has_paper_sets = any(data["code"] for data in summary.datasets.values())
    if oges and roges and has_paper_sets and summary.metric_name == "accuracy":
        yield Heading("Against the paper")
        yield claims_table(summary, oges[0], roges)


def _provenance(summary: Summary) -> Iterator[Block]:
    yield Heading("Provenance")
    machines = sorted(set(summary.folds["machine"]))
    software = ", ".join(f"{name} {v}" for name, v in summary.manifest["software"].items())
    yield Paragraph(
        f"Finished {summary.manifest['finished']} with {software}. Fitted on: "
        f"{'; '.join(machines) or 'no fold finished'}."
    )
    warned = summary.folds.dropna(subset="warning").groupby("method")["warning"]
    for method, warnings in warned:
        yield Paragraph(f"{method} warned in {counted(len(warnings), 'fold')}: {warnings.iloc[0]}")
    rows = [
        data | {"dataset": name, "sha": data["sha256"][:16]}
        for name, data in summary.datasets.items()
    ]
    columns = [DATASET, text_column("Source"), text_column("SHA-256 (whole in run.json)", "sha")]
    yield Table("sources", "Sources", columns, rows)
