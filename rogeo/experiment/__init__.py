"""The runner: a config becomes a plan of tasks, each task a record, and the records a report."""
