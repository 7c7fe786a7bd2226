"""Documents about a finished run."""
