"""The tuned solver behind `rogeo.paper.weights`."""
