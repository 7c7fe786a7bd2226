"""Each figure in the README is tied to the cell that it comes from.

Each source yields groups of cells. A group's figures must follow one another in the README,
whatever words stand between them. So a figure that is stale, or that stands in another's place,
fails, and so does a new one that nothing here accounts for.
"""

import json
import re

import pytest
import yaml

import rogeo
from rogeo.experiment.storage.provenance import NUMERICAL_LIBRARIES
from tests.support.markdown import Table, first_number, page
from tests.support.openml_server import haberman, serve
from tests.support.processes import ROOT

REPORT, RESULTS, BENCHMARKS = "results/table2/report.md", "results/README.md", "docs/benchmarks.md"
# These are the paper's year, Python's version and the number of sets, which are not measurements.
NOT_MEASURED = "2012", "3.11", "12"


def against_the_paper():
    sets = Table(REPORT, "**Table 1.")
    columns = "CN stated in the paper", "CN measured here"
    yield [sets.cell(column, code) for column in columns for code in ("sph", "cvr", "bas")]
    claims = Table(REPORT, "**The paper's claims")
    bre, brc = (
        figures(claims.cell("Measured here", f"{code} has no more CBPs than rows"))
        for code in ("bre", "brc")
    )
    yield [*bre[2::-1], *brc[:3]]

    tuned = Table(REPORT, "**The paper's comparison")
    yield [tuned.cell("Share", "Median"), tuned.cell("Share", sets_by_share()[-2])]
    ladder = Table(RESULTS, "<!-- ladder -->")
    margin = yaml.safe_load(page("results/table2/config.yaml"))["margin"]
    matching = [
        row[:2] for row in ladder.rows if ladder.cell(f"Within {margin:g}", *row[:2]) == "yes"
    ]
    smallest = dict(matching)  # The rows run from the largest share down, so the last one stays.
    yield [f"{margin:g}", smallest["0"], "0", smallest["1"], "1"]
    yield [tuned.cell(column, "Median") for column in ("Space", "Time")]

    search = json.loads(page("results/sizes/run.json"))
    n_folds = sum(data["cv"]["folds"] * data["cv"]["repeats"] for data in search["datasets"])
    ceiling = rogeo.ROGEClassifier().max_nodes
    bounds = Table(REPORT, "**How often a model")
    reached = bounds.cell("Reached in", "ROGE", f"max_nodes ({ceiling})")
    yield [f"{n_folds * len(search['methods']):,}", ceiling, reached]
    noise = Table(RESULTS, "<!-- noise -->")
    yield [30, *(noise.cell("30% wrong", method) for method in ("OGE", "Unsmoothed"))]
    readings = Table(RESULTS, "<!-- distances -->")
    yield [readings.cell("Accuracy, seed 0", name) for name in ("OGE both", "OGE")]


def sets_by_share():
    tuned = Table(REPORT, "**The paper's comparison")
    return sorted((row[0] for row in tuned.rows[:12]), key=lambda code: tuned.number("Share", code))


def gains_of_the_rule(sets):
    rows = Table(RESULTS, "<!-- rule -->").rows
    return [cell for own, _, *cells in rows if own == sets for cell in cells]


def choosers():
    twelve, nine = Table(RESULTS, "<!-- choosers -->"), Table(RESULTS, "<!-- confirm -->")
    for row in (["OGE"], ["Uniform", "64"], ["Distilled", "64"], ["Distilled auto"]):
        first, later = (table.cell("Accuracy", *row) for table in (twelve, nine))
        yield [*row[1:], first, twelve.cell("Time", *row), later]
    gains = [list(map(first_number, gains_of_the_rule(s))) for s in ("The 12 sets", "The 9 tables")]
    yield [f"{end(own):.2f}" for own in gains for end in (min, max)]


def against_boosting():
    losses = Table(BENCHMARKS, "<!-- rivals -->", "Tables won / lost")
    others = Table(BENCHMARKS, "<!-- rivals -->", "Lead in AUC")
    yield [
        table.cell(column, group, "CatBoost")
        for group in ("Develop and confirm", "Confirm-2", "Grouped", "Large")
        for table, column in (
            (others, "Accuracy (%), ours / its"),
            (losses, "Our log loss over its"),
            (losses, "Tables won / lost"),
        )
    ]
    large = Table(BENCHMARKS, "<!-- ensemble_speed -->", "Large table")
    fits = (cell.split(" / ") for cell in large.column("Fit (s): Ensemble / CatBoost / LightGBM"))
    lead = min(int(float(seconds[0]) / float(seconds[2])) for seconds in fits)
    yield [*large.column("Ours over CatBoost's"), lead]


