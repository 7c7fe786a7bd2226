"""`rogeo check`: recompute known values, and compare the fast classifiers with the plain code."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from rogeo.experiment.config.schema import parse_config
from rogeo.experiment.data.datasets import load_dataset
from rogeo.experiment.inputs import load_input
from rogeo.experiment.plan import Plan, variants_of
from rogeo.experiment.task import run_task
from rogeo.models.boundary_pairs import boundary_pairs
from rogeo.models.oge import OGEClassifier
from rogeo.models.roge import ROGEClassifier
from rogeo.models.textbook import TextbookEnsemble
from rogeo.paper.claims import STATED_CBPS

EXPECTED = Path(__file__).with_name("expected")
VALUE_TOLERANCE = 1e-5
ACCURACY_TOLERANCE = 0.005  # Another BLAS may break a near tie differently in a row or two.


@dataclass(frozen=True)
class Expectation:
    name: str
    expected: float
    measured: float
    tolerance: float = 0

    @property
    def holds(self) -> bool:
        return abs(self.measured - self.expected) <= self.tolerance


def run_checks() -> dict[str, list[Expectation]]:
    return {
        "Counts stated in the paper (exact)": list(paper_counts()),
        f"Reference values (counts exact, others within {VALUE_TOLERANCE:g})": list(
            reference_values()
        ),
        f"The fast classifiers against TextbookEnsemble (within {VALUE_TOLERANCE:g})": list(
            against_textbook()
        ),
        f"Seeded cross-validation (accuracy within {ACCURACY_TOLERANCE:g})": list(accuracies()),
    }


def paper_counts() -> Iterator[Expectation]:
    for code, stated in STATED_CBPS.items():
        data = load_dataset(code)
        yield Expectation(f"{code} CBPs", stated, len(boundary_pairs(data.X, data.y)))


def reference_values() -> Iterator[Expectation]:
    for row in csv.DictReader((EXPECTED / "reference.csv").read_text().splitlines()):
        code = row.pop("code")
        data = load_dataset(code)
        unscaled = load_dataset(code, scaled=False)
        model = OGEClassifier(lam=10, fit_intercept=False).fit(data.X, data.y)
        scores = model.decision_function(data.X)
        measured = {
            "rows": len(data.X),
            "features": data.X.shape[1],
            "positives": np.sum(data.y > 0),
            "cbps_scaled": model.n_cbps_,
            "cbps_unscaled": len(boundary_pairs(unscaled.X, unscaled.y)),
            "nodes": model.n_nodes_,
            "train_correct": np.sum((scores > 0) == (data.y > 0)),
            "weight_norm": np.linalg.norm(model.weights_),
            "mean_abs_score": np.abs(scores).mean(),
        }
        for name, expected in row.items():
            yield Expectation(
                f"{code} {name}", float(expected), float(measured[name]), VALUE_TOLERANCE
            )


def against_textbook() -> Iterator[Expectation]:
    """Fit both to half of a set's rows. Of these sets, hab has copied rows and cvr many ties."""
    inventors: dict[str, Any] = {"lam": 10, "fit_intercept": "midpoint", "clip_weights": True}
    models = {
        "OGE": (OGEClassifier(), TextbookEnsemble()),
        "ROGE": (ROGEClassifier(0.1, random_state=0), TextbookEnsemble(0.1, random_state=0)),
        "ROGE of its own size": (
            ROGEClassifier(random_state=0),
            TextbookEnsemble("auto", random_state=0),
        ),
        "the inventors' OGE": (OGEClassifier(**inventors), TextbookEnsemble(**inventors)),
    }
    for code, (name, both) in product(("hab", "cvr", "ion"), models.items()):
        data = load_dataset(code)
        fast, plain = (model.fit(data.X[::2], data.y[::2]) for model in both)
        n_unshared = len({*map(tuple, fast.pairs_)} ^ {*map(tuple, plain.pairs_)})
        yield Expectation(f"{code}, {name}: nodes that only one has", 0, n_unshared)
        gap = np.abs(fast.decision_function(data.X) - plain.decision_function(data.X)).max()
        yield Expectation(f"{code}, {name}: greatest gap in a score", 0, gap, VALUE_TOLERANCE)


def accuracies() -> Iterator[Expectation]:
    stored = json.loads((EXPECTED / "accuracies.json").read_text())
    config = parse_config(stored["config"], "the stored check")
    inputs = [load_input(spec, Path(), Path(), bundled_only=True) for spec in config.datasets]
    folds: dict[str, list[float]] = {}
    for step in Plan.of(config, variants_of(config), inputs).steps:
        accuracy = run_task(step.task)["accuracy"]
        folds.setdefault(f"{step.dataset} {step.method}", []).append(accuracy)
    for name, expected in stored["accuracies"].items():
        yield Expectation(
            f"{name} accuracy", expected, float(np.mean(folds[name])), ACCURACY_TOLERANCE
        )
