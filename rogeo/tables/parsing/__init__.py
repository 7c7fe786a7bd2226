"""Read one kind of cell: a number, a date, a duration or a category."""
