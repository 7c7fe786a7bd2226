"""Jobs in worker processes: their order, their faults, and that none outlives its parent."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from rogeo import RogeoError
from rogeo.runtime import workers
from rogeo.runtime.workers.pool import worker_map
from rogeo.runtime.workers.process import Worker
from tests.support.processes import is_running, wait_until


@pytest.fixture(params=[True, False], ids=["forks", "interpreters"])
def may_fork(request, monkeypatch):
    monkeypatch.setattr(workers, "may_fork", request.param)
    return request.param


def test_results_come_in_order(may_fork):
    assert list(worker_map(abs, [-3, 2, -1], 2)) == [3, 2, 1]


@pytest.mark.parametrize(
    ("work", "jobs", "error", "cause"),
    [
        (time.sleep, [-1, 600, 600, 600], ValueError, "non-negative"),
        (os._exit, [7, 7], RogeoError, "died with exit status 7; pass --jobs 1"),
    ],
)
def test_a_fault_stops_the_other_jobs_and_leaves_no_process(may_fork, work, jobs, error, cause):
    before = set(psutil.Process().children())
    with pytest.raises(error, match=cause):
        list(worker_map(work, jobs, 3))
    assert set(psutil.Process().children()) <= before


@pytest.mark.system
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(may_fork, sent):
    code = f"""
import signal, time
from rogeo.runtime import workers
from rogeo.runtime.workers.pool import worker_map
workers.may_fork = {may_fork}
signal.signal(signal.SIGINT, signal.default_int_handler)
for _ in worker_map(time.sleep, [1, 600, 600], 2):
    print(flush=True)
"""
    parent = psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
    parent.stdout.readline()
    children = parent.children()
    assert len(children) >= 2
    parent.send_signal(sent)
    parent.communicate(timeout=60)
    wait_until(lambda: not any(map(is_running, children)), seconds=20)


SUSPENDS_ITS_PARENT = """
import os, signal, time
from rogeo.runtime.workers.serving import restart_clock
restart_clock()
time.sleep(0.3)
os.kill(os.getppid(), signal.SIGSTOP)
time.sleep(0.3)
"""


@pytest.mark.system
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no Ctrl-Z")
def test_a_job_that_ends_while_its_parent_is_suspended_has_not_passed_its_timeout():
    job = f"exec({SUSPENDS_ITS_PARENT!r}) or bytes(10**7)"  # which takes a moment to arrive
    code = f"""
from functools import partial
from rogeo.runtime.workers.process import Worker
print(len(Worker().call(partial(eval, {job!r}, dict()), timeout=3)))
"""
    parent = psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)
    wait_until(lambda: parent.status() == psutil.STATUS_STOPPED)
    time.sleep(4)
    parent.resume()
    assert parent.communicate(timeout=60)[0] == "10000000\n"


def test_on_windows_a_worker_gets_a_process_group_that_ctrl_c_does_not_reach(monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    if sys.platform == "win32":
        Worker().close()
    else:  # Python refuses the flag here, which shows that it was passed.
        with pytest.raises(ValueError, match="creationflags is only supported on Windows"):
            Worker()
