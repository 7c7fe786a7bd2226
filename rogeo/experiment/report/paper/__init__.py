"""The parts of a run's report that test the paper's claims."""
