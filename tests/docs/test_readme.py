"""Each figure in the README is tied to the cell that it comes from.

Each source yields groups of cells. A group's figures must follow one another in the README,
whatever words stand between them. So a figure that is stale, or that stands in another's place,
fails, and so does a new one that nothing here accounts for.
"""

import json
import re
import tomllib

from packaging.requirements import Requirement

import rogeo
from rogeo.experiment.storage.provenance import NUMERICAL_LIBRARIES
from tests.support.markdown import Table, page
from tests.support.processes import ROOT

REPORT, SEARCH = "results/table2/report.md", "results/sizes/report.md"
RESULTS, SETS = "results/README.md", "**ROGE: median nodes"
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

    yield [Table(REPORT, SETS).cell("Share", "Median")]
    needed = re.search(r"median of 12 sets needs (.*?) of its nodes", page(SEARCH))[1]
    yield [needed, Table(SEARCH, "**The nodes that each").cell("Within 0.5", "ion")]
    noise = Table(RESULTS, "<!-- noise -->")
    yield [30, *(noise.cell("30% wrong", method) for method in ("OGE", "Unsmoothed"))]
    readings = Table(RESULTS, "<!-- distances -->")
    yield [readings.cell("Accuracy, seed 0", name) for name in ("OGE both", "OGE")]


def figures(text):
    found = re.findall(r"(?<![\w.])-?\d+(?:[.,]\d+)*", str(text))
    return [figure for figure in found if figure not in NOT_MEASURED]


def prose():
    """The README without its code, the targets of its links and a processor's name."""
    return re.sub(r"(?s)```.*?```|`.*?`|x86-64|\]\(.*?\)", " ", page("README.md"))


def as_run(cells):
    return "".join(f"<{figure}>" for cell in cells for figure in figures(cell))


def test_the_readme_quotes_each_figure_from_its_cell():
    for cells in against_the_paper():
        assert as_run([prose()]).count(as_run(cells)) == 1, cells


def test_the_readme_has_no_other_figure():
    rest = as_run([prose()])
    for cells in against_the_paper():
        rest = rest.replace(as_run(cells), "")
    assert rest == ""


def test_the_readme_names_the_sets_that_save_no_nodes():
    sets = Table(REPORT, SETS)
    named = [code for code, *_ in sets.rows[:12] if sets.number("Share", code) > 90]
    assert f"{', '.join(named[:-1])} and {named[-1]} take all or nearly all" in prose()


def test_the_readmes_answer_holds_on_every_seed_and_the_match_on_the_other_tables():
    found = Table(RESULTS, "<!-- self-sized -->")
    assert [found.cell("Matches", row[0]) for row in found.rows] == ["yes"] * 4
    for label, *_ in found.rows[:3]:
        assert found.number("Nodes", label) < 50
        assert found.number("Refit", label) < 0.9 < found.number("Fit", label) < 1.5


def test_the_readme_shows_what_the_comparison_prints():
    shown = re.search(r"(?s)```text\n(.*?)```", page("README.md"))[1]
    pattern = "(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
    assert re.search(f"(?m)^{pattern}", str(rogeo.load_run(ROOT / "results/table2")))


def test_the_readme_stays_short():
    assert len(page("README.md").split()) <= 900


def test_the_lock_gives_every_python_the_versions_that_made_every_run():
    locked = [
        Requirement(line) for line in page("requirements.lock").splitlines() if line[0] != "#"
    ]
    linux = {"sys_platform": "linux", "platform_machine": "x86_64"}
    for python in ("3.11", "3.12", "3.13", "3.14"):
        where = linux | {"python_version": python, "python_full_version": f"{python}.0"}
        pins = {
            own.name: str(own.specifier)
            for own in locked
            if not own.marker or own.marker.evaluate(where)
        }
        for path in (ROOT / "results").glob("*/run.json"):
            made_with = json.loads(path.read_text("utf-8"))["software"]
            assert all(pins[name] == f"=={made_with[name]}" for name in NUMERICAL_LIBRARIES), path


def test_the_lock_pins_all_that_the_project_asks_for_and_names_no_index():
    project = tomllib.loads(page("pyproject.toml"))
    groups = [
        project["project"]["dependencies"],
        project["build-system"]["requires"],
        *project["project"]["optional-dependencies"].values(),
    ]
    lines = [line for line in page("requirements.lock").splitlines() if line[0] != "#"]
    assert all(re.match(r"[\w-]+==[\w.]+( ; [^/]*)?$", line) for line in lines)
    for asked in (Requirement(text) for group in groups for text in group):
        pinned = [line for line in lines if line.startswith(f"{asked.name.lower()}==")]
        assert any(re.split("==| ", line)[1] in asked.specifier for line in pinned), asked


def test_the_results_stay_small():
    assert sum(path.stat().st_size for path in (ROOT / "results").rglob("*")) < 4_000_000
