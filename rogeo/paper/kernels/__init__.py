"""The compiled loops. `rogeo.runtime.compiling` says how to write one.

Fast distances come with a bound on their rounding error and decide only what that error cannot
change; close calls go to the direct rules in `formulas`. ``columns`` is always the rows
transposed, which lets the inner loops use vector instructions. Indices that come from an array are
made unsigned, which spares the test for a minus.
"""
