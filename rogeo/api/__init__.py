"""The runner's Python interface, of which the command line is a thin call."""
