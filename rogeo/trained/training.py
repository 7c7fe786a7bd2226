"""From a training table to a model: the estimate, the final fit, and what a file needs."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

import rogeo
from rogeo.engine.sizing import LARGEST_SIDE
from rogeo.evaluation.arguments import with_class_codes
from rogeo.evaluation.fold import encode
from rogeo.evaluation.trainer import Trainer, TrainingRows
from rogeo.models.ensemble.classifier import GeometricEnsembleClassifier
from rogeo.models.registry import name_of
from rogeo.models.roge import ROGEClassifier, SizeWarning
from rogeo.rows.overlap import SeenRows, row_hashes
from rogeo.runtime.limits import memory_limit
from rogeo.runtime.progress import progress
from rogeo.runtime.threads import one_thread
from rogeo.runtime.workers.pool import do_jobs
from rogeo.tables.dataset import Dataset
from rogeo.trained.contents import NamedRows
from rogeo.trained.decision import Decision
from rogeo.trained.drift.prediction_profile import PredictionProfile, events
from rogeo.trained.drift.profile import Profile
from rogeo.trained.estimation.figures import estimate_of
from rogeo.trained.estimation.folds import Fold, estimate_folds
from rogeo.trained.estimation.held_out import HeldOut, predict_fold
from rogeo.trained.file.archive import VERSION
from rogeo.trained.from_table import TrainingTable, give_note
from rogeo.trained.model import TrainedModel
from rogeo.trained.options import FitOptions
from rogeo.trained.predictor import Predictor, Provenance, SklearnPredictor
from rogeo.trained.preparation import Preparation
from rogeo.trained.sharing import shareable_of

_MOST_ROWS_SIDE_BY_SIDE = 50_000  # With more rows than this, one fit makes good use of threads.
_MOST_PROFILED_ROWS = 20_000
# By default, these models solve for at most so many nodes or rows.
_MOST_NODES: dict[type, int] = {GeometricEnsembleClassifier: 2000, ROGEClassifier: LARGEST_SIDE}


@dataclass(frozen=True)
class TrainingResult:
    model: Predictor
    classifier: Any  # the scikit-learn classifier inside the model
    out_of_fold: pd.DataFrame | None  # the predictions behind any estimate


def train(table: TrainingTable, options: FitOptions) -> TrainingResult:
    """Fit to all rows, test on rows that were held out, settle any threshold, and make a model."""
    data, decision = table.data, table.decision
    classifier = with_class_codes(clone(options.classifier), data.labels)

    # The threshold for a recall is always chosen in folds, and never on a test table.
    needs_recall = decision.recall is not None
    held_out = None
    if needs_recall or (options.cross_validates and table.with_test_rows is None):
        folds, n_folds = estimate_folds(
            data, options.seed, tests_all=options.tests_every_fold or needs_recall
        )
        (encoder, fitted), *tested = _fit_all(table, classifier, folds, options.jobs)
        held_out = HeldOut(data, tested, n_folds)
        if needs_recall:
            decision = held_out.with_threshold_for_recall(decision)
    else:
        encoder, fitted = _Fits(data, classifier, table.weights, has_one_thread=False)(None)
    classifier = fitted.classifier
    caution = classifier.size_caution() if isinstance(classifier, ROGEClassifier) else None
    if caution:
        give_note(caution, options.verbose)

    profile = Profile.of(data.values, data.schema.columns, data.structure.groups)
    preparation = Preparation(data.schema, encoder, profile)
    if table.with_test_rows:
        held_out = HeldOut.of_test_rows(table.with_test_rows, preparation, fitted)
    if held_out:
        held_out = held_out.decided_by(decision)

    model = _as_model(table, preparation, classifier, decision, held_out)
    if held_out is None:
        return TrainingResult(model, classifier, out_of_fold=None)
    # This one part comes last, as it is measured by using the model as `drift` will.
    model = replace(model, prediction_profile=_prediction_profile(model, held_out, data.values))
    return TrainingResult(model, classifier, held_out.frame(table.classes))


@dataclass(frozen=True)
class _Fits:
    """The fits of one training, which a worker may do: one for each fold, and one to all rows."""

    data: Dataset
    classifier: Any
    weights: np.ndarray | None
    has_one_thread: bool

    def __call__(self, fold: Fold | None) -> Any:
        """A fold's predictions or, for None, the encoder and classifier of all the rows."""
        data = self.data
        trainer = Trainer(lambda _: clone(self.classifier), len(data.labels))
        threads = one_thread() if self.has_one_thread else nullcontext()
        with threads, warnings.catch_warnings():
            if isinstance(self.classifier, ROGEClassifier):
                # A worker's warning would be lost, so `train` gives the final model's, once.
                warnings.simplefilter("ignore", SizeWarning)
            if fold is not None:
                return predict_fold(data, trainer, self.weights, fold)
            rows = TrainingRows(data.values, data.classes, data.structure, self.weights)
            encoder, encoded = encode(rows, data.schema.kinds, data.values)
            return encoder, trainer.fit({}, encoded)


