"""A run's records become one document, which is rendered to each format."""
