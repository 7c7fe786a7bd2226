"""The exact search against nglpy, a cubic scan and the cost of a distance matrix."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import rogeo
from benchmarks import peers
from benchmarks.tools import details, geometric_mean, in_new_process, large_files, medians, table
from rogeo.experiment.data.catalogue import TWELVE_SETS

TIE_FREE = ("bre", "son", "pim")  # elsewhere nglpy's closed ball gives other pairs by definition


def small_set(code: str) -> list:
    data = rogeo.load_dataset(code)
    X, y = data.X, data.y
    pairs = rogeo.boundary_pairs(X, y)
    if not np.array_equal(pairs, peers.cubic_scan(X, y)):
        raise SystemExit(f"the cubic scan disagrees on {code}")
    agreement = "not compared"
    if code in TIE_FREE:
        agreement = f"{len(set(map(tuple, pairs.tolist())) ^ peers.nglpy_pairs(X, y))} differ"
    jobs = {
        "ours": partial(rogeo.boundary_pairs, X, y),
        "cubic": partial(peers.cubic_scan, X, y),
        "nglpy": partial(peers.nglpy_graph, X),
    }
    ours, cubic, nglpy = medians(jobs, repeats=21).values()
    return [
        code,
        len(pairs),
        1e3 * ours,
        1e3 * cubic,
        1e3 * nglpy,
        cubic / ours,
        nglpy / ours,
        agreement,
    ]


def large_set(name: str, X: np.ndarray, y: np.ndarray) -> list:
    pairs, peak = in_new_process(rogeo.boundary_pairs, X, y)
    jobs = {
        "ours": partial(rogeo.boundary_pairs, X, y),
        "matrix": partial(peers.distance_matrix_in_blocks, X),
    }
    ours, matrix = medians(jobs, repeats=5, budget=10).values()
    return [name, len(X), len(pairs), ours, matrix, ours / matrix, peak]


def measure() -> list[str]:
    with threadpool_limits(1):
        small = [small_set(code) for code in TWELVE_SETS]
    nglpy = geometric_mean(row[6] for row in small)
    cubic = [row[5] for row in small]
    headers = "set pairs rogeo_ms cubic_ms nglpy_ms cubic_over_rogeo nglpy_over_rogeo nglpy_pairs"
    parts = [
        f"Over [the 12 sets]({details('search', headers.split(), small)}), rogeo is "
        f"{nglpy:,.0f} times as fast as `nglpy` as a geometric mean, and {min(cubic):.0f} to "
        f"{max(cubic):.0f} times as fast as the cubic scan."
    ]
    if large := [large_set(name, *data) for name, data in large_files().items()]:
        headers = [
            "File",
            "Rows",
            "Pairs",
            "rogeo (s)",
            "Distance matrix (s)",
            "Ratio",
            "Peak (GiB)",
        ]
        parts.append(table(headers, large))
    return parts
