"""Baselines that need more than scikit-learn's own class."""
