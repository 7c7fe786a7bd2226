"""A config becomes tasks, each task one record; records are stored and compared."""
