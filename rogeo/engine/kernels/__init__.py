"""The engine's compiled inner loops. `rogeo.runtime.compiling` says how to write one.

Fast distances come with a bound on their rounding error, and decide only what that error cannot
change. Close calls go to `rogeo.engine.tie_rules`. ``columns`` is always the rows transposed, which
lets the inner loops use vector instructions. Indices that come from an array are made unsigned,
which spares Numba's test for a negative index.
"""
