"""Whether `score` finds training rows in a table, and whether it takes new rows for them."""

import warnings
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import rogeo
from benchmarks.suites import MID_SIZED, MORE_MID_SIZED, REPORTED_SEED, tables
from benchmarks.tools import table
from rogeo.tables.options import ReadOptions
from rogeo.trained.scoring import score_table

TRAINING_SHARES, N_SPLITS = (0.2, 0.5, 0.8), 3
OUTCOMES = "Every row scored", "Training rows left out", "Refused"


def trials(train: pd.DataFrame, new: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for size in (30, 300, None):
        yield "New rows", new[:size]
    for name in new.columns[:3]:
        yield (
            "New rows, the fifth that is lowest in a column",
            new.sort_values(name)[: len(new) // 5],
        )
    n = len(train)
    yield "All training rows, and a quarter as many new ones", pd.concat([train, new[: n // 4]])
    for part, words in ((2, "Half"), (10, "A tenth")):
        yield (
            f"{words} of the training rows, among new ones",
            pd.concat([train[: n // part], new[:n]]),
        )


def outcome(model: rogeo.TableClassifier, rows: pd.DataFrame) -> str:
    shuffled = rows.sample(frac=1, random_state=REPORTED_SEED)
    try:
        scored = score_table(model._model, shuffled, ReadOptions(), lambda note: None)
    except rogeo.RogeoError as error:
        if "training rows" not in str(error):
            raise
        return OUTCOMES[2]
    return OUTCOMES[len(scored.everything.truth) < len(rows)]


def on_table(frame: pd.DataFrame, seed: int) -> list[tuple[str, str]]:
    warnings.simplefilter("ignore")
    frame, found = frame.sample(frac=1, random_state=seed), []
    for share in TRAINING_SHARES:
        train, new = (frame.loc[rows] for rows in np.split(frame.index, [int(share * len(frame))]))
        model = rogeo.TableClassifier(rogeo.ROGEClassifier(n_nodes=8, random_state=seed))
        model.fit(train, "label")
        found += [(trial, outcome(model, rows)) for trial, rows in trials(train, new)]
    return found


def measure() -> list[str]:
    frames = [frame for group in (MID_SIZED, MORE_MID_SIZED) for frame in tables(group).values()]
    seeds = range(REPORTED_SEED, REPORTED_SEED + N_SPLITS)
    found = Parallel(-1)(delayed(on_table)(frame, seed) for frame in frames for seed in seeds)
    counts = Counter(pair for own in found for pair in own)
    names = dict.fromkeys(trial for trial, _ in counts)
    rows = [[trial, *(f"{counts[trial, own]:,}" for own in OUTCOMES)] for trial in names]
    return [table(["The table has", *OUTCOMES], rows)]
