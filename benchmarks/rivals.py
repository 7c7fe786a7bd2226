"""The geometric ensemble against CatBoost, LightGBM and its previous design, on raw tables."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue

import pandas as pd
from joblib import cpu_count

from benchmarks import contenders, rival_tables
from benchmarks.suites import CONFIRM, DEVELOP, LARGE, REPORTED_SEED, SMALL, Split, splits
from benchmarks.tools import ROOT, released

PREVIOUS_DESIGN = "de4ec5a"  # the last commit with the ensemble of model file versions 1 and 2
REPEATS = 2


def _process(code: Path) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, context, contenders.start, (str(code),))


def compete() -> pd.DataFrame:
    """A line for each model and split. Each core takes a split, and its models in turn."""
    jobs = [
        (group, split)
        for group in (LARGE, DEVELOP, CONFIRM, SMALL)
        for split in splits(group, REPORTED_SEED, REPEATS)
    ]
    with released(PREVIOUS_DESIGN) as previous, ThreadPoolExecutor(cpu_count()) as cores:
        idle: SimpleQueue = SimpleQueue()
        for _ in range(cpu_count()):
            idle.put((_process(ROOT), _process(previous)))

        def on_split(job: tuple[str, Split]) -> list[dict]:
            (group, split), (now, before) = job, idle.get()
            entries = {
                "Ensemble": (now, "ensemble"),
                "CatBoost": (now, "catboost"),
                "LightGBM": (now, "lightgbm"),
                "Previous": (before, "ensemble"),
            }
            try:
                return [
                    process.submit(contenders.judge, contender, split).result()
                    | {"group": group, "model": name, "split": split}
                    for name, (process, contender) in entries.items()
                ]
            finally:
                idle.put((now, before))

        found = pd.DataFrame(line for lines in cores.map(on_split, jobs) for line in lines)
        while not idle.empty():
            for process in idle.get():
                process.shutdown()
    return found


def measure() -> list[str]:
    libraries = f"CatBoost is version {version('catboost')}, and LightGBM {version('lightgbm')}."
    return [*rival_tables.parts(compete()), libraries]
