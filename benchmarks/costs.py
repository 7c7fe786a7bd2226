"""Whether a report's time ratios repeat, on a quiet machine and on a busy one."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pandas as pd
import yaml
from joblib import cpu_count

import rogeo
from benchmarks.tools import ROOT, run, table

IS_BUSY = {"Quiet": False, "Quiet, again": False, "Busy": True}
TIMES = {"Refit": "refit_ratio", "Fit": "fit_ratio"}
TABLES = {"ROGE": "comparison", "ROGE-tuned": "tuned"}


@contextmanager
def busy_cores():
    """Keep a process spinning on each core."""
    spin = [sys.executable, "-c", "while True: pass"]
    spinning = [subprocess.Popen(spin) for _ in range(cpu_count())]
    try:
        yield
    finally:
        for process in spinning:
            process.kill()
            process.wait()


def finished_run(config, is_busy: bool):
    with tempfile.TemporaryDirectory() as folder, busy_cores() if is_busy else nullcontext():
        run(config, Path(folder), cpu_count())
        return rogeo.load_run(folder)


def headline(finished) -> dict[str, float]:
    """The median time ratios that the report of table2 leads with."""
    medians = {name: finished.table(own).iloc[-1] for name, own in TABLES.items()}
    return {f"{name}: {job}": medians[name][key] for name in TABLES for job, key in TIMES.items()}


def nearly_all_nodes(folder: Path) -> Path:
    """A config with table2's timed folds, in which ROGE has 99% of the nodes."""
    config = yaml.safe_load((ROOT / "configs/table2.yaml").read_text("utf-8"))
    oge = config["methods"]["OGE"]
    roge = {"model": "roge", "params": oge["params"] | {"n_nodes": 0.99}}
    config |= {"cv": config["cv"] | {"repeats": 1}, "methods": {"OGE": oge, "ROGE": roge}}
    (folder / "all.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return folder / "all.yaml"


def ranges(finished) -> list[str]:
    """The least and the greatest of the sets' ratios, for a refit and for a whole fit."""
    sets = finished.table("table3-ratios").query("dataset != 'Median'").set_index("dataset")
    return [
        f"{own.min():.2f} ({own.idxmin()}) to {own.max():.2f} ({own.idxmax()})"
        for own in (sets["listed_seconds_ratio"], sets["fit_seconds_ratio"])
    ]


def measure() -> list[str]:
    runs = {name: headline(finished_run("table2", is_busy)) for name, is_busy in IS_BUSY.items()}
    ratios = pd.DataFrame(runs).T
    ratios.loc["Greatest difference"] = ratios.max() - ratios.min()
    with tempfile.TemporaryDirectory() as scratch:
        config = nearly_all_nodes(Path(scratch))
        nearly_all = [
            [name, *ranges(finished_run(config, IS_BUSY[name]))] for name in ("Quiet", "Busy")
        ]
    rows = [[name, *(f"{ratio:.3f}" for ratio in row)] for name, row in ratios.iterrows()]
    return [
        table(["`table2`", *ratios], rows),
        table(["ROGE at 99% of the nodes", *TIMES], nearly_all),
    ]