def against_baselines():
    baselines = Table(RESULTS, "<!-- baselines -->")
    yield [baselines.cell("Accuracy", m) for m in ("OGE", "Forest", "Boosting", "SVM", "ROGE")]


def speed():
    times = re.search(r"rogeo is (\S+) times as fast as `nglpy`", page(BENCHMARKS))[1]
    listing = Table(BENCHMARKS, "<!-- spatial -->", "1,000,000 rows")
    yield [times, *(f"{listing.number('1,000,000 rows (s)', columns):.0f}" for columns in "24")]
    fits = Table(BENCHMARKS, "<!-- scale -->")
    rows = ("ROGE, 1000 nodes", "1,000,000"), ("Geometric ensemble", "1,000,000")
    peak = max(fits.number("Process peak (GiB)", *row) for row in rows)
    yield [*(f"{fits.number('Fit (s)', *row):.0f}" for row in rows), f"{peak:.1f}"]


SOURCES = against_the_paper, choosers, against_boosting, against_baselines, speed


def figures(text):
    found = re.findall(r"(?<![\w.])-?\d+(?:[.,]\d+)*", str(text))
    return [figure for figure in found if figure not in NOT_MEASURED]


def prose():
    """The README without its code and the targets of its links."""
    return re.sub(r"(?s)```.*?```|`.*?`|\]\(.*?\)", " ", page("README.md"))


def as_run(cells):
    return "".join(f"<{figure}>" for cell in cells for figure in figures(cell))


@pytest.mark.parametrize("source", SOURCES)
def test_the_readme_quotes_each_figure_from_its_cell(source):
    for cells in source():
        assert as_run([prose()]).count(as_run(cells)) == 1, cells


def test_the_readme_has_no_other_figure():
    rest = as_run([prose()])
    for cells in (cells for source in SOURCES for cells in source()):
        rest = rest.replace(as_run(cells), "")
    assert rest == ""


def test_the_readme_names_the_sets_that_need_most_nodes():
    tuned, (*_, second, most) = Table(REPORT, "**The paper's comparison"), sets_by_share()
    (line,) = (line for line in prose().splitlines() if tuned.cell("Share", second) in line)
    assert {second, most} <= set(re.findall(r"\w+", line))
    assert tuned.number("Share", most) == 100


def test_the_verdicts_that_the_readme_gives_in_words():
    assert Table(REPORT, "**Across the 12").cell("Verdict", "ROGE", "OGE") == "inconclusive"
    for sets, n_better in (("The 12 sets", 0), ("The 9 tables", 2)):
        assert sum(cell.endswith("better") for cell in gains_of_the_rule(sets)) == n_better


def test_the_readme_shows_what_the_commands_print(cli):
    with serve(haberman()) as url:
        fetched = cli("fetch", "hab", "--server", url).out
    printed = {
        "rogeo fetch": fetched,
        "rogeo run configs/table2.yaml": f"{rogeo.load_run(ROOT / 'results/table2')}\n",
    }
    sample = re.search(r"(?s)```console\n(.*?)```", page("README.md"))[1]
    shown = dict(part.split("\n", 1) for part in sample.split("$ ")[1:])
    assert list(shown) == list(printed)
    for command, lines in shown.items():
        pattern = "(?:.*\n)*".join(map(re.escape, lines.split("...\n")))
        assert re.fullmatch(pattern, printed[command]), command


def test_the_pinned_versions_made_every_run():
    pins = dict(line.split("==") for line in page("results/versions.txt").splitlines()[1:])
    for path in (ROOT / "results").glob("*/run.json"):
        made_with = json.loads(path.read_text("utf-8"))["software"]
        assert all(pins[name] == made_with[name] for name in NUMERICAL_LIBRARIES), path


def test_the_results_stay_small():
    assert sum(path.stat().st_size for path in (ROOT / "results").rglob("*")) < 4_000_000
