"""Make the Python and command references from the docstrings and the help.

Each page holds an index, which running this file rewrites. As a Sphinx extension, it adds every
entry in full, and links the index to them.
"""

import inspect
import io
import re
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import rogeo
from rogeo.cli import app as commands
from rogeo.experiment.finished_run import Run
from rogeo.runtime.files import write_atomically
from rogeo.trained.model import TrainedModel

DOCS = Path(__file__).parent
PUBLIC = [*(getattr(rogeo, name) for name in rogeo.__all__), Run, TrainedModel]
# The classes have further methods, which only rogeo's own code or scikit-learn calls.
METHODS = (
    *("fit", "transform", "predict", "predict_proba", "decision_function", "node_outputs"),
    *("score", "cautions", "attributions", "effects", "explain", "drift", "save"),
    *("boundary_pairs", "choose", "activation", "fit_weights"),
    *("table", "figure", "report", "predictions", "select"),
)
DOCUMENTED = {
    "python": {public.__name__: public for public in sorted(PUBLIC, key=lambda p: p.__name__)},
    "commands": {f"rogeo {c.callback.__name__}": c.callback for c in commands.registered_commands},
}


def with_index(page: str) -> str:
    """The page's text, with the first line of each docstring in its index."""
    summaries = (
        f"- `{name}`: {inspect.getdoc(named).splitlines()[0]}"
        for name, named in DOCUMENTED[page].items()
    )
    before, _, after = re.split("<!-- /?index -->", (DOCS / f"{page}.md").read_text("utf-8"))
    return "\n".join([f"{before}<!-- index -->", *summaries, f"<!-- /index -->{after}"])


def help_of(command: str) -> str:
    with redirect_stdout(io.StringIO()) as printed:
        arguments = [command.removeprefix("rogeo "), "--help"]
        commands(arguments, prog_name="rogeo", standalone_mode=False, terminal_width=80)
    return f"```text\n{printed.getvalue()}```"


def is_ours(method: Any) -> bool:
    return method is not None and not getattr(method, "__module__", "").startswith("sklearn")


def docstrings_of(name: str) -> str:
    public = DOCUMENTED["python"][name]
    module = "rogeo" if name in rogeo.__all__ else public.__module__
    if not inspect.isclass(public):
        lines = [f".. autofunction:: {module}.{name}"]
    elif issubclass(public, Exception):
        lines = [f".. autoexception:: {module}.{name}"]
    else:
        methods = [method for method in METHODS if is_ours(getattr(public, method, None))]
        if public is TrainedModel:
            methods.remove("fit")  # It only refuses.
        # Users never construct or import the classes that rogeo only returns.
        lines = [f".. autoclass:: {module}.{name}{'' if module == 'rogeo' else '()'}"]
        lines += [f"   :members: {', '.join(methods)}", "   :member-order: bysource"]
    return "\n".join(["```{eval-rst}", *lines, "```"])


def add_entries(app: Any, docname: str, source: list[str]) -> None:
    if (page := docname.removeprefix("docs/")) in DOCUMENTED:
        entry_of = docstrings_of if page == "python" else help_of
        for name in DOCUMENTED[page]:
            link = f"[`{name}`](#{name.lower().replace(' ', '-')})"
            source[0] = source[0].replace(f"- `{name}`:", f"- {link}:")
            source[0] += f"\n## {name}\n\n{entry_of(name)}\n"


def escape_shapes(app: Any, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
    """In a shape such as (n_nodes_, 2), reStructuredText would take the underscore for a link."""
    lines[:] = [re.sub(r"(\(n_\w+|, n_\w+)_(?=[,)])", r"\1\\_", line) for line in lines]


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", escape_shapes)
    app.connect("source-read", add_entries)


if __name__ == "__main__":
    for name in DOCUMENTED:
        write_atomically(DOCS / f"{name}.md", with_index(name))
