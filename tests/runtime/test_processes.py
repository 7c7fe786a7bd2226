"""What only a process of its own can show: forks, caps, caches and missing libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import python
from tests.support.samples import patients

pytestmark = pytest.mark.system

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and fork")

KERNEL = """
from rogeo.runtime.compiling import kernel
from shared import step

@kernel()
def twice(x):
    return step(step(x))

print(twice(1))
"""
HELPER = """
from rogeo.runtime.compiling import helper

@helper()
def step(x):
    return x + {}
"""


def test_compiling_is_announced_cached_and_redone_when_the_cache_is_deleted_or_outdated():
    def run():
        ended = python("-B", "own.py", ROGEO_PROGRESS="1", NUMBA_CACHE_DIR=os.path.abspath("cache"))
        return int(ended.stdout), ended.stderr.count("Compiling")

    Path("own.py").write_text(KERNEL)
    Path("shared.py").write_text(HELPER.format(1))
    assert run() == (3, 1)
    assert run() == (3, 0)
    shutil.rmtree("cache")
    assert run() == (3, 1)
    Path("shared.py").write_text(HELPER.format(5))
    assert run() == (11, 1)


@on_linux
def test_with_no_folder_for_a_cache_a_kernel_still_runs():
    Path("own.py").write_text(KERNEL)
    Path("shared.py").write_text(HELPER.format(1))
    Path("__pycache__").touch()  # A file in the folder's place stops even root.
    nowhere = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), "/proc/nowhere")
    assert python("-B", "own.py", **nowhere).stdout == "3\n"


@on_linux
def test_on_windows_a_cache_folder_that_is_denied_is_never_given_to_tempfile():
    as_on_windows = """
import sys, tempfile, rogeo.runtime.compiling, shared
sys.platform, tempfile.TemporaryFile = "win32", lambda **_: sys.exit("this would hang")
"""
    Path("own.py").write_text(
        KERNEL.replace("@kernel()", as_on_windows + "@kernel()").replace(
            "print(", "sys.platform = 'linux'\nprint("
        )
    )
    Path("shared.py").write_text(HELPER.format(1))
    assert python("-B", "own.py", NUMBA_CACHE_DIR="/proc").stdout == "3\n"


@pytest.mark.parametrize("model", ["GeometricEnsembleClassifier", "OGEClassifier"])
def test_loading_a_models_kernels_leaves_none_for_its_workers_to_load(model):
    code = f"""
import gc, numba, rogeo
from tests.support.samples import noisy

def n_loaded():
    kernels = (o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher)
    return sum(len(kernel.signatures) for kernel in kernels)

model, (X, y) = rogeo.{model}(), noisy(200)
model.load_kernels(*X.shape)
before = n_loaded()
model.fit(X, y).predict(X)
print(before > 0, n_loaded() - before)
"""
    assert python("-c", code).stdout == "True 0\n"


def test_switching_the_compiler_off_gets_one_line():
    command, settings = [sys.executable, "-m", "rogeo", "run", "quick"], {"NUMBA_DISABLE_JIT": "1"}
    ended = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert ended.returncode == 2
    assert "Traceback" not in ended.stderr
    assert ended.stderr.endswith("unset NUMBA_DISABLE_JIT\n")


@on_linux
def test_a_child_that_is_forked_during_a_search_works_and_has_its_threads():
    code = """
import os, signal, threading, time, rogeo
from rogeo.runtime.threads import thread_count
from tests.support.samples import noisy

def fork_and_fit():
    if not (child := os.fork()):
        signal.alarm(60)
        rogeo.OGEClassifier().fit(*noisy(100))
        os._exit(thread_count())
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

# Numba holds a lock of its own while it loads a kernel, and a child would inherit that.
rogeo.OGEClassifier().fit(*noisy(100)).load_kernels(60_000, 20)
print(thread_count(), flush=True)
threading.Thread(target=rogeo.boundary_pairs, args=noisy(60_000, 20), daemon=True).start()
while thread_count() > 1:  # The search lowers the count as it starts.
    time.sleep(0.001)
fork_and_fit()
fork_and_fit()
os._exit(0)
"""
    before, *children = python("-c", code, OPENBLAS_NUM_THREADS="2").stdout.split()
    assert children == [before, before]


@on_linux
def test_blas_gets_one_thread_whichever_thread_asks():
    code = """
import threading, threadpoolctl
from rogeo.runtime.threads import one_thread

def show():
    with one_thread():
        pools = threadpoolctl.threadpool_info()
        print(max(pool["num_threads"] for pool in pools if pool["user_api"] == "blas"))

show()
threading.Thread(target=show).start()
"""
    assert python("-c", code, OPENBLAS_NUM_THREADS="2").stdout.split() == ["1", "1"]


def test_the_thread_limit_holds_where_no_blas_can_be_seen():
    code = """
import os, threadpoolctl
threadpoolctl._ALL_CONTROLLERS[:] = [threadpoolctl.OpenMPController]  # as with Accelerate
from rogeo.runtime.threads import THREAD_VARIABLES, one_thread, thread_count
from joblib import cpu_count

for name in THREAD_VARIABLES:
    os.environ.pop(name, None)
assert thread_count() == cpu_count()
with one_thread():
    assert thread_count() == 1
for name, text in (("OMP_NUM_THREADS", "1,4"), ("VECLIB_MAXIMUM_THREADS", "1")):
    os.environ[name] = text
    assert thread_count() == 1
    os.environ[name] = ""
assert thread_count() == cpu_count() and not threadpoolctl.threadpool_info()
"""
    python("-c", code)


@on_linux
@pytest.mark.parametrize(
    ("cap", "status"), [("-v 700000", 2), ("-d 200000", 2), ("-v 1048576", 0), ("-v 1800000", 0)]
)
def test_under_a_cap_a_fit_works_or_is_refused(cap, status):
    patients(200).to_csv("t.csv", index=False)
    script = f'ulimit {cap}; exec "$0" -m rogeo fit t.csv --target outcome --out m.rogeo'
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = ["bash", "-c", script, sys.executable]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)
    assert ended.returncode == status, ended.stderr
    assert Path("m.rogeo").exists() if status == 0 else ended.stderr.startswith("error: `ulimit")
