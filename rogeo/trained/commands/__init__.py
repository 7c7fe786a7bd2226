"""The commands for a user's model. `models` declares them, and the rest are their bodies."""
