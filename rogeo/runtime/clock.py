"""The clock that times fits: the processor time used, so that other work does not count."""

import sys
import time

# Windows counts processor time in steps of 16 ms, which is longer than many fits.
if sys.platform == "win32":
    CLOCK_NAME, clock = "elapsed", time.perf_counter
else:
    CLOCK_NAME, clock = "processor", time.process_time
