"""From a data set to a trained model: the estimate, the final fit, and what a file needs."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

import rogeo
from rogeo.engine.sizing import LARGEST_SIDE
from rogeo.evaluation.arguments import with_class_codes
from rogeo.evaluation.fold import encode
from rogeo.evaluation.trainer import Trainer, TrainingRows
from rogeo.models.ensemble.classifier import GeometricEnsembleClassifier
from rogeo.models.registry import MODELS
from rogeo.models.roge import ROGEClassifier, SizeWarning
from rogeo.rows.overlap import SeenRows, row_hashes
from rogeo.runtime.limits import memory_limit
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread
from rogeo.runtime.workers.pool import do_jobs
from rogeo.tables.dataset import Dataset
from rogeo.tables.encoding import Encoder
from rogeo.trained.contents import NamedRows
from rogeo.trained.decision import Decision
from rogeo.trained.drift.prediction_profile import PredictionProfile, events
from rogeo.trained.drift.profile import Profile
from rogeo.trained.estimation.figures import estimate_of
from rogeo.trained.estimation.folds import Fold, estimate_folds
from rogeo.trained.estimation.held_out import HeldOut, predict_fold
from rogeo.trained.file import VERSION
from rogeo.trained.model import TrainedModel
from rogeo.trained.predictor import Origin, Predictor, SklearnPredictor
from rogeo.trained.preparation import Preparation
from rogeo.trained.sharing import shareable_of

_MOST_ROWS_SIDE_BY_SIDE = 50_000  # With more rows than this, one fit makes good use of threads.
_MOST_PROFILED_ROWS = 20_000
# By default, these models solve for at most so many nodes or rows.
_MOST_NODES: dict[type, int] = {GeometricEnsembleClassifier: 2000, ROGEClassifier: LARGEST_SIDE}


@dataclass(frozen=True)
class Testing:
    """How to test a model on rows that it has not seen."""

    with_test_rows: Dataset | None  # the data set with a test table appended, in place of folds
    cross_validates: bool
    tests_all: bool  # If so, even a large table is tested in every fold, where some would do.
    seed: int | None
    n_jobs: int  # The number of workers changes no result.


@dataclass(frozen=True)
class Training:
    model: Predictor
    classifier: Any
    held_out: HeldOut | None


@dataclass(frozen=True)
class _Fits:
    """The fits of one training, which a worker may do: one for each fold, and one to all rows."""

    data: Dataset
    classifier: Any
    weights: np.ndarray | None
    has_one_thread: bool

    def __call__(self, fold: Fold | None) -> Any:
        """A fold's predictions or, for None, the encoder and classifier of all the rows."""
        data, trainer = self.data, Trainer(lambda _: clone(self.classifier), len(self.data.labels))
        threads = one_thread() if self.has_one_thread else nullcontext()
        with threads, warnings.catch_warnings():
            if isinstance(self.classifier, ROGEClassifier):
                # A worker's warning would be lost, so the caller gives the final model's, once.
                warnings.simplefilter("ignore", SizeWarning)
            if fold is not None:
                return predict_fold(data, trainer, self.weights, fold)
            rows = TrainingRows(data.values, data.classes, data.structure, self.weights)
            encoder, encoded = encode(rows, data.schema.kinds, data.values)
            return encoder, trainer.fit({}, encoded)


