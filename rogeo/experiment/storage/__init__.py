"""A run's folder: its finished folds, its manifest and its results."""
