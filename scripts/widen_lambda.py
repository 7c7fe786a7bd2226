"""Repeat table2 with a wider grid for lambda, and write its report into a folder."""

import sys

import numpy as np

import rogeo
from rogeo.engine.solver import tikhonov
from rogeo.experiment.config.file import load_config, shipped_configs

if __name__ == "__main__":
    tikhonov.LAMBDAS = np.logspace(-3, 5, 33)  # the same steps, and 100 times as far each way
    config = load_config(shipped_configs()["table2"]).resolved() | {"timed_folds": 0}
    # In this process, as a new worker would have the usual grid.
    rogeo.run_experiment(config, source="bundled", debug=True).report(out=sys.argv[1])
