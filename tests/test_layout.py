"""The package's layout, as docs/architecture.md describes it."""

import ast
import re
import sys
from graphlib import CycleError, TopologicalSorter

import pytest

from tests.support.processes import ROOT

# A layer may import only from those before it.
SHARED = ["errors", "runtime", "rows", "paper", "engine", "models", "tables", "evaluation"]
SHARED += ["documents", "command_options"]
PRODUCTS = ["trained", "experiment"]
LAYERS = [*SHARED, *PRODUCTS, "cli", "__main__"]
KNOWS_NOTHING_OF = {
    "paper": {"errors", "runtime", "rows"},
    "tables": {"paper", "engine", "models"},
    "evaluation": {"paper", "engine", "models"},
    "documents": {"paper", "engine", "models", "evaluation"},
    "experiment": {"trained"},
    "cli": {"paper", "engine", "models", "evaluation"},
}
MAY_IMPORT_MIGRATIONS = {
    "rogeo",
    "rogeo.trained.classifier",
    "rogeo.trained.estimation.estimate",
    "rogeo.trained.commands.models",
    "rogeo.trained.file.archive",
    "rogeo.trained.file.reading",
    "rogeo.trained.file.writing",
    "rogeo.trained.predictor",
    "rogeo.experiment.storage.folder",
    "rogeo.experiment.storage.results",
    "rogeo.experiment.resuming",
}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "rogeo").rglob("*.py")
}


def imports_of(module):
    """The package's modules that it names in any import, also inside a function."""
    names = set()
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            names |= {name if name in FILES else node.module for name in inner}
    return names & FILES.keys()


IMPORTS = {module: imports_of(module) for module in FILES}
# `rogeo` itself names every public class, for type checkers, and loads each on its first use.
EDGES = [(a, b) for a, imported in IMPORTS.items() for b in imported if "rogeo" not in (a, b)]


def layer(module):
    return module.split(".")[1]


def test_imports_point_only_to_earlier_layers():
    between_layers = [(a, b) for a, b in EDGES if "migrations" not in (layer(a), layer(b))]
    assert len(between_layers) > 500
    assert [
        (a, b) for a, b in between_layers if LAYERS.index(layer(b)) > LAYERS.index(layer(a))
    ] == []


def test_a_layer_does_not_import_what_it_should_not_know():
    assert [(a, b) for a, b in EDGES if layer(b) in KNOWS_NOTHING_OF.get(layer(a), ())] == []


def test_only_loaders_import_migrations():
    importers = {a for a, imported in IMPORTS.items() for b in imported if ".migrations." in b}
    assert {name for name in importers if ".migrations." not in name} == MAY_IMPORT_MIGRATIONS


def test_no_fold_or_estimator_can_reach_the_code_that_only_shows_results():
    reached = set()
    waiting = ["rogeo.experiment.execution.requests", "rogeo.trained.classifier"]
    while waiting:
        reached.add(module := waiting.pop())
        waiting += IMPORTS[module] - reached - {"rogeo"}
    assert {"rogeo.models.rvfl", "rogeo.trained.predictor"} < reached
    assert [name for name in reached if re.search(r"\.(documents|report|commands)\b", name)] == []


def test_there_is_no_cycle():
    try:
        TopologicalSorter({name: IMPORTS[name] for name in FILES if name != "rogeo"}).prepare()
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


@pytest.mark.parametrize("package", ["paper", "engine"])
def test_a_packages_map_names_each_of_its_files(package):
    named = set(re.findall(r"`(\w+)`", FILES[f"rogeo.{package}"].read_text("utf-8")))
    assert {name.split(".")[2] for name in FILES if name.startswith(f"rogeo.{package}.")} <= named


def test_the_paper_is_short_and_needs_only_numpy():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "rogeo/paper").rglob("*.py"))
    ours = FILES["rogeo.paper.sizing"].read_text("utf-8").count("\n")
    assert source.count("\n") - ours <= 300
    assert ours <= 80
    imported = set(re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", source))
    assert imported - sys.stdlib_module_names == {"numpy", "rogeo.paper"}


def test_the_architecture_page_names_only_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", page))
    folders = {path.parent.name for path in (ROOT / "rogeo").glob("*/__init__.py")}
    assert {f"{name}/" for name in folders} < paths
    assert [
        p for p in paths if not any((root / p).exists() for root in (ROOT / "rogeo", ROOT))
    ] == []
