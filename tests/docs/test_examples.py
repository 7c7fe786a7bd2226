"""The tutorials and the pages' examples, followed as a reader would."""

import re
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image

import rogeo
from tests.support.markdown import page
from tests.support.processes import ROOT
from tests.support.programs import program
from tests.support.reader import follow, is_shown

TUTORIALS = ROOT / "docs/tutorials"


@pytest.fixture(autouse=True)
def no_windows():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


def look_alike(first, second):
    """Blurred, so that another release's fonts and margins pass, and other contents do not."""
    first, second = (
        np.array(Image.open(path).convert("RGB").resize((20, 20), Image.Resampling.BILINEAR), int)
        for path in (first, second)
    )
    return np.abs(first - second).max() <= 12


def assert_figures_are_as_drawn(tutorial):
    names = re.findall(r"!\[.*?\]\((.*?)\)", page(TUTORIALS / tutorial))
    assert names
    for name in names:
        drawn = Path(name).resolve()
        assert look_alike(drawn, TUTORIALS / name), f"{tutorial} now draws {drawn}"


def test_the_method_in_ten_minutes():
    follow("docs/tutorials/method.md")
    assert_figures_are_as_drawn("method.md")


@pytest.mark.system
def test_a_follow_up_study():
    for name in ("pdflatex", "pdftoppm"):
        program(name)
    follow("docs/tutorials/study.md")
    assert_figures_are_as_drawn("study.md")


@pytest.mark.system
def test_from_a_table_to_a_decision():
    # The ensemble learns in float32, so another processor may flag a few other rows.
    follow("docs/tutorials/decision.md", tolerance=0.05)
    assert_figures_are_as_drawn("decision.md")
    assert len(Path("calls.csv").read_text().splitlines()) == 21


@pytest.mark.system
def test_a_chooser_of_your_own_is_compared_with_roge(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    printed = follow("docs/extending.md")
    del sys.modules["mine"]
    assert "Longest (64)" in printed[0]
    assert float(printed[1]) > 0.85
    assert Path("runs/longest/figures/accuracy-sweep-1.png").exists()
    folds = rogeo.load_run("runs/longest").folds
    assert len(folds) == 240
    assert set(folds["nodes"]) == {16, 64, 256}
    accuracy = folds.groupby(folds["method"].str.split().str[0])["accuracy"].mean()
    assert accuracy["Longest"] < accuracy["ROGE"]


def test_the_python_example_works_and_writes_nothing():
    (printed,) = follow("docs/python.md")
    assert "highest accuracy" in printed
    assert "failed" not in printed
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("shown", "tolerance", "is_true"),
    [
        ("Recall: 80.4% of 1,856 rows. It holds.", 0, True),
        ("Recall:   80.4%\n...\nholds.", 0, True),
        ("Recall: 80.4% of 1,856 rows.", 0, False),
        ("... 80.5% ...", 0, False),
        ("... 82.0% ...", 0.05, True),
        ("... 70.0% ...", 0.05, False),
        ("... It fails.", 0.05, False),
        ("... rows. ... Recall: ...", 0, False),
        ("", 0, False),
    ],
)
def test_a_page_that_shows_other_output_is_caught(shown, tolerance, is_true):
    assert is_shown(shown, "Recall: 80.4% of 1,856 rows.\nIt holds.\n", tolerance) == is_true


def test_a_figure_with_other_contents_is_caught():
    figure = Image.open(TUTORIALS / "boundaries.png")
    width, height = figure.size
    # OGE's panel takes the place of ROGE's, which has the same rows and nearly the same regions.
    figure.paste(figure.crop((width // 3, 0, 2 * width // 3, height)), (2 * width // 3, 0))
    figure.save("stale.png")
    assert not look_alike("stale.png", TUTORIALS / "boundaries.png")
