"""Worker processes, for a run's folds and for the folds of `rogeo fit`.

`pool` lends the workers, `worker` is one of them as its parent sees it, and `child` runs inside it.

Each worker is a loky executor with one process, since a crash in a larger executor fails every job
that is under way. We use the loky inside joblib. Importing the separate package would take over the
processes of a user's own `joblib.Parallel`, which then fails to clean up its files.
"""
