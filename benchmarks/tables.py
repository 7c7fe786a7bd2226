"""The table layer's costs: reading, a saved model's overhead, start-up and memory."""

import io
import os
import subprocess
import sys
import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rogeo
from benchmarks.tools import in_new_process, medians, table
from rogeo.cli import invoke
from rogeo.tables.infer.table import read_dataset
from rogeo.tables.options import ReadOptions, Roles

ROWS, WIDE = 200_000, (100, 20_000)
WORDS = np.array(["north", "south", "east", "west", "centre"])


def mixed(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """30 columns and a label: 20 of fractions, 2 of them with gaps; 5 of counts; 5 of words."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 20)).round(5)).add_prefix("x")
    label = frame["x2"] + frame["x3"] ** 2 + rng.normal(size=n_rows) > 1
    frame[["x0", "x1"]] = frame[["x0", "x1"]].mask(rng.random((n_rows, 2)) < 0.05)
    for number in range(5):
        frame[f"count{number}"] = rng.poisson(20, n_rows)
        frame[f"word{number}"] = rng.choice(WORDS, n_rows)
    return frame.assign(y=np.where(label, "yes", "no"))


def labelled(values: np.ndarray) -> pd.DataFrame:
    label = pd.Series(np.arange(len(values)) % 2, name="y")
    return pd.concat([pd.DataFrame(values).add_prefix("x"), label], axis=1)


def reading(folder: Path) -> list[tuple[str, float, float]]:
    """Each table's name, and the seconds to read it for training and with pandas."""
    rng = np.random.default_rng(0)
    frames = {
        "200,000 by 30, mixed": mixed(ROWS),
        "200,000 by 30, fractions": labelled(rng.normal(size=(ROWS, 30)).round(5)),
        "100 by 20,000, fractions": labelled(rng.normal(size=WIDE).round(5)),
        "100 by 20,000, counts": labelled(rng.poisson(3, WIDE)),
    }
    found, path = [], folder / "table.csv"
    for name, frame in frames.items():
        frame.to_csv(path, index=False)
        ours = partial(read_dataset, path, "y", Roles(), ReadOptions())
        taken = medians({"ours": ours, "pandas": partial(pd.read_csv, path)}, budget=8)
        found.append((name, taken["ours"], taken["pandas"]))
    return found


def workbook(folder: Path) -> tuple[float, float]:
    """Seconds to read a workbook for training, and with pandas."""
    frame, path = mixed(20_000), folder / "table.xlsx"
    frame[[*frame.columns[:13], *frame.columns[-7:]]].to_excel(path, index=False)
    ours = partial(read_dataset, path, "y", Roles(), ReadOptions())
    taken = medians({"ours": ours, "pandas": partial(pd.read_excel, path)}, budget=8)
    return taken["ours"], taken["pandas"]


def saved_model(path: Path) -> tuple[float, float, float]:
    """Seconds for a DataFrame, for the same rows encoded, and for one row."""
    model, frame = rogeo.load_model(path), mixed(ROWS, seed=1)
    (rows,) = model.preparation.rows(frame, ReadOptions())
    X, one = model.encoder.transform(rows.values), frame[:1]
    jobs = {"frame": lambda: model.predict(frame), "array": lambda: model.classifier.predict(X)}
    taken = medians(jobs, repeats=5, budget=15)
    return taken["frame"], taken["array"], medians({0: lambda: model.predict(one)}, 101)[0]


def from_files(folder: Path) -> list[tuple[str, float, float]]:
    """Seconds to predict from a file, and for pandas to read it plus the bare model to predict.

    The model is a small ROGE, so that reading dominates.
    """
    rng, path, found = np.random.default_rng(0), folder / "new.csv", []
    wide = labelled(rng.normal(size=(200, 2000)).round(5))
    cases = {
        "100 by 2,000": (wide[:100], wide[100:]),
        "200,000 by 30": (mixed(1000), mixed(ROWS, 1)),
    }
    for name, (train, new) in cases.items():
        small_roge(train, folder / "roge.rogeo")
        new.drop(columns="y").to_csv(path, index=False)
        model = rogeo.load_model(folder / "roge.rogeo")
        (rows,) = model.preparation.rows(new, ReadOptions())
        jobs = {
            "ours": partial(model.predict, path),
            "pandas": partial(pd.read_csv, path),
            "bare": partial(model.classifier.predict, model.encoder.transform(rows.values)),
        }
        with warnings.catch_warnings(action="ignore"):
            taken = medians(jobs, repeats=15, budget=8)
        found.append((name, taken["ours"], taken["pandas"] + taken["bare"]))
    return found


def small_roge(frame: pd.DataFrame, path: Path) -> None:
    rogeo.TableClassifier(rogeo.ROGEClassifier(64, random_state=0)).fit(frame, "y").save(path)


def start_up(model: Path, folder: Path) -> tuple[float, float]:
    mixed(1).to_csv(folder / "one.csv", index=False)
    commands = {
        "ours": [sys.executable, "-m", "rogeo", "predict", model, folder / "one.csv"],
        "pandas": [sys.executable, "-c", "import pandas"],
    }
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    run = partial(subprocess.run, check=True, capture_output=True, env=cached)
    taken = medians({name: partial(run, command) for name, command in commands.items()}, 15, 20)
    return taken["ours"], taken["pandas"]


def predict(model: Path, rows: Path) -> None:
    notes = io.StringIO()
    with Path(os.devnull).open("w") as sink, redirect_stdout(sink), redirect_stderr(notes):
        if invoke(["predict", str(model), str(rows), "--proba"]):
            raise SystemExit(notes.getvalue())


def peak_memory(model: Path, folder: Path) -> list[float]:
    """GiB, at 100,000 rows and at ten times as many."""
    header, _, rows = mixed(100_000, seed=2).to_csv(index=False).partition("\n")
    peaks, path = [], folder / "many.csv"
    for copies in (1, 10):
        path.write_text(f"{header}\n{rows * copies}")
        peaks.append(in_new_process(predict, model, path)[1])
    return peaks


def measure() -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, model = Path(scratch), Path(scratch, "model.rogeo")
        read, (calamine, openpyxl) = reading(folder), workbook(folder)
        rogeo.TableClassifier().fit(mixed(4000), "y").save(model)
        frame, array, one_row = saved_model(model)
        files = from_files(folder)
        small_roge(mixed(1000), folder / "roge.rogeo")
        commands = {
            "ROGE": start_up(folder / "roge.rogeo", folder),
            "the ensemble": start_up(model, folder),
        }
        few, many = peak_memory(model, folder)

    timings = [
        *([f"Read {name}", ours, "`pandas.read_csv`", other] for name, ours, other in read),
        ["Read a workbook of 20,000 by 20", calamine, "`pandas.read_excel`", openpyxl],
        ["Predict a 200,000-row DataFrame", frame, "Its classifier, on the array", array],
        *(
            [f"Predict a file of {name}, by ROGE", ours, "`read_csv` and the bare model", other]
            for name, ours, other in files
        ),
        *(
            [f"`rogeo predict`, one row, by {name}", ours, '`python -c "import pandas"`', other]
            for name, (ours, other) in commands.items()
        ),
    ]
    return [
        table(
            ["Job", "Seconds", "Yardstick", "Its seconds", "Ratio"],
            [[*t, t[1] / t[3]] for t in timings],
        ),
        f"One row takes {1e3 * one_row:.1f} ms from Python. The peak memory of `rogeo predict` is "
        f"{few:.2f} GiB for 100,000 rows, and {many:.2f} GiB for 1,000,000.",
    ]
