"""A user's model: a schema and a classifier, with its file, predictions and explanations."""
