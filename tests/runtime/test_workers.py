"""Jobs in worker processes: their order, their faults, and that none outlives its parent."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from rogeo import RogeoError
from rogeo.runtime.workers.child import restart_clock
from rogeo.runtime.workers.pool import Pool, do_jobs
from rogeo.runtime.workers.worker import Worker, WorkerLost
from tests.support.processes import is_running, started, wait_until

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and process groups")


def running(code):
    """A job for a worker."""
    return partial(exec, code, {})


def live_workers():
    """joblib's own workers, which other tests may have left, are not in sessions of their own."""
    children = multiprocessing.active_children()
    return {child.pid for child in children if os.getsid(child.pid) != os.getsid(0)}


@pytest.fixture
def worker():
    with closing(Worker("os", {})) as worker:
        yield worker


def shared(in_worker):
    """Work that this process does only once a worker has begun some."""
    parent = os.getpid()

    def work(job):
        if os.getpid() == parent:
            wait_until(Path("begun").exists)
            return job, "here"
        Path("begun").touch()
        return in_worker(job), "there"

    work.__module__ = "os"  # which the workers import
    return work


def test_this_process_and_a_worker_share_the_jobs_and_results_come_in_order():
    shown = []
    results = do_jobs(shared(int), [3, 1, 2, 5], 2, shown.append)
    assert [job for job, _ in results] == [3, 1, 2, 5]
    assert {place for _, place in results} == {"here", "there"}
    assert shown[-1] >= 3


def test_quick_jobs_do_not_wait_for_a_worker_that_is_slow_to_start(monkeypatch):
    Path("slow.py").write_text("import time; time.sleep(600)")
    monkeypatch.syspath_prepend(Path.cwd())

    def work(job):
        time.sleep(0.1)
        return -job

    work.__module__ = "slow"
    assert do_jobs(work, [1, 2, 3], 3, print) == [-1, -2, -3]


@on_posix
@pytest.mark.parametrize(
    ("in_worker", "error", "cause"),
    [(time.sleep, ValueError, "non-negative"), (os._exit, RogeoError, "status 249; pass --jobs 1")],
)
def test_a_workers_fault_is_raised_and_leaves_no_process(in_worker, error, cause):
    with pytest.raises(error, match=cause):
        do_jobs(shared(in_worker), [-7] * 4, 3, print)
    assert not live_workers()


def test_a_worker_is_kept_for_its_purpose_and_a_clean_one_serves_any():
    def process_for(*purpose):
        with pool.worker(purpose) as worker:
            return worker.call(os.getpid)

    with closing(Pool("os")) as pool:
        first = process_for()
        assert process_for() == process_for("mine") == process_for("mine") == first
        assert len({first, process_for("yours"), process_for()}) == 3
        assert not psutil.pid_exists(first)


def test_closing_the_pool_ends_a_call_that_is_under_way():
    def call():
        with pool.worker() as worker:
            worker.call(running("open('begun', 'w'); import time; time.sleep(600)"))

    with ThreadPoolExecutor(1) as threads, closing(Pool("os")) as pool:
        outcome = threads.submit(call)
        wait_until(Path("begun").exists)
    assert isinstance(outcome.exception(), WorkerLost)


def test_a_worker_that_was_killed_while_idle_fails_no_call():
    with closing(Pool("os")) as pool:
        with pool.worker() as worker:
            process = psutil.Process(worker.call(os.getpid))
        process.kill()
        wait_until(lambda: worker.is_lost)
        with pool.worker() as worker:
            assert worker.call(os.getpid) != process.pid


@on_posix
def test_a_crash_is_seen_though_a_fork_of_the_worker_lives_on(worker):
    code = "import os, time\nif os.fork(): os._exit(3)\ntime.sleep(600)"
    with pytest.raises(WorkerLost, match="exit status 3"):
        worker.call(running(code))


def test_a_method_gets_pythons_usual_way_to_start_processes(worker):
    usual = multiprocessing.get_all_start_methods()[0]
    assert worker.call(lambda: multiprocessing.get_start_method()) == usual


@pytest.mark.system
@pytest.mark.filterwarnings("error")
def test_a_process_that_loky_replaces_for_its_memory_loses_no_call_log_or_timeout():
    def hoard():
        time.sleep(1.1)  # loky looks once a second.
        sys.hoard = b"x" * 400_000_000
        return os.getpid()

    def hang():
        print("in", os.getpid())
        restart_clock()
        time.sleep(600)

    with closing(Worker("os", {})) as worker:
        first = worker.call(hoard)
        with pytest.raises(WorkerLost, match="timeout"):
            worker.call(hang, timeout=0.5)
        assert worker.printed().split()[0] == "in"
        assert int(worker.printed().split()[1]) != first


PARENT = """
import os, time
from contextlib import closing
from rogeo.runtime.workers.pool import Pool
with closing(Pool("os")) as pool:
    pool.start(2)
    open("starting", "w")
    with pool.worker() as worker:
        worker.call(lambda: open("working", "w") and time.sleep(600))
"""


@on_posix
@pytest.mark.system
@pytest.mark.parametrize("moment", ["starting", "working"])
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_or_log_outlives_its_parent(sent, moment):
    Path("parent.py").write_text(PARENT)
    Path("logs").mkdir()
    with started("parent", env=os.environ | {"TMPDIR": os.path.abspath("logs")}) as parent:
        wait_until(Path(moment).exists)
        time.sleep(0.05)  # By now a worker is importing.
        children = psutil.Process(parent.pid).children(recursive=True)
        (os.killpg if sent == signal.SIGINT else os.kill)(parent.pid, sent)
        error = parent.communicate(timeout=60)[1]
    assert len(children) >= 2
    wait_until(lambda: not any(map(is_running, children)), seconds=20)
    assert error.count("Traceback") == (sent == signal.SIGINT)  # which is the parent's own
    assert not os.listdir("logs")


SUSPENDED = """
import os, signal, time
from contextlib import closing
from rogeo.runtime.workers.child import restart_clock
from rogeo.runtime.workers.worker import Worker

def job():
    restart_clock()
    time.sleep(0.3)
    os.kill(os.getppid(), signal.SIGSTOP)
    time.sleep(0.3)
    return bytes(10**7)  # which takes a moment to arrive

with closing(Worker("os", {})) as worker:
    print(len(worker.call(job, timeout=3)))
"""


@on_posix
@pytest.mark.system
def test_a_job_that_ends_while_its_parent_is_suspended_has_not_passed_its_timeout():
    parent = psutil.Popen([sys.executable, "-c", SUSPENDED], stdout=subprocess.PIPE, text=True)
    wait_until(lambda: parent.status() == psutil.STATUS_STOPPED)
    time.sleep(4)
    parent.resume()
    assert parent.communicate(timeout=60)[0] == "10000000\n"
