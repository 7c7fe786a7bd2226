"""Where a plan's folds run: in worker processes, on Dask, or in this process.

`workplace` is the interface of all three, and has the first. `requests` is what a worker does.
"""
