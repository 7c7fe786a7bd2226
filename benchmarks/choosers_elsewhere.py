"""Run the choosers at their default size on nine tables other than the 12 sets, into a folder."""

import sys

import pandas as pd
import yaml
from sklearn.model_selection import train_test_split

import rogeo
from benchmarks.suites import MORE_MID_SIZED, tables
from benchmarks.tools import ROOT

MOST_ROWS = 2500  # so that a fold trains on 2,000


def dataset(name: str, frame: pd.DataFrame) -> dict:
    if len(frame) > MOST_ROWS:
        frame, _ = train_test_split(
            frame, train_size=MOST_ROWS, stratify=frame["label"], random_state=0
        )
    return {"name": name, "frame": frame, "target": "label"}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the run's folder.")
    methods = yaml.safe_load((ROOT / "configs/choosers.yaml").read_text("utf-8"))["methods"]
    config = {
        "title": "Six ways to choose 64 nodes, on tables that played no part in their design",
        "datasets": [dataset(*named) for named in tables(MORE_MID_SIZED).items()],
        "cv": {"folds": 5, "repeats": 2, "seed": 0},
        "timed_folds": 0,
        "methods": {name: spec | {"sweep": {}} for name, spec in methods.items()}
        | {"ROGE": "roge"},
    }
    print(rogeo.run_experiment(config, sys.argv[1], verbose=True))
