"""The names by which configs, `rogeo fit` and model files refer to the classifiers."""

from rogeo.models.ensemble import GeometricEnsembleClassifier
from rogeo.models.network import PairNetwork
from rogeo.models.pair_ensemble import PairEnsembleClassifier
from rogeo.models.paper import OGEClassifier, ROGEClassifier

MODELS: dict[str, type[PairNetwork]] = {
    "oge": OGEClassifier,
    "roge": ROGEClassifier,
    "pairs": PairEnsembleClassifier,
    "geometric": GeometricEnsembleClassifier,
}
