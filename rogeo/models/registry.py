"""The names by which configs, `rogeo fit` and model files refer to the classifiers."""

from rogeo.models.base import PairNetwork
from rogeo.models.baselines.boosting import StoppedBoosting
from rogeo.models.baselines.svm import ScaledSVC
from rogeo.models.ensemble.classifier import GeometricEnsembleClassifier
from rogeo.models.oge import OGEClassifier
from rogeo.models.pairs.classifier import PairEnsembleClassifier
from rogeo.models.pairs.control import SizedControl
from rogeo.models.roge import ROGEClassifier
from rogeo.models.rvfl import RVFLClassifier
from rogeo.models.textbook import TextbookEnsemble

MODELS: dict[str, type[PairNetwork]] = {
    "oge": OGEClassifier,
    "roge": ROGEClassifier,
    "pairs": PairEnsembleClassifier,
    "geometric": GeometricEnsembleClassifier,
}


CONTROL = "random-pairs"
PAIR_MODELS: dict[str, type] = {**MODELS, CONTROL: SizedControl, "textbook": TextbookEnsemble}
NAMED_MODELS = PAIR_MODELS | {
    "rvfl": RVFLClassifier,
    "rbf-svm": ScaledSVC,
    "boosting": StoppedBoosting,
}


def name_of(classifier: object) -> str | None:
    """Its name among the `MODELS`, which can be saved and explained. A subclass has none."""
    return next((name for name, cls in MODELS.items() if type(classifier) is cls), None)
