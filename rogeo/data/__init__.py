"""The catalogue, its bundled tables, and OpenML."""
