"""Whether a new table's columns still look as they did in training."""
