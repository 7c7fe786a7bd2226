"""The geometric ensemble against CatBoost and LightGBM, on raw tables."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd
from joblib import cpu_count

from benchmarks import rival_tables, stored
from benchmarks.contenders import OURS, judge
from benchmarks.suites import REPORTED_SEED, splits


def compete() -> pd.DataFrame:
    """A line for each model and split: ours as measured now, and the others' as stored."""
    jobs = [(group, split) for group in stored.GROUPS for split in splits(group, REPORTED_SEED)]
    keys = pd.DataFrame([stored.key_of(*job) for job in jobs], columns=stored.KEYS)
    others = keys.merge(stored.read())
    for model in rival_tables.OTHERS:
        if (others["model"] == model).sum() != len(jobs):
            raise SystemExit(f"Some splits are new; run `python -m benchmarks.stored {model}`.")
    with ProcessPoolExecutor(cpu_count(), multiprocessing.get_context("spawn")) as cores:
        ours = pd.DataFrame(cores.map(partial(judge, OURS), [split for _, split in jobs]))
    ours = ours.join(keys).assign(model=OURS, rows=[split for _, split in jobs])
    return pd.concat([ours, others], ignore_index=True)


def measure() -> list[str]:
    return rival_tables.parts(compete())
