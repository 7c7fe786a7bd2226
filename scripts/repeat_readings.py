"""Repeat the config `readings` on seed 1, into a folder."""

import sys

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs

if __name__ == "__main__":
    config = load_config(shipped_configs()["readings"]).resolved()
    config["cv"]["seed"] = 1
    rogeo.run_experiment(config, sys.argv[1], source="bundled", verbose=True)
