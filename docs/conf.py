"""Sphinx's settings. `make docs` builds the site from the repository's own Markdown."""

import re
import sys
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert

import rogeo

sys.path.insert(0, str(Path(__file__).parent))

project, release = "rogeo", rogeo.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "reference"]

# The source folder is the repository, so that a link that works there also works on the site.
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "results/**.md"]
exclude_patterns = [".*", "runs", "site", "tables"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # It would turn the two hyphens of an option into a dash.

default_role = "code"
autodoc_typehints = "none"
napoleon_use_ivar = True
strip_signature_backslash = True  # Napoleon then keeps the last underscore of `classes_`.
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
html_show_copyright = html_copy_source = False


def write_mathml(writer: Any, formula: nodes.Element) -> None:
    """Browsers draw MathML themselves, so a formula needs no script and no network."""
    if isinstance(formula, nodes.math_block):
        mathml = convert(formula.astext(), display="block")
        writer.body.append(f'<div class="math-wrapper" style="padding: 0.4em 0">{mathml}</div>')
    else:
        writer.body.append(convert(formula.astext()))
    raise nodes.SkipNode


def add_navigation(app: Any, name: str, source: list[str]) -> None:
    """Make the sidebar from the README's list of pages. Sphinx refuses a page that it lacks."""

    def toctree(option: str, pages: list[str]) -> str:
        return "\n".join(["", "```{toctree}", ":hidden:", option, *pages, "```", ""])

    if name == root_doc:
        lists = source[0].partition("\n## Pages\n")[2]
        for title, links in re.findall(r"(?s)\*\*(.+?):\*\*([^*]+)", lists):
            source[0] += toctree(f":caption: {title}", re.findall(r"\]\((\S+)\.md\)", links))
    elif name == "results/README":
        source[0] += toctree(":glob:", ["*/report"])


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
    app.connect("source-read", add_navigation)
