"""Explain a model's predictions: by column, by similar rows, and by pairs of training rows."""
