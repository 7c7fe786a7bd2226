"""Figures that are fit for a paper, and the short names that people see."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import rogeo
from rogeo.experiment.report.build import build_report
from rogeo.experiment.report.names import shortener
from rogeo.experiment.report.summary import ReportOptions
from rogeo.experiment.storage.manifest import MethodEntry
from tests.support.pages import parsed

SWEEP = {"n_nodes": [4, 16]}


@pytest.fixture(scope="module")
def run():
    methods = {
        "OGE": "oge",
        "Bayes": "sklearn.naive_bayes.GaussianNB",
        "ROGE": {"model": "roge", "sweep": SWEEP},
        "Near": {"model": "pairs", "params": {"choose": "shortest"}, "sweep": SWEEP | {"lam": [5]}},
        "Dummy": "sklearn.dummy.DummyClassifier",
    }
    config = {"datasets": ["hab", "liv", "sph"], "cv": {"folds": 3, "repeats": 1}, "timed_folds": 0}
    return rogeo.run_experiment(
        config | {"methods": methods, "conditions": {"label_noise": [0, 0.1]}}, jobs=1
    )


@pytest.fixture(scope="module")
def figures(run):
    return {own.name: own.drawn() for own in build_report(run._results, ReportOptions()).figures}


def test_each_figure_has_a_printed_width_and_text_of_seven_points(figures):
    assert len(figures) == 6
    assert {figure.get_figwidth() for figure in figures.values()} == {3.15, 6.4}
    for figure in figures.values():
        figure.draw_without_rendering()
        assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 7
        assert figure.get_tightbbox().width <= figure.get_figwidth()


def test_a_method_keeps_its_colour_and_marker(figures):
    styles = {}
    for legend in (legend for figure in figures.values() for legend in figure.legends):
        for text, mark in zip(legend.texts, legend.legend_handles, strict=True):
            styles.setdefault(text.get_text().split()[0], set()).add(
                (mark.get_color(), mark.get_marker())
            )
    assert [len(own) for own in styles.values()] == [1] * 5
    assert len(set().union(*styles.values())) == 5


@pytest.mark.parametrize(
    ("reference", "opponents"),
    [("OGE", ["OGE"] * 2), ("ROGE", ["ROGE n_nodes=4", "ROGE n_nodes=16"])],
)
def test_a_sweeps_figure_has_the_paired_gains_of_the_tables(run, reference, opponents):
    figure = run.figure("accuracy-sweep-1", reference=reference)
    gains = run.table("per-set", reference=reference).query("dataset == 'hab' and label_noise == 0")
    pairs = zip((f"Near n_nodes={size} lam=5" for size in (4, 16)), opponents, strict=True)
    expected = gains.set_index(["method", "against"]).loc[list(pairs)]
    at = [text.get_text() for text in figure.legends[0].texts].index("Near (lam=5)")
    np.testing.assert_allclose(figure.axes[1].lines[at].get_ydata(), expected["gain"])
    bars = np.array(figure.axes[1].collections[at].get_segments())[:, :, 1]
    np.testing.assert_allclose(bars, expected[["low_95", "high_95"]])


def test_a_figure_is_ones_own_to_restyle_and_a_wrong_name_lists_them(run):
    figure = run.figure("auc-time", "auc")
    assert isinstance(figure, Figure)
    figure.axes[0].set_title("Mine")
    assert run.figure("auc-time", "auc").axes[0].get_title() == ""
    with pytest.raises(rogeo.RogeoError, match=r"no figure 'time'; choose from .*accuracy-time"):
        run.figure("time")


def test_people_see_short_names_and_programs_the_full_ones(run):
    for shown in (str(run), run.report("markdown"), run.report(fragment=True).replace(r"\_", "_")):
        assert "Near (16, lam=5)" in " ".join(shown.split())
        assert "Near n_nodes" not in shown
    assert "Near (16" not in run.report("csv")
    assert "Near n_nodes=16 lam=5 mean" in run.table()


def test_a_name_is_shortened_only_where_it_is_whole_and_stays_unique():
    def entry(family, **swept):
        return MethodEntry.model_construct(family=family, swept=swept)

    short = shortener(
        [
            entry("R", n_nodes=4),
            entry("R", n_nodes=4.5),
            entry("N", choose_params={"k": 5}, n_nodes=64),
        ]
    )
    assert short("R n_nodes=4, R n_nodes=4.5 and R n_nodes=4.") == "R (4), R (4.5) and R (4)."
    assert short("N choose_params={'k': 5} n_nodes=64") == "N (64, k=5)"
    assert short("OUR n_nodes=4, R n_nodes=40") == "OUR n_nodes=4, R n_nodes=40"
    assert shortener([entry("R", n_nodes=4), entry("R (4)")])("R n_nodes=4") == "R n_nodes=4"


def test_a_long_page_has_a_list_of_contents(run):
    page = parsed(run.select(["OGE", "Bayes"], "hab").report("html"))
    links = {link["href"]: link.get_text() for link in page.nav("a")}
    assert links == {f"#{heading['id']}": heading.get_text() for heading in page("h2")}
    assert len(links) > 3
