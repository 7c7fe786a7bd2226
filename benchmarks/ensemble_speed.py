"""The geometric ensemble's speed, against its first release and against boosting."""

import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.contenders import CATBOOST, LIGHTGBM, OURS, RELEASE, judge
from benchmarks.start_up import call
from benchmarks.suites import DEVELOP, LARGE, REPORTED_SEED, splits, tables
from benchmarks.tools import ROOT, geometric_mean, medians, released, table

FITTED = ("orange-juice", "kc1", "churn", "hpc-jobs", "satimage")
BARE_FITS = """
import pickle, sys, time, warnings, rogeo
from threadpoolctl import threadpool_limits
warnings.simplefilter("ignore")
rogeo.GeometricEnsembleClassifier().load_kernels(0, 0)
for X, y in pickle.load(sys.stdin.buffer):
    with threadpool_limits(1):
        started = time.perf_counter()
        rogeo.TableClassifier().fit(X, y)
        print(time.perf_counter() - started)
"""
LARGE_TABLE = """
import pickle, sys, time, timeit, warnings, rogeo
from pathlib import Path
from threadpoolctl import threadpool_limits
warnings.simplefilter("ignore")
rogeo.GeometricEnsembleClassifier().load_kernels(0, 0)
(X, y, test), path = pickle.load(sys.stdin.buffer), Path(sys.argv[1])
with threadpool_limits(1):
    if path.exists():
        model = rogeo.load_model(path)
        print(sorted(timeit.repeat(lambda: model.predict_proba(test), number=1, repeat=5))[2])
    else:
        started = time.perf_counter()
        model = rogeo.TableClassifier().fit(X, y)
        print(time.perf_counter() - started)
        model.save(path)
"""


def large_tables(earlier: Path) -> dict[str, list]:
    """Seconds to fit once, and microseconds for a row as the median of five turns."""
    found = {}
    for split in splits(LARGE, REPORTED_SEED, 1)[:2]:
        given = pickle.dumps((split.train, split.train_classes, split.test))
        with tempfile.TemporaryDirectory() as folder:
            seconds = [
                float(
                    subprocess.check_output(
                        [sys.executable, "-c", LARGE_TABLE, f"{folder}/{code.name}"],
                        input=given,
                        cwd=code,
                    )
                )
                for code in [ROOT, earlier] * 6
            ]
        fits, *turns = np.reshape(seconds, (-1, 2))
        found[f"Fitting {split.table} (s)"] = list(fits)
        found[f"Predicting a row of {split.table} (µs)"] = list(
            1e6 * np.median(turns, axis=0) / len(split.test)
        )
    return found


def bare_fits(earlier: Path) -> list:
    """Geometric mean seconds over a few tables, each the median of three turns."""
    own = [s for s in splits(DEVELOP, REPORTED_SEED, 1) if s.table in FITTED]
    given, seconds = (
        pickle.dumps([(s.train, s.train_classes) for s in own]),
        {ROOT: [], earlier: []},
    )
    for code in [ROOT, earlier] * 3:
        printed = subprocess.check_output([sys.executable, "-c", BARE_FITS], input=given, cwd=code)
        seconds[code].append(list(map(float, printed.split())))
    return [geometric_mean(np.median(taken, axis=0)) for taken in seconds.values()]


def commands(earlier: Path) -> list:
    with tempfile.TemporaryDirectory() as folder:
        tables(DEVELOP)["churn"].to_csv(path := Path(folder, "churn.csv"), index=False)
        command = ["-m", "rogeo", "fit", str(path), "--target", "label", "--out", "model.rogeo"]
        jobs = {code: partial(call, command, code) for code in (ROOT, earlier)}
        return list(medians(jobs, repeats=3, budget=120).values())


def against_boosting() -> str:
    rows, models = [], (OURS, CATBOOST, LIGHTGBM)
    for split in splits(LARGE, REPORTED_SEED, 1)[:2]:
        found = {model: judge(model, split) for model in models}
        costs = (" / ".join(f"{found[m][cost]:.1f}" for m in models) for cost in ("fit", "predict"))
        slower = found[OURS]["predict"] / found[CATBOOST]["predict"]
        rows.append([split.table, *costs, f"{slower:.1f}"])
    costs = [f"Fit (s): {' / '.join(models)}", "Predicting a row (µs)", "Ours over CatBoost's"]
    return table(["Large table", *costs], rows)


def measure() -> list[str]:
    with released(RELEASE) as earlier:
        jobs = {
            "A bare fit (s)": bare_fits(earlier),
            "`rogeo fit`, 5,000 rows (s)": commands(earlier),
        }
        jobs |= large_tables(earlier)
    rows = [[job, now, then, now / then] for job, (now, then) in jobs.items()]
    return [table(["Job", "Now", RELEASE, "Ratio"], rows), against_boosting()]
