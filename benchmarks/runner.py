"""The runner's own costs: a whole reproduction, compiling, two workers, and many folds.

`python -m benchmarks.runner COMMIT` times the reproduction against that commit's instead.
"""

import io
import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.start_up import call
from benchmarks.tools import ROOT, figures, medians, released, run, seconds, synthetic, table
from rogeo.cli import invoke

TRIVIAL = """
datasets: [hab]
cv: {{folds: 10, repeats: {repeats}}}
timed_folds: 0
methods: {{Majority: sklearn.dummy.DummyClassifier}}
"""
FIRST_COMMANDS = {
    "`rogeo run quick`": "run quick --source bundled --refit all",
    "`rogeo fit`": "fit t.csv --target y --out m.rogeo",
}


def compiling(arguments: str, folder: Path) -> float:
    """How much longer a command takes the first time than the second."""
    settings = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    command = [sys.executable, "-m", "rogeo", *arguments.split()]

    def command_once() -> None:
        subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)

    return seconds(command_once) - seconds(command_once)


def cost_of_a_fold(folder: Path) -> list[float]:
    """Milliseconds at 500 and 5,000 folds. In this process, as start-up varies by more."""

    def fresh_run(repeats: int) -> None:
        (folder / "trivial.yaml").write_text(TRIVIAL.format(repeats=repeats))
        arguments = ["run", str(folder / "trivial.yaml"), "--jobs", "1", "--source", "bundled"]
        with redirect_stdout(io.StringIO()):
            if invoke([*arguments, "--out", tempfile.mkdtemp(dir=folder)]):
                raise SystemExit("the trivial run failed")

    taken = medians({repeats: partial(fresh_run, repeats) for repeats in (1, 50, 500)}, repeats=3)
    return [1e3 * (taken[repeats] - taken[1]) / (10 * (repeats - 1)) for repeats in (50, 500)]


def n_changed_accuracies(folder: Path) -> tuple[int, int]:
    """How many of a run's folds differ from those in results/table2, and how many those are."""
    key = ["dataset", "method", "repeat", "fold"]
    kept, now = (
        pd.read_csv(run / "folds.csv", index_col=key) for run in (ROOT / "results/table2", folder)
    )
    gaps = kept["accuracy"].sub(now["accuracy"], fill_value=np.inf).abs()
    return int((gaps > 0).sum()), len(kept)


def measure() -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, (X, y) = Path(scratch), synthetic(300)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / "t.csv", index=False)
        waits = {
            name: np.median([compiling(arguments, folder) for _ in range(3)])
            for name, arguments in FIRST_COMMANDS.items()
        }
        run("quick", folder / "warm", 1)
        first, peak = run("table2", folder / "two", 2)
        again, alone = run("table2", folder / "two", 2)[0], run("table2", folder / "one", 1)[0]
        n_changed, n_folds = n_changed_accuracies(folder / "two")
        few, many = cost_of_a_fold(folder)
    return [
        figures(
            ("`rogeo run table2` on two workers", f"{first:.0f} s, {peak:.2f} GiB"),
            ("The same on one worker", f"{alone:.0f} s"),
            ("The same with every fold stored", f"{again:.1f} s"),
            ("Its folds whose accuracy differs from results/table2", f"{n_changed} of {n_folds:,}"),
            (
                "The runner's cost for a fold, at 500 and 5,000 folds",
                f"{few:.1f} and {many:.1f} ms",
            ),
            *((f"Compiling for the first {name}", f"{wait:.1f} s") for name, wait in waits.items()),
        )
    ]


def against(commit: str) -> str:
    """Each code's own `table2`, three times by turns, with its kernels compiled."""
    arguments = ["-m", "rogeo", "run", "--source", "bundled"]
    with released(commit) as earlier:
        for code in (ROOT, earlier):
            call([*arguments, "quick"], code)
        jobs = [partial(call, [*arguments, "table2"], code) for code in (ROOT, earlier)]
        now, then = np.median([list(map(seconds, jobs)) for _ in range(3)], axis=0).tolist()
    return table(["Now (s)", f"{commit} (s)", "Ratio"], [[now, then, now / then]])


if __name__ == "__main__":
    print(against(sys.argv[1]))
