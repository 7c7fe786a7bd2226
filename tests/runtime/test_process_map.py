"""Jobs in processes: their order, their faults, and that none outlives its parent."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from rogeo import RogeoError
from rogeo.runtime.processes import process_map


def test_results_come_in_order_and_a_fault_stops_the_other_jobs():
    assert list(process_map(abs, [-3, 2, -1], 2)) == [3, 2, 1]
    with pytest.raises(ValueError, match="non-negative"):
        list(process_map(time.sleep, [-1, 600, 600], 3))
    with pytest.raises(RogeoError, match="a worker was killed"):
        list(process_map(os._exit, [1, 1], 2))
    assert multiprocessing.active_children() == []


@pytest.mark.system
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(sent):
    code = """
import signal, time
from rogeo.runtime.processes import process_map
signal.signal(signal.SIGINT, signal.default_int_handler)
for _ in process_map(time.sleep, [0, 600, 600], 2):
    print(flush=True)
"""
    parent = psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
    parent.stdout.readline()
    workers = parent.children()
    parent.send_signal(sent)
    parent.communicate(timeout=60)  # which ends once no process holds the pipe
    assert len(workers) >= 2