def _fit_all(table: TrainingTable, classifier: Any, folds: list[Fold], jobs: int) -> list[Any]:
    """Return the fit to all rows, and then each fold's predictions.

    Threads change rounding. So a fit that might run in a worker has one thread, even where it runs
    alone.
    """
    n_rows, n_columns = table.data.values.shape
    may_share = name_of(classifier) is not None and n_rows <= _MOST_ROWS_SIDE_BY_SIDE
    n_processes = 1
    if may_share and jobs > 1:
        n_nodes = min(n_rows, _MOST_NODES.get(type(classifier)) or n_rows)
        n_bytes = 40 * n_rows * (n_nodes + n_columns)  # One fit takes about this much memory.
        n_processes = min(jobs, int(memory_limit() // n_bytes))
        # They are compiled here once, and not by each worker.
        classifier.load_kernels(n_rows, n_columns)
    fits = _Fits(table.data, classifier, table.weights, has_one_thread=may_share)
    with progress("Fitting, and estimating accuracy", 1 + len(folds)) as show:
        return do_jobs(fits, [None, *folds], n_processes, show)


def _as_model(
    table: TrainingTable,
    preparation: Preparation,
    classifier: Any,
    decision: Decision,
    held_out: HeldOut | None,
) -> Predictor:
    """A model that can be saved and explained or, for a classifier that is not ours, only used."""
    data = table.data
    name = name_of(classifier)
    positive = decision.positive_class(data.labels)
    estimate = estimate_of(held_out, positive, decision.miss_cost) if held_out else None
    provenance = Provenance(
        model=name or type(classifier).__name__,
        params=classifier.get_params(deep=False),
        class_sizes=np.bincount(data.classes).tolist(),
        training_file=table.file_name,
        training_sha256=table.sha256,
        written_by=rogeo.__version__,
        version=VERSION,
    )
    common: dict[str, Any] = {
        "preparation": preparation,
        "target_labels": data.labels,
        "decision": decision,
        "provenance": provenance,
        "estimate_": estimate,
        "doubts": table.doubts,
        "prediction_profile": None,
    }
    if name is None:
        return SklearnPredictor(**common, classifier=classifier)

    ends = classifier.nodes_.end_rows
    positions = 1 + (ends if data.is_labelled is None else np.flatnonzero(data.is_labelled)[ends])
    return TrainedModel(
        **common,
        scorer=classifier.scorer(),
        named_rows=NamedRows(data.values[ends], data.classes[ends], data.rows[ends], positions),
        seen_rows=SeenRows(row_hashes(data.values), data.classes),
        shareable=shareable_of(data, positive, held_out, estimate),
        readers=table.readers,
    )


def _prediction_profile(
    model: Predictor, held_out: HeldOut, values: np.ndarray
) -> PredictionProfile:
    """The predictions in testing, beside the model's own for its training ``values``."""
    found = held_out.pooled(held_out.is_new)
    is_comparable = found.probabilities is not None and held_out.is_scored.all()
    probabilities = found.by_class() if is_comparable else None
    tested = events(found.predicted, probabilities, len(model.labels), model.positive_class)
    some = np.random.default_rng(0).permutation(len(values))[:_MOST_PROFILED_ROWS]
    return PredictionProfile.of(tested, held_out.groups, model.prediction_shares(values[some]))
