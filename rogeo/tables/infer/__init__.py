"""All the guessing about a training table. `table.read_dataset` is where it starts."""
