"""What `make reproduce` runs, against the first release, and what compiling costs a newcomer."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tools import ROOT, released, run, seconds, synthetic, table, targets

TURNS = 2
FIRST_COMMANDS = {
    "`rogeo run quick`": "run quick --source bundled --refit all",
    "`rogeo fit`": "fit t.csv --target y --out m.rogeo",
}


def reproductions(code: Path, folder: Path) -> tuple[float, float, pd.Series]:
    """Seconds with nothing compiled and then with all, and each fold's accuracy."""
    scratch = Path(tempfile.mkdtemp(dir=folder))
    first, later = (
        run("configs/table2.yaml", scratch / name, 2, code, NUMBA_CACHE_DIR=str(scratch / "cache"))[
            0
        ]
        for name in ("first", "later")
    )
    folds = pd.read_csv(scratch / "later/folds.csv")
    return first, later, folds.set_index(["dataset", "method", "repeat", "fold"])["accuracy"]


def compiling(arguments: str, folder: Path) -> float:
    """How much longer a command takes the first time than the second."""
    settings = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    command = [sys.executable, "-m", "rogeo", *arguments.split()]

    def call() -> None:
        subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)

    return seconds(call) - seconds(call)


def measure() -> list[str]:
    with tempfile.TemporaryDirectory() as scratch, released() as release:
        folder, (X, y) = Path(scratch), synthetic(300)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / "t.csv", index=False)
        waits = {
            name: float(np.median([compiling(arguments, folder) for _ in range(3)]))
            for name, arguments in FIRST_COMMANDS.items()
        }
        turns = [[reproductions(code, folder) for code in (release, ROOT)] for _ in range(TURNS)]
    theirs, ours = np.mean([[side[:2] for side in turn] for turn in turns], axis=0)
    first, later = ours / theirs
    before, after = (side[2] for side in turns[0])
    n_differ = int((before.sub(after, fill_value=np.inf).abs() > 1e-12).sum())
    judged = targets(
        ("Time over the release's, in a fresh clone", "0.5", f"{first:.2f}", first <= 0.5),
        ("The same with the kernels compiled", "0.5", f"{later:.2f}", later <= 0.5),
        (f"Folds of {len(before):,} whose accuracy differs", "0", str(n_differ), not n_differ),
        *((f"Compiling for {name}", "10 s", f"{s:.1f} s", s < 10) for name, s in waits.items()),
    )
    rows = [["First release", *theirs.tolist()], ["Now", *ours.tolist()]]
    return [judged, table(["Code", "Fresh clone (s)", "Kernels compiled (s)"], rows)]
