"""Whether a new table's columns, and the model's predictions for it, are as in training."""
