"""Another paper's tables and folds, built from their raw files."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import rogeo
from benchmarks.published_folds import STATED, config
from tests.support.markdown import Table
from tests.support.processes import ROOT

pytestmark = pytest.mark.system

# Many of these tables' distances tie, so rounding decides their neighbours.
DECIDED_BY_ROUNDING = ["breastcancer_original", "haberman"]


def build(raw_files, folder):
    command = [sys.executable, ROOT / "scripts/build_published_tables.py", raw_files, folder]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def raw_files():
    if not os.environ.get("ROGEO_RAW_FILES"):
        pytest.skip("ROGEO_RAW_FILES is not set")
    return ROOT / os.environ["ROGEO_RAW_FILES"]


@pytest.fixture
def tables(raw_files):
    built = build(raw_files, "tables")
    assert built.returncode == 0, built.stderr
    return Path("tables")


@pytest.mark.filterwarnings("ignore:.*constant")
def test_their_nearest_neighbours_give_their_figures(tables):
    splitter = StratifiedKFold(5, shuffle=True, random_state=21)
    grid = {"n_neighbors": list(range(1, 17))}
    search = GridSearchCV(KNeighborsClassifier(), grid, scoring="roc_auc", cv=splitter)
    # Our scaling rounds otherwise than scikit-learn's.
    methods = {"k-NN": {"model": make_pipeline(MinMaxScaler(), search)}}
    run = rogeo.run_experiment(config(tables, methods) | {"scaling": "none"})
    found = run.table().set_index("dataset")["k-NN mean"]
    assert len(STATED) == 17
    for name, stated in STATED["knn"].items():
        # Other processors may fuse a multiplication with an addition.
        may_differ = name in DECIDED_BY_ROUNDING and platform.machine() not in ("x86_64", "AMD64")
        assert found[name] == pytest.approx(stated, abs=0.5 if may_differ else 0.51e-4), name


@pytest.mark.filterwarnings("ignore:.*constant")
def test_oge_gives_the_committed_mean(tables):
    run = rogeo.run_experiment(config(tables, {"OGE": "oge"}))
    mean = run.table().set_index("dataset").loc["Mean of 17", "OGE mean"]
    assert mean == pytest.approx(86.8, abs=0.1)
    assert Table("results/README.md", "<!-- published -->").number("AUC, all 17", "OGE") == 86.8


def test_a_missing_or_changed_raw_file_is_named_and_nothing_is_written(raw_files):
    copy = shutil.copytree(raw_files, Path("raw"), copy_function=shutil.copyfile)
    copy.chmod(0o700)
    for text in ("30,64,1,1\n", "<html>Not found</html>", None):
        (copy / "haberman.data").unlink()
        if text:
            (copy / "haberman.data").write_text(text)
        refused = build(copy, "tables")
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert "haberman.data" in refused.stderr
    assert not Path("tables").exists()
