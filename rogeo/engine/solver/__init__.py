"""The tuned solver behind `rogeo.engine.weights`."""
