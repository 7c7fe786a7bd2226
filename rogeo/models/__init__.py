"""Our own models, which are not from the paper, and the baselines."""
