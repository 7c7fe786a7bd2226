"""Read a workbook's sheet in a process of its own. This imports little, so it starts quickly."""
