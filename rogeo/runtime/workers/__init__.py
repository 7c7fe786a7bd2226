"""Worker processes, for a run's folds and for the folds of `rogeo fit`.

`pool` hands out the calls, `process` starts and stops one worker, `serving` is the worker's own
loop, and `process_group` makes sure that nothing is left running. joblib's pool does not serve
here, because one crash or timeout in it fails every job that is under way.
"""

# Only rogeo's own command sets this. A user's program is never forked, since a copy of it would
# share its files, locks and half-finished state.
may_fork = False
