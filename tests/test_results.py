"""Each figure in the README is tied to the cell that it comes from.

A test builds the README's own words from those cells. So a figure that is stale, or that stands in
another's place, fails, and so does a new one that nothing here accounts for.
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
# Names and settings, which are not measurements.
NOT_FIGURES = (
    *("(2012)", "Python 3.11+", "table2", "12 UCI data sets", "The 12 sets", "the 12 sets"),
    *("--row 1", "--recall 0.8", "--reasons 3"),
    "PINNED=1",
)


def against_the_paper():
    sets = Table(REPORT, "**Table 1.")
    for column, words in (
        ("CN stated in the paper", "| sph, cvr and bas have {}, {} and {} boundary points"),
        ("CN measured here", "**Holds:** {}, {} and {} (sph only"),
    ):
        yield words.format(*(sets.cell(column, code) for code in ("sph", "cvr", "bas")))
    claims = Table(REPORT, "**The paper's claims")
    for code, words in (
        ("bre", "**Only unscaled:** {2} for {1} rows, and {0} once scaled"),
        ("brc", "**Turns on rounding:** exactly {0} for {1} rows, but {2} by an ordinary"),
    ):
        measured = claims.cell("Measured here", f"{code} has no more CBPs than rows")
        yield words.format(*re.findall(r"\d+", measured))

    tuned = Table(REPORT, "**The paper's comparison")
    yield f"the median set [needs {tuned.cell('Share', 'Median')}]"
    by_share = sorted(tuned.rows[:12], key=lambda row: tuned.number("Share", row[0]))
    (second, *_), (most, *_) = by_share[-2:]
    assert tuned.number("Share", most) == 100
    yield f"but {second} needs {tuned.cell('Share', second)} and {most} all"
    space, time = (tuned.cell(column, "Median") for column in ("Space", "Time"))
    yield f"except on {most}: a median {space} of the model's size and {time} of the time"
    search = json.loads(page("results/sizes/run.json"))
    n_folds = sum(data["cv"]["folds"] * data["cv"]["repeats"] for data in search["datasets"])
    yield f"which fits {n_folds * len(search['methods']):,} models"
    readings = Table(RESULTS, "<!-- distances -->")
    theirs, ours = (readings.cell("Accuracy, seed 0", name) for name in ("OGE both", "OGE"))
    yield f"options OGE averages {theirs}%, against {ours}% without"

    ladder = Table(RESULTS, "<!-- ladder -->")
    margin = yaml.safe_load(page("results/table2/config.yaml"))["margin"]
    first, second = (
        [
            share
            for own, share, *_ in ladder.rows
            if own == seed and ladder.cell(f"Within {margin:g}", seed, share) == "yes"
        ][-1]
        for seed in "01"
    )
    yield f"within {margin:g} point it takes {first} on seed 0, but [{second} on seed 1]"
    ceiling = rogeo.ROGEClassifier().max_nodes
    reached = Table(REPORT, "**How often a model").cell(
        "Reached in", "ROGE", f"max_nodes ({ceiling})"
    )
    assert Table(REPORT, "**Across the 12").cell("Verdict", "ROGE", "OGE") == "inconclusive"
    yield f"ceiling of {ceiling} nodes in {reached}, and is not shown to match OGE"
    noise = Table(RESULTS, "<!-- noise -->")
    kept, unsmoothed = (noise.cell("30% wrong", method) for method in ("OGE", "Unsmoothed"))
    yield f"with 30% of them OGE keeps {kept}%, against {unsmoothed}% unsmoothed"


def choosers():
    twelve, nine = Table(RESULTS, "<!-- choosers -->"), Table(RESULTS, "<!-- confirm -->")
    for name, *row in (
        ("All (our OGE)", "OGE"),
        ("64 uniform (ROGE)", "Uniform", "64"),
        ("64 distilled", "Distilled", "64"),
        ('Distilled, `n_nodes="auto"`', "Distilled auto"),
    ):
        first, later = (table.cell("Accuracy", *row) for table in (twelve, nine))
        yield f"| {name} | {first}% | {twelve.cell('Time', *row)} | {later}% |"
    rule = Table(RESULTS, "<!-- rule -->")
    for sets, words in (
        ("The 12 sets", "from {:.2f} to {:.2f} points on the 12 sets"),
        ("The 9 tables", "On the nine it adds from {:.2f} to {:.2f}"),
    ):
        cells = [cell for own, _, *cells in rule.rows if own == sets for cell in cells]
        yield words.format(min(map(first_number, cells)), max(map(first_number, cells)))
        n_better = sum(cell.endswith("better") for cell in cells)
        assert n_better == {"The 12 sets": 0, "The 9 tables": 2}[sets]  # as its words say


def against_boosting():
    losses = Table(BENCHMARKS, "<!-- rivals -->", "Tables won / lost")
    others = Table(BENCHMARKS, "<!-- rivals -->", "Lead in AUC")
    for group, name in (
        ("Develop and confirm", "Mid-sized tables that it was designed on"),
        ("Confirm-2", "**Mid-sized tables that it had never met**"),
        ("Grouped", "Several rows for each subject"),
        ("Large", "Large tables"),
    ):
        accuracies = others.cell("Accuracy (%), ours / its", group, "CatBoost")
        ratio, won = (
            losses.cell(column, group, "CatBoost")
            for column in ("Our log loss over its", "Tables won / lost")
        )
        yield f"| {name} | {accuracies} | {ratio} | {won} |"
    large = Table(BENCHMARKS, "<!-- ensemble_speed -->", "Large table")
    yield "takes {} and {} times CatBoost's time to predict".format(
        *large.column("Ours over CatBoost's")
    )
    fits = (cell.split(" / ") for cell in large.column("Fit (s): Ensemble / CatBoost / LightGBM"))
    lead = min(int(float(seconds[0]) / float(seconds[2])) for seconds in fits)
    yield f"LightGBM fits at least {lead} times as fast"


def against_baselines():
    baselines = Table(RESULTS, "<!-- baselines -->")
    for method, words in (
        ("OGE", "**Our OGE** averages {}%"),
        ("Forest", "above a random forest ({}%)"),
        ("Boosting", "and gradient boosting ({}%)"),
        ("SVM", "below a tuned RBF SVM ({}%)"),
        ("ROGE", "**ROGE** scales, at {}%"),
    ):
        yield words.format(baselines.cell("Accuracy", method))


def speed():
    times = re.search(r"rogeo is (\S+) times as fast as `nglpy`", page(BENCHMARKS))[1]
    yield f"boundary points {times} times as fast as `nglpy`"
    listing = Table(BENCHMARKS, "<!-- spatial -->", "1,000,000 rows")
    two, four = (listing.number("1,000,000 rows (s)", dimensions) for dimensions in "24")
    yield f"a million rows in {two:.0f} s in two dimensions, or {four:.0f} s in four"
    fits = Table(BENCHMARKS, "<!-- scale -->")
    rows = ("ROGE, 1000 nodes", "1,000,000"), ("Geometric ensemble", "1,000,000")
    roge, ensemble = (fits.number("Fit (s)", *row) for row in rows)
    peak = max(fits.number("Process peak (GiB)", *row) for row in rows)
    yield f"takes {roge:.0f} s with ROGE and {ensemble:.0f} s with the geometric ensemble"
    yield f"in about {peak:.1f} GiB"


SOURCES = against_the_paper, choosers, against_boosting, against_baselines, speed


def readme():
    """Its sample of output, and the rest as one line."""
    before, sample, after = re.split(r"(?s)```console\n(.*?)```", page("README.md"))
    return sample, " ".join(f"{before} {after}".split())


@pytest.mark.parametrize("source", SOURCES)
def test_the_readme_quotes_each_figure_from_its_cell(source):
    for words in source():
        assert readme()[1].count(words) == 1, words


def test_the_readme_has_no_other_figure():
    rest = readme()[1]
    for words in (*(words for source in SOURCES for words in source()), *NOT_FIGURES):
        rest = rest.replace(words, "")
    assert re.findall(r".{0,20}\d.{0,20}", rest) == []


def test_the_readme_shows_what_the_commands_print(cli):
    with serve(haberman()) as url:
        fetched = cli("fetch", "hab", "--server", url).out
    printed = {
        "rogeo fetch": fetched,
        "rogeo run configs/table2.yaml": f"{rogeo.load_run(ROOT / 'results/table2')}\n",
    }
    shown = dict(part.split("\n", 1) for part in readme()[0].split("$ ")[1:])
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
