"""The ensemble's compiled loops. `rogeo.runtime.compiling` says how to write one."""
