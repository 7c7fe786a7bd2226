"""The geometric ensemble's time to fit and to predict, against boosting's."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.contenders import CATBOOST, LIGHTGBM, OURS, judge
from benchmarks.start_up import call
from benchmarks.suites import LARGE, MID_SIZED, REPORTED_SEED, Split, splits, tables
from benchmarks.tools import ROOT, medians, table

MODELS = OURS, CATBOOST, LIGHTGBM
TIMED = {MID_SIZED: ["kc1"], LARGE: ["adult", "MagicTelescope", "protein"]}
N_TURNS = 3


def against_boosting(split: Split) -> list:
    """Each model's median costs, taking turns so that a slow spell hits all alike."""
    turns = [judge(model, split) | {"model": model} for _ in range(N_TURNS) for model in MODELS]
    costs = pd.DataFrame(turns).groupby("model")[["fit", "predict"]].median()
    cells = (" / ".join(f"{costs.at[model, cost]:.1f}" for model in MODELS) for cost in costs)
    ratios = costs.loc[OURS] / costs.loc[CATBOOST]
    return [split.table, len(split.train), *cells, " / ".join(f"{r:.2f}" for r in ratios)]


def command_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        tables(MID_SIZED)["churn"].to_csv(path := Path(folder, "churn.csv"), index=False)
        command = ["-m", "rogeo", "fit", str(path), "--target", "label", "--out", "model.rogeo"]
        return medians({"fit": partial(call, command, ROOT)}, repeats=N_TURNS, budget=120)["fit"]


def measure() -> list[str]:
    rows = [
        against_boosting(split)
        for group, names in TIMED.items()
        for split in splits(group, REPORTED_SEED, 1)
        if split.table in names
    ]
    costs = [f"Fit (s): {' / '.join(MODELS)}", "Predicting a row (µs)"]
    return [
        table(["Table", "Training rows", *costs, "Ours over CatBoost's: fit / predicting"], rows),
        f"`rogeo fit` takes {command_seconds():.0f} s on churn's 5,000 rows and all cores, "
        "including its cross-validated estimate.",
    ]
