"""All that exists only for older releases: migrations, the old similarity, old import paths."""
