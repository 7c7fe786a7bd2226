"""The site that `make docs` builds, and the references in it."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import rogeo
from rogeo.cli import app
from tests.support.markdown import page
from tests.support.pages import parsed
from tests.support.processes import ROOT
from tests.support.programs import in_browser

METHODS = {
    "rogeo.trained.model.TrainedModel": ["predict", "predict_proba", "score", "drift", "save"],
    "rogeo.TextbookEnsemble": ["boundary_pairs", "choose", "activation", "fit_weights"],
    "rogeo.experiment.finished_run.Run": ["table", "figure", "report", "select", "predictions"],
}


@pytest.mark.parametrize("name", ["python", "commands"])
def test_a_references_index_is_current(name):
    with_index = runpy.run_path(ROOT / "docs/reference.py")["with_index"]
    assert page(f"docs/{name}.md") == with_index(name), "run `make docs`"


def build(source, target):
    """Run the Makefile's own command, on other folders."""
    pytest.importorskip("sphinx")
    flags = re.search(r"sphinx-build (.*) \. site", page("Makefile"))[1].split()
    command = [sys.executable, "-m", "sphinx", *flags, source, target]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.system
def test_the_site_is_whole_and_needs_no_network(tmp_path):
    built = build(ROOT, site := tmp_path / "site")
    assert built.returncode == 0, built.stderr
    pages = {
        path.relative_to(site).as_posix(): parsed(path.read_text("utf-8"))
        for path in site.rglob("*.html")
    }
    for name, html in pages.items():
        for tag in html.select("[src], link[href]"):
            address = re.split("[?#]", tag.get("src") or tag["href"])[0]
            assert not address or ((site / name).parent / address).is_file(), (name, address)
    for style in site.rglob("*.css"):
        assert not re.search(r"(url\(|@import)\s*['\"]?(https?:)?//", style.read_text("utf-8"))

    for name in ("docs/method", "docs/ensemble", "docs/statistics", "docs/tutorials/method"):
        html = pages[f"{name}.html"]
        assert len(html.select("math[display=block]")) == page(f"{name}.md").count("$$") // 2 > 0
        assert not [formula for formula in html("math") if "\\" in formula.get_text()]

    python = pages["docs/python.html"]
    for owner, members in (METHODS | {"rogeo": rogeo.__all__}).items():
        assert [name for name in members if not python.find(id=f"{owner}.{name}")] == []
    assert {"classes_", "n_cbps_"} <= {name.get_text() for name in python("strong")}
    for command, own in typer.main.get_command(app).commands.items():
        arguments = [word for option in own.params for word in option.opts]
        shown = pages["docs/commands.html"].find(id=f"rogeo-{command}").pre.get_text()
        assert f"Usage: rogeo {command}" in shown
        assert [flag for flag in arguments if flag[0] == "-" and flag not in shown] == []

    search = f"{(site / 'search.html').as_uri()}?q=Tikhonov"
    found = parsed(in_browser(search, tmp_path / "profile", "--virtual-time-budget=60000"))
    assert "The paper and our reading" in [link.get_text() for link in found.select(".search a")]


@pytest.mark.system
@pytest.mark.parametrize(
    "link", ["[page](gone.md)", "[heading](README.md#gone)", "[code](gone.py)", "![](gone.png)"]
)
def test_a_broken_link_fails_the_build(link, tmp_path):
    Path("README.md").write_text(f"# Title\n\n{link}\n")
    built = build(tmp_path, tmp_path / "site")
    assert built.returncode != 0
    assert re.search(r"README.md:\d*: WARNING: .*gone", built.stderr), built.stderr
