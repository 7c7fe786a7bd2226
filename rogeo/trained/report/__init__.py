"""Documents about a trained model and its predictions."""
