"""Whether a chosen recall holds on new rows, and the drift check's false alarms and misses."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier

import rogeo
from benchmarks.suites import GROUPED, MID_SIZED, REPORTED_SEED, Split, splits, tables
from benchmarks.tools import table

RECALL, LEAST_VALUES, N_TRIALS = 0.8, 20, 10
RARE = ("churn", "kc1", "mortgage-denial", "stroke", "union")
SYNTHETIC = [
    (2000, 30, 200, 40),
    (2000, 10_000, 200, 20),
    (100_000, 30, 200, 4),
    (2000, 10**6, 200, 4),
]


def recall_on_new_rows(split: Split) -> list:
    warnings.simplefilter("ignore")
    model = rogeo.TableClassifier(recall=RECALL)
    model.fit(split.train, split.train_classes, groups=split.subjects)
    is_flagged, is_positive = (
        own == model.positive_ for own in (model.predict(split.test), split.test_classes)
    )
    seen = is_flagged[is_positive].mean(), is_positive[is_flagged].mean(), is_flagged.mean()
    rates = (model.estimate_.intervals[name] for name in ("recall", "precision", "flagged"))
    stated = ("{:.0%} ({:.0%} to {:.0%})".format(*rate) for rate in rates)
    return [split.table, *(f"{a} / {b:.0%}" for a, b in zip(stated, seen, strict=True))]


def profiled(frame: pd.DataFrame) -> rogeo.TableClassifier:
    """The check is the same for any classifier."""
    return rogeo.TableClassifier(DummyClassifier()).fit(frame, np.arange(len(frame)) % 2)


def trial(model: rogeo.TableClassifier, train: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Hits and chances: of any false alarm, of naming a changed unit, and an emptied column.

    Each column is judged alone, so one table can hold a change in every column.
    """
    found = model.drift(new)
    numbers = found.index.intersection(new.select_dtypes("number").columns)
    changed = numbers[(new[numbers].abs() > 0).sum() >= LEAST_VALUES]
    units = pd.concat(
        model.drift(new.assign(**new[numbers] * factor))["drifted"][changed]
        for factor in (100, 0.01)
    )
    had = found.index[
        (train[found.index].notna() & (train[found.index] != 0)).sum() >= LEAST_VALUES
    ]
    emptied = model.drift(pd.DataFrame(np.nan, new.index, new.columns))["drifted"][had]
    return np.array(
        [[found["drifted"].any(), 1], [units.sum(), len(units)], [emptied.sum(), len(had)]]
    )


def on_table(frame: pd.DataFrame, seed: int) -> list[np.ndarray]:
    warnings.simplefilter("ignore")
    frame = frame.drop(columns="label").sample(frac=1, random_state=seed)
    train, rest = np.split(frame.index, [min(2000, len(frame) // 2)])
    model = profiled(frame.loc[train])
    return [trial(model, frame.loc[train], frame.loc[rest[:size]]) for size in (30, 300, None)]


def synthetic(n_rows: int, n_columns: int, rng: np.random.Generator) -> pd.DataFrame:
    kinds = [
        lambda: rng.normal(size=n_rows),
        lambda: rng.lognormal(0, 2, n_rows),
        lambda: rng.poisson(2, n_rows),
        lambda: rng.lognormal(3, 1, n_rows) * (rng.random(n_rows) < 0.02),
        lambda: np.where(rng.random(n_rows) < 0.3, np.nan, rng.random(n_rows)),
        lambda: pd.Categorical.from_codes(rng.zipf(2, n_rows) % 30, [f"c{n}" for n in range(30)]),
    ]
    return pd.DataFrame({f"x{c}": kinds[c % len(kinds)]() for c in range(n_columns)})


def on_synthetic(n_train: int, n_new: int, n_columns: int, seed: int) -> np.ndarray:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    train = synthetic(n_train, n_columns, rng)
    return trial(profiled(train), train, synthetic(n_new, n_columns, rng))


def measure() -> list[str]:
    own = [s for g in (MID_SIZED, GROUPED) for s in splits(g, REPORTED_SEED, 1) if s.table in RARE]
    recalls = Parallel(-1)(map(delayed(recall_on_new_rows), own))
    jobs = [
        delayed(on_table)(f, seed) for f in tables(MID_SIZED).values() for seed in range(N_TRIALS)
    ]
    sizes = ("30 rows", "300 rows", "all other rows")
    counts = {
        f"Real tables, {size}": own
        for size, own in zip(sizes, np.sum(Parallel(-1)(jobs), 0), strict=True)
    }
    for *shape, n_trials in SYNTHETIC:
        found = Parallel(1 if shape[1] > 10**5 else -1)(
            delayed(on_synthetic)(*shape, s) for s in range(n_trials)
        )
        counts["Synthetic, {:,} to train, {:,} new, {} columns".format(*shape)] = np.sum(found, 0)
    rows = [[name, *(f"{a:,} of {b:,}" for a, b in own)] for name, own in counts.items()]
    return [
        table(["Table", "Recall: stated / seen", "Precision", "Flagged"], recalls),
        table(["Drift", "Trials with a false alarm", "Units named", "Empty columns named"], rows),
    ]
