"""The search in few dimensions against a triangulation, and on a million rows."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import rogeo
from benchmarks.peers import delaunay_pairs
from benchmarks.tools import in_new_process, medians, seconds, table


def uniform_rows(n_rows: int, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """With random labels, which give the most pairs."""
    rng = np.random.default_rng(0)
    return rng.random((n_rows, n_features)), rng.integers(0, 2, n_rows)


def against_delaunay(n_features: int) -> list:
    X, y = uniform_rows(100_000, n_features)
    with threadpool_limits(1):
        ours, theirs = (
            set(map(tuple, f(X, y).tolist())) for f in (rogeo.boundary_pairs, delaunay_pairs)
        )
        jobs = {"ours": partial(rogeo.boundary_pairs, X, y), "peer": partial(delaunay_pairs, X, y)}
        taken = medians(jobs, repeats=5)
    return [
        n_features,
        len(ours),
        len(ours ^ theirs),
        *taken.values(),
        taken["peer"] / taken["ours"],
    ]


def growth(n_features: int) -> tuple[int, float, float]:
    """The pairs of a million rows, and seconds for a tenth of them and for all, taking turns."""
    tenth, million = uniform_rows(100_000, n_features), uniform_rows(1_000_000, n_features)
    n_pairs = len(rogeo.boundary_pairs(*million))
    turns = [
        [seconds(partial(rogeo.boundary_pairs, *data)) for data in (tenth, million)]
        for _ in range(2)
    ]
    return n_pairs, *np.mean(turns, axis=0).tolist()


def rare_pairs() -> float:
    """Seconds for ROGE on a million rows in two distant clusters, which have few boundary pairs."""
    y = np.arange(1_000_000) % 2
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 20 * y[:, None]
    return medians({"fit": partial(rogeo.ROGEClassifier(1000, random_state=0).fit, X, y)}, 3)["fit"]


def measure() -> list[str]:
    peers = [against_delaunay(n_features) for n_features in (2, 3)]
    millions = []
    for n_features in (2, 3, 4):
        (n_pairs, tenth, million), peak = in_new_process(growth, n_features)
        millions.append([n_features, n_pairs, tenth, million, million / tenth, peak])
    return [
        f"ROGE fits a million 2-D rows in two distant clusters in {rare_pairs():.1f} s.",
        table(["Dimensions", "Pairs", "That differ", "rogeo (s)", "Delaunay (s)", "Ratio"], peers),
        table(
            [
                "Dimensions",
                "Pairs",
                "100,000 rows (s)",
                "1,000,000 rows (s)",
                "Growth",
                "Peak (GiB)",
            ],
            millions,
        ),
    ]
