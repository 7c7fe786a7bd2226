"""ROGE and the geometric ensemble on up to a million synthetic rows."""

import warnings
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import rogeo
from benchmarks.tools import DOCS, in_new_process, seconds, synthetic, table

MODELS = {
    "ROGE, 1000 nodes": partial(rogeo.ROGEClassifier, 1000, random_state=0),
    "Default ROGE": partial(rogeo.ROGEClassifier, random_state=0),
    "Geometric ensemble": partial(rogeo.GeometricEnsembleClassifier, random_state=0),
    "Default SVC": SVC,
}
ROGE, DEFAULT_ROGE, GEOMETRIC, SVM = MODELS
SIZES = {
    ROGE: (5000, 20_000, 50_000, 100_000, 1_000_000),
    DEFAULT_ROGE: (5000, 50_000, 1_000_000),
    GEOMETRIC: (5000, 20_000, 100_000, 1_000_000),
    SVM: (5000, 20_000, 50_000),
}
CLASSES_AND_ROWS = (2, 20_000), (10, 20_000), (50, 20_000), (50, 21_000)


def fit(name: str, n_rows: int, threads: int | None = None) -> tuple[float, float, int | str]:
    """Median seconds, per cent right on 20,000 new rows, and the nodes."""
    warnings.simplefilter("ignore", rogeo.RogeoWarning)  # The table shows where ROGE stopped.
    model, data = MODELS[name]().fit(*synthetic(2500)), synthetic(n_rows)
    with threadpool_limits(threads):
        taken = [seconds(lambda: model.fit(*data))]
        if taken[0] < 25:
            taken += [seconds(lambda: model.fit(*data)) for _ in range(2)]
    accuracy = 100 * model.score(*synthetic(20_000, seed=1))
    return float(np.median(taken)), accuracy, getattr(model, "n_nodes_", "-")


def fit_classes(n_classes: int, n_rows: int) -> float:
    """Seconds of the geometric ensemble, on a Gaussian cloud for each class."""
    rng, y = np.random.default_rng(0), np.arange(n_rows) % n_classes
    X = rng.normal(size=(n_classes, 10))[y] + rng.normal(size=(n_rows, 10))
    model = MODELS[GEOMETRIC]()
    model.load_kernels(*X.shape)
    return seconds(lambda: model.fit(X, y))


def plot(results: dict) -> None:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, sizes in SIZES.items():
        axes.loglog(sizes, [results[name, n][0] for n in sizes], marker="o", label=name)
    axes.set(xlabel="Training rows", ylabel="Fit time (s)")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(DOCS / "scaling.png", dpi=130)


def measure() -> list[str]:
    results = {}
    for name, sizes in SIZES.items():
        for n_rows in sizes:
            (taken, accuracy, nodes), peak = in_new_process(fit, name, n_rows)
            results[name, n_rows] = (taken, peak, accuracy, nodes)
    plot(results)
    svm, alone = results[SVM, 50_000][0], fit(ROGE, 50_000, threads=1)[0]
    rows = [[*key, *result] for key, result in results.items()]
    headers = ["Model", "Rows", "Fit (s)", "Process peak (GiB)", "Test accuracy (%)", "Nodes"]
    by_classes = [[*size, fit_classes(*size)] for size in CLASSES_AND_ROWS]
    return [
        "![Fit time against rows](scaling.png)",
        table(headers, rows),
        f"On one thread, as `SVC` is, ROGE fits the 50,000 rows {svm / alone:.0f} times as fast.",
        table(["Classes", "Rows", "The ensemble's fit (s)"], by_classes),
    ]
