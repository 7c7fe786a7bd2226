"""The geometric ensemble against CatBoost and LightGBM, on raw tables."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

import pandas as pd
from joblib import cpu_count

from benchmarks import contenders, rival_tables
from benchmarks.suites import CONFIRM, DEVELOP, LARGE, REPORTED_SEED, SMALL, Split, splits

REPEATS = 2


def on_split(split: Split) -> dict[str, dict]:
    return {name: contenders.judge(name.lower(), split) for name in rival_tables.MODELS}


def compete() -> pd.DataFrame:
    """A line for each model and split. Each core takes a split, and its models in turn."""
    jobs = [
        (group, split)
        for group in (LARGE, DEVELOP, CONFIRM, SMALL)
        for split in splits(group, REPORTED_SEED, REPEATS)
    ]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(cpu_count(), context, contenders.load_kernels) as cores:
        outcomes = list(cores.map(on_split, [split for _, split in jobs]))
    return pd.DataFrame(
        line | {"group": group, "model": name, "split": split}
        for (group, split), by_model in zip(jobs, outcomes, strict=True)
        for name, line in by_model.items()
    )


def measure() -> list[str]:
    libraries = f"CatBoost is version {version('catboost')}, and LightGBM {version('lightgbm')}."
    return [*rival_tables.parts(compete()), libraries]
