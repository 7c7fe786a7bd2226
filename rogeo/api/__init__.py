"""The workflows: `run_experiment`, `load_run`, and what each command calls."""
