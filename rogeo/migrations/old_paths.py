"""The import paths of earlier releases, which their pickles name.

A pickle finds each class by its module and name. `install` makes the old ones lead to the new,
and nothing is imported until a pickle asks.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# This maps each old module to the modules that now hold its contents.
MOVED = {
    "compat": [],
    "compat.old_ensemble": ["migrations.old_ensemble"],
    "compat.old_similarity": ["migrations.old_similarity"],
    "geometry": [],
    "geometry.nodes": ["engine.nodes"],
    "geometry.rulers": ["migrations.old_ensemble"],
    "geometry.similarity": ["migrations.old_similarity"],
    "models.boosting": ["models.baselines.boosting"],
    "models.choosers": ["models.pairs.choosers"],
    "models.control": ["models.pairs.control"],
    "models.ensemble": ["models.ensemble.classifier"],
    "models.ensemble.rulers": ["migrations.old_ensemble"],
    "models.ensemble.scorer": ["migrations.old_ensemble"],
    "models.pair_ensemble": ["models.pairs.classifier"],
    "models.pairs": ["models.boundary_pairs"],
    "models.paper": ["models.oge", "models.roge"],
    "models.scoring": ["engine.prediction", "migrations.old_ensemble", "migrations.old_similarity"],
    "models.shapley": ["models.ensemble.shapley"],
    "models.svm": ["models.baselines.svm"],
    "paper.boundary_pairs": ["models.boundary_pairs"],
    "paper.nodes": ["engine.nodes"],
    "paper.oge": ["models.oge"],
    "paper.prediction": ["engine.prediction"],
    "paper.roge": ["models.roge"],
    "paper.sampling": ["models.boundary_pairs"],
    "tables.words": ["tables.parsing.words"],
    "trained.attributions": ["trained.explanation.attributions"],
    "trained.contents": ["migrations.old_origin"],
    "trained.estimate": ["trained.estimation.estimate"],
    "trained.model": [
        "migrations.old_origin",
        "trained.estimation.estimate",
        "trained.file.reading",
    ],
    "trained.predictor": ["migrations.old_origin"],
}


def install() -> None:
    sys.meta_path.insert(0, _OldPaths())


class _OldPaths:
    """Finds an old module: an empty one, or today's module of that name with the old contents."""

    def find_spec(self, name: str, path: Sequence[str] | None, *_: Any) -> ModuleSpec | None:
        if not name.startswith("rogeo.") or name.removeprefix("rogeo.") not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # A folder of stale bytecode has no origin.
            spec = ModuleSpec(name, None, is_package=True)
        spec.loader = _Loader(name, spec.origin or "")
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = partial(_moved, module.__name__)


def _moved(old_module: str, name: str) -> Any:
    # Tools probe modules for names such as __file__, and an import probes for a submodule.
    if not name.startswith("_") and not _is_submodule(old_module, name):
        for new_module in MOVED[old_module.removeprefix("rogeo.")]:
            contents = vars(import_module(f"rogeo.{new_module}"))
            if name in contents:
                return contents[name]
    raise AttributeError(f"module {old_module!r} has no attribute {name!r}")


def _is_submodule(module: str, name: str) -> bool:
    return PathFinder.find_spec(name, vars(sys.modules[module]).get("__path__", [])) is not None
