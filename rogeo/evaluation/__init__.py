"""Splits, metrics, statistics, and the one loop that fits and tests a fold."""
