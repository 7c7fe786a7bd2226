"""Test a model on rows that it has not seen: the folds, their predictions and the figures."""
