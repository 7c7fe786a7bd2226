"""Small runs from start to end, in which starting the workers counts most.

`python -m benchmarks.start_up COMMIT` times them against that commit's code instead.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.tools import ROOT, medians, released, table

TABLE = """
import pandas as pd
from sklearn.linear_model import LogisticRegression
import rogeo

data = rogeo.load_dataset("liv")
frame = pd.DataFrame(data.X).add_prefix("x").assign(y=data.y)
"""
RUN = """
methods = {{"OGE": "oge", "ROGE": "roge", "Other": {other}}}
config = {{"datasets": [{{"frame": frame, "target": "y"}}], "cv": {{"folds": 5, "repeats": 1}}}}
assert rogeo.run_experiment(config | {{"methods": methods}}).failures.empty
"""
OWN_CLASS = "class Mine(LogisticRegression): pass\n"
LOOP = """
from sklearn.model_selection import cross_val_score
for model in (rogeo.OGEClassifier(), rogeo.ROGEClassifier(), LogisticRegression()):
    cross_val_score(model, frame.drop(columns="y"), frame["y"], cv=5)
"""
JOBS = {
    "`rogeo run quick`, into a new folder": ["-m", "rogeo", "run", "quick", "--source", "bundled"],
    "`run_experiment` on a DataFrame": ["-c", TABLE + RUN.format(other="LogisticRegression()")],
    "The same with the script's own class": ["-c", TABLE + OWN_CLASS + RUN.format(other="Mine()")],
    "The same folds by `cross_val_score`": ["-c", TABLE + LOOP],
}


def call(arguments: list[str], code: Path) -> None:
    """Run Python in a new folder, with the rogeo in ``code`` and its bytecode cached."""
    settings = os.environ | {"PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)


def timed(codes: list[Path]) -> list[list]:
    """Each job's name, and its median seconds with each folder's code, taking turns."""
    calls = {(job, code): partial(call, JOBS[job], code) for job in JOBS for code in codes}
    for compile_kernels in calls.values():
        compile_kernels()
    taken = medians(calls, repeats=7, budget=120)
    return [[job, *(taken[job, code] for code in codes)] for job in JOBS]


def measure() -> list[str]:
    return [table(["Job", "Seconds"], timed([ROOT]))]


if __name__ == "__main__":
    with released(sys.argv[1]) as earlier:
        rows = [[job, now, then, now / then] for job, now, then in timed([ROOT, earlier])]
    print(table(["Job", "Now (s)", f"{sys.argv[1]} (s)", "Ratio"], rows))
