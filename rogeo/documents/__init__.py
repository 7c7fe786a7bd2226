"""Headings, paragraphs, tables and figures, and the formats that render them."""
