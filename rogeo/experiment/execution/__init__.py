"""Where a plan's folds run: in worker processes, on Dask, or in this process."""
