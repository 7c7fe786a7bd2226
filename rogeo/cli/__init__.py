"""Arguments in, a call, output out. Commands import the scientific libraries only when run."""