def train(
    data: Dataset, classifier: Any, weights: np.ndarray | None, decision: Decision, testing: Testing
) -> Training:
    """Estimate, settle any threshold, fit to all rows, and gather the model."""
    classifier, held_out = with_class_codes(clone(classifier), data.labels), None
    # The threshold for a recall is always chosen in folds, and never on a test table.
    needs_recall = decision.recall is not None
    if needs_recall or (testing.cross_validates and testing.with_test_rows is None):
        folds, n_folds = estimate_folds(data, testing.seed, testing.tests_all or needs_recall)
        (encoder, fitted), *tested = _fit_all(data, classifier, weights, folds, testing.n_jobs)
        held_out = HeldOut(data, tested, n_folds)
        decision = held_out.with_threshold_for_recall(decision) if needs_recall else decision
    else:
        encoder, fitted = _Fits(data, classifier, weights, has_one_thread=False)(None)
    if both := testing.with_test_rows:
        held_out = HeldOut.of_test_rows(both, Preparation(data.schema, encoder), fitted)
    model = _as_model(data, encoder, fitted.classifier, decision)
    if held_out:
        held_out = held_out.decided_by(decision)
        model = _with_estimate(model, held_out, data.values)
    if isinstance(model, TrainedModel):
        model = replace(model, shareable=shareable_of(model, data, held_out))
    return Training(model, fitted.classifier, held_out)


def is_ours(classifier: Any) -> bool:
    """Whether a model of this classifier can be saved and explained."""
    return type(classifier) in MODELS.values()


def _with_estimate(model: Predictor, held_out: HeldOut, values: np.ndarray) -> Predictor:
    """The model with its estimate, and with a profile of the predictions behind that."""
    positive, found = model.positive_class, held_out.pooled(held_out.is_new)
    is_comparable = found.probabilities is not None and held_out.is_scored.all()
    probabilities = found.by_class() if is_comparable else None
    tested = events(found.predicted, probabilities, len(model.labels), positive)
    some = np.random.default_rng(0).permutation(len(values))[:_MOST_PROFILED_ROWS]
    profile = PredictionProfile.of(tested, held_out.groups, model.prediction_shares(values[some]))
    estimate = estimate_of(held_out, positive, model.decision.miss_cost)
    return replace(model, origin=replace(model.origin, estimate=estimate, predictions=profile))


def _fit_all(
    data: Dataset, classifier: Any, weights: np.ndarray | None, folds: list[Fold], n_jobs: int
) -> list[Any]:
    """Return the fit to all rows, and then each fold's predictions.

    Threads change rounding. So a fit that might run in a worker has one thread, even where it runs
    alone.
    """
    n_rows, n_columns = data.values.shape
    may_share = is_ours(classifier) and n_rows <= _MOST_ROWS_SIDE_BY_SIDE
    n_processes = 1
    if may_share and n_jobs > 1:
        n_nodes = min(n_rows, _MOST_NODES.get(type(classifier)) or n_rows)
        n_bytes = 40 * n_rows * (n_nodes + n_columns)  # One fit takes about this much memory.
        n_processes = min(n_jobs, int(memory_limit() // n_bytes))
        # They are compiled here once, and not by each worker.
        classifier.load_kernels(n_rows, n_columns)
    jobs = [None, *folds]
    with progress("Fitting, and estimating accuracy", len(jobs)) as show:
        return do_jobs(_Fits(data, classifier, weights, may_share), jobs, n_processes, show)


def _as_model(data: Dataset, encoder: Encoder, fitted: Any, decision: Decision) -> Predictor:
    """A model that can be saved and explained or, for a classifier that is not ours, only used."""
    profile = Profile.of(data.values, data.schema.columns, data.structure.groups)
    name = next((name for name, cls in MODELS.items() if type(fitted) is cls), None)
    facts = np.bincount(data.classes).tolist(), None, rogeo.__version__, VERSION
    origin = Origin(name or type(fitted).__name__, fitted.get_params(deep=False), *facts)
    common = Preparation(data.schema, encoder, profile), data.labels, origin
    if name is None:
        return SklearnPredictor(*common, fitted, decision=decision)
    ends = fitted.nodes_.end_rows
    positions = 1 + (ends if data.is_labelled is None else np.flatnonzero(data.is_labelled)[ends])
    named_rows = NamedRows(data.values[ends], data.classes[ends], data.rows[ends], positions)
    seen = SeenRows(row_hashes(data.values), data.classes)
    return TrainedModel(
        *common, fitted.scorer(), named_rows, profile.quantiles, seen, decision=decision
    )
