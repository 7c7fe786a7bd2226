"""Run our classifiers, untuned, on another paper's tables and folds, into a folder.

published_auc.csv has that paper's mean test AUCs, in per cent: Hanriot, Torres and Braga,
"Multiclass graph-based large margin classifiers: unified approach for support vectors and neural
networks", IEEE TNNLS 36(5), doi:10.1109/TNNLS.2024.3420227. They are from the authors' repository,
vhanriot/multiclass-graph-based-classifiers-tnnls-2024 on GitHub, at commit 3fab7cd.
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

import rogeo
from benchmarks.suites import tables_folder

STATED = pd.read_csv(Path(__file__).with_name("published_auc.csv"), index_col="table")
OURS = {"OGE": "oge", "ROGE": "roge", "Geometric": "geometric"}


def config(folder: Path, methods: dict[str, Any]) -> dict[str, Any]:
    """``folder`` is where scripts/build_published_tables.py put the tables."""
    paths = {name: str(folder / "published" / f"{name}.csv.gz") for name in STATED.index}
    return {
        "title": "Our classifiers, untuned, on the folds of Hanriot, Torres and Braga (2024)",
        "datasets": [
            {"name": name, "path": path, "target": "label", "fold": "fold"}
            for name, path in paths.items()
        ],
        "metric": "auc",
        "timed_folds": 0,
        "methods": methods,
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the run's folder.")
    print(rogeo.run_experiment(config(tables_folder(), OURS), sys.argv[1], verbose=True))
