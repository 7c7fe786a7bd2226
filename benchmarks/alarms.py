"""How often `drift` and `score --check` raise a false alarm, and how often they catch a change."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier

import rogeo
from benchmarks.suites import GROUPED, LARGE, MID_SIZED, MORE_MID_SIZED, REPORTED_SEED, tables
from benchmarks.tools import details, table
from rogeo.tables.options import ReadOptions
from rogeo.trained.scoring import score_table

SIZES, N_SAMPLES = (30, 100, 300, 1000, 3000, 10_000), 4
USUAL_ROWS, LARGE_ROWS, RECALL = 2000, 10_000, 0.8
LEAST_CHANGE, LEAST_ERRORS = 1 / 3, 5
STRENGTHS = np.geomspace(0.005, 0.9, 30)
ALL = "All"  # the subgroup that the page shows
N_CATEGORIES, N_CATEGORY_TRIALS = (150, 500, 2000), 20

Trial = tuple[str, str, bool]  # its measure, its subgroup, and whether the alarm went off


def fitted(frame: pd.DataFrame, group: str, seed: int, has_threshold: bool):
    """A model with its estimate, and the rows that it has not seen."""
    warnings.simplefilter("ignore")
    frame = frame.sample(frac=1, random_state=seed)
    n_train = min(LARGE_ROWS if group == LARGE else USUAL_ROWS, len(frame) // 2)
    if group == GROUPED:  # Whole subjects stay together, on each side and in each sample.
        frame = frame.iloc[pd.factorize(frame["subject"])[0].argsort(kind="stable")]
        n_train = int(np.argmax(frame["subject"] == frame["subject"].iloc[n_train]))
    subject = "subject" if group == GROUPED else None
    model = rogeo.TableClassifier(
        estimate=True, group=subject, recall=RECALL if has_threshold else None
    )
    return model.fit(frame[:n_train], "label"), frame[n_train:]


def samples(rest: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    """Stretches of the shuffled rows that do not overlap. Every other one is in float32."""
    for size in SIZES:
        for number in range(min(N_SAMPLES, len(rest) // size)):
            rows = rest[number * size : (number + 1) * size]
            floats = rows.select_dtypes("float").columns if number % 2 == 0 else []
            yield size, rows.astype(dict.fromkeys(floats, "float32"))


def on_fresh_rows(model: rogeo.TableClassifier, rest: pd.DataFrame, group: str) -> Iterator[Trial]:
    kinds = {column.name: column.kind for column in model._model.schema.columns}
    for size, rows in samples(rest):
        drifted = model.drift(rows)["drifted"]
        verdict = score_table(model._model, rows, ReadOptions(), lambda note: None).check
        for subgroup in (ALL, f"{group} tables", f"{size:,} rows"):
            yield "`drift` on fresh rows", subgroup, drifted.any()
            yield "`score --check` on fresh rows", subgroup, bool(verdict.shortfalls)
        for kind, own in drifted.groupby(kinds):
            yield "`drift` on fresh rows", f"Any column of the kind {kind}", own.any()


def changes(values: pd.Series, is_flagged: np.ndarray) -> dict[str, Iterator[pd.Series]]:
    """Ways to spoil a column, each in rising strengths."""
    if not pd.api.types.is_numeric_dtype(values):
        is_risky = values == values[is_flagged].mode().iloc[0]
        draws = np.random.default_rng(0).random(len(values))
        return {"Partly blanked": (values.mask(is_risky & (draws < s)) for s in STRENGTHS)}
    # The side that holds the flagged rows is made the top.
    sign = 1 if values[is_flagged].mean() >= values.mean() else -1
    own = sign * values.astype(float)
    tops, steps = own.quantile(1 - STRENGTHS), 2 * own.std() * STRENGTHS
    return {
        "Shifted toward the flagged rows": (sign * (own + step) for step in steps),
        "Shifted away from them": (sign * (own - step) for step in steps),
        "Capped": (sign * own.clip(upper=top) for top in tops),
        "Partly blanked": (values.mask(own > top) for top in tops),
    }


def spoilt_tables(model: rogeo.TableClassifier, rest: pd.DataFrame) -> Iterator[tuple]:
    """The weakest change of each kind that moves the share flagged enough, by each rule."""
    name, n_tested = model.feature_importances_.idxmax(), model.estimate_.n_tested
    for rows in (rest[:size] for size in SIZES if 1000 <= size <= len(rest)):
        is_flagged = model.predict(rows) == model.positive_
        share = is_flagged.mean()
        for kind, columns in changes(rows[name], is_flagged).items() if share else ():
            variances = {"both tables": 1 / len(rows) + 1 / n_tested, "the new rows": 1 / len(rows)}
            for spoilt in (rows.assign(**{name: column}) for column in columns):
                change = abs(np.mean(model.predict(spoilt) == model.positive_) - share)
                for basis, variance in list(variances.items()):
                    error = np.sqrt(share * (1 - share) * variance)
                    if change >= max(LEAST_CHANGE * share, LEAST_ERRORS * error):
                        del variances[basis]
                        yield basis, kind, name, spoilt
                if not variances:
                    break


def on_table(frame: pd.DataFrame, group: str, has_threshold: bool) -> list[Trial]:
    model, rest = fitted(frame, group, REPORTED_SEED + has_threshold, has_threshold)
    trials = list(on_fresh_rows(model, rest, group))
    if model.positive_ is not None and group != GROUPED:
        for basis, kind, name, spoilt in spoilt_tables(model, rest):
            measure = f"The leading column, at five standard errors of {basis}"
            is_named = model.drift(spoilt)["drifted"][name]
            trials += [(measure, kind, is_named), (measure, ALL, is_named)]
    return trials


def on_categories(n_categories: int, is_skewed: bool, seed: int) -> list[Trial]:
    """A column of shops, of equal sizes or by Zipf's law. Its check needs no real classifier."""
    warnings.simplefilter("ignore")
    rng, shops = np.random.default_rng(seed), np.arange(n_categories)
    chances = 1 / (1 + is_skewed * shops)

    def rows(n_rows: int, among: np.ndarray, n_each: int = 0) -> pd.DataFrame:
        drawn = rng.choice(among, n_rows, p=chances[among] / chances[among].sum())
        return pd.DataFrame({"shop": [f"s{shop}" for shop in (*drawn, *among.repeat(n_each))]})

    def has_drifted(train: pd.DataFrame, *tables: pd.DataFrame) -> list[bool]:
        model = rogeo.TableClassifier(DummyClassifier(), categorical=["shop"])
        model.fit(train, np.arange(len(train)) % 2)
        return [model.drift(new)["drifted"].any() for new in tables]

    alarms = has_drifted(
        rows(rng.choice([1000, 3000, 10_000]), shops), *(rows(n, shops) for n in SIZES)
    )
    left, n_more = rng.permutation(shops)[::2], 5 * n_categories * is_skewed
    (is_named,) = has_drifted(rows(n_more, shops, 5), rows(n_more // 2, left, 5))
    trials = [("`drift` on fresh rows of many categories", alarm) for alarm in alarms]
    trials.append(("Half of the categories gone", is_named))
    subgroups = ALL, f"{n_categories:,} categories"
    return [(measure, subgroup, alarm) for measure, alarm in trials for subgroup in subgroups]


def measure() -> list[str]:
    jobs = [
        delayed(on_table)(frame, group, has_threshold)
        for group in (LARGE, MID_SIZED, MORE_MID_SIZED, GROUPED)
        for frame in tables(group).values()
        for has_threshold in (False, True)[: 2 if frame["label"].nunique() == 2 else 1]
    ]
    settings = product(N_CATEGORIES, (False, True), range(N_CATEGORY_TRIALS))
    jobs += [delayed(on_categories)(*setting) for setting in settings]
    outcomes = defaultdict(list)
    for trials in Parallel(-1)(jobs):
        for *key, went_off in trials:
            outcomes[tuple(key)].append(went_off)
    keys = sorted(outcomes, key=lambda key: (key[0], len(key[1])))
    counts = [[*key, sum(outcomes[key]), len(outcomes[key])] for key in keys]
    totals = [[trial, f"{n:,} of {of:,}"] for trial, which, n, of in counts if which == ALL]
    path = details("alarms", ["trial", "which", "alarms", "trials"], counts)
    return [table(["Trial", "Alarms"], totals), f"[The counts by size and kind]({path})."]
