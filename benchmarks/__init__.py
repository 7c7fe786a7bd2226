"""Measurements behind docs/benchmarks.md. Run one with `python -m benchmarks NAME`."""
