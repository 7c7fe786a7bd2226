"""The runner's commands. `data` and `runs` declare them, and the rest are their bodies."""
