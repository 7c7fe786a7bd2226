"""Random optimized geometric ensembles.

The names in ``__all__`` are the whole public interface; the sub-packages are internal. They are
imported on first use, so that ``rogeo --help`` loads no scientific library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rogeo.migrations import old_paths
from rogeo.runtime.address_space import require_address_space

if TYPE_CHECKING:
    from rogeo.errors import LimitError, RogeoError, RogeoWarning
    from rogeo.experiment.data.datasets import load_dataset
    from rogeo.experiment.finished_run import load_run
    from rogeo.experiment.running import run_experiment
    from rogeo.models.boundary_pairs import boundary_pairs, sample_boundary_pairs
    from rogeo.models.ensemble.classifier import GeometricEnsembleClassifier
    from rogeo.models.oge import OGEClassifier
    from rogeo.models.pairs.classifier import NodeFeatures, PairEnsembleClassifier
    from rogeo.models.roge import ROGEClassifier
    from rogeo.models.rvfl import RVFLClassifier
    from rogeo.models.textbook import TextbookEnsemble
    from rogeo.trained.classifier import TableClassifier
    from rogeo.trained.file.reading import load_model

__version__ = "2.0.0"

__all__ = [
    "GeometricEnsembleClassifier",
    "LimitError",
    "NodeFeatures",
    "OGEClassifier",
    "PairEnsembleClassifier",
    "ROGEClassifier",
    "RVFLClassifier",
    "RogeoError",
    "RogeoWarning",
    "TableClassifier",
    "TextbookEnsemble",
    "boundary_pairs",
    "load_dataset",
    "load_model",
    "load_run",
    "run_experiment",
    "sample_boundary_pairs",
]

_MODULES = {
    "GeometricEnsembleClassifier": "models.ensemble.classifier",
    "LimitError": "errors",
    "NodeFeatures": "models.pairs.classifier",
    "OGEClassifier": "models.oge",
    "PairEnsembleClassifier": "models.pairs.classifier",
    "ROGEClassifier": "models.roge",
    "RVFLClassifier": "models.rvfl",
    "RogeoError": "errors",
    "RogeoWarning": "errors",
    "TableClassifier": "trained.classifier",
    "TextbookEnsemble": "models.textbook",
    "boundary_pairs": "models.boundary_pairs",
    "load_dataset": "experiment.data.datasets",
    "load_model": "trained.file.reading",
    "load_run": "experiment.finished_run",
    "run_experiment": "experiment.running",
    "sample_boundary_pairs": "models.boundary_pairs",
}

old_paths.install()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'rogeo' has no attribute {name!r}")
    if _MODULES[name] != "errors":
        require_address_space()
    return getattr(import_module(f"rogeo.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
