"""Timing, data and tables for the benchmarks."""

import csv
import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from tabulate import tabulate

from rogeo.paper.method import min_max_scale
from rogeo.runtime.files import write_atomically
from rogeo.tables.infer.table import read_dataset
from rogeo.tables.options import ReadOptions, Roles

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
LARGE_FILES = ("phoneme", "spambase", "MagicTelescope")


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(jobs: dict, repeats: int = 9, budget: float = 3.0) -> dict[str, float]:
    """Median seconds, taking turns so that a slow spell of the machine hits all jobs alike.

    A job stops repeating once it has three timings and has used ``budget`` seconds, or one minute.
    """
    timings: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, work in jobs.items():
            if sum(timings[name]) < (60 if len(timings[name]) < 3 else budget):
                if timings[name] and timings[name][-1] < 0.1:
                    work()  # refills the caches that the other jobs emptied
                timings[name].append(seconds(work))
    return {name: float(np.median(taken)) for name, taken in timings.items()}


def in_new_process(work, *arguments):
    """The result of ``work``, and the peak memory in GiB of the process that ran it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _with_peak(work, *arguments):
    result = work(*arguments)
    status = Path("/proc/self/status")
    if not status.exists():
        return result, psutil.Process().memory_info().rss / 2**30
    return result, int(status.read_text().split("VmHWM:")[1].split()[0]) / 2**20


@contextmanager
def released(commit: str):
    """A folder with another commit's code, from the repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def run(config, out: Path, jobs: int) -> tuple[float, float]:
    """Seconds of `rogeo run`, and the peak in GiB of all its processes together."""
    command = [sys.executable, "-m", "rogeo", "run", config, "--source", "bundled", "--out", out]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*command, "--jobs", str(jobs)], stdout=subprocess.DEVNULL, cwd=ROOT)
    while True:
        try:
            if process.wait(timeout=0.25):
                raise SystemExit(f"rogeo run {config} failed")
            return time.perf_counter() - started, peak / 2**30
        except psutil.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))


def synthetic(n_rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 10))
    score = np.sin(4 * X[:, 0]) + X[:, 1] - X[:, 2] + 0.5 * rng.standard_normal(n_rows)
    return X, np.where(score > 0.4, 1, -1)


def large_files() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Scaled, or none if ROGEO_OPENML_FILES is unset."""
    folder, found = os.environ.get("ROGEO_OPENML_FILES"), {}
    for name in LARGE_FILES if folder else ():
        table = read_dataset(Path(folder, f"{name}.arff"), "last", Roles(), ReadOptions())
        found[name] = min_max_scale(table.values), table.classes
    return found


def geometric_mean(values) -> float:
    return float(np.exp(np.log(list(values)).mean()))


def _shown(cell):
    if isinstance(cell, float):
        return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
    return f"{cell:,}" if isinstance(cell, int) else cell


def table(headers: list[str], rows: list[list]) -> str:
    cells = [list(map(_shown, row)) for row in rows]
    alignment = ["left", *["right"] * (len(headers) - 1)]
    return tabulate(cells, headers, "pipe", disable_numparse=True, colalign=alignment)


def details(name: str, headers: list[str], rows: list[list]) -> str:
    """Write a table that is too long for the page as a CSV file, and give the path to link to."""
    text, path = io.StringIO(), f"details/{name}.csv"
    cells = [[f"{c:.4g}" if isinstance(c, float) else c for c in row] for row in rows]
    csv.writer(text, lineterminator="\n").writerows([headers, *cells])
    write_atomically(DOCS / path, text.getvalue())
    return path


def figures(*rows: tuple[str, str]) -> str:
    return table(["Measure", "Measured"], list(map(list, rows)))
