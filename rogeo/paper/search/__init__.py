"""The tuned searches behind `rogeo.paper.boundary_pairs` and `rogeo.paper.sampling`."""
