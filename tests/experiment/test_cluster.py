import os
import pickle
import signal
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from sklearn.tree import DecisionTreeClassifier

import rogeo
from rogeo.experiment.execution import cluster as remote
from rogeo.experiment.execution.requests import TrialBuild, WorkerSettings
from rogeo.experiment.methods import Method
from tests.experiment.test_runner import SLOW, accuracies, records
from tests.support.processes import ROOT, free_port, started, wait_until

MINE = "from sklearn.tree import DecisionTreeClassifier\nclass Tree(DecisionTreeClassifier): pass\n"
IMPATIENT = """
from rogeo.__main__ import main
from rogeo.experiment.execution import cluster
cluster.SILENT_SECONDS, cluster.CONNECT_SECONDS = 10, 4
main()
"""


@contextmanager
def cluster(n_workers):
    """Its processes work in another folder, with that folder's modules."""
    distributed = pytest.importorskip("distributed")
    address, elsewhere = f"tcp://127.0.0.1:{free_port()}", Path("elsewhere").absolute()
    elsewhere.mkdir()
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{elsewhere}"}
    quiet = {"stderr": None, "cwd": elsewhere, "env": environment}
    private = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host")
    worker = ("dask", "worker", address, "--nthreads", 1, "--no-nanny", *private, "127.0.0.1")
    with ExitStack() as stack:
        scheduler = stack.enter_context(started("dask", "scheduler", *private, address, **quiet))
        workers = [stack.enter_context(started(*worker, **quiet)) for _ in range(n_workers)]
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(n_workers, timeout=60)
        yield address, scheduler, workers


@pytest.mark.system
def test_a_cluster_gives_the_local_accuracies_though_a_worker_is_killed(run_yaml):
    run_yaml(SLOW, out="local")
    with (
        cluster(2) as (address, _, workers),
        started("rogeo", "run", "config.yaml", "--out", "out", "--scheduler", address) as run,
    ):
        wait_until(lambda: len(records()) >= 4)
        workers[0].kill()
        assert len(records()) < 40
        error = run.communicate(timeout=200)[1]
    assert run.returncode == 0, error
    assert accuracies("out").equals(accuracies("local"))


@pytest.mark.system
def test_users_code_runs_on_a_cluster_or_is_refused_at_the_start(monkeypatch):
    class Stump(DecisionTreeClassifier):
        pass

    def run(methods, **options):
        config = {"datasets": ["hab"], "cv": {"folds": 2, "repeats": 1}, "methods": methods}
        return rogeo.run_experiment(config, jobs=1, **options)

    Path("mine.py").write_text(MINE)
    Path("private").mkdir()
    Path("private/hidden.py").write_text(MINE)
    monkeypatch.syspath_prepend("private")
    methods = {"File": "mine.Tree", "Object": Stump(max_depth=1)}
    with cluster(1) as (address, _, _):
        dying = {"Dies": "tests.support.classifiers.Dies"}
        with pytest.warns(UserWarning, match="2 folds failed"):
            there = run(methods | dying, scheduler=address)
        with pytest.raises(rogeo.RogeoError, match=r"Dask worker .* cannot import .* PYTHONPATH"):
            run({"A": "hidden.Tree"}, scheduler=address)
        Path("elsewhere/hidden.py").write_text(MINE + "# an older copy\n")
        with pytest.raises(rogeo.RogeoError, match="the worker's hidden differs"):
            run({"A": "hidden.Tree"}, scheduler=address)
    assert there.folds["accuracy"].equals(run(methods).folds["accuracy"])


@pytest.mark.system
def test_a_frozen_scheduler_is_an_error_within_a_minute():
    assert remote.SILENT_SECONDS + 2 * remote.CONNECT_SECONDS < 60  # to give up, and to tidy up
    Path("config.yaml").write_text(SLOW)
    Path("impatient.py").write_text(IMPATIENT)
    with (
        cluster(1) as (address, scheduler, _),
        started("impatient", "run", "config.yaml", "--out", "out", "--scheduler", address) as run,
    ):
        wait_until(lambda: len(records()) >= 2)
        scheduler.send_signal(signal.SIGSTOP)
        error = run.communicate(timeout=59)[1]
    assert run.returncode == 2
    assert "stopped answering" in error
    assert "Traceback" not in error


@pytest.mark.system
def test_an_unreachable_scheduler(run_yaml, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 1)
    outcome = run_yaml(SLOW, "--scheduler", f"tcp://127.0.0.1:{free_port()}", status=2)
    assert "cannot reach a Dask scheduler" in outcome.err


def test_a_scheduler_without_dask_names_the_extra(run_yaml, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "`dask` extra" in run_yaml(SLOW, "--scheduler", "tcp://127.0.0.1:9", status=2).err


def test_what_a_dask_worker_is_sent_answers_with_its_own_pool():
    sent = pickle.loads(pickle.dumps(remote._Remote("a run", WorkerSettings(".", None))))
    good, bad = (TrialBuild(Method("oge", {"lam": lam}), []) for lam in (1, -1))
    with closing(sent):
        assert "error" not in sent.call(good)
        assert "lam must be" in sent.call(bad)["error"]
    assert not remote._pools


@pytest.mark.system
def test_a_paused_worker_ends_the_run_as_no_worker_does():
    def pause(dask_worker):
        dask_worker.memory_manager.memory_limit = 1  # so that Dask's own monitor pauses it
        dask_worker.memory_manager.memory_spill_fraction = False

    Path("config.yaml").write_text(SLOW)
    Path("impatient.py").write_text(IMPATIENT)
    with (
        cluster(1) as (address, _, _),
        started("impatient", "run", "config.yaml", "--out", "out", "--scheduler", address) as run,
        pytest.importorskip("distributed").Client(address) as client,
    ):
        wait_until(lambda: len(records()) >= 2)
        client.run(pause)
        error = run.communicate(timeout=100)[1]
    assert run.returncode == 2
    assert "paused for memory" in error
    assert "Traceback" not in error


def test_a_fold_on_a_dask_worker_has_the_runs_own_environment(monkeypatch):
    Path("picky.py").write_text(
        f"import os\n{MINE}assert 'MALLOC_TRIM_THRESHOLD_' not in os.environ\n"
        "assert os.environ['PYTHONHASHSEED'] == '7'"
    )
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    sent = pickle.dumps(remote._Remote("a run", WorkerSettings(str(Path.cwd()), None)))
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")  # as Dask's nanny does
    monkeypatch.setenv("PYTHONHASHSEED", "6640")
    with closing(pickle.loads(sent)) as on_worker:
        assert "error" not in on_worker.call(TrialBuild(Method("picky.Tree"), []))
