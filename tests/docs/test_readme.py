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
from tests.support.markdown import Table, page
from tests.support.processes import ROOT

REPORT, RESULTS, BENCHMARKS = "results/table2/report.md", "results/README.md", "docs/benchmarks.md"
# The paper's year, Python's versions and the number of sets are not measurements.
NOT_MEASURED = "2012", "3.11", "3.14", "12"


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


def against_boosting():
    rivals, row = Table(BENCHMARKS, "<!-- rivals -->"), ("Mid-sized, held out", "CatBoost")
    n_tables = sum(map(int, figures(rivals.cell("Tables won / lost", *row))))
    n_rows = re.search(r"(?s)\*Mid-sized\*.*?([\d,]{3,})\straining", page(BENCHMARKS))[1]
    yield [n_tables, n_rows, rivals.cell("Log loss ratio (below 1 favours ours)", *row)]


SOURCES = against_the_paper, against_boosting


def figures(text):
    found = re.findall(r"(?<![\w.])-?\d+(?:[.,]\d+)*", str(text))
    return [figure for figure in found if figure not in NOT_MEASURED]


def prose():
    """The README without its code, the targets of its links and a processor's name."""
    return re.sub(r"(?s)```.*?```|`.*?`|x86-64|\]\(.*?\)", " ", page("README.md"))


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
    ((*_, ratio),) = against_boosting()
    _, low, high = map(float, figures(ratio))
    assert low < 1 < high


def test_the_readme_shows_what_the_comparison_prints():
    shown = re.search(r"(?s)```text\n(.*?)```", page("README.md"))[1]
    pattern = "(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
    assert re.search(f"(?m)^{pattern}", str(rogeo.load_run(ROOT / "results/table2")))


def test_the_readme_stays_short():
    assert len(page("README.md").split()) <= 900


def test_the_pinned_versions_made_every_run():
    pins = dict(line.split("==") for line in page("results/versions.txt").splitlines()[1:])
    for path in (ROOT / "results").glob("*/run.json"):
        made_with = json.loads(path.read_text("utf-8"))["software"]
        assert all(pins[name] == made_with[name] for name in NUMERICAL_LIBRARIES), path


def test_the_results_stay_small():
    assert sum(path.stat().st_size for path in (ROOT / "results").rglob("*")) < 4_000_000
