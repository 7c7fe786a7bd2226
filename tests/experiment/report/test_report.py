import csv
import io
import shutil
import subprocess
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure as Drawing
from rich.cells import cell_len
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

import rogeo
from rogeo.cli import invoke
from rogeo.evaluation.statistics import holm
from rogeo.experiment.report.build import build_report
from rogeo.experiment.report.summary import ReportOptions
from rogeo.experiment.storage.results import Results
from tests.support.pages import parsed
from tests.support.processes import ROOT
from tests.support.programs import in_browser, program

NAMES = ["a_b & 5%", "$x$", "<b>", "a|b", "=1+1", r"_[é](u)\n^*#~漢$"]
CONFIG = f"""
title: '{" ".join(NAMES)}'
datasets: [{{code: hab, name: '{NAMES[5]}'}}, {{code: liv, name: '$x$'}}, cvr]
cv: {{folds: 3, repeats: 1}}
scaling: dataset
methods:
  '{NAMES[0]}': oge
  '{NAMES[1]}': roge
  '{NAMES[2]}': sklearn.linear_model.LogisticRegression
  '{NAMES[3]}': sklearn.svm.SVC
  '{NAMES[4]}': {{model: roge, params: {{n_nodes: 2}}}}
  '{NAMES[5]}': {{model: roge, sweep: {{n_nodes: [4, 16]}}, seeds: 2}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    base = tmp_path_factory.mktemp("run")
    (base / "config.yaml").write_text(CONFIG, "utf-8")
    arguments = [
        "run",
        base / "config.yaml",
        "--out",
        base / "out",
        "--jobs",
        1,
        "--source",
        "bundled",
    ]
    assert invoke(list(map(str, arguments))) == 0
    return base / "out"


def assert_names_are_text(html):
    page = parsed(html)
    assert set(NAMES) <= {cell.get_text() for cell in page.find_all(["td", "th"])}
    assert not page.find_all(["b", "em", "script", "link"])
    assert page("a") == page.select("nav a[href^='#section-']")
    return page


def test_names_stay_text_in_markdown(folder):
    assert_names_are_text(
        MarkdownIt().enable("table").render((folder / "report.md").read_text("utf-8"))
    )


@pytest.mark.system
def test_names_stay_text_in_a_real_browser(folder, tmp_path):
    page = shutil.copy(folder / "report.html", tmp_path)  # away from its figures
    shown = in_browser(Path(page).as_uri(), tmp_path / "profile")
    images = assert_names_are_text(shown).find_all("img")
    assert len(images) == 4
    assert all(image["src"].startswith("data:image/png") for image in images)


@pytest.mark.system
def test_latex_compiles_and_names_stay_text(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    compiled = subprocess.run(command, cwd=copy, capture_output=True, timeout=90)
    assert compiled.returncode == 0, compiled.stdout[-800:]
    text = subprocess.check_output([program("pdftotext"), "report.pdf", "-"], cwd=copy).decode()
    assert all(name in text for name in NAMES[:5])
    assert "Test accuracy against training time" in text
    assert "Paired loss in accuracy" in text


def test_no_csv_cell_is_a_formula(cli, folder):
    texts = [path.read_text("utf-8") for path in folder.rglob("*.csv")]
    for text in [*texts, cli("report", folder, "--format", "csv").out]:
        rows = list(csv.reader(io.StringIO(text)))
        assert len({len(row) for row in rows}) == 1
        assert not any(cell.startswith("=") for row in rows for cell in row)
    assert "'=1+1" in set(pd.read_csv(folder / "folds.csv")["method"])


@pytest.mark.parametrize(
    ("metric", "scoring", "factor"),
    [
        ("balanced_accuracy", "balanced_accuracy", 100),
        ("f1", "f1", 100),
        ("auc", "roc_auc", 100),
        ("log_loss", "neg_log_loss", -1),
    ],
)
def test_metrics_from_stored_predictions_equal_a_refit(cli, folder, metric, scoring, factor):
    printed = cli("report", folder, "--metric", metric, "--table", "table2", "--format", "csv").out
    data, folds = (
        rogeo.load_dataset("cvr"),
        RepeatedStratifiedKFold(n_splits=3, n_repeats=1, random_state=0),
    )
    expected = cross_val_score(LogisticRegression(), data.X, data.y, cv=folds, scoring=scoring)
    table = pd.read_csv(io.StringIO(printed), index_col="dataset")
    assert table.loc["cvr", "<b> mean"] == pytest.approx(factor * expected.mean())


def test_the_sweep_keeps_seeds_and_folds_apart(folder):
    folds = pd.read_csv(folder / "folds.csv").query("dataset == 'cvr'")
    cell = 100 * folds[folds["method"].str.contains("n_nodes=4 ")].pivot(
        index="fold", columns="method", values="accuracy"
    )
    row = pd.read_csv(folder / "tables/sweep.csv").query("dataset == 'cvr' and nodes == 4").iloc[0]
    np.testing.assert_allclose(
        [row["seed_sd"], row["fold_sd"]], [cell.mean().std(), cell.mean(axis=1).std()]
    )
    assert row["seed_sd"] > 0


def claims_after(folder, change):
    """The verdicts by claim, once ``change(record, is_oge)`` has rewritten every record."""
    run = Results.load(folder)
    records = run.table.to_pylist()
    for record in records:
        change(record, record["method"] == NAMES[0])
    report = build_report(Results.of(run.manifest, records), ReportOptions())
    rows = pd.DataFrame(report.only(["claims"]).tables[0].rows)
    return rows.groupby("stated")["verdict"].agg(set)


@pytest.mark.parametrize(
    ("errors", "verdict"), [(0, "supported (equivalent)"), (0.1, "not supported (ROGE is worse)")]
)
def test_the_accuracy_verdict_follows_the_records(folder, errors, verdict):
    def change(record, is_oge):
        n_wrong = 0 if is_oge else errors * len(record["truth"])
        record["predicted"] = [t ^ (row < n_wrong) for row, t in enumerate(record["truth"])]

    assert claims_after(folder, change)["ROGE's accuracy is on par with OGE's"] == {verdict}


@pytest.mark.parametrize(
    ("on_cvr", "elsewhere", "saving", "search"),
    [
        (50, 50, "supported", "not with our search"),
        (200, 50, "supported, but not on every set", "not with our search"),
        (50, 200, "no saving", "not with our search"),
        (400, 400, "no saving", "supported"),
    ],
)
def test_time_and_space_verdicts_follow_the_records(folder, on_cvr, elsewhere, saving, search):
    def change(record, is_oge):
        cost = 100 if is_oge else on_cvr if record["dataset"] == "cvr" else elsewhere
        record |= dict.fromkeys(("nodes", "refit_seconds", "fit_seconds"), cost)

    verdicts = claims_after(folder, change)
    assert verdicts["ROGE needs less space"] == {saving}
    assert verdicts["ROGE trains faster once its size is known"] == {saving}
    assert verdicts["Finding ROGE's size is very slow"] == {search}


def test_claims_appear_only_where_they_are_tested(cli, folder):
    printed = cli("report", folder, "--format", "markdown").out
    assert "cvr has 5258" in printed
    assert "Ten of the 12" not in printed
    assert "paper's claims" not in cli("report", folder, "--metric", "auc").out
    assert "paper's claims" not in cli("report", folder, "--method", NAMES[1]).out


def test_a_report_opens_with_its_findings_and_names_each_set(cli, folder):
    printed = cli("report", folder, "--format", "markdown").out
    assert printed.split("\n\n")[1].startswith("On the mean of 3 sets")
    assert "Congressional voting records" in printed


@pytest.mark.parametrize("width", [60, 80, 120])
def test_text_fits_the_terminal_and_drops_no_number(cli, folder, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    printed = cli("report", folder).out
    assert max(map(cell_len, printed.splitlines())) <= width
    for table in build_report(Results.load(folder), ReportOptions()).tables:
        numbers = [c.text(row) for c in table.columns if c.is_numeric for row in table.rows]
        assert all(number in printed for number in numbers)


def test_the_reference_option_chooses_the_rows(cli, folder):
    def rows(*options):
        printed = cli("report", folder, "--table", "across-sets", "--format", "csv", *options).out
        return pd.read_csv(io.StringIO(printed))

    assert rows()["against"].nunique() == 4
    chosen = rows("--reference", "<b>")
    assert set(chosen["against"]) == {"<b>"}
    assert len(chosen) == 6
    np.testing.assert_allclose(chosen["p_corrected"], holm(chosen["p_difference"].to_numpy()))


def test_the_reference_is_the_first_method_that_gives_the_metric(folder):
    assert set(rogeo.load_run(folder).table("per-set", "log_loss")["against"]) == {"<b>"}


@pytest.mark.parametrize("packages", ["", r"\usepackage{booktabs,graphicx}"])
@pytest.mark.system
def test_fragments_compile_in_a_two_column_article(cli, folder, packages):
    Path("tables.tex").write_text(cli("report", folder, "--fragment").out, "utf-8")
    Path("auc.tex").write_text(
        cli("report", folder, "--fragment", "--table", "table2", "--metric", "auc").out, "utf-8"
    )
    Path("other.tex").write_text(
        cli("report", folder, "--fragment", "--reference", "<b>").out, "utf-8"
    )
    Path("paper.tex").write_text(
        rf"\documentclass[twocolumn]{{article}}{packages}\begin{{document}}"
        r"See \ref{tab:table2} and \ref{tab:table2-auc}.\input{other}\clearpage\input{tables}"
        r"\clearpage\input{auc}\input{auc}\end{document}"
    )
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    logs = [subprocess.run(command, capture_output=True, timeout=90) for _ in range(2)]
    assert logs[1].returncode == 0, logs[1].stdout[-800:]
    assert b"undefined" not in logs[1].stdout
    assert b"multiply" not in logs[1].stdout
    assert not packages or b"Overfull" not in logs[1].stdout


@pytest.mark.system
def test_a_greek_letter_in_a_name_is_set_as_that_letter():
    config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "timed_folds": 0}
    run = rogeo.run_experiment(
        config | {"methods": {"OGE λ=1": "oge", "Ωμέγα": "roge"}}, debug=True
    )
    fragment = run.report(fragment=True, table="table2")
    document = r"\documentclass{article}%s\begin{document}%s\end{document}"
    # The second stands in for an engine that reads Unicode, with a font that has Greek.
    letters = "".join(rf"\DeclareUnicodeCharacter{{{ord(own):04X}}}{{g}}" for own in "Ωμέγα")
    for preamble, word in (("", "U+03A9"), (rf"\def\Umathcode{{}}{letters}", "ggggg")):
        Path("paper.tex").write_text(document % (preamble, fragment), "utf-8")
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        subprocess.run(command, capture_output=True, timeout=90, check=True)
        text = subprocess.check_output([program("pdftotext"), "paper.pdf", "-"]).decode()
        assert "OGE λ=1" in text
        assert word in text


def test_a_fragment_marks_the_best_and_the_verdicts(folder):
    run = Results.load(folder)
    records = run.table.to_pylist()
    for record in records:
        n_wrong = {NAMES[0]: 10, "<b>": 0 if record["dataset"] == "cvr" else 10}
        n_wrong = n_wrong.get(record["method"], 30)
        record["predicted"] = [t ^ (row < n_wrong) for row, t in enumerate(record["truth"])]
    Results.of(run.manifest, records).save(Path("made"))
    chosen = rogeo.load_run("made").select([NAMES[0], "<b>", "a|b"])
    lines = chosen.report(fragment=True, table="table2").splitlines()
    cvr = next(line for line in lines if line.startswith("cvr")).split(" & ")
    assert [r"\textbf" in cell for cell in cvr[1:4]] == [False, True, False]
    assert r"\uparrow" in cvr[2]
    assert r"\downarrow" in cvr[3]
    verdicts = chosen.table("per-set").query("method == '<b>'")["verdict"]
    assert sorted(verdicts) == ["better", "equivalent", "equivalent"]
    assert any(line.startswith("B/E/I/W &  & 1/2/0/0 & 0/0/0/3") for line in lines)
    assert "B/E/I/W &  & 1/0/2/0" in chosen.report(fragment=True, table="table2", margin=0.01)


def test_timings_from_two_machines_are_flagged(cli, folder):
    run = Results.load(folder)
    records = run.table.to_pylist()
    records[0]["machine"] = "another"
    Results.of(run.manifest, records).save(Path("mixed"))
    assert "more than one machine" in cli("report", "mixed", "--format", "markdown").out
    assert "more than one machine" not in cli("report", folder, "--format", "markdown").out


def test_reporting_again_gives_the_stored_report(cli, refusal, folder):
    assert cli("report", folder, "--format", "markdown").out == (folder / "report.md").read_text(
        "utf-8"
    )
    assert "no finished run" in refusal("report", ".")
    assert "no method 'X'" in refusal("report", folder, "--reference", "X")


def test_version_1_folders_still_open(cli):
    stored = ROOT / "tests/stored/v1"
    printed = cli("report", stored / "run", "--table", "table2", "--format", "csv").out
    accuracy = pd.read_csv(stored / "run/folds.csv").query("method == 'OGE'")["accuracy"].mean()
    assert pd.read_csv(io.StringIO(printed))["OGE mean"].item() == pytest.approx(100 * accuracy)
    fetched = rogeo.load_dataset("hab", data_dir=stored / "data")
    assert fetched.source == "fetched (bundled)"
    assert fetched.X.shape == (306, 3)


def test_a_figure_is_drawn_only_in_the_formats_that_are_wanted(folder, monkeypatch):
    saved, savefig = [], Drawing.savefig

    def counting(self, file, **options):
        saved.append(options["format"])
        savefig(self, file, **options)

    monkeypatch.setattr(Drawing, "savefig", counting)
    run = rogeo.load_run(folder).select([NAMES[0], NAMES[2]])
    assert repr(run)
    assert run.report()
    assert run.report("latex")
    assert len(run.table())
    assert not saved
    assert parsed(run.report("html")).find("img")
    assert saved == ["png"]


def test_figures_do_not_depend_on_a_matplotlibrc(folder):
    def image():
        return build_report(Results.load(folder), ReportOptions()).figures[0].image("png")

    with matplotlib.rc_context({"axes.formatter.use_mathtext": True, "font.family": "serif"}):
        with_settings = image()
    assert with_settings == image()
