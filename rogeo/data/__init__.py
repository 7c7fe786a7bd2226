"""The catalogue, bundled tables, OpenML, users' tables and their encoding."""
