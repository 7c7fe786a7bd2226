"""The search in few dimensions against a triangulation, and elsewhere against the first release."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import rogeo
from benchmarks import tools
from benchmarks.peers import delaunay_pairs
from benchmarks.tools import geometric_mean, in_new_process, medians, seconds, table, targets
from rogeo.data.catalogue import TWELVE_SETS

# Times a search of each file that it is told of, with whichever rogeo is in its folder.
TIMER = """
import sys, time, numpy, rogeo
for line in sys.stdin:
    data = dict(numpy.load(line.strip()))
    if len(data["y"]) <= 1000:  # refills the caches that the other process emptied
        rogeo.boundary_pairs(data["X"], data["y"])
    started = time.perf_counter()
    rogeo.boundary_pairs(data["X"], data["y"])
    print(time.perf_counter() - started, flush=True)
"""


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


def against_release(sets: dict) -> dict[str, float]:
    """The median ratio of times on one thread. Two processes take turns."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    options["env"] = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with (
        tools.released() as release,
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen([sys.executable, "-c", TIMER], cwd=tools.ROOT, **options) as ours,
        subprocess.Popen([sys.executable, "-c", TIMER], cwd=release, **options) as theirs,
    ):

        def time_in(process: subprocess.Popen) -> float:
            print(path, file=process.stdin)
            return float(process.stdout.readline())

        path, ratios = Path(scratch, "set.npz"), {}
        for name, (X, y) in sets.items():
            np.savez(path, X=X, y=y)
            n_turns = 101 if len(X) <= 1000 else 5
            ratios[name] = float(
                np.median([time_in(ours) / time_in(theirs) for _ in range(n_turns)])
            )
    return ratios


def measure() -> list[str]:
    peers = [against_delaunay(n_features) for n_features in (2, 3)]
    millions = []
    for n_features in (2, 3, 4):
        (n_pairs, tenth, million), peak = in_new_process(growth, n_features)
        millions.append([n_features, n_pairs, tenth, million, million / tenth, peak])
    slowest, steepest, largest = (max(row[column] for row in millions) for column in (3, 4, 5))
    sets = {data.code: (data.X, data.y) for data in map(rogeo.load_dataset, TWELVE_SETS)}
    ratios = against_release(sets | tools.large_files())
    small = [ratios[code] for code in TWELVE_SETS]
    mean, spread = geometric_mean(small), f"({min(small):.2f} to {max(small):.2f})"
    judged = [
        *(
            (f"Speed-up over Delaunay, {row[0]} dimensions", "1", f"{row[-1]:.1f}", row[-1] >= 1)
            for row in peers
        ),
        (
            "1,000,000 rows, the worst of 2 to 4 dimensions",
            "120 s, 2 GiB",
            f"{slowest:.0f} s, {largest:.2f} GiB",
            slowest <= 120 and largest <= 2,
        ),
        ("Growth from 100,000 rows, the worst", "15", f"{steepest:.1f}", steepest <= 15),
        (
            "12 sets, time over the release's, geometric mean",
            "1",
            f"{mean:.2f} {spread}",
            mean <= 1,
        ),
        *(
            (f"{name}, time over the release's", "1", f"{ratio:.2f}", ratio <= 1)
            for name, ratio in ratios.items()
            if name not in sets
        ),
    ]
    return [
        targets(*judged),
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
