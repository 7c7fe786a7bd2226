"""Repeat a shipped config on another seed: `repeat_run.py CONFIG SEED FOLDER [METHOD ...]`."""

import sys

import rogeo
from rogeo.experiment.config.file import load_config, shipped_configs

if __name__ == "__main__":
    name, seed, folder, *methods = sys.argv[1:]
    config = load_config(shipped_configs()[name]).resolved()
    config["cv"]["seed"] = int(seed)
    rogeo.run_experiment(config, folder, source="bundled", methods=methods or None, verbose=True)
